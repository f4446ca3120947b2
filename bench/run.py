#!/usr/bin/env python3
"""Time upend beside its peers, and print one Markdown table with a verdict for each row.

Results are saved after each row, beside those of earlier runs. Corpora and peers are fetched on first use
into $UPEND_DATA (default ~/.cache/upend-bench). The exit status is 1 if a row could not be measured.
"""

import argparse
import importlib
import os
import platform
import re
import sys
import time
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import install
import results
from chart import chart
from contenders import upend
from measure import measure
from rows import NO_BAR, BenchError, Row, threads
from table import cells, line, table

RESULTS_HEADING = "\n## Results\n"
MORE_RUNS_IF_CLOSE = 4


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a row, a group or a glob (all but the slowest rows)")
    add("--list", action="store_true", help="only name the rows; with '*', the slowest too")
    add("--saved", action="store_true", help="measure nothing, and show the saved results")
    add("--docs", action="store_true", help="put the saved results in docs/benchmarks.md, and draw its chart")
    add("--alone", action="store_true", help="time only upend's side of each row, and save nothing")
    add("--cpu", action="store_true", help="judge by CPU time, as on a busy machine, and save nothing")
    add("--runs", type=int, default=5, metavar="N", help="the most runs of a job (5)")
    add("--seconds", type=float, default=1.5, metavar="S", help="repeat no job that has used S seconds (1.5)")
    add("--cores", type=int, default=2, metavar="N", help="use the first N cores that are allowed (2)")
    add("--results", type=Path, default=install.BUILD / "bench.json", metavar="FILE", help="(%(default)s)")
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.seconds <= 0:
        parser.error("--runs and --seconds must be above 0")
    if not 1 <= arguments.cores <= int(threads()):
        parser.error(f"--cores must be from 1 to {threads()}")
    return arguments


def all_rows() -> list[Row]:
    suites = sorted(path.stem for path in Path(__file__).parent.glob("suite_*.py"))
    rows = [row for suite in suites for row in importlib.import_module(suite).rows()]
    assert len({row.name for row in rows}) == len(rows), "two rows have the same name"
    # Groups, and the sizes of one case, come together where the first of them was declared.
    places: dict[str, int] = {}

    def place(row: Row) -> list[int]:
        group, case = row.name.partition("/")[0], row.name.removesuffix("/small").removesuffix("/large")
        return [places.setdefault(key, len(places)) for key in (group, case)]

    return sorted(rows, key=place)


def choose(rows: list[Row], names: list[str]) -> list[Row]:
    def is_called(row: Row, name: str) -> bool:
        return fnmatchcase(row.name, name) or fnmatchcase(row.name, f"{name}/*")

    for name in names:
        if not any(is_called(row, name) for row in rows):
            sys.exit(f"bench: no row is called {name}; --list '*' names them all")
    return [row for row in rows if any(is_called(row, name) for name in names)]


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{threads()} cores of {model[1] if model else platform.machine()}"


def try_row(row: Row, arguments: argparse.Namespace) -> results.Result:
    if arguments.alone:
        row = replace(row, others=())
    if arguments.cpu and row.clock is Row.clock:
        row = replace(row, clock=lambda run: run.cpu_seconds)
    try:
        result = results.result(row, measure(row, arguments.runs, arguments.seconds))
        if result.is_close:
            more = MORE_RUNS_IF_CLOSE
            result = results.result(row, measure(row, more * arguments.runs, more * arguments.seconds))
        return result
    except Exception as error:  # Whatever went wrong, the other rows are still worth having.
        print(f"{row.name}: {error}", file=sys.stderr)
        return results.Result(row.bar, [], f"{type(error).__name__}: {error}")


def measure_all(rows: list[Row], saved: dict[str, results.Result], arguments: argparse.Namespace) -> None:
    try_row(
        Row("warm-up", upend("build", install.DATASETS / "words"), [], NO_BAR), arguments
    )  # Compiles kernels.
    start = time.monotonic()
    for number, row in enumerate(rows, 1):
        saved[row.name] = try_row(row, arguments)
        progress = f"{number}/{len(rows)} {time.monotonic() - start:4.0f} s"
        print(progress, line(cells(row.name, saved[row.name])), file=sys.stderr)
        if not arguments.alone and not arguments.cpu:
            results.save(arguments.results, machine(), saved)


def write_docs(shown: dict[str, results.Result], measured_on: str) -> None:
    page = install.ROOT / "docs/benchmarks.md"
    method = page.read_text().partition(RESULTS_HEADING)[0]
    page.with_suffix(".svg").write_text(chart(shown, measured_on))
    page.write_text(f"{method}{RESULTS_HEADING}\nOn {measured_on}.\n\n{table(shown)}\n")


def main() -> None:
    arguments = parse_arguments()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    rows = all_rows()
    only_shows = arguments.saved or arguments.docs
    chosen = choose(rows, arguments.names) or [row for row in rows if only_shows or not row.on_request]
    if arguments.list:
        print(*(row.name for row in chosen), sep="\n")
        return

    measured_on, saved = results.load(arguments.results)
    if not only_shows:
        if saved and measured_on != machine():
            sys.exit(f"bench: {arguments.results} is from {measured_on}; name another with --results")
        measure_all(chosen, saved, arguments)
    shown = {row.name: saved[row.name] for row in chosen if row.name in saved}
    if not shown:
        sys.exit(f"bench: {arguments.results} has none of these rows")
    if arguments.docs:
        write_docs(shown, measured_on)
    else:
        print(table(shown))
    sys.exit(any(result.error for result in shown.values()))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
