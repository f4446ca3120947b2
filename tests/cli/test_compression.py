"""Compressed input: whole, concatenated, cut and damaged."""

import gzip
import json
import os
import struct
import zlib
from pathlib import Path

import pytest
from conftest import Upend
from helpers import TINY_PIECES, corpus, counted, documents_in, invert, jsonl, write
from packing import Pack, bzip2, compress, flip, gz, spoil_checksum, xz, zstd

CODECS = [(".gz", gz), (".zst", zstd), (".bz2", bzip2), (".xz", xz), (".deflate", zlib.compress)]
each_codec = pytest.mark.parametrize(("suffix", "pack"), CODECS)
# A member of more than 1 MiB is read before its checksum is known.
LARGE, LARGE_DOCUMENTS = corpus(2400, words=100)
# Streams end up in several runs, on more threads than there are streams.
SPILLING = "split_bytes=400000,run_bytes=1500000"


@each_codec
def test_concatenated_streams_are_all_read(upend: Upend, tmp_path: Path, suffix: str, pack: Pack) -> None:
    write(tmp_path, {f"a{suffix}": pack(b"ant ") + pack(b"") + pack(b"bee")})
    assert invert(upend, f"a{suffix}")[0] == {f"a{suffix}": {"ant": 1, "bee": 1}}


@each_codec
def test_members_may_end_anywhere(upend: Upend, tmp_path: Path, suffix: str, pack: Pack) -> None:
    members = (pack(LARGE[at : at + 65_521]) for at in range(0, len(LARGE), 65_521))
    write(tmp_path, {f"a.jsonl{suffix}": b"".join(members)})
    assert invert(upend, f"a.jsonl{suffix}", tuning="split_bytes=50000")[0] == LARGE_DOCUMENTS


def test_long_gzip_headers_are_read_wherever_they_fall(upend: Upend) -> None:
    extra = b"\x1f\x8b\x08\x1c\0\0\0\0\0\x03" + struct.pack("<H", 60_000) + bytes(60_000) + b"name\0note\0"
    assert invert(upend, "-", stdin=(extra + gz(b"ant ")[10:]) * 20)[0] == {"stdin": {"ant": 20}}


@pytest.mark.parametrize("pack", [gz, zstd, bzip2, xz, compress, lambda data: gz(compress(zstd(data)))])
def test_compression_is_known_by_content(upend: Upend, pack: Pack) -> None:
    data, documents = corpus(40)
    assert invert(upend, "-", stdin=pack(data), tuning=TINY_PIECES)[0] == documents


def test_neither_a_suffix_nor_a_likeness_makes_text_compressed(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"in/a.TSV.gz": "1\tant\n", "b": "BZh9 bee and more", "c": "x^cow"})
    documents, _ = invert(upend, "in/a.TSV.gz", "b", "c")
    assert documents == counted(**{"1": "ant"}, b="bzh9 bee and more", c="x cow")


def test_the_byte_order_mark_is_inside_the_compression(upend: Upend) -> None:
    assert invert(upend, "-", stdin=gz("né".encode("utf-16")))[0] == counted(stdin="né")


def test_zeros_after_gzip_are_padding_and_other_bytes_are_reported(upend: Upend) -> None:
    line = gz(b"1\tant\n")
    assert invert(upend, "-", "--format", "tsv", stdin=line + bytes(300_000))[0] == {"1": {"ant": 1}}
    documents, said = invert(upend, "-", "--format", "tsv", stdin=line + b"2\tbee\n", status=3)
    assert documents == {"1": {"ant": 1}}
    assert "stdin:2: the gzip stream is followed by bytes that are not gzip" in said


def test_zstd_may_have_skippable_frames_and_a_large_window(upend: Upend) -> None:
    skippable = struct.pack("<II", 0x184D2A53, 4) + b"cow "
    data = skippable + zstd(b"ant ", "--long=31") + skippable + zstd(b"bee")
    assert invert(upend, "-", stdin=data)[0] == counted(stdin="ant bee")


