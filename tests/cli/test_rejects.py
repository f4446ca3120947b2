"""Bad records and limits: what is said, what is kept, and the exit status."""

import gzip
import json
import os
import re
from pathlib import Path

import pytest
from conftest import Upend
from helpers import TINY_PIECES, corpus, counted, documents_in, invert, jsonl, write

BAD_LINES = {
    b'{"id":"x","text":"no",}': "malformed JSON",
    b'{"id":"x","text":"no': "malformed JSON",
    b'{"id":"x","text":"no"} {"text":"no"}': "more follows",
    b'{"id":"x","title":"no","text":"no \\q"}': "invalid escape",
    b'{"id":"x","title":"no","text":["no"]}': "neither a string nor a number",
    b'{"id":"x","summary":"no"}': "--text-field",
    b'"no"': "not an object",
    b'{"id":"d0","text":"no w1"}': "repeats the id 'd0' of a.jsonl:1",
}
ONE_BAD = jsonl({"id": "a", "text": "ant"}, {"id": "b", "text": "bee"}) + b"{\n"


@pytest.mark.parametrize("tuning", ["", TINY_PIECES])
def test_rejects_are_listed_and_leave_no_trace(upend: Upend, tmp_path: Path, tuning: str) -> None:
    good, expected = corpus(len(BAD_LINES) * 5)
    lines = good.splitlines()
    for number, bad in enumerate(BAD_LINES, 1):
        lines.insert(number * 5 - 1, bad)
    write(tmp_path, {"a.jsonl": b"\n".join(lines), "good.jsonl": good})

    said = upend("build", "a.jsonl", "-o", "out", status=3, tuning=tuning).stderr
    assert "8 records rejected; out/_REJECTS" in said
    assert "a.jsonl:5: malformed JSON" in said
    listed = (tmp_path / "out/_REJECTS").read_text().splitlines()
    for number, (line, cause) in enumerate(zip(listed, BAD_LINES.values(), strict=True), 1):
        assert line.startswith(f"a.jsonl:{number * 5}: ")
        assert cause in line
    assert documents_in(upend("dump", "out", "--style", "jsonl")) == expected
    upend("build", "good.jsonl", "-o", "good")
    assert upend("stats", "out").stdout.split()[:8] == upend("stats", "good").stdout.split()[:8]


