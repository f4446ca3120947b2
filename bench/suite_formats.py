"""The input formats' races."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import install
from contenders import Setup, upend
from install import corpus
from measure import OUTPUT, Contender, Facts, Race


@cache
def parser_driver(scratch: Path) -> Path:
    """Needs libxml2-dev and libcsv-dev."""
    driver = scratch / "parse_only"
    xml = subprocess.check_output(["pkg-config", "--cflags", "--libs", "libxml-2.0"], text=True).split()
    source = install.DRIVERS / "parse_only.c"
    install.call(["cc", "-O2", "-D_GNU_SOURCE", "-pthread", source, "-o", driver, *xml, "-lcsv"])
    return driver


def documents_parsed(output: Path) -> Facts:
    return {"documents": json.loads(output.read_text())["documents"]}


def against_parser(setup: Setup, name: str, kind: str, parser: str) -> Race:
    path = corpus(name)
    ours = upend(setup, "build", path)
    theirs = Contender(
        name=f"{parser}, parsing only",
        input=path,
        command=[parser_driver(setup.scratch), kind, path, OUTPUT, setup.threads],
        cores=setup.cores,
        facts=documents_parsed,
    )
    return Race(name, [replace(ours, facts=lambda out: {"documents": ours.facts(out)["documents"]}), theirs])


def parsers(setup: Setup) -> Iterator[Race]:
    """upend build of HTML, WARC and CSV against libxml2 and libcsv, which only parse"""
    yield against_parser(setup, "kdoc-html", "html", "libxml2")
    yield against_parser(setup, "kdoc.warc", "warc", "libxml2")
    yield against_parser(setup, "linux.csv", "csv", "libcsv on one thread")


def formats(setup: Setup) -> Iterator[Race]:
    """upend build of one corpus as JSON lines, a JSON array, CSV and TREC"""
    for name in ("gcide", "linux"):
        paths = [
            corpus(f"{name}.jsonl"),
            *(corpus(f"{name}.{end}") for end in ("json", "csv", "trec")),
        ]
        yield Race(
            f"{name} by format", [replace(upend(setup, "build", path), name=path.name) for path in paths]
        )
