"""`upend group` against a naive model, and its steps one by one."""

import gzip
import json
import random
import subprocess
from collections import Counter

import pytest

SPILLING = "run_bytes=1,split_bytes=4000,batch_tokens=50,text_bytes=300"
PIECES = [b"a", b"b", b"-", b",", b"-->", b"|", b"\\", "é".encode(), "索".encode(), b"\xff", b"\0", b"k" * 13]


def random_records(seed, count):
    generator = random.Random(seed)

    def word(most):
        return b"".join(generator.choices(PIECES, k=generator.randint(1, most)))

    return [(word(2), b"hot" if generator.random() < 0.3 else word(3)) for _ in range(count)]


def ordered(values, order):
    if order == "count":
        return [value for value, count in Counter(values).most_common() for _ in range(count)]
    return {"doc": values, "name": sorted(values), "reverse": values[::-1]}[order]


def reduced(values, reducer):
    if reducer in ("distinct |", "unique"):
        values = list(dict.fromkeys(values))
    if reducer == "count":
        return [b"%d" % len(values)]
    if reducer in ("each", "unique"):
        return values
    return [b"".join(value.replace(b"\\", b"\\\\").replace(b"|", b"\\|") + b"|" for value in values)]


def model(records, reducer, order):
    groups = {}
    for value, key in records:
        groups.setdefault(key, []).append(value)
    return [
        (key, result) for key in sorted(groups) for result in reduced(ordered(groups[key], order), reducer)
    ]


def text_of(pairs):
    return b"".join(key + b"\t" + value + b"\n" for key, value in pairs)


def hadoop_part(key, parts):
    code = 1
    for byte in key:
        code = (31 * code + byte - 256 * (byte > 127)) & 0xFFFFFFFF
    return (code & 0x7FFFFFFF) % parts


def write_records(path, records):
    blanks = [b" ", b"\t", b"  \t "]
    path.write_bytes(b"".join(value + blanks[i % 3] + key + b"\n" for i, (value, key) in enumerate(records)))


@pytest.mark.parametrize("order", ["doc", "name", "reverse", "count"])
@pytest.mark.parametrize("reducer", ["join |", "distinct |", "count", "each", "unique"])
def test_equals_the_model_with_spills(upend, tmp_path, reducer, order):
    records = random_records(reducer + order, 3000)
    write_records(tmp_path / "in", records)
    options = ["--reduce", reducer, "--order", order, "--threads", 3, "--report", "report.json"]
    assert upend("group", "in", *options, tuning=SPILLING).stdout == text_of(model(records, reducer, order))
    assert json.loads((tmp_path / "report.json").read_text())["runs"] > 2


@pytest.mark.parametrize(
    ("threads", "tuning"),
    [(1, ""), (7, "split_bytes=999"), (2, "gpu_shape=1"), (2, "weak_hash=1,batch_tokens=7")],
)
def test_equals_the_model_on_any_path(upend, tmp_path, threads, tuning):
    records = random_records(threads, 5000)
    write_records(tmp_path / "in", records)
    result = upend("group", "-", "--threads", threads, stdin=(tmp_path / "in").read_bytes(), tuning=tuning)
    assert result.stdout == text_of(model(records, "join |", "doc"))


@pytest.mark.parametrize("compress", ["gz", "zst"])
def test_compressed_parts_hold_the_keys_of_their_hash(upend, tmp_path, compress):
    records = random_records(compress, 300)[:40] * 50
    write_records(tmp_path / "in", records)
    upend("group", "in", "--parts", 64, "--compress", compress, "-o", "out", tuning=SPILLING)
    expected = model(records, "join |", "doc")
    for part in range(64):
        data = (tmp_path / "out" / f"part-r-{part:05}.{compress}").read_bytes()
        assert data
        text = (
            gzip.decompress(data) if compress == "gz" else subprocess.check_output(["zstd", "-d"], input=data)
        )
        assert text == text_of(pair for pair in expected if hadoop_part(pair[0], 64) == part)


