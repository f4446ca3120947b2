"""tar and zip: named, walked, piped, nested, cut and damaged."""

import json
import subprocess
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pytest
from conftest import Upend
from helpers import TINY_PIECES, contents, corpus, counted, invert, jsonl, names, write
from packing import Files, bzip2, flip, gz, spoil_checksum, tar, xz, zip_of, zstd

Archiver = Callable[[Files], bytes]
ARCHIVERS = {
    "a.tar": tar,
    "a.tgz": lambda files: gz(tar(files)),
    "a.zip": zip_of,
}
each_archive = pytest.mark.parametrize(("name", "pack"), ARCHIVERS.items(), ids=ARCHIVERS)
# Above the 1 MiB up to which a member is taken out of a stream whole.
LARGE, LARGE_DOCUMENTS = corpus(2400, words=100)
SPILLING = "split_bytes=400000,run_bytes=1500000"


def both_ways(upend: Upend, name: str, data: bytes, *options: str, **run: object) -> tuple[dict, str]:
    """Reads an archive as a file and from a pipe, which must agree. Names start at its members."""
    write(upend.folder, {name: data})
    results = []
    for path, prefix in ((name, f"{name}/"), ("-", "stdin/")):
        documents, said = invert(upend, path, *options, stdin=data if path == "-" else b"", **run)
        results.append(({key.removeprefix(prefix): terms for key, terms in documents.items()}, said))
    assert results[0][0] == results[1][0]
    return results[0]


@pytest.mark.parametrize(
    "pack",
    [
        *ARCHIVERS.values(),
        partial(tar, form=tarfile.GNU_FORMAT),
        lambda files: xz(tar(files)),
        partial(zip_of, method=zipfile.ZIP_STORED),
        partial(zip_of, method=zipfile.ZIP_BZIP2),
        partial(zip_of, streamed=True),
        partial(zip_of, wide=True),
    ],
)
def test_members_are_read_like_files(upend: Upend, pack: Archiver) -> None:
    long_name = "deep/" * 40 + "né.txt"
    files = {"z.txt": "ant", long_name: "bee", "big.jsonl": LARGE, "b.txt.gz": gz(b"cow"), "empty": ""}
    documents, said = both_ways(upend, "archive", pack(files))
    assert documents == LARGE_DOCUMENTS | counted(**{"z.txt": "ant", long_name: "bee", "b.txt.gz": "cow"})
    assert "2,404 documents" in said


@each_archive
def test_members_keep_their_order_and_their_archives_name(
    upend: Upend, tmp_path: Path, name: str, pack: Archiver
) -> None:
    rows = jsonl({"text": "ant"}, {"text": "ant"}) + b"{broken\n"
    write(tmp_path / "in", {"0": "ant", f"sub/{name}": pack({"./z": "ant", "a/b.jsonl": rows}), "z": "ant"})
    members = [f"sub/{name}/{member}" for member in ("z", "a/b.jsonl:1", "a/b.jsonl:2")]
    assert names(upend, "in", status=3, tuning=TINY_PIECES) == ["0", *members, "z"]
    assert f"in/sub/{name}/a/b.jsonl:3: " in invert(upend, "in", status=3)[1]
    grouped = upend("group", f"in/sub/{name}", "--map", "keep ^ant", "--map", "words", "--reduce", "each")
    assert grouped.stdout == f"ant\t{name}/z\n".encode()