@each_codec
def test_a_cut_stream_keeps_complete_records(upend: Upend, tmp_path: Path, suffix: str, pack: Pack) -> None:
    packed = pack(LARGE)
    write(tmp_path, {f"a.jsonl{suffix}": packed[: len(packed) * 2 // 3]})
    documents, said = invert(upend, f"a.jsonl{suffix}", status=3)
    assert 1200 < len(documents) < 1700
    assert documents == dict(list(LARGE_DOCUMENTS.items())[: len(documents)])
    assert f"a.jsonl{suffix}:{len(documents) + 1}: the " in said
    assert "cut short" in said


def test_gzip_without_its_last_bytes_keeps_every_line_but_no_text(upend: Upend) -> None:
    data, expected = corpus(5)
    assert invert(upend, "-", stdin=gz(data)[:-6], status=3)[0] == expected
    assert "cut short" in upend("invert", "-", stdin=gz(b"ant")[:-6], status=1).stderr


@each_codec
def test_a_small_damaged_file_is_rejected(upend: Upend, tmp_path: Path, suffix: str, pack: Pack) -> None:
    write(tmp_path, {f"a.jsonl{suffix}": spoil_checksum(suffix, pack(corpus(2000)[0])), "b": "bee"})
    for tuning in ("", TINY_PIECES):
        documents, said = invert(upend, f"a.jsonl{suffix}", "b", status=3, tuning=tuning)
        assert documents == counted(b="bee")
        assert f"a.jsonl{suffix}: the " in said
        assert "damaged" in said


@each_codec
def test_late_damage_leaves_no_trace(upend: Upend, tmp_path: Path, suffix: str, pack: Pack) -> None:
    damaged = spoil_checksum(suffix, pack(b"{broken\n" + LARGE))
    write(tmp_path, {"a": "ant", f"b.jsonl{suffix}": damaged, "c.jsonl": jsonl({"id": "d7", "text": "cow"})})
    for tuning in ("", SPILLING):
        documents, said = invert(upend, "a", f"b.jsonl{suffix}", "c.jsonl", status=3, tuning=tuning)
        assert documents == counted(a="ant", d7="cow")
        assert f"b.jsonl{suffix}: the " in said
        assert "checksum" in said
        assert "1 record rejected" in said
        assert "2 documents, 2 tokens, 2 terms" in said


@pytest.mark.parametrize(("suffix", "pack"), CODECS[:2])
@pytest.mark.parametrize("member_bytes", [50_000, 1_100_000])
@pytest.mark.parametrize("damaged", [0, 1, 2])
def test_only_the_damaged_member_is_lost(
    upend: Upend, suffix: str, pack: Pack, member_bytes: int, damaged: int
) -> None:
    """Members end inside lines, so the lines that reach into the damaged one go with it."""
    lines = [b"k%06d %s\n" % (number, b"v" * 992) for number in range(3 * member_bytes // 1000)]
    data = b"".join(lines)
    members = [pack(data[at : at + member_bytes + 1]) for at in range(0, len(data), member_bytes + 1)]
    members[damaged] = spoil_checksum(suffix, members[damaged])
    start, end = damaged * (member_bytes + 1), (damaged + 1) * (member_bytes + 1)
    kept = [line for number, line in enumerate(lines) if not start // 1001 <= number <= end // 1001]
    for tuning in ("", SPILLING):
        steps = ("--map", "fields 1 2", "--reduce", "count")
        result = upend("group", "-", *steps, stdin=b"".join(members), status=3, tuning=tuning)
        assert result.stdout == b"".join(line[:7] + b"\t1\n" for line in kept)
        assert "1 record rejected" in result.stderr


def test_documents_around_a_damaged_member_stay_in_order(upend: Upend) -> None:
    before, after = corpus(30, prefix="a"), corpus(31, prefix="b")
    stream = gz(before[0]) + spoil_checksum(".gz", gz(LARGE)) + gz(after[0]) + flip(gz(LARGE), 20) + gz(LARGE)
    clean = upend("invert", "-", stdin=before[0] + after[0] + LARGE).stdout
    for tuning in ("", SPILLING):
        result = upend("invert", "-", stdin=stream, status=3, tuning=tuning)
        assert result.stdout == clean
        assert "stdin:31: the gzip stream is damaged" in result.stderr
        assert "so are those that clearly begin after the damage" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_plain_document_with_a_damaged_member_is_lost_whole(
    upend: Upend, tmp_path: Path, encoding: str
) -> None:
    members = gz("ant ".encode(encoding)) + spoil_checksum(".gz", gz(b"bee " * 400_000)) + gz(b"cow ")
    write(tmp_path, {"a.gz": members, "b": "dog"})
    assert invert(upend, "a.gz", "b", status=3, tuning=SPILLING)[0] == counted(b="dog")


def test_counts_of_a_damaged_member_are_not_summed(upend: Upend, tmp_path: Path) -> None:
    line = b"ant--a.txt\t1\n"
    write(
        tmp_path,
        {"a.gz": gz(line * 2), "b.gz": spoil_checksum(".gz", gz(line * 100_000)), "c.Z": compress(line)},
    )
    result = upend("invert", "--from-counts", "a.gz", "b.gz", "c.Z", status=3, tuning=SPILLING)
    assert result.stdout == b"ant\ta.txt-->3\t\n"


def test_streams_side_by_side_give_the_result_of_one_thread(upend: Upend, tmp_path: Path) -> None:
    texts = [json.loads(line)["text"] for line in LARGE.splitlines()]
    records = jsonl(*({"text": text} for text in texts[:900])) + b"{broken\n"
    files = {f"in/{number}.jsonl.bz2": bzip2(records * (1 + number % 3)) for number in range(4)}
    write(tmp_path, files | {"in/1.txt.xz": xz(" ".join(texts).encode()), "in/2.txt": "ant"})
    for command in (["invert"], ["group", "--map", "fields 2 1", "--map", "words"]):
        alone = upend(*command, "in", "--threads", 1, "--quiet", "--allow-rejects")
        assert upend(*command, "in", "--threads", 6, "--quiet", "--allow-rejects", tuning=SPILLING) == alone
    said = upend("invert", "in", "--threads", 6, "--strict", status=1, tuning=SPILLING).stderr
    assert "in/0.jsonl.bz2:901: " in said


def test_pipes_are_opened_one_after_another(upend: Upend, tmp_path: Path) -> None:
    for name in "ab":
        os.mkfifo(tmp_path / name)
    with upend.start(
        "build", "a", "b", "--format", "lines", "-o", "out", "--threads", 4, tuning=SPILLING
    ) as job:
        for name in "ab":
            (tmp_path / name).write_bytes(LARGE)
        assert b"4,800 documents" in job.communicate(timeout=60)[1]


def test_unix_compress_is_read_unless_it_is_damaged(upend: Upend) -> None:
    packed = compress(LARGE)
    assert invert(upend, "-", stdin=packed)[0] == LARGE_DOCUMENTS
    assert "Unix compress" in upend("invert", "-", stdin=packed[:3] + b"\xff" * 9, status=1).stderr


def test_no_flipped_bit_gets_a_wrong_word_indexed(upend: Upend, tmp_path: Path) -> None:
    packed = gz(corpus(20)[0])
    write(tmp_path, {f"in/{at}": flip(packed, at) for at in range(10, len(packed))} | {"in/good": "ant"})
    documents, _ = invert(upend, "in", "--format", "text", status=3)
    # Some flips change nothing, such as those of the bits that fill the last byte.
    sound = invert(upend, "-", "--format", "text", stdin=packed)[0]["stdin"]
    assert documents.pop("good") == {"ant": 1}
    assert all(terms == sound for terms in documents.values())


def test_other_compression_is_rejected_by_name(upend: Upend, tmp_path: Path) -> None:
    files = {
        "7-Zip": ("a", b"7z\xbc\xaf\x27\x1c\0ant bee"),
        "lz4": ("c", b"\x04\x22\x4d\x18ant bee"),
        "Snappy": ("part-r-00000.snappy", b"ant bee"),
    }
    write(tmp_path / "in", dict(files.values()) | {"good": "cow"})
    documents, said = invert(upend, "in", status=3)
    assert documents == counted(good="cow")
    grouped = upend("group", "in", "--map", "swap", "--reduce", "count", status=3)
    assert grouped.stdout == b"cow\t1\n"
    for kind, (name, _) in files.items():
        assert f"in/{name}: compressed with {kind}," in said
        assert f"in/{name}: compressed with {kind}," in grouped.stderr


def test_a_folder_of_compressed_shards_is_a_data_set(upend: Upend, tmp_path: Path) -> None:
    shards = {
        "c4/en/c4-00000.json.gz": gz(jsonl({"text": "ant", "url": "u"}, {"text": "bee"})),
        "c4/en/c4-00001.json.gz": gz(jsonl({"text": "cow"})),
        "c4/README.md": "dog",
        "c4/logo.png.gz": gz(b"\x89PNG\0"),
    }
    write(tmp_path, shards)
    assert invert(upend, "c4")[0] == {
        "en/c4-00000.json.gz:1": {"ant": 1},
        "en/c4-00000.json.gz:2": {"bee": 1},
        "en/c4-00001.json.gz:1": {"cow": 1},
    }
    write(tmp_path, {"c4/notes.txt.gz": gz(b"eel")})
    assert {"README.md", "notes.txt.gz"} < invert(upend, "c4")[0].keys()


@pytest.mark.parametrize("pieces", [1, 16])
def test_what_is_small_only_on_disk_is_not_held_whole(upend: Upend, tmp_path: Path, pieces: int) -> None:
    line = b"ant " * 250 + b"\n"
    write(tmp_path, {f"in/{number}": zstd(line * (12_800 // pieces)) for number in range(pieces)})
    upend("build", "in", "--format", "lines", "-o", "out", "--report", "report", tuning="run_bytes=1")
    report = json.loads((tmp_path / "report").read_text())
    assert report["documents"] == 12_800
    assert report["runs"] > 1  # A run ends only between splits.


def test_scifact_is_read_as_downloaded(upend: Upend) -> None:
    if not (collections := os.environ.get("UPEND_COLLECTIONS")):
        pytest.skip("UPEND_COLLECTIONS does not name a folder that holds scifact/corpus.jsonl.gz")
    path = Path(collections).resolve() / "scifact" / "corpus.jsonl.gz"
    records = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    assert "5,183 documents" in upend("build", path, "--analyzer", "whitespace", "-o", "out").stderr
    documents = documents_in(upend("dump", "out", "--style", "jsonl"))
    assert {name: sum(terms.values()) for name, terms in documents.items()} == {
        record["_id"]: len(f"{record['title']} {record['text']}".encode().split()) for record in records
    }


def test_a_crawl_loses_only_the_records_near_a_flipped_bit(upend: Upend, tmp_path: Path) -> None:
    texts = [json.loads(line)["text"] for line in corpus(8, words=60)[0].splitlines()]
    header = "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Record-ID: {}\r\nContent-Length: {}\r\n\r\n"
    expected, places = {}, range(0, 150, 3)
    for place in places:
        pages = {f"{place}.{number}": text for number, text in enumerate(texts)}
        members = [
            gz(f"{header.format(name, len(text))}{text}\r\n\r\n".encode()) for name, text in pages.items()
        ]
        members[place % 2 * 3] = flip(members[place % 2 * 3], 10 + place)
        write(tmp_path, {f"in/{place}.warc.gz": b"".join(members)})
        expected |= counted(**pages)
    documents, said = invert(upend, "in", status=3)
    assert documents == {name: expected[name] for name in documents}
    assert all(f"{place}.7" in documents and f"in/{place}.warc.gz" in said for place in places)
    assert len(documents) >= 6 * len(places)