def test_json_lines_carry_any_bytes(upend, tmp_path):
    records = [*random_records("json", 1000), (b'"', b'"\x01')]
    write_records(tmp_path / "in", records)
    rows = map(
        json.loads, upend("group", "in", "--style", "jsonl", tuning=SPILLING).stdout.decode().split("\n")[:-1]
    )
    pairs = [tuple(row[part].encode(errors="surrogateescape") for part in ("key", "value")) for row in rows]
    assert pairs == model(records, "join |", "doc")
    counted = upend("group", "-", "--style", "jsonl", "--reduce", "count", stdin=b"1 a\n2 a\n")
    assert counted.stdout == b'{"key":"a","value":2}\n'


@pytest.mark.parametrize("order", ["doc", "reverse"])
def test_one_key_streams_a_million_values(upend, order):
    values = [b"%d" % number for number in range(1_000_000)]
    text = b"".join(value + b" k\n" for value in values)
    result = upend("group", "-", "--order", order, stdin=text, tuning="run_bytes=20000000,text_bytes=100000")
    assert result.stdout == b"k\t" + b"|".join(ordered(values, order)) + b"|\n"


def test_a_key_may_be_longer_than_any_term(upend):
    key = b"k" * 100_000
    assert upend("group", "-", stdin=b"1 %ba\n2 %bb\n" % (key, key)).stdout == b"%ba\t1|\n%bb\t2|\n" % (
        key,
        key,
    )


@pytest.mark.parametrize(
    ("steps", "text", "expected"),
    [
        (["--map", "fields 3 1", "--delimiter", ","], "a b,,k\n,x,\n", "\t|\nk\ta b|\n"),
        (["--map", "fields 1 2", "--delimiter", r"\t"], "a b\tc\r\n", "a b\tc|\n"),
        (["--map", "fields 1 2", "--delimiter", "::"], "\ufeffa:b::c\n", "a:b\tc|\n"),
        (["--map", r"match (?<key>\d+)=(?<value>\w*)"], "x 1=a\n1=\n", "1\ta||\n"),
        (["--map", "match ^(?<key>.)", "--reduce", "each"], "索引\n", "索\t索引\n"),
        (["--map", "match (?<key>年?)(?<value>x)?", "--reduce", "each"], "abc\n", "\t\n"),
        (["--map", "keep ^a", "--map", "drop z$", "--reduce", "each"], "ab\naz\nb\n", "\tab\n"),
        (["--map", "keep nothing"], "a b\n", ""),
        (["--map", r"replace /(a)|\//[$1\/$$\t]/", "--reduce", "each"], "a/\n", "\t[a/$\t][/$\t]\n"),
        (
            ["--map", "replace #(?<n>x)#${n}${n}${n}#", "--reduce", "each"],
            "x" * 500,
            "\t" + "x" * 1500 + "\n",
        ),
        (["--map", "swap", "--reduce", "count"], "b\na\nb\n", "a\t1\nb\t2\n"),
        (["--map", "words", "--reduce", "distinct ,"], "Ant, bee\nant\n", "ant\tstdin,\nbee\tstdin,\n"),
        (["--map", "words", "--analyzer", "whitespace", "--reduce", "count"], "A, A,\n", "A,\t2\n"),
        (
            ["--reduce", "sum"],
            "5 a\n-7 a\n+1 b\n-9223372036854775808 c\n",
            "a\t-2\nb\t1\nc\t-9223372036854775808\n",
        ),
        (["--reduce", "join ::"], "a::b k\nc: k\n", "k\ta\\::b::c\\:::\n"),
        (["--reduce", r"join \t"], "a k\n", "k\ta\t\n"),
        (["--reduce", "join  "], "a k\n", "k\ta \n"),
        (["--then", r"replace /\|$//", "--then", "swap"], "a k\nb k\n", "a|b\tk\n"),
        (["--reduce", "count", "--then", "drop ^1$"], "a k\nb k\nc j\n", "k\t2\n"),
    ],
)
def test_step(upend, steps, text, expected):
    assert upend("group", "-", *steps, stdin=text.encode()).stdout.decode() == expected


def test_a_pattern_sees_bytes_where_text_is_not_utf8(upend):
    result = upend("group", "-", "--map", "match ^(?<key>.*) (?<value>.)$", stdin=b"caf\xe9 \xff\n")
    assert result.stdout == b"caf\xe9\t\xff|\n"