@each_archive
def test_a_walks_rules_hold_inside(upend: Upend, name: str, pack: Archiver) -> None:
    texts = {"main.c": "ant", "package.json": '{"text": "ant"}', "n.tsv": "1\tant\n", "lib/_x.py": "ant"}
    others = {".git/config": "ant", "__MACOSX/._main.c": b"\0\5\x16\7", "out/_SUCCESS": "", "a.png": b"\0"}
    data = pack(texts | others | {"a.jar": zip_of({"b": "ant"}), "a.pdf": "%PDF-1.4 ant"})
    documents, said = both_ways(upend, name, data)
    assert documents.keys() == texts.keys()
    for part in ("2 dot files", "1 _ file", "1 binary file", "1 PDF file", "1 zip container"):
        assert part in said
    assert both_ways(upend, name, data, "--hidden")[0].keys() == texts.keys() | {".git/config"}
    filters = ("--include", "*.{c,py}", "--exclude", "lib")
    assert both_ways(upend, name, data, *filters)[0].keys() == {"main.c"}


def test_an_archive_in_a_walk_is_included_whole(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path / "in", {"a.tar": tar({"b.c": "ant", "c.h": "ant"}), "d.c": "ant"})
    assert names(upend, "in", "--include", "*.tar", "--exclude", "*.h") == ["a.tar/b.c"]


def test_links_are_skipped_and_nothing_is_written(upend: Upend, tmp_path: Path) -> None:
    links = [tarfile.TarInfo(name) for name in ("soft", "hard", "pipe", "folder")]
    for info, kind in zip(
        links, (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.DIRTYPE), strict=True
    ):
        info.type, info.linkname = kind, "outside"
    write(tmp_path, {"outside": "cow"})
    documents, said = both_ways(upend, "a.tar", tar({"../up": "ant", "/top": "bee"}, *links), "--follow")
    assert documents == counted(**{"../up": "ant"}, top="bee")
    assert "3 archived link" in said
    assert {path.name for path in tmp_path.iterdir()} == {"outside", "a.tar"}

    link = zipfile.ZipInfo("soft")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(link, "outside")
        archive.writestr("folder\\a", "ant")
    assert invert(upend, "a.zip")[0] == counted(**{"a.zip/folder/a": "ant"})


def test_sparse_members_and_joined_tars(upend: Upend, tmp_path: Path) -> None:
    with (tmp_path / "holes").open("wb") as file:
        file.write(b"ant " * 4096)
        file.seek(3 << 20)
        file.write(b"bee")
    sparse = subprocess.run(["tar", "-cS", "holes"], cwd=tmp_path, capture_output=True, check=True).stdout
    documents, _ = both_ways(upend, "a.tar", sparse + tar({"b": "cow"}))
    assert documents == {"holes": {"ant": 4096, "bee": 1}, "b": {"cow": 1}}


@each_archive
def test_a_data_set_is_known_wherever_its_files_stand(upend: Upend, name: str, pack: Archiver) -> None:
    beir = {
        "set/README.md": "dog",
        "set/qrels/test.tsv": "query-id\tcorpus-id\tscore\nq\td\t1\n",
        "set/queries.jsonl": jsonl({"_id": "q", "text": "cow"}),
        "set/logo.png": b"\0",
        "set/corpus.jsonl": jsonl({"_id": "d", "title": "ant", "text": "bee"}),
    }
    documents, said = both_ways(upend, name, pack(beir))
    assert documents == counted(d="ant bee")
    assert "3 files beside a data set" in said

    rows = {
        "LICENSE": "dog",
        "docs.tsv": "D1\thttp://a\tant\tbee\n",
        "c4.json.gz": gz(jsonl({"text": "cow"})),
    }
    assert both_ways(upend, name, pack(rows))[0].keys() == {"D1", "c4.json.gz:1"}
    assert both_ways(upend, name, pack(rows | {"main.c": "eel"}))[0].keys() == rows.keys() | {"main.c"}


@pytest.mark.parametrize("last", [{}, {"main.c": "eel"}])
def test_a_file_is_searched_to_its_end_for_plain_text(upend: Upend, tmp_path: Path, last: Files) -> None:
    write(tmp_path, {"a.tar.zst": zstd(tar({"a.tsv": "1\tant\n", "image": bytes(40 << 20)} | last))})
    assert names(upend, "a.tar.zst") == ["a.tar.zst/a.tsv" if last else "1"]


