"""Each format, encoding, compression and archive."""

import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from contenders import LARGE_JSONL, called, from_report, piped_build, pipeline, upend, upend_reading
from install import DRIVERS, call, corpus, made
from rows import BASELINE, NO_BAR, OUTPUT, PEER, REPORT, SMALL, Bar, Command, Job, Lazy, Row, Word, threads

UNPACKERS: dict[str, Word] = {
    "gz": corpus("igzip"),
    "zst": "zstd",
    "xz": "xz",
    "bz2": "bzip2",
    "Z": "compress",
}


def compile_parser(out: Path) -> None:
    xml = subprocess.check_output(["pkg-config", "--cflags", "--libs", "libxml-2.0"], text=True).split()
    call(["cc", "-O2", "-D_GNU_SOURCE", "-pthread", DRIVERS / "parse_only.c", "-o", out, *xml, "-lcsv"])


def parser(library: str, kind: str, source: Lazy) -> Job:
    command: Command = [made("parse_only", compile_parser), kind, source, REPORT, threads()]
    return Job(f"{library}, only parsing", command, source, from_report)


def formats(size: str, name: str, pages: str, peer_bar: Bar, bar: Bar) -> Iterator[Row]:
    jsonl = called("the same as JSON lines", upend("build", corpus(f"{name}.jsonl")))
    for kind in ("json", "csv", "tsv", "trec"):
        yield Row(f"format/{kind}/{size}", upend("build", corpus(f"{name}.{kind}")), [jsonl], bar)
    lines = upend("build", corpus(f"{name}.tsv"), "--format", "lines")
    yield Row(f"format/lines/{size}", lines, [jsonl], bar, same_work=False)
    for kind, source in (("html", corpus(f"{pages}-html")), ("warc", corpus(f"{pages}.warc"))):
        yield Row(
            f"format/{kind}/{size}", upend("build", source), [parser("libxml2", kind, source)], peer_bar
        )
    piped = piped_build("cat", corpus(f"{name}.jsonl"), "cat")
    script = f'cat <"$1" | wc -c; "$0" build "$1" -o {OUTPUT} --quiet --report {REPORT}'
    in_turn = pipeline("cat | wc -c, then upend build", script, corpus(f"{name}.jsonl"))
    yield Row(f"format/pipe/{size}", piped, [replace(in_turn, facts=from_report)], bar)


def encodings(size: str, name: str, bar: Bar) -> Iterator[Row]:
    for encoding in ("latin1", "utf-16", "gb18030"):
        source = corpus(f"{name}-{encoding}.jsonl")
        recoding = piped_build("iconv", source, "iconv", "-f", encoding, "-t", "utf-8")
        yield Row(
            f"encoding/{encoding}/{size}", upend("build", source, "--encoding", encoding), [recoding], bar
        )


def compression(size: str, quick_name: str, slow_name: str, bar: Bar) -> Iterator[Row]:
    for suffix, tool in UNPACKERS.items():
        source = corpus(f"{quick_name if suffix in ('gz', 'zst') else slow_name}.jsonl.{suffix}")
        unpacking = piped_build(f"{tool.name if isinstance(tool, Lazy) else tool} -d", source, tool, "-dc")
        yield Row(f"compression/{suffix}/{size}", upend("build", source), [unpacking], bar)


def archives(size: str, name: str, bar: Bar) -> Iterator[Row]:
    def build(suffix: str) -> Job:
        return upend("build", corpus(name + suffix), "--format", "text")

    reading = pipeline("tar, only reading the files", 'tar -cf - -C "$1" . | wc -c', corpus(name))
    yield Row(f"archive/tar/{size}", build(".tar"), [called("the same as a folder", build(""))], bar)
    yield Row(f"archive/zip/{size}", build(".zip"), [called("the same as tar.gz", build(".tar.gz"))], bar)
    survey = replace(upend_reading("build", corpus(name), "--dry-run", "-o", OUTPUT), good_statuses=(0, 3))
    yield Row(f"format/dry-run/{size}", survey, [reading], bar, same_work=False)
    one_file = called("the same as one tar file", build(".tar"))
    yield Row(f"format/text/{size}", build(""), [one_file], bar)


def rows() -> Iterator[Row]:
    yield from formats("small", "small", "small", SMALL, SMALL)
    yield from formats("large", "sources", "javadoc", PEER, BASELINE)
    piped, direct = piped_build("cat", LARGE_JSONL, "cat"), upend("build", LARGE_JSONL)
    yield Row("format/pipe/cost", piped, [called("the same as a file", direct)], NO_BAR, least_runs=5)
    yield from encodings("small", "small", SMALL)
    yield from encodings("large", "translations", BASELINE)
    crawl = called("the same in UTF-8", upend("build", corpus("western.warc")))
    yield Row("encoding/latin1/crawl", upend("build", corpus("western-latin1.warc")), [crawl], BASELINE)
    yield from compression("small", "small", "small", SMALL)
    yield from compression("large", "linux", "gcide", BASELINE)
    one_file = called("the same as one gzip file", upend("build", corpus("linux.jsonl.gz")))
    yield Row("compression/gz/folder", upend("build", corpus("linux-shards")), [one_file], BASELINE)
    yield from archives("small", "small-html", SMALL)
    yield from archives("large", "linux", BASELINE)