@pytest.mark.parametrize(
    ("option", "step", "column"),
    [
        ("--map", "match (?<key>a", 15),
        ("--map", "keep 索[b-a]", 10),
        ("--map", "match a", 7),
        ("--map", "fields 0 1", 8),
        ("--map", "fields 2", 9),
        ("--map", "fields 2 1x", 10),
        ("--map", "fields 1 2 3", 12),
        ("--map", "feilds 1 2", 1),
        ("--map", "replace /a/b", 13),
        ("--then", "replace /(a)/$2/", 14),
        ("--then", "replace /a/b/g", 14),
        ("--then", "words", 1),
        ("--reduce", "mean", 1),
        ("--reduce", "count x", 7),
    ],
)
def test_a_bad_step_is_pointed_at_before_any_work(upend, tmp_path, option, step, column):
    lines = upend("group", "missing", option, step, "-o", "out", status=2).stderr.splitlines()
    assert f"{option}, column {column}:" in lines[0]
    assert lines[1:] == [f"  {step}", " " * (column + 1) + "^"]
    assert not (tmp_path / "out").exists()


def test_unreadable_lines_are_rejected_and_counted_as_lineskip(upend, tmp_path):
    (tmp_path / "in").write_bytes(b"1 k\n\n" * 5000 + b"alone\n2 j\n")
    result = upend("group", "in", "-o", "out", "--report", "report.json", status=3, tuning=SPILLING)
    assert "LINESKIP=1" in result.stderr
    assert json.loads((tmp_path / "report.json").read_text())["LINESKIP"] == 1
    assert (tmp_path / "out" / "_REJECTS").read_text().startswith("in:10001: 'fields 2 1' needs 2 fields")
    assert (tmp_path / "out" / "part-r-00000").read_bytes() == b"j\t2|\nk\t" + b"1|" * 5000 + b"\n"


def test_a_failed_job_leaves_no_success(upend, tmp_path):
    assert "stdin:2:" in upend("group", "-", "--strict", "-o", "out", stdin=b"1 k\nalone\n", status=1).stderr
    assert "stdin:1:" in upend("group", "-", "-o", "out", stdin=b"alone\n", status=1).stderr
    assert "no lines" in upend("group", "-", "-o", "out", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_sum_rejects_what_is_no_number_and_what_would_overflow(upend, tmp_path):
    lines = [b"9223372036854775806 k", *[b"0 k"] * 5000, b"1.5 k", b"2 k", b"1 k", b"9223372036854775808 j"]
    (tmp_path / "in").write_bytes(b"\n".join(lines))
    result = upend("group", "in", "--reduce", "sum", "--quiet", status=3, tuning=SPILLING)
    assert result.stdout == b"k\t9223372036854775807\n"
    assert "in:5002: sum needs a whole number" in result.stderr
    assert "in:5003: the sum would overflow" in result.stderr
    assert "in:5005: sum needs a whole number" in result.stderr


def test_a_runaway_pattern_rejects_only_its_line(upend):
    text = b"a" * 60 + b"!b\naab\n"
    result = upend("group", "-", "--map", "keep ^(a+)+b$", "--reduce", "each", stdin=text, status=3)
    assert result.stdout == b"\taab\n"
    assert "stdin:1: the pattern gave up: match limit exceeded" in result.stderr


def test_a_line_rejected_after_some_of_its_words_leaves_none(upend):
    steps = ["--map", "words", "--map", "swap", "--map", "match ^(?<value>[a-z]+)$"]
    result = upend("group", "-", *steps, stdin=b"ant 42\nbee\ncow \xff\n", status=3)
    assert result.stdout == b"stdin\tbee|\n"
    assert "stdin:3: words needs valid UTF-8" in result.stderr


def test_a_result_that_a_later_step_cannot_read_is_rejected_by_its_key(upend):
    result = upend(
        "group", "-", "--reduce", "each", "--then", r"match (?<value>\d)", stdin=b"x k\n1 j\n", status=3
    )
    assert result.stdout == b"j\t1\n"
    assert "(key 'k')" in result.stderr
    assert "LINESKIP=1" in result.stderr