@pytest.mark.parametrize("size", [1, 400_000])
def test_archives_nest_four_deep(upend: Upend, size: int) -> None:
    data, path = zip_of({"a": "ant " * size}, zipfile.ZIP_STORED), "a"
    for depth, (name, pack) in enumerate([("1.zip", tar), ("2.tar", zip_of), ("3.zip", ARCHIVERS["a.tgz"])]):
        data, path = pack({name: data, f"after{depth}": "bee"}), f"{name}/{path}"
    documents, _ = both_ways(upend, "4.tgz", data)
    assert documents[path] == {"ant": size}
    assert len(documents) == 4
    documents, said = both_ways(upend, "5.tar", tar({"4.tgz": data}), status=3)
    assert len(documents) == 3
    assert "5.tar/4.tgz/3.zip/2.tar/1.zip: an archive inside 4 others" in said


def test_a_bomb_of_archives_is_refused_within_the_budget(upend: Upend, tmp_path: Path) -> None:
    data = zip_of({"zeros": bytes(1 << 20)})
    for _ in range(9):
        data = zip_of({f"{number}.zip": data for number in range(4)})
    write(tmp_path, {"bomb.zip": data, "a": "ant"})
    said = upend("build", "bomb.zip", "a", "-o", "out", "--memory", "256M", status=3).stderr
    assert "256 records rejected" in said


def test_members_that_share_their_bytes_are_read_once(upend: Upend) -> None:
    data = zip_of({"a": "ant"})
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    records = b"".join(data[start : end - 1] + name for name in (b"a", b"b", b"c"))
    tail = data[end : end + 8] + b"\3\0\3\0" + len(records).to_bytes(4, "little") + data[end + 16 :]
    assert both_ways(upend, "a.zip", data[:start] + records + tail)[0] == counted(a="ant")


