"""The races of export and import."""

import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import install
from contenders import Setup
from measure import OUTPUT, REPORT, Contender, Facts, Race

CORPORA = ("linux.jsonl", "gcide.jsonl")
CIFF_TOOLKIT_VERSION = "0.2.2"
SCIPY_VERSION = "1.17.1"


def figures(text: str) -> Facts:
    return {fact: json.loads(text)[fact] for fact in ("documents", "postings")}


def reported(output: Path) -> Facts:
    return figures(output.with_name(REPORT).read_text())


def matrix_size(output: Path) -> Facts:
    with (output / "matrix.mtx" if output.is_dir() else output).open() as lines:
        size = next(line for line in lines if not line.startswith("%"))
    return dict(zip(("documents", "terms", "postings"), map(int, size.split()), strict=True))


def races(setup: Setup, corpus: str, folder: Path) -> Iterator[Race]:
    python = install.python_with(f"ciff-toolkit=={CIFF_TOOLKIT_VERSION}", f"scipy=={SCIPY_VERSION}")
    driver = [python, install.DRIVERS / "exchange_python.py"]
    index, ciff, packed, mtx, arrays = (
        folder / name for name in ("idx", "a.ciff", "a.ciff.gz", "a.mtx", "a.npz")
    )
    install.call([setup.upend, "build", install.corpus(corpus), "-o", index, "--quiet"])
    for kind, path in (("ciff", ciff), ("ciff", packed), ("mtx", mtx)):
        install.call([setup.upend, "export", index, "--to", kind, "-o", path, "--quiet"])
    install.call([*driver, "npz", mtx, arrays])

    def ours(job: str, path: Path, *options: str, facts: Callable[[Path], Facts] = reported) -> Contender:
        command: list[str | Path] = [
            setup.upend,
            job,
            path,
            *options,
            "-o",
            OUTPUT,
            "--quiet",
            "--report",
            REPORT,
        ]
        return Contender(" ".join(["upend", job, *options]), path, command, setup.cores, facts)

    def theirs(name: str, job: str, path: Path, facts: Callable[[Path], Facts]) -> Contender:
        return Contender(name, path, [*driver, job, path, OUTPUT], setup.cores, facts)

    toolkit = f"ciff-toolkit {CIFF_TOOLKIT_VERSION}, decoding only"
    decoding = theirs(toolkit, "ciff", ciff, lambda output: figures(output.read_text()))
    yield Race(f"{corpus} from CIFF", [ours("import", ciff), decoding])
    yield Race(f"{corpus} from gzipped CIFF", [ours("import", packed)])
    yield Race(f"{corpus} to CIFF", [ours("export", index, "--to", "ciff")], show_output_rate=True)
    scipy = theirs(f"SciPy {SCIPY_VERSION} mmwrite, from arrays", "mtx", arrays, matrix_size)
    matrix = ours("export", index, "--to", "mtx", facts=matrix_size)
    yield Race(f"{corpus} to Matrix Market", [matrix, replace(scipy, input=index)], show_output_rate=True)


def exchange(setup: Setup) -> Iterator[Race]:
    """upend import and export against ciff-toolkit and SciPy"""
    for corpus in CORPORA:
        with tempfile.TemporaryDirectory(dir=setup.scratch) as folder:
            yield from races(setup, corpus, Path(folder))