def test_a_text_file_that_fails_late_leaves_no_trace(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a": "ant", "b": b"ant no\n" * 500 + b"\xff" + b"no\n" * 500 + b"\xff", "c": "cow"})
    documents, said = invert(upend, "a", "b", "c", status=3, tuning=TINY_PIECES)
    assert documents == counted(a="ant", c="cow")
    assert "b:501: not valid UTF-8" in said
    assert "1 record rejected" in said


def test_strict_fails_and_publishes_nothing(upend: Upend, tmp_path: Path) -> None:
    assert "stdin:3: " in upend("build", "-", "--strict", "-o", "out", stdin=ONE_BAD, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_neither_allow_rejects_nor_quiet_hides_the_count(upend: Upend) -> None:
    said = upend("build", "-", "--allow-rejects", "--quiet", "-o", "out", stdin=ONE_BAD).stderr
    assert said == "upend: 1 record rejected; out/_REJECTS lists all\n"


def test_a_file_named_twice_is_indexed_once(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a": "ant"})
    documents, said = invert(upend, "a", "./a", status=3)
    assert documents == counted(a="ant")
    assert "repeats the id 'a'" in said


def test_long_ids_come_back_whole(upend: Upend) -> None:
    texts = {"i" * 299 + "a": "ant", "i" * 299 + "b": "bee"}
    records = jsonl(*({"id": name, "text": text} for name, text in texts.items()))
    assert invert(upend, "-", stdin=records)[0] == counted(**texts)


@pytest.mark.parametrize("tuning", ["", "split_bytes=20000,block_bytes=7000"])
def test_a_token_past_the_limit_is_left_out_and_counted(upend: Upend, tmp_path: Path, tuning: str) -> None:
    write(tmp_path, {"a": f"ant {'q' * 70_000} {'r' * 65_535} {'s' * 65_536} bee"})
    documents, said = invert(upend, "a", tuning=tuning)
    assert documents == counted(a=f"ant {'r' * 65_535} bee")
    assert "left out: 2 tokens" in said


def test_a_record_too_large_for_the_budget_names_the_memory_it_needs(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.tsv": b"a\tant\nb\tbee" + b" " * (33 << 20) + b"cow\n"})
    said = upend("build", "a.tsv", "--memory", "256M", "-o", "out", status=1).stderr
    needed = re.search(r"a\.tsv has a record .* --memory (\d+M)", said)
    assert needed, said
    assert not (tmp_path / "out").exists()
    assert invert(upend, "a.tsv", "--memory", needed[1])[0] == counted(a="ant", b="bee cow")


def test_a_record_past_the_limit_is_rejected_under_any_budget(upend: Upend) -> None:
    rows = (
        gzip.compress(b"a\tant\nb\t") + gzip.compress(b"no  " * (1 << 18)) * 1025 + gzip.compress(b"\nc\tcow")
    )
    documents, said = invert(upend, "-", "--format", "tsv", "--memory", "256M", stdin=rows, status=3)
    assert documents == counted(a="ant", c="cow")
    assert re.search("stdin:2: .* the limit is 1 GiB", said)


# What stands before and after the text of a large record on line 2, between "ant" and "cow".
LARGE_RECORDS = {
    "a.json": (b'[{"id":"a","text":"ant"},\n{"id":"b","text":"', b'"},\n{"id":"c","text":"cow"}, 1]'),
    "a.csv": (b'id,text\nb,"', b'\n"\nx\na,ant\nc,cow'),
    "a.trec": (b'<doc id="a">ant</doc>\n<doc id="b">', b'</doc>\n<doc id="c">cow</doc>x'),
}


@pytest.mark.parametrize("name", LARGE_RECORDS)
def test_large_records_of_any_format_name_the_memory_they_need(
    upend: Upend, tmp_path: Path, name: str
) -> None:
    write(tmp_path, {name: (b"bee" + b" " * (33 << 20)).join(LARGE_RECORDS[name])})
    said = upend("invert", name, "--memory", "256M", status=1).stderr
    needed = re.search(r"has a record .* --memory (\d+M)", said)
    assert needed, said
    assert invert(upend, name, "--memory", needed[1], status=3)[0] == counted(a="ant", b="bee", c="cow")


def test_the_records_after_one_past_the_limit_keep_their_lines(upend: Upend, tmp_path: Path) -> None:
    before, after = map(gzip.compress, LARGE_RECORDS["a.csv"])
    write(tmp_path, {"a.csv": before + gzip.compress(b"no " * 349_525 + b"\n") * 1025 + after})
    documents, said = invert(upend, "a.csv", "--memory", "256M", status=3)
    assert documents == counted(a="ant", c="cow")
    assert re.search("a.csv:2: .* the limit is 1 GiB", said)
    assert "a.csv:1029: the row ends" in said


def test_a_cut_stream_keeps_the_whole_records_of_any_format(upend: Upend, tmp_path: Path) -> None:
    files = {
        "a.json": b'[{"id":"a","text":"ant"},{"id":"x","text":"no',
        "b.csv": b'id,text\nb,ant\nx,"no\nno,no\n',
        "c.trec": b'<doc id="c">ant</doc><doc id="x">no',
        "d.wet": b"WARC/1.0\nWARC-Type: conversion\nWARC-TREC-ID: d\nContent-Length: 3\n\nant\n\n",
        "e.html": b"<p>no",
    }
    write(tmp_path, {name: gzip.compress(content)[:-6] for name, content in files.items()})
    documents, said = invert(upend, *files, status=3)
    assert documents == counted(a="ant", b="ant", c="ant", d="ant")
    assert "5 records rejected" in said


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer takes memory of its own")
def test_tiny_records_stay_within_the_budget(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a": b"a\n" * 8_000_000})
    upend("build", "a", "--format", "lines", "--memory", "256M", "--threads", 2, "-o", "out", "--report", "r")
    assert json.loads((tmp_path / "r").read_text())["peak_memory_bytes"] <= 256 << 20


def test_empty_documents_make_a_valid_index(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"in/a": "", "in/b": "\n", "in/c": "--"})
    upend("build", "in", "-o", "out")
    upend("verify", "out")
    stats = json.loads(upend("stats", "out", "--json", "--top", 3).stdout)
    assert (stats["documents"], stats["terms"], stats["top"]) == (3, 0, [])
    assert upend("dump", "out").stdout == upend("lookup", "out", "ant").stdout == b""
