"""Formats, fields, encodings and line ends."""

import csv
import gzip
import io
import json
import random
from collections import Counter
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
        ('"id"\t"text"\na\tant\t\t\n"b"\t"bee"', "", counted(a="ant", b="bee")),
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


@pytest.mark.parametrize(
    ("encoding", "letters"),
    [
        ("latin1", ["é", "ø"]),
        ("cp1251", ["д", "я"]),
        ("cp1255", ["א", "ת"]),  # iconv holds a letter back.
        ("cp932", ["ア", "ソ"]),  # The second ends in the byte of a backslash.
        ("gb18030", ["ア", "한", "𐐨"]),
        ("big5hkscs", ["ê\u0304", "д"]),  # The first is one code for two characters.
        ("iso2022jp", ["ア", "д"]),
    ],
)
def test_long_text_in_other_encodings(
    upend: Upend, tmp_path: Path, encoding: str, letters: list[str]
) -> None:
    chance = random.Random(1)
    pieces = [*letters, "a", " ", "a long stretch of nothing but plain letters ", letters[0] * 70 + " "]
    text = "".join(chance.choices(pieces, k=20_000))
    write(tmp_path, {"a": text.encode(encoding), "a.html": text.encode(encoding)})
    write(tmp_path, {"utf-8/a": text, "utf-8/a.html": text})
    assert invert(upend, "a", "a.html", "--encoding", encoding)[0] == invert(upend, "utf-8")[0]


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


def test_csv_columns(upend: Upend, tmp_path: Path) -> None:
    tables = {
        "a.csv": 'id,text\na1,"ant, ""bee""\ncow"\n a2 , "ant, bee" \na3,5" disk\na4,"ant" bee\na5,\n',
        "b.csv": "text;note,title;id\nant, bee;no;b1\n",
        "c.csv": '"sep=|"\nid|text\nc1|ant;bee\n',
        "d.csv": 'text\nant, bee; title\n\n"cow\ndog"\neel',
        "e.csv": 'id,text\re1,"ant\nbee"\r,cow\r',
        "f.csv": 'id,text\r\r\nf1,"ant"\r\r\n\ufeff"id","text"\r\r\nf2,bee,,\r\r\n',
        "g.csv": 'Report "May\n"Sales;\nby month"\nid;body\ng1;ant\n',
        "h.csv": "",
    }
    write(tmp_path, tables)
    documents, said = invert(upend, *tables)
    named = {"d.csv:2": "ant bee title", "d.csv:4": "cow dog", "d.csv:6": "eel", "e.csv:3": "cow"}
    expected = counted(a1="ant bee cow", a2="ant bee", a3="5 disk", a4="ant bee", b1="ant bee", c1="ant bee")
    assert documents == expected | counted(e1="ant bee", f1="ant", f2="bee", g1="ant", **named)
    assert "2 rows above a header, 1 repeated header" in said


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blank_csv_lines_count_towards_names(upend: Upend, tmp_path: Path, line_end: str) -> None:
    lines = ["", "", "text", *[""] * 200, "ant", "", "bee", ""]
    write(tmp_path, {"a.csv": line_end.join(lines).encode()})
    for tuning in ("", TINY_PIECES):
        assert invert(upend, "a.csv", tuning=tuning)[0] == counted(**{"a.csv:204": "ant", "a.csv:206": "bee"})


def test_csv_without_a_header_takes_column_numbers(upend: Upend) -> None:
    table = b'a;no, no;"ant;\nbee"\nb;no;cow\n'
    options = ("--format", "csv", "--id-field", 1, "--text-field", 3)
    assert invert(upend, "-", *options, stdin=table)[0] == counted(a="ant bee", b="cow")


