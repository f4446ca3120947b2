"""upend build beside the other indexers: the headline, then each analyzer and option."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from contenders import (
    LARGE_JSONL,
    SMALL_JSONL,
    STOPWORDS,
    UPEND,
    bm25s,
    called,
    from_report,
    fts5,
    index_facts,
    lucene,
    pisa,
    tantivy,
    upend,
)
from install import DATASETS, DRIVERS, corpus, made, python_with
from measure import output_of
from rows import BASELINE, NO_BAR, OUTPUT, PEER, REPORT, SMALL, Bar, Command, Job, Lazy, Row, threads

HEADLINE_CORPORA = ("linux", "gcide", "sources", "translations")


def headline() -> Iterator[Row]:
    for name in HEADLINE_CORPORA:
        source = corpus(f"{name}.jsonl")
        ours = upend("build", source)
        yield Row(f"headline/{name}/lucene", ours, [lucene(source)], Bar(10), least_runs=3)
        yield Row(f"headline/{name}/tantivy", ours, [tantivy(source)], Bar(3), least_runs=3)
        others = [fts5(source), pisa(source), bm25s(source)]
        yield Row(f"headline/{name}/others", ours, others, Bar(3), on_request=name != "gcide")
    yield Row("build/small", upend("build", SMALL_JSONL), [fts5(SMALL_JSONL), tantivy(SMALL_JSONL)], SMALL)


def options(size: str, source: Lazy, bar: Bar) -> Iterator[Row]:
    stop = Lazy("stop", lambda: f"stop={os.fspath(STOPWORDS)}")
    cases: dict[str, tuple[Command, Job]] = {
        "positions": (["--positions"], tantivy(source, "positions")),
        "store": (["--store"], tantivy(source, "store")),
        "whitespace": (["--analyzer", "whitespace"], tantivy(source, "whitespace")),
        "english": (["--analyzer", "english"], lucene(source, "english")),
        "stemmer": (["--stemmer", "english"], tantivy(source, "stem")),
        "stopwords": (["--stopwords", STOPWORDS], tantivy(source, stop)),
    }
    for name, (words, peer) in cases.items():
        yield Row(f"build/{name}/{size}", upend("build", source, *words), [peer], bar)


def rjieba(source: Lazy) -> Job:
    command: Command = [
        python_with("rjieba==0.2.2", "orjson"),
        DRIVERS / "rjieba_cut.py",
        source,
        REPORT,
        threads(),
    ]
    return Job("rjieba, only cutting", command, source, from_report)


def chinese() -> Iterator[Row]:
    analyzer = ("--analyzer", "chinese")
    for name, bar in (("small", SMALL), ("debian", PEER), ("drawn", PEER)):
        source = corpus(f"zh-{name}.jsonl")
        yield Row(f"build/chinese/{name}", upend("build", source, *analyzer), [rjieba(source)], bar)
    words = made("user-dict", lambda out: out.write_text("倒排索引 1000\n手册页 1000\n", "utf-8"))
    for size, name, bar in (("small", "small", SMALL), ("large", "debian", BASELINE)):
        source = corpus(f"zh-{name}.jsonl")
        ours, plain = (
            upend("build", source, *analyzer, "--user-dict", words),
            upend("build", source, *analyzer),
        )
        yield Row(f"build/user-dict/{size}", ours, [called("no --user-dict", plain)], bar, same_work=False)


def records_of(last_shard: Job, source: Lazy, name: str) -> Lazy:
    def write(out: Path) -> None:
        count = index_facts(Path(output_of(last_shard)))["documents"]
        with out.open("wb") as file:
            subprocess.run(["tail", f"--lines={count}", source], stdout=file, check=True)

    return made(name, write)


def limits() -> Iterator[Row]:
    """Beside a peer under the same limit, and then what the limit costs upend."""
    for option, value, thread_count in (("threads", "16", "16"), ("memory", "256M", threads())):
        for size, source, bar in (("small", SMALL_JSONL, SMALL), ("large", LARGE_JSONL, PEER)):
            ours = upend("build", source, f"--{option}", value)
            yield Row(
                f"build/{option}-{value}/{size}", ours, [tantivy(source, thread_count=thread_count)], bar
            )
        default = called("the defaults", upend("build", LARGE_JSONL))
        limited = upend("build", LARGE_JSONL, f"--{option}", value)
        yield Row(f"build/{option}-{value}/cost", limited, [default], NO_BAR, least_runs=5)


def resources() -> Iterator[Row]:
    plain, peer = upend("build", LARGE_JSONL), tantivy(LARGE_JSONL)
    for name, level in (("avx2", 1), ("no-simd", 0)):
        yield Row(
            f"build/{name}", replace(plain, environment={"UPEND_TUNING": f"simd={level}"}), [peer], PEER
        )
    one_core = replace(plain, name="one core", core_count=1)
    yield Row("build/all-cores", plain, [one_core], Bar(BASELINE.least_ratio * int(threads())))
    for size, source, bar in (("small", SMALL_JSONL, SMALL), ("large", LARGE_JSONL, BASELINE)):
        default = called("the defaults", upend("build", source))
        lenient = upend("build", source, "--invalid-bytes", "separate")
        yield Row(f"build/invalid-bytes-separate/{size}", lenient, [default], bar)
        shard = upend("build", source, "--shard", "1/2")
        alone = called(
            "its records as a file", upend("build", records_of(shard, source, f"{size}-shard.jsonl"))
        )
        yield Row(f"build/shard/{size}", shard, [alone], bar)
        finished = replace(
            upend("build", source, "--resume"), before=["cp", "-r", output_of(default), OUTPUT]
        )
        yield Row(f"build/resume-finished/{size}", finished, [default], bar, same_work=False)


def start_up() -> Iterator[Row]:
    warm = upend("build", DATASETS / "words")
    cold = replace(warm, environment={"XDG_CACHE_HOME": "cache", "POCL_CACHE_DIR": "kernels"})
    yield Row("start-up/first-ever", cold, [called("with compiled kernels", warm)], NO_BAR)
    yield Row("start-up/devices", Job("upend devices", [UPEND, "devices"]), [], NO_BAR)


def rows() -> Iterator[Row]:
    yield from headline()
    yield from options("small", SMALL_JSONL, SMALL)
    yield from options("large", LARGE_JSONL, PEER)
    yield from chinese()
    yield from limits()
    yield from resources()
    yield from start_up()
