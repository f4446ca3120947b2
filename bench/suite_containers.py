"""The races of compressed and archived input."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from contenders import Setup, upend
from install import corpus
from measure import Contender, Race


def build(setup: Setup, path: Path, core_count: int, *options: str) -> Contender:
    name = f"{path.name}, {core_count} core{'s' * (core_count > 1)}"
    return replace(upend(setup, "build", path, *options), name=name, cores=setup.cores[:core_count])


def unpack_only(setup: Setup, path: Path) -> Contender:
    tool = corpus("igzip") if path.suffix == ".gz" else Path("zstd")
    return Contender(
        name=f"{tool.name} -t, 1 core",
        input=path,
        command=[tool, "-t", path],
        cores=setup.cores[:1],
        facts=lambda _: {},
    )


def compressed(setup: Setup) -> Iterator[Race]:
    """gzip and zstd input on two cores against indexing it plain, and unpacking it, on one"""
    for name in ("linux.jsonl", "gcide.jsonl"):
        for packed in (corpus(f"{name}.gz"), corpus(f"{name}.zst")):
            ours = build(setup, packed, 2)
            yield Race(f"{packed.name} or plain", [ours, build(setup, corpus(name), 1)])
            yield Race(f"{packed.name} or unpacking", [ours, unpack_only(setup, packed)], same_work=False)


def shards(setup: Setup) -> Iterator[Race]:
    """a folder of gzip shards on all cores and on one"""
    path = corpus("linux-shards")
    yield Race("linux-shards/", [build(setup, path, len(setup.cores)), build(setup, path, 1)])


def archives(setup: Setup) -> Iterator[Race]:
    """the kernel tree as a folder, tar, tar.gz, tar.zst and zip"""
    paths = [
        corpus("linux"),
        *(corpus(f"linux.{end}") for end in ("tar", "tar.gz", "tar.zst", "zip")),
    ]
    yield Race(
        "linux by archive", [build(setup, path, len(setup.cores), "--format", "text") for path in paths]
    )