@pytest.mark.parametrize("tuning", ["", TINY_PIECES])
def test_a_stray_quote_costs_only_its_row(upend: Upend, tmp_path: Path, tuning: str) -> None:
    rows = ["id,text", 'x,"no', "a,ant", 'b,"bee\ncow"', 'x,"no\nno",no', "x", 'x,"no', "c,dog", 'd,"" eel']
    write(tmp_path, {"t.csv": "\n".join(rows)})
    documents, said = invert(upend, "t.csv", status=3, tuning=tuning)
    assert documents == counted(a="ant", b="bee cow", c="dog", d="eel")
    for part in (
        ":2: a quote opens",
        ":6: the row has more",
        "of 2 lines",
        ":8: the row ends",
        ":9: a quote",
    ):
        assert part in said
    assert "4 records rejected" in said


@pytest.mark.parametrize("tuning", ["", "split_bytes=3000,block_bytes=37", "split_bytes=90000,simd=0"])
def test_what_python_writes_as_csv_and_json_comes_back(upend: Upend, tmp_path: Path, tuning: str) -> None:
    rng = random.Random(1)
    pieces = ['"', ",", ";", "\n", "\r\n", " ", "\\", "{", "}", "[", "]", ":", "né", "a" * 60]
    texts = {str(n): "x" + "".join(rng.choices(pieces, k=rng.choice([3, 30, 300]))) for n in range(300)}
    table = io.StringIO()
    csv.writer(table).writerows([("id", "text"), *((f"c{n}", text) for n, text in texts.items())])

    def objects(prefix: str) -> list[dict[str, object]]:
        return [{"x": [{"text": text}], "id": prefix + n, "text": text} for n, text in texts.items()]

    files = {
        "c.csv": table.getvalue(),
        "d.json": json.dumps(objects("d")),
        "e.json.gz": gzip.compress(json.dumps(objects("e"), indent=1, ensure_ascii=False).encode()),
        "f.json": "".join(json.dumps(record, indent=2) for record in objects("f")),
    }
    write(tmp_path, files)
    documents = invert(upend, *files, "--analyzer", "whitespace", "--threads", 3, tuning=tuning)[0]
    assert documents == {prefix + n: Counter(text.split()) for prefix in "cdef" for n, text in texts.items()}


@pytest.mark.parametrize("tuning", ["", "split_bytes=8,block_bytes=1"])
def test_records_that_share_a_line_get_names_of_their_own(upend: Upend, tmp_path: Path, tuning: str) -> None:
    ant = '{"text": "ant"}'
    write(tmp_path, {"a.json": f'[{ant}, {ant}, {ant},\n{{\n"text": "ant"}}, {ant}]\n[]\n[{ant}]'})
    expected = [f"a.json:{place}" for place in ("1", "1:2", "1:3", "2", "3", "5")]
    assert names(upend, "a.json", tuning=tuning) == expected


@pytest.mark.parametrize("tuning", ["", TINY_PIECES])
def test_a_damaged_element_takes_no_others_with_it(upend: Upend, tmp_path: Path, tuning: str) -> None:
    good = '{"text": "ant"}'
    bad = ['{"text": "no', '{"text": "no"', '"no, {no]"', "null", '[{"text": "no"}]', '{"text" "no"}']
    files = {
        "a.json": "[" + "".join(f"{element},\n{good},\n" for element in bad) + f"{good}, 7]",
        "b.json": f"[{good},\n{good}",
        "d.json": f"// no\n[\n{good}\n]",
        "c.json": f'[{good},\n{{"text": "no',
    }
    write(tmp_path, files)
    documents, said = invert(upend, *files, status=3, tuning=tuning)
    places = [f"a.json:{line}" for line in (2, 4, 6, 8, 10, 12, 13)] + [
        "b.json:1",
        "b.json:2",
        "c.json:1",
        "d.json:3",
    ]
    assert documents == {place: {"ant": 1} for place in places}
    rejected = [f"a.json:{line}" for line in (1, 3, 5, 7, 9, 11, 13)] + ["b.json:2", "d.json:1", "c.json:2"]
    assert [line.split(": ")[0] for line in said.splitlines() if ".json:" in line] == rejected
    assert "a.json:13: record 2 of the line: " in said
    assert "b.json:2: the JSON array is cut short" in said


