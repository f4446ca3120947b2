"""The command line of upend and of each peer for each job, and how to read what it wrote."""

import json
import subprocess
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import install
from measure import OUTPUT, REPORT, Command, Contender, Facts, chunks

SOME_RECORDS_REJECTED = 3
GROUP_MEMORY = "1G"
INDEX_BUFFER_MB = "256"
# On less input, Java's optimizing compiler costs more than it saves.
JIT_PAYOFF_BYTES = 100_000_000


@dataclass(frozen=True)
class Setup:
    upend: Path
    cores: list[int]
    scratch: Path

    @property
    def threads(self) -> str:
        return str(len(self.cores))


def index_facts(stats: Command, output: Path) -> Facts:
    figures = json.loads(subprocess.check_output([*stats, output]))
    return {fact: figures[fact] for fact in ("documents", "tokens")}


def exact_text_facts(output: Path) -> Facts:
    checksum = 0
    for part in sorted(output.glob("part-r-*")):
        for chunk in chunks(part):
            checksum = zlib.crc32(chunk, checksum)
    return {"checksums": checksum}


def postings_text_facts(output: Path) -> Facts:
    """Hadoop orders a word's postings by chance, so this checksum ignores their order and that of lines."""
    terms = checksum = 0
    for part in output.glob("part-r-*"):
        with part.open("rb") as lines:
            for line in lines:
                term, *postings = line.split(b"\t")
                terms += 1
                checksum += zlib.crc32(b"\t".join([term, *sorted(postings)]))
    return {"terms": terms, "checksums": checksum}


def upend(setup: Setup, job: str, corpus: Path, *options: str) -> Contender:
    facts: dict[str, Callable[[Path], Facts]] = {
        "build": partial(index_facts, [setup.upend, "stats", "--json"]),
        "invert": postings_text_facts,
        "group": exact_text_facts,
    }
    return Contender(
        name=" ".join(["upend", job, *options]),
        input=corpus,
        command=[setup.upend, job, corpus, *options, "-o", OUTPUT, "--quiet", "--report", REPORT],
        cores=setup.cores,
        facts=facts[job],
        good_statuses=(0, SOME_RECORDS_REJECTED),
        warm_up=True,  # Fills the kernel cache.
    )


def lucene(setup: Setup, corpus: Path) -> Contender:
    java, *driver = install.lucene(setup.scratch)
    jit = ["-XX:TieredStopAtLevel=1"] if corpus.stat().st_size < JIT_PAYOFF_BYTES else []
    return Contender(
        name=f"Lucene {install.LUCENE_VERSION}",
        input=corpus,
        command=[java, *jit, *driver, "index", corpus, OUTPUT, setup.threads, INDEX_BUFFER_MB],
        cores=setup.cores,
        facts=partial(index_facts, [java, *driver, "stats"]),
    )


def tantivy(setup: Setup, corpus: Path) -> Contender:
    driver = install.tantivy()
    return Contender(
        name=f"Tantivy {install.TANTIVY_VERSION}",
        input=corpus,
        command=[*driver, "index", corpus, OUTPUT, setup.threads, INDEX_BUFFER_MB],
        cores=setup.cores,
        facts=partial(index_facts, [*driver, "stats"]),
        environment={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"},
    )


def hadoop(setup: Setup, corpus: Path) -> Contender:
    return Contender(
        name=f"Hadoop {install.HADOOP_VERSION}, two jobs",
        input=corpus,
        command=[*install.hadoop(setup.scratch), corpus, "counts", OUTPUT, setup.threads],
        cores=setup.cores,
        facts=postings_text_facts,
    )


def sort_and_awk(setup: Setup, calls: Path) -> Contender:
    return Contender(
        name=f"sort -S {GROUP_MEMORY} and mawk",
        input=calls,
        command=[install.DRIVERS / "sort_group.sh", calls, OUTPUT, setup.threads, GROUP_MEMORY],
        cores=setup.cores,
        facts=exact_text_facts,
    )


def duckdb(setup: Setup, calls: Path) -> Contender:
    return Contender(
        name=f"DuckDB {install.DUCKDB_VERSION}, memory limit {GROUP_MEMORY}iB",
        input=calls,
        command=[*install.duckdb(), calls, OUTPUT, setup.threads, f"{GROUP_MEMORY}iB"],
        cores=setup.cores,
        facts=exact_text_facts,
    )
