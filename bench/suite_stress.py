"""Awkward shapes beside ordinary text, and each command beside itself on a tenth of the input."""

from collections.abc import Iterator
from dataclasses import replace

from contenders import LARGE_JSONL, called, pipeline, upend, upend_reading
from install import corpus
from measure import output_of
from rows import GROWTH, SHAPE, Job, Lazy, Row

SHAPES = """one-word-documents huge-document distinct-terms long-terms longest-terms shared-prefix
    colliding-terms many-spellings one-term combining-marks escapes"""
SHAPE_JOBS = {
    "build": ("build",),
    "english": ("build", "--analyzer", "english", "--positions"),
    "invert": ("invert",),
}


def shapes() -> Iterator[Row]:
    for shape in SHAPES.split():
        for name, (command, *options) in SHAPE_JOBS.items():
            ours = upend(command, corpus(f"shape-{shape}.jsonl"), *options)
            ordinary = called("ordinary text", upend(command, LARGE_JSONL, *options))
            yield Row(f"shape/{shape}/{name}", ours, [ordinary], SHAPE, same_work=False)


def commands(source: Lazy, calls: Lazy) -> dict[str, Job]:
    build = upend("build", source, "--positions", "--store")
    index, counts = output_of(build), upend("count", source)
    export = upend("export", index, "--to", "ciff")
    jobs = {
        "build": upend("build", source),
        "build-everything": build,
        "count": counts,
        "invert": upend("invert", source),
        "from-counts": upend("invert", output_of(counts), "--from-counts"),
        "dump": upend("dump", index),
        "analyze": pipeline("upend analyze", '"$0" analyze <"$1"', source),
        "search": upend_reading("search", index, '"return the value" OR s*'),
        "lookup": upend_reading("lookup", index, "the"),
        "stats": upend_reading("stats", index, "--top", "10"),
        "verify": upend_reading("verify", index),
        "export": export,
        "import": upend("import", output_of(export)),
    }
    # Growth is measured against the corpus, even for a command that reads something made from it.
    return {name: replace(job, input=source) for name, job in jobs.items()} | {"group": upend("group", calls)}


def growth() -> Iterator[Row]:
    tenths = commands(corpus("sources-tenth.jsonl"), corpus("calls-tenth.txt"))
    for name, job in commands(LARGE_JSONL, corpus("calls-skewed.txt")).items():
        tenth = called("a tenth of the input", tenths[name])
        yield Row(f"growth/{name}", job, [tenth], GROWTH, same_work=False, least_runs=3)


def rows() -> Iterator[Row]:
    yield from shapes()
    yield from growth()
