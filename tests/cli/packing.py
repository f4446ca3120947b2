"""Compressing and archiving inputs."""

import bz2
import gzip
import io
import lzma
import subprocess
import tarfile
import zipfile
from collections.abc import Callable

Pack = Callable[[bytes], bytes]
Files = dict[str, str | bytes]


def zstd(data: bytes, *options: str) -> bytes:
    return subprocess.run(["zstd", "-c", *options], input=data, capture_output=True, check=True).stdout


def compress(data: bytes) -> bytes:
    return subprocess.run(["compress", "-cf"], input=data, capture_output=True, check=True).stdout


def gz(data: bytes) -> bytes:
    return gzip.compress(data, 1, mtime=0)


def bzip2(data: bytes) -> bytes:
    return bz2.compress(data, 1)


def xz(data: bytes) -> bytes:
    return lzma.compress(data, preset=0)


def flip(data: bytes, offset: int) -> bytes:
    damaged = bytearray(data)
    damaged[offset] ^= 4
    return bytes(damaged)


def spoil_checksum(suffix: str, packed: bytes) -> bytes:
    return flip(packed, {".gz": -6, ".xz": -10}.get(suffix, -2))


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def tar(files: Files, *others: tarfile.TarInfo, form: int = tarfile.PAX_FORMAT) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=form) as archive:
        for info in others:
            archive.addfile(info)
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return out.getvalue()


class Unseekable(io.BytesIO):
    """Makes zipfile put each member's size and checksum after its data."""

    def seek(self, *_: int) -> int:
        raise OSError


def zip_of(
    files: Files, method: int = zipfile.ZIP_DEFLATED, *, streamed: bool = False, wide: bool = False
) -> bytes:
    out = Unseekable() if streamed else io.BytesIO()
    with zipfile.ZipFile(out, "w", method, compresslevel=1) as archive:
        for name, content in files.items():
            with archive.open(name, "w", force_zip64=wide) as member:
                member.write(as_bytes(content))
    return out.getvalue()
