"""The jobs that several suites share, and the facts that describe their work."""

import json
import subprocess
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

from install import (
    BUILD,
    DRIVERS,
    JVM_OPTIONS,
    conda_environment,
    corpus,
    java_driver,
    made,
    python_with,
    scratch,
)
from measure import chunks, files
from rows import OUTPUT, REPORT, STDOUT, Command, Facts, Job, Lazy, Word, reported, threads

UPEND = BUILD / "upend"
SOME_RECORDS_REJECTED = 3
COUNTS = ("documents", "tokens", "postings", "hits", "rough_hits")
INDEX_BUFFER_MB = "256"
# On less input, Java's optimizing compiler costs more than it saves.
JIT_PAYOFF_BYTES = 100_000_000

LUCENE_VERSION, TANTIVY_VERSION = "10.3.2", "0.27.0"
OPENSEARCH = conda_environment("opensearch=3.5.0", "openjdk=25")  # It carries Lucene's jars.
JDK = OPENSEARCH / "lib/jvm/bin"
JAVA: Command = [JDK / "java", *JVM_OPTIONS, "--enable-native-access=ALL-UNNAMED"]
TANTIVY_PYTHON = python_with(f"tantivy=={TANTIVY_VERSION}", "orjson")
PISA: Command = [python_with("pyterrier-pisa==0.4.9", "orjson"), DRIVERS / "pisa_index.py"]
SQLITE = conda_environment("python=3.13", "sqlite=3.53", "orjson") / "bin"

# The inputs of most rows. Nothing was tuned on the large one.
SMALL_JSONL, LARGE_JSONL = corpus("small.jsonl"), corpus("sources.jsonl")
STOPWORDS = made(
    "stopwords", lambda out: out.write_text("a and for if in is of return the this to\n".replace(" ", "\n"))
)


def counts(text: str | bytes) -> Facts:
    figures = json.loads(text)
    return {fact: figures[fact] for fact in COUNTS if figures.get(fact)}


def from_report(output: Path) -> Facts:
    return counts(output.with_name(REPORT).read_bytes())


def from_stats(stats: Command, output: Path) -> Facts:
    """Runs a command that prints JSON about the output."""
    return counts(subprocess.check_output([*stats, output]))


index_facts = partial(from_stats, [UPEND, "stats", "--json"])


def checksum(output: Path) -> Facts:
    """Of the part files in order, or of standard output if there are none."""
    value = 0
    for part in sorted(output.glob("part-*")) or files(output.with_name(STDOUT)):
        for chunk in chunks(part):
            value = zlib.crc32(chunk, value)
    return {"checksum": value}


def line_count(output: Path) -> Facts:
    """Of standard output."""
    return {"lines": sum(chunk.count(b"\n") for chunk in chunks(output.with_name(STDOUT)))}


def called(name: str, job: Job) -> Job:
    return replace(job, name=name)


def pipeline(name: str, script: str, source: Word, *words: Word) -> Job:
    """In the script, $0 is upend, $1 the source, and the other words follow."""
    return Job(name, ["bash", "-o", "pipefail", "-c", script, UPEND, source, *words], source)


def piped_build(name: str, source: Word, *producer: Word) -> Job:
    """upend build reading what another program makes of the source."""
    script = f'"${{@:2}}" <"$1" | "$0" build - -o {OUTPUT} --quiet --report {REPORT}'
    return replace(pipeline(f"{name} | upend build -", script, source, *producer), facts=from_report)


def upend_reading(command: str, index: Word, *words: Word) -> Job:
    """A command that only prints."""
    return Job(f"upend {command}", [UPEND, command, index, *words], index, line_count)


def upend(command: str, source: Word, *options: Word) -> Job:
    """A command that takes -o and --report."""
    return Job(
        name=" ".join(["upend", command, *(option for option in options if isinstance(option, str))]),
        command=[UPEND, command, source, *options, "-o", OUTPUT, "--quiet", "--report", REPORT],
        input=source,
        facts=from_report,
        good_statuses=(0, SOME_RECORDS_REJECTED),
    )


def lucene_driver(name: str) -> Command:
    folder = OPENSEARCH / "libexec/opensearch/lib"
    parts = ("core", "analysis-common")
    return java_driver(JDK, name, lambda: [folder / f"lucene-{part}-{LUCENE_VERSION}.jar" for part in parts])


def lucene(source: Word, *options: str) -> Job:
    """The options are those of peers/LuceneIndex.java."""
    driver = lucene_driver("LuceneIndex")
    english = [option for option in options if option == "english"]

    def train() -> str:
        """A training run leaves linked classes and method profiles, which shorten the JVM's warm-up."""
        profile = scratch() / f"lucene{''.join(english)}.aot"
        job: Command = ["index", corpus("gcide.jsonl"), scratch() / "training", "2", INDEX_BUFFER_MB]
        command = [*JAVA, f"-XX:AOTCacheOutput={profile}", *driver, *job, *english]
        subprocess.run(command, capture_output=True, check=True)
        return f"-XX:AOTCache={profile}"

    def choose_compiler() -> str:
        return f"-XX:TieredStopAtLevel={1 if Path(source).stat().st_size < JIT_PAYOFF_BYTES else 4}"

    java = [*JAVA, Lazy(f"cache {english}", train), Lazy(f"compiler for {source}", choose_compiler), *driver]
    command = [*java, "index", source, OUTPUT, threads(), INDEX_BUFFER_MB, *options]
    return Job("Lucene", command, source, partial(from_stats, [*JAVA, *driver, "stats"]))


def tantivy(source: Word, *options: Word, thread_count: str = "") -> Job:
    """The options are those of peers/tantivy_index.py."""
    driver: Command = [TANTIVY_PYTHON, DRIVERS / "tantivy_index.py"]
    return Job(
        name="Tantivy",
        command=[*driver, "index", source, OUTPUT, thread_count or threads(), INDEX_BUFFER_MB, *options],
        input=source,
        facts=partial(from_stats, [*driver, "stats"]),
        environment={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"},
    )


def fts5(source: Word, *options: str) -> Job:
    """The options are those of peers/fts5_index.py."""
    driver: Command = [SQLITE / "python", DRIVERS / "fts5_index.py"]
    command = [*driver, "index", source, OUTPUT, *options]
    return Job("SQLite FTS5", command, source, partial(from_stats, [*driver, "stats"]))


def pisa(source: Word) -> Job:
    return Job(
        "PISA", [*PISA, "index", source, OUTPUT, threads()], source, from_report, clock=reported("seconds")
    )


def bm25s(source: Word) -> Job:
    python = python_with("bm25s==0.3.16", "orjson", "scipy")
    return Job("bm25s", [python, DRIVERS / "bm25s_index.py", source, OUTPUT], source, from_report)


def duckdb(source: Word, reader: str, query: str) -> Job:
    driver: Command = [python_with("duckdb==2.0.1"), DRIVERS / "duckdb_copy.py"]
    return Job("DuckDB", [*driver, source, OUTPUT, threads(), reader, query], source, checksum)


def duckdb_table(delimiter: str, **columns: str) -> str:
    plain = "quote = '', escape = '', header = false, auto_detect = false"
    return f"read_csv(?, delim = '{delimiter}', {plain}, columns = {columns})"
