"""Formats, fields, encodings and line ends."""

from pathlib import Path

import pytest
from conftest import Upend
from helpers import TINY_PIECES, corpus, counted, invert, jsonl, names, write


def test_the_usual_fields_are_taken_in_their_order(upend: Upend) -> None:
    records = jsonl(
        {"docno": "no", "id": "a", "body": "no", "text": "bee", "title": "ant"},
        {"id": None, "_id": 7, "contents": None, "abstract": "cow"},
        {"DocID": "c", "TEXT": "dog", "meta": {"id": "no", "text": "no"}},
        {"passage": "eel"},
    )
    documents, said = invert(upend, "-", stdin=records)
    assert documents == counted(a="ant bee", c="dog", **{"7": "cow", "stdin:4": "eel"})
    assert "jsonl; id from id, _id, docid; text from title, text, passage, abstract" in said


def test_chosen_fields_replace_the_usual_ones(upend: Upend) -> None:
    record = jsonl({"id": "no", "url": "u", "text": "no", "q": "ant", "a": "bee"})
    options = ("--id-field", "url", "--text-field", "q", "--text-field", "a")
    assert invert(upend, "-", *options, stdin=record)[0] == counted(u="ant bee")


def test_what_python_writes_is_read(upend: Upend) -> None:
    records = jsonl(
        {"id": "a", "score": float("nan"), "big": 10**30, "text": "ant\ud83dbee"},
        {"id": "b", "title": float("nan"), "text": 'né\n"𐐨"\\cow'},
    )
    assert invert(upend, "-", stdin=records)[0] == counted(a="ant bee", b="né 𐐨 cow")


def test_false_line_ends_end_nothing(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.jsonl": '{"id":"a","text":"ant\u2028bee\x85cow"}', "b.tsv": '1\t"ant\n2\tbee'})
    assert invert(upend, "a.jsonl", "b.tsv")[0] == counted(a="ant bee cow", **{"1": "ant", "2": "bee"})


def test_a_chosen_format_beats_name_and_content(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.jsonl": '{"text":"ant"}\n \n{"text":"ant"}\n'})
    assert names(upend, "a.jsonl", "--format", "lines") == ["a.jsonl:1", "a.jsonl:3"]
    assert invert(upend, "a.jsonl", "--format", "text")[0] == {"a.jsonl": {"ant": 2, "text": 2}}


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ("a\tant\nb\tbee\n", "", counted(a="ant", b="bee")),
        ("D1\thttp://x\tant\tbee\n", "", counted(D1="http x ant bee")),
        ("Text\tyear\tID\tTitle\nant\t1999\ta\tbee\n", "", counted(a="ant bee")),
        ('"id"\t"text"\na\tant\t\t\n', "", counted(a="ant")),
        ("Export\n\nof May\t\nid\ttext\na\tant\n", "", counted(a="ant")),
        ("a\tant\nb\ttext\n", "", counted(a="ant", b="text")),
        ("text\nant\n", "", {"t.tsv:2": {"ant": 1}}),
        ("ant\tno\ta\n", "--id-field 3 --text-field 1", counted(a="ant")),
        ("key\tnote\ttext\na\tant\tno\n", "--id-field key --text-field note", counted(a="ant")),
    ],
)
def test_tsv_columns(upend: Upend, tmp_path: Path, table: str, options: str, expected: object) -> None:
    write(tmp_path, {"t.tsv": table})
    assert invert(upend, "t.tsv", *options.split())[0] == expected


def test_rows_above_a_header_are_counted(upend: Upend) -> None:
    said = invert(upend, "-", "--format", "tsv", stdin=b"one\ntwo\nid\ttext\na\tant\n")[1]
    assert "2 rows above a header" in said


def test_the_headers_of_joined_tables_are_skipped(upend: Upend) -> None:
    tables = "\ufeffid\ttext\na\ttext\n\ufeffid\ttext\nid\tbee\n".encode()
    documents, said = invert(upend, "-", "--format", "tsv", stdin=tables)
    assert documents == counted(a="text", id="bee")
    assert "skipped: 1 repeated header" in said


