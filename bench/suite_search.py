"""Building with positions, and queries a second, against Lucene and Tantivy.

A line of the queries file is a workload: its name, its shape (any, all or phrase), k, and then its queries,
all separated by tabs. Each driver holds the queries ready-made, warms up, and lets every thread ask all of
them for some seconds. It prints JSON: `queries_per_second` for each workload, and the `hits` of one round
of all of them. A hit is a document's number and its score. No side caches results or counts matches. Seconds
are each thread's CPU time, which leaves out Java's compiler and garbage collector.
"""

import json
import random
import re
import shutil
import subprocess
from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import install
from contenders import Setup, lucene, tantivy, upend
from measure import OUTPUT, REPORT, BenchError, Command, Contender, Facts, Race

CORPORA = ("linux.jsonl", "gcide.jsonl")
QUERY_COUNT = 1000
SECONDS = "1"
# Name, shape, k, and the fewest and most words.
WORKLOADS = (
    ("Top 10", "any", 10, 1, 6),
    ("Top 1000", "any", 1000, 1, 6),
    ("Conjunctions", "all", 10, 2, 4),
    ("Phrases", "phrase", 10, 2, 4),
)
NEARBY_WORDS = 20


def with_positions(setup: Setup, path: Path) -> list[Contender]:
    java, rust = lucene(setup, path), tantivy(setup, path)
    return [
        upend(setup, "build", path, "--positions"),
        replace(java, command=[java.command[0], "-Dpositions=true", *java.command[1:]]),
        replace(rust, command=[*rust.command, "positions"]),
    ]


def positions(setup: Setup) -> Iterator[Race]:
    """upend build --positions against Lucene and Tantivy with positions"""
    for path in map(install.corpus, CORPORA):
        yield Race(path.name, with_positions(setup, path))


def passages(path: Path, chance: random.Random) -> Iterator[list[str]]:
    """Stretches of random documents, so that a word is asked as often as it is written."""
    with path.open("rb") as lines:
        starts = array("Q", accumulate(map(len, lines), initial=0))
        while True:
            lines.seek(starts[chance.randrange(len(starts) - 1)])
            words = re.findall(r"[^\W_]+", json.loads(lines.readline())["contents"].lower())
            start = chance.randint(0, max(len(words) - NEARBY_WORDS, 0))
            passage = words[start : start + NEARBY_WORDS]
            if len(passage) >= NEARBY_WORDS // 2 and "".join(passage).isascii():
                yield passage


def write_queries(path: Path, out: Path) -> None:
    chance = random.Random(1)
    source = passages(path, chance)
    with out.open("w") as file:
        for name, shape, k, fewest, most in WORKLOADS:
            queries = []
            for _ in range(QUERY_COUNT):
                passage, size = next(source), chance.randint(fewest, most)
                start = chance.randint(0, len(passage) - size)
                words = passage[start : start + size] if shape == "phrase" else chance.sample(passage, size)
                queries.append(" ".join(words))
            print(name, shape, k, *queries, sep="\t", file=file)


def hits(output: Path) -> Facts:
    return {"hits": json.loads(output.with_name(REPORT).read_text())["hits"]}


def lucene_search(setup: Setup) -> Command:
    java, *options = install.lucene(setup.scratch)
    jars = [Path(jar) for jar in str(options[options.index("-cp") + 1]).split(":")[1:]]
    driver = install.java_driver(Path(java).parent, "LuceneSearch", jars, setup.scratch)
    vectors = ("--enable-native-access=ALL-UNNAMED", "--add-modules=jdk.incubator.vector")
    return [java, *install.JVM_OPTIONS, *vectors, *driver]


def prepare(setup: Setup, path: Path, folder: Path) -> list[Contender]:
    """Builds each side's index as one segment, which is the fastest to search."""
    ours, java, rust = with_positions(setup, path)
    python, _ = install.tantivy()
    in_one_segment = [*rust.command[:-3], "1", "2000", "positions"]
    searches: list[tuple[Contender, Command]] = [
        (replace(ours, name="upend"), [setup.upend.parent / "bench/search_rate"]),
        (java, lucene_search(setup)),
        (replace(rust, command=in_one_segment), [python, install.DRIVERS / "tantivy_search.py"]),
    ]
    queries = folder / "queries.tsv"
    folder.mkdir()
    write_queries(path, queries)
    contenders = []
    for builder, driver in searches:
        built = subprocess.run(builder.command, cwd=folder, check=False, capture_output=True, text=True)
        if built.returncode not in builder.good_statuses:
            raise BenchError(f"{builder.name} could not index {path}:\n{built.stderr}")
        index = (folder / OUTPUT).rename(folder / builder.name)
        if builder is java:
            install.call([*driver, "merge", index])
        command = ["sh", "-c", f'"$@" >{REPORT}', "sh", *driver, index, queries, setup.threads, SECONDS]
        contenders.append(Contender(builder.name, index, command, setup.cores, hits, builder.environment))
    return contenders


def search(setup: Setup) -> Iterator[Race]:
    """queries a second against Lucene and Tantivy"""
    for path in map(install.corpus, CORPORA):
        folder = setup.scratch / f"search-{path.stem}"
        yield Race(path.name, prepare(setup, path, folder))
        shutil.rmtree(folder)
