"""Times whole processes against each other, and checks that they did the same work."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

# What a command writes, relative to the empty folder in which it runs.
OUTPUT = "output"
REPORT = "report.json"
# Tokenizers differ a little outside ASCII. Every other fact must agree exactly.
TOLERANCES = {"tokens": 0.001}

Command = Sequence[str | Path]
Facts = dict[str, int]


class BenchError(Exception):
    pass


@dataclass(frozen=True)
class Contender:
    name: str
    input: Path
    command: Command
    cores: Sequence[int]
    facts: Callable[[Path], Facts]  # Describes the output; not timed.
    environment: Mapping[str, str] = field(default_factory=dict)
    empty_folders: Sequence[str] = ()  # Variables to point at a fresh folder for each run.
    good_statuses: Sequence[int] = (0,)
    warm_up: bool = False  # Whether an untimed run comes first.


@dataclass(frozen=True)
class Race:
    title: str
    contenders: Sequence[Contender]  # Ratios are to the first.
    same_work: bool = True
    show_output_rate: bool = False


@dataclass(frozen=True)
class Run:
    wall_seconds: float
    cpu_seconds: float
    peak_rss_bytes: int
    input_bytes: int
    output_bytes: int
    report: dict[str, object]


@dataclass
class Result:
    name: str
    command: list[str]
    facts: Facts = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)


def files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, _, names in os.walk(path):
        yield from (file for name in names if not (file := Path(folder, name)).is_symlink())


def chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            yield chunk


def time_process(contender: Contender, folder: Path) -> Run:
    # Reading the input puts it in the page cache.
    input_bytes = sum(len(chunk) for file in files(contender.input) for chunk in chunks(file))
    environment = {**os.environ, **contender.environment}
    for variable in ("TMPDIR", *contender.empty_folders):
        environment[variable] = tempfile.mkdtemp(dir=folder)
    os.sync()

    own_cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, contender.cores)
    with (folder / "log").open("wb") as log:
        start = time.perf_counter()
        process = subprocess.Popen(contender.command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
    os.sched_setaffinity(0, own_cores)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in contender.good_statuses:
        said = (folder / "log").read_text(errors="replace")[-4000:]
        raise BenchError(f"{contender.name} ended with status {process.returncode}:\n{said}")

    report = json.loads((folder / REPORT).read_text()) if (folder / REPORT).exists() else {}
    return Run(
        wall_seconds=wall_seconds,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        # A child's peak starts from its parent's, so the harness never holds much memory itself.
        peak_rss_bytes=usage.ru_maxrss * 1024,
        input_bytes=report.get("input_bytes", input_bytes),
        output_bytes=sum(file.stat().st_size for file in files(folder / OUTPUT)),
        report=report,
    )


def check_same_work(results: Sequence[Result]) -> None:
    first = results[0]
    for other in results[1:]:
        for fact, expected in first.facts.items():
            actual = other.facts[fact]
            if abs(actual - expected) > expected * TOLERANCES.get(fact, 0):
                raise BenchError(f"{fact} differ: {expected} from {first.name}, {actual} from {other.name}")


def run_race(race: Race, run_count: int, scratch: Path) -> list[Result]:
    """Let the contenders take turns, each run in a fresh folder under `scratch`."""
    results = [Result(contender.name, list(map(str, contender.command))) for contender in race.contenders]
    for turn in range(run_count):
        for contender, result in zip(race.contenders, results, strict=True):
            if turn == 0 and contender.warm_up:
                with tempfile.TemporaryDirectory(prefix=".run-", dir=scratch) as folder:
                    time_process(contender, Path(folder))
            with tempfile.TemporaryDirectory(prefix=".run-", dir=scratch) as folder:
                run = time_process(contender, Path(folder))
                if turn == 0:
                    result.facts = contender.facts(Path(folder, OUTPUT))
            result.runs.append(run)
            print(f"  {turn + 1}/{run_count} {contender.name}: {run.wall_seconds:.2f} s", file=sys.stderr)
        if turn == 0 and race.same_work:
            check_same_work(results)
    return results
