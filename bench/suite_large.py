"""Inputs that are too large for the memory budget. Their corpora are generated, and take 22 GB."""

from collections.abc import Iterator
from dataclasses import replace

from contenders import upend
from install import corpus
from measure import output_of
from rows import GROWTH, Bar, Job, Row, Word

OPEN_FILES = 256


def within(mebibytes: int, command: str, source: Word, *options: str) -> Job:
    job = upend(command, source, *options, "--memory", f"{mebibytes}M")
    return replace(job, command=["prlimit", f"--nofile={OPEN_FILES}", *job.command])


def peak(name: str, mebibytes: int, command: str, source: Word, *options: str) -> Row:
    job = within(mebibytes, command, source, *options)
    return Row(f"large/{name}", job, [], Bar(most_peak_bytes=mebibytes << 20), on_request=True)


def builds() -> Iterator[Row]:
    tenfold = peak("tenfold", 1024, "build", corpus("terms-10G.jsonl"))
    tenth = within(1024, "build", corpus("terms-1G.jsonl"))
    bar = replace(GROWTH, most_peak_bytes=tenfold.bar.most_peak_bytes)
    yield replace(tenfold, others=[tenth], bar=bar, same_work=False, least_runs=3)
    yield peak("text", 1024, "build", corpus("text-5G.txt"))
    yield peak("files/1G", 1024, "build", corpus("million-files"))
    yield peak("files/256M", 256, "build", corpus("million-files"))
    yield peak("terms", 512, "build", corpus("terms-20M.jsonl"))
    kernel = corpus("linux.jsonl")
    small, ample = (within(mebibytes, "build", kernel) for mebibytes in (512, 16384))
    yield Row("large/budget", small, [ample], Bar(1 / 1.3, most_peak_bytes=512 << 20), least_runs=3)


def other_commands() -> Iterator[Row]:
    documents, calls = corpus("tiny-documents.tsv"), corpus("calls-skewed.txt")
    index, counts = output_of(upend("build", documents)), output_of(upend("count", documents))
    yield peak("commands/count", 256, "count", documents)
    yield peak("commands/invert", 256, "invert", documents)
    yield peak("commands/from-counts", 256, "invert", counts, "--from-counts")
    yield peak("commands/dump/name", 256, "dump", index, "--order", "name")
    yield peak("commands/dump/parts", 256, "dump", index, "--parts", "10000", "--compress", "zst")
    yield peak("commands/group/join", 256, "group", calls)
    yield peak("commands/group/count", 256, "group", calls, "--order", "count")
    yield peak("commands/export/ciff", 256, "export", index, "--to", "ciff")
    yield peak("commands/export/mtx", 256, "export", index, "--to", "mtx")
    yield peak("commands/import", 256, "import", output_of(upend("export", index, "--to", "ciff")))


def rows() -> Iterator[Row]:
    yield from builds()
    yield from other_commands()