def test_a_row_that_does_not_fit_its_header_is_rejected(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"t.tsv": 'id\ttitle\ttext\na\t"no\nno"\tno\nb\tno\tno\tno\nc\t\tant\n'})
    documents, said = invert(upend, "t.tsv", status=3)
    assert documents == counted(c="ant")
    for part in ("t.tsv:2: the row ends", "t.tsv:3: the row ends", "t.tsv:4: the row has more cells"):
        assert part in said


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.json", '{\n  "data": [{"text": "ant"}]\n}', "", "a.json:1: no text field among data; name one"),
        ("a.csv", "Export\nname;summary\na;ant\n", "", "a.csv: no text field among name, summary; name one"),
        ("a.json", '{"id":"a","summary":"ant"}', "", "a.json:1: no text field among id, summary; name one"),
        ("a.tsv", "id\ttext\n1\tant", "--text-field note", "no header names the column 'note'"),
        ("a.pdf", "%PDF-1.7 ant", "", "pdftotext"),
    ],
)
def test_a_file_of_another_shape_gets_one_message(
    upend: Upend, tmp_path: Path, name: str, content: str, options: str, message: str
) -> None:
    write(tmp_path, {name: content})
    said = upend("build", name, *options.split(), "-o", "out", status=1).stderr
    assert "1 rejected" in said
    assert message in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_marks_and_line_ends_change_nothing(
    upend: Upend, tmp_path: Path, encoding: str, line_end: str
) -> None:
    files = {"a.tsv": "id\ttext\n\na\tné\n", "b.jsonl": '{"text":"né"}\n\n{"text":"𐐨"}', "c": "né\nant"}
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    write(tmp_path, {k: (mark + text.replace("\n", line_end)).encode(encoding) for k, text in files.items()})
    expected = counted(a="né", c="né ant", **{"b.jsonl:1": "né", "b.jsonl:3": "𐐨"})
    assert invert(upend, *files)[0] == expected


@pytest.mark.parametrize("encoding", ["GBK", "UTF-16LE"])
def test_another_encoding_must_be_named(upend: Upend, tmp_path: Path, encoding: str) -> None:
    write(tmp_path, {"a": "中文 ant".encode(encoding), "marked": "né".encode("utf-8-sig")})
    assert "--encoding" in upend("invert", "a", status=1).stderr
    assert invert(upend, "a", "marked", "--encoding", encoding)[0] == counted(a="中 文 ant", marked="né")


def test_invalid_bytes_reject_the_record_or_separate_words(upend: Upend, tmp_path: Path) -> None:
    files = {
        "a.jsonl": b'{"id":"a","text":"ant\xffbee"}\n',
        "b.tsv": b"b\tant\xc3\nok\tcow",
        "c": b"\nan\xe9t",
    }
    write(tmp_path, files)
    documents, said = invert(upend, *files, status=3)
    assert documents == counted(ok="cow")
    for place in ("a.jsonl:1", "b.tsv:1", "c:2"):
        assert f"{place}: not valid UTF-8" in said
    documents, _ = invert(upend, *files, "--invalid-bytes", "separate")
    assert documents == counted(a="ant bee", b="ant", ok="cow", c="an t")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_edges_of_splits_change_nothing(
    upend: Upend, tmp_path: Path, threads: int, encoding: str
) -> None:
    records, expected = corpus(60)
    text = "né 𐐨𐐨 中 longerword\r\n" * 100
    files = {"a.jsonl": records.decode().replace("\n", "\r\n"), "b": text, "c.tsv": "text\n" + "ant\n" * 200}
    write(tmp_path, {name: content.encode(encoding) for name, content in files.items()})
    expected |= counted(b=text) | {f"c.tsv:{line}": {"ant": 1} for line in range(2, 202)}
    assert invert(upend, *files, "--threads", threads, tuning=TINY_PIECES)[0] == expected
