"""The compressed and archived corpora."""

import gzip
import itertools
import subprocess
from functools import partial
from pathlib import Path

import corpora_plain

SHARD_BYTES = 20 << 20


def pack(name: str, command: str, out: Path) -> None:
    source = corpus(name) if name in BUILDERS else corpora_plain.corpus(name)
    with source.open("rb") as plain, out.open("wb") as packed:
        subprocess.run([command, "-c"], stdin=plain, stdout=packed, check=True)


def write_shards(out: Path) -> None:
    out.mkdir()
    with corpora_plain.corpus("linux.jsonl").open("rb") as lines:
        for number in itertools.count():
            if not (shard := lines.readlines(SHARD_BYTES)):
                break
            (out / f"{number:05d}.json.gz").write_bytes(gzip.compress(b"".join(shard), 6))


def write_tar(out: Path) -> None:
    subprocess.run(["tar", "--sort=name", "-cf", out, "-C", corpora_plain.corpus("linux"), "."], check=True)


def write_zip(out: Path) -> None:
    subprocess.run(["zip", "-qry", out, "."], cwd=corpora_plain.corpus("linux"), check=True)


BUILDERS: dict[str, corpora_plain.Builder] = {
    "igzip": lambda out: out.symlink_to(
        corpora_plain.packaged("isal", "usr/bin/igzip")
    ),  # The peer for gzip.
    "linux-shards": write_shards,
    "linux.tar": write_tar,
    "linux.zip": write_zip,
} | {
    f"{name}.{suffix}": partial(pack, name, command)
    for name in ("gcide.jsonl", "linux.jsonl", "linux.tar")
    for suffix, command in (("gz", "gzip"), ("zst", "zstd"))
}


def corpus(name: str) -> Path:
    return corpora_plain.cached(name, BUILDERS[name])