@each_archive
@pytest.mark.parametrize("count", [300, 2400])
def test_a_cut_archive_keeps_complete_records(upend: Upend, name: str, pack: Archiver, count: int) -> None:
    rows, expected = corpus(count * 2, words=100)
    data = pack({"a": "ant", "b.jsonl": rows, "c": "cow"})
    documents, said = both_ways(upend, name, data[: len(data) * 2 // 3], status=3)
    assert documents.pop("a") == {"ant": 1}
    assert count < len(documents) < count * 1.5
    assert documents == dict(list(expected.items())[: len(documents)])
    assert f"{name}/b.jsonl:{len(documents) + 1}: the " in said
    assert "cut short" in said


def test_a_cut_between_members_is_reported_by_the_archives_name(upend: Upend) -> None:
    data = tar({"a": "ant", "b": "bee"})
    documents, said = both_ways(upend, "a.tgz", gz(data)[:-6], status=3)
    assert documents == counted(a="ant", b="bee")
    assert "a.tgz: the gzip stream is cut short" in said
    documents, said = both_ways(upend, "a.tar", data[:1100], status=3)
    assert documents == counted(a="ant")
    assert "a.tar: the tar archive is cut short" in said
    assert "stdin/a" in upend("invert", "-", stdin=data[:514], status=1).stderr
    said = both_ways(upend, "a.tar", tar({"a": "ant", "image": bytes(3000)})[:3000], status=3)[1]
    assert "a.tar: the tar archive is cut short" in said


def test_a_damaged_header_costs_one_member(upend: Upend) -> None:
    documents, said = both_ways(
        upend, "a.tar", flip(tar({"a": "ant", "b": "bee", "c": "cow"}), 1024), status=3
    )
    assert documents == counted(a="ant", c="cow")
    assert "1 record rejected" in said


@pytest.mark.parametrize("pack", [gz, bzip2])
def test_nothing_stays_of_a_tar_whose_checksum_fails(upend: Upend, tmp_path: Path, pack: Archiver) -> None:
    files = {
        "a": "ant",
        "bad.jsonl": "{broken\n",
        "in.zip": zip_of({"b": "bee"}),
        "c.jsonl": LARGE,
        "d": "dog",
    }
    write(tmp_path, {"a.tar": spoil_checksum(".gz" if pack is gz else "", pack(tar(files))), "e": "eel"})
    for tuning in ("", SPILLING):
        documents, said = invert(upend, "a.tar", "e", status=3, tuning=tuning)
        assert documents == counted(e="eel")
        assert "1 record rejected" in said
    assert upend("group", "a.tar", "e", "--map", "swap", "--reduce", "count", status=3).stdout == b"eel\t1\n"


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("rows", [jsonl({"text": "bee"}), LARGE], ids=["small", "large"])
def test_a_zip_member_whose_checksum_fails_is_rejected_alone(upend: Upend, method: int, rows: bytes) -> None:
    data = zip_of({"a": "ant", "b.jsonl": rows, "c": "cow"}, method)
    checksum = zipfile.crc32(rows).to_bytes(4, "little")
    documents, said = both_ways(upend, "a.zip", data.replace(checksum, b"ouch"), status=3)
    assert documents == counted(a="ant", c="cow")
    assert "a.zip/b.jsonl: the zip archive is damaged" in said


def test_an_encrypted_member_is_rejected(upend: Upend) -> None:
    data = bytearray(zip_of({"a": "bee " * 20, "b": "ant"}, zipfile.ZIP_STORED))
    data[6] |= 1
    data[data.index(b"PK\1\2") + 8] |= 1
    documents, said = both_ways(upend, "a.zip", bytes(data), status=3)
    assert documents == counted(b="ant")
    assert "a.zip/a: " in said


@each_archive
def test_the_report_counts_the_archives_bytes(
    upend: Upend, tmp_path: Path, name: str, pack: Archiver
) -> None:
    write(tmp_path, {name: pack({"a": "ant", "b.jsonl": LARGE, "c.zip": zip_of({"d": "bee"})})})
    upend("build", name, "-o", "out", "--report", "report")
    assert json.loads((tmp_path / "report").read_text())["input_bytes"] == (tmp_path / name).stat().st_size


@each_archive
def test_stage_two_finds_names_and_style_in_an_archive(
    upend: Upend, tmp_path: Path, name: str, pack: Archiver
) -> None:
    write(tmp_path / "in", {"z-z": "well-known", "b.tar": tar({"y-y": "well-known"})})
    options = ("--analyzer", "whitespace", "--root", "in")
    upend("count", "in/z-z", "in/b.tar", *options, "--style", "comma", "-o", "counts")
    write(tmp_path, {name: pack(dict(sorted(contents(tmp_path / "counts").items(), reverse=True)))})
    assert upend("invert", "--from-counts", name).stdout == b"well-known\tz-z-->1\tb.tar/y-y-->1\t\n"
    result = upend("invert", "--from-counts", name, "--documents", "in")
    assert result.stdout == b"well-known\tb.tar/y-y-->1\tz-z-->1\t\n"


@pytest.mark.parametrize("compress", [bytes, gz])
def test_a_tar_cut_between_members_is_reported(upend: Upend, compress: Callable[[bytes], bytes]) -> None:
    whole = tar({"a.txt": b"ant", "b.txt": b"bee"})
    cut = whole[: whole.index(b"ant") + 512]
    documents, said = both_ways(upend, "a.tar", compress(cut), status=3)
    assert documents == {"a.txt": {"ant": 1}}
    assert "cut short" in said


def test_folders_named_like_hadoops_are_read(upend: Upend) -> None:
    files = {"_logs/a.txt": b"ant", "_temporary/b.txt": b"bee", "_logs/history/job": b"ghost"}
    assert set(both_ways(upend, "a.tar", tar(files))[0]) == {"_logs/a.txt", "_temporary/b.txt"}