def test_json_may_nest_1024_deep(upend: Upend, tmp_path: Path) -> None:
    def record(name: str, depth: int) -> str:
        return f'{{"id": "{name}", "x": {"[" * (depth - 1)}{"]" * (depth - 1)}, "text": "ant {"[" * 2000}"}}'

    files = {
        "a.jsonl": f"{record('x', 1025)}\n{record('a', 1024)}\n{record('x', 600_000)}",
        "b.json": f"[{record('x', 1025)},\n{record('x', 20_000_000)},\n{record('b', 1024)}]",
    }
    write(tmp_path, files)
    documents, said = invert(upend, *files, "--memory", "256M", status=3)
    assert documents == counted(a="ant", b="ant")
    for place in ("a.jsonl:1", "a.jsonl:3", "b.json:1", "b.json:2"):
        assert f"{place}: the record's brackets nest more than 1024 deep" in said


def test_in_a_tree_only_what_shows_records_is_read_as_records(upend: Upend, tmp_path: Path) -> None:
    files = {
        "main.c": "ant",
        "package.json": '{\n "name": "ant"\n}',
        "labels.json": '[{"text": "ant"}]',
        "numbers.csv": "ant,1\n2,3\n",
        "labels.csv": "key,text\n1,ant\n",
        "posts.json": '[\n {"id": "a", "text": "ant"}\n]',
        "post.json": '{\n "id": "b",\n "text": "ant"\n}',
        "posts.csv": "id;text\nc;ant\n",
        "shard.csv": '{"id": "d", "text": "ant"}\n{"id": "e", "text": "ant"}\n',
    }
    write(tmp_path / "in", files)
    assert sorted(names(upend, "in")) == sorted([*"abcde", *list(files)[:5]])


def test_a_first_text_that_is_a_field_name_makes_no_header(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.tsv": "1\tbody\n2\tant\n"})
    assert invert(upend, "a.tsv")[0] == {"1": {"body": 1}, "2": {"ant": 1}}


def test_shift_jis_keeps_json_escapes(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.jsonl": '{"id": 1, "text": "ant\\nbee 表"}\n'.encode("shift_jis")})
    assert invert(upend, "a.jsonl", "--encoding", "Shift_JIS")[0] == {"1": {"ant": 1, "bee": 1, "表": 1}}


def test_naming_a_data_sets_format_changes_nothing(upend: Upend, tmp_path: Path) -> None:
    files = {
        "corpus.jsonl": '{"_id": "d", "text": "ant"}\n',
        "queries.jsonl": '{"_id": "q", "text": "bee"}\n',
    }
    write(tmp_path / "beir", files | {"README.md": "About"})
    assert invert(upend, "beir", "--format", "jsonl")[0] == {"d": {"ant": 1}}


@pytest.mark.parametrize("options", ["--text-field 3 --text-field 4", "--id-field 1 --text-field 4"])
def test_a_title_that_is_a_field_name_makes_no_header(upend: Upend, tmp_path: Path, options: str) -> None:
    write(tmp_path, {"a.tsv": "D1\thttp://a\tAbstract\tant\nD2\thttp://b\tBees\tant\n"})
    assert names(upend, "a.tsv", *options.split()) == ["D1", "D2"]


def test_a_cell_amid_full_rows_makes_no_header(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.csv": "name,kind,review\nx,good,ant\ny,content,ant\nz,bad,ant\n"})
    assert "name, kind, review" in upend("count", "a.csv", status=1).stderr
    for field in ("review", 3):
        assert names(upend, "a.csv", "--text-field", field) == ["a.csv:2", "a.csv:3", "a.csv:4"]


def test_a_few_line_ends_of_another_kind_do_not_decide(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.tsv": "1\tant\r2\tant\r3\tant\n", "log": "\r99% done" * 20_000 + "\nant\nant\n"})
    assert names(upend, "a.tsv") == ["1", "2", "3"]
    assert names(upend, "log", "--format", "lines") == ["log:2", "log:3"]
