#!/usr/bin/env python3
"""Benchmark upend against its peers, and print Markdown tables.

Contenders run as whole processes on the same cores, taking turns, with their input in the page cache.
Corpora and peers are fetched on first use into $UPEND_DATA (default ~/.cache/upend-bench).
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from contenders import Setup
from install import DATA
from measure import BenchError, run_race
from suites import DEFAULT_SUITES, SUITES
from tables import table


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="suites:\n" + "\n".join(f"  {name:12}{suite.__doc__}" for name, suite in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    built = Path(__file__).resolve().parents[1] / "build/upend"
    add = parser.add_argument
    add("suites", nargs="*", default=DEFAULT_SUITES, metavar="SUITE", help=f"({' '.join(DEFAULT_SUITES)})")
    add("--upend", type=Path, default=built, metavar="FILE", help="the binary to measure (build/upend)")
    add("--runs", type=int, default=5, metavar="N", help="timed runs of each contender (5)")
    add("--cores", type=int, default=2, metavar="N", help="pin to the first N cores that are allowed (2)")
    add("--json", type=Path, metavar="FILE", help="also write every run's figures and upend's reports")
    arguments = parser.parse_args()

    core_count = len(os.sched_getaffinity(0))
    for name in arguments.suites:
        if name not in SUITES:
            parser.error(f"no suite is called {name}: choose from {', '.join(SUITES)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if not 1 <= arguments.cores <= core_count:
        parser.error(f"--cores must be from 1 to {core_count}")
    if not arguments.upend.is_file():
        parser.error(f"{arguments.upend} is missing: build it, or give --upend")
    return arguments


def cpu_model() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def run_suites(arguments: argparse.Namespace, setup: Setup) -> None:
    races: list[dict[str, object]] = []
    record = {"cpu": cpu_model(), "cores": setup.cores, "races": races}
    print(f"{cpu_model()}; cores: {len(setup.cores)}; runs of each: {arguments.runs}. Figures are medians.")
    print("Ratio is the first row's input rate over that of the row.", flush=True)
    for suite in arguments.suites:
        for race in SUITES[suite](setup):
            print(f"{suite}: {race.title}", file=sys.stderr)
            results = run_race(race, arguments.runs, setup.scratch)
            print(f"\n### {suite}: {race.title}\n\n{table(race, results)}", flush=True)
            races.append({"suite": suite, "title": race.title, "results": list(map(asdict, results))})
            if arguments.json:  # After every race, so that a later failure loses nothing.
                arguments.json.write_text(json.dumps(record, indent=2) + "\n")


def main() -> None:
    arguments = parse_arguments()
    cores = sorted(os.sched_getaffinity(0))[: arguments.cores]
    try:
        DATA.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".bench-", dir=DATA) as scratch:
            run_suites(arguments, Setup(arguments.upend.resolve(), cores, Path(scratch)))
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
