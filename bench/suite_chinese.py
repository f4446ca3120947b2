"""The chinese analyzer's races."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import install
from contenders import Setup, upend
from measure import OUTPUT, Contender, Facts, Race

RJIEBA_VERSION = "0.2.2"
CHINESE = ("--analyzer", "chinese")


def documents_cut(output: Path) -> Facts:
    """rjieba's words include punctuation and spaces, so their number says nothing of upend's."""
    return {"documents": json.loads(output.read_text())["documents"]}


def rjieba(setup: Setup, corpus: Path) -> Contender:
    python = install.python_with(f"rjieba=={RJIEBA_VERSION}", "orjson")
    return Contender(
        name=f"rjieba {RJIEBA_VERSION}, cutting only",
        input=corpus,
        command=[python, install.DRIVERS / "rjieba_cut.py", corpus, OUTPUT, setup.threads],
        cores=setup.cores,
        facts=documents_cut,
    )


def upend_chinese(setup: Setup, corpus: Path) -> Contender:
    build = upend(setup, "build", corpus, *CHINESE)
    return replace(build, facts=lambda output: {"documents": build.facts(output)["documents"]})


def chinese(setup: Setup) -> Iterator[Race]:
    """upend build with the chinese analyzer against rjieba's cutting alone, and its start-up"""
    for path in map(install.corpus, ("zh-debian.jsonl", "zh-drawn.jsonl")):
        yield Race(path.name, [upend_chinese(setup, path), rjieba(setup, path)])
    small = install.DATASETS / "chinese"
    both = [upend(setup, "build", small), upend(setup, "build", small, *CHINESE)]
    yield Race("datasets/chinese", both, same_work=False)
