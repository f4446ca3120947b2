"""Each folder of hadoop/CASE is what Hadoop 3.4.2 wrote for datasets/CASE.

A folder's name is the job, and then its number of reducers. Hadoop's order of a key's values changes from
run to run, so those compare as multisets. Counts compare byte for byte.
"""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

HADOOP = Path(__file__).with_name("hadoop")
DATASETS = Path(__file__).resolve().parents[2] / "datasets"
DATES = [
    "--map",
    "match ^(?<value>.*)$",
    "--reduce",
    "each",
    "--then",
    r"replace /(\d+)-(\d+)-(\d+)/$1年$2月$3日/",
]


def folders(pattern):
    found = sorted(HADOOP.glob(pattern))
    assert found
    return pytest.mark.parametrize("expected", found, ids=lambda path: f"{path.parent.name}/{path.name}")


def parts(folder):
    assert (folder / "_SUCCESS").read_bytes() == b""
    return {path.name: path.read_bytes() for path in folder.glob("part-*")}


def values_by_key(folder, terminator):
    """For each part, its keys in order, each with the multiset of its terminated values."""
    result = {}
    for name, text in parts(folder).items():
        lines = [line.split(b"\t", 1) for line in text.splitlines()]
        assert all(values.endswith(terminator) for _, values in lines)
        result[name] = [(key, Counter(values.split(terminator))) for key, values in lines]
    return result


def options_of(expected):
    style, _, reducers = expected.name.split("-")
    return ["--analyzer", "whitespace", "--style", style, "--parts", reducers]


def terminator_of(expected):
    return b"\t" if expected.name.startswith("arrow") else b","


def test_every_folder_belongs_to_a_job_that_is_tested():
    jobs = r"(arrow|comma)-(counts|postings)-\d|callers-\d|rewritten-1"
    assert [path for path in HADOOP.glob("*/*") if not re.fullmatch(jobs, path.name)] == []


@folders("*/*-counts-*")
def test_count_equals_stage_one(upend, tmp_path, expected):
    upend("count", DATASETS / expected.parent.name, *options_of(expected), "-o", "out")
    assert parts(tmp_path / "out") == parts(expected)


@folders("*/*-counts-*")
def test_dump_of_an_index_equals_stage_one(upend, tmp_path, expected):
    upend("build", DATASETS / expected.parent.name, *options_of(expected)[:2], "-o", "index")
    upend("dump", "index", "--stage", "counts", *options_of(expected)[2:], "-o", "out")
    assert parts(tmp_path / "out") == parts(expected)


@folders("*/*-postings-*")
@pytest.mark.parametrize("way", ["invert", "dump", "from-counts"])
def test_postings_equal_stage_two(upend, tmp_path, expected, way):
    options = options_of(expected)
    if way == "invert":
        upend("invert", DATASETS / "words", *options, "-o", "out")
    elif way == "dump":
        upend("build", DATASETS / "words", "-o", "index")
        upend("dump", "index", *options[2:], "-o", "out")
    else:
        counts = expected.with_name(expected.name.replace("postings", "counts"))
        upend("invert", counts, "--from-counts", *options, "-o", "out")
    terminator = terminator_of(expected)
    assert values_by_key(tmp_path / "out", terminator) == values_by_key(expected, terminator)


@folders("words/*-postings-1")
def test_reverse_order_equals_one_reducer_byte_for_byte(upend, tmp_path, expected):
    upend("invert", DATASETS / "words", *options_of(expected), "--order", "reverse", "-o", "out")
    assert parts(tmp_path / "out") == parts(expected)


def test_invert_keeps_stage_one(upend, tmp_path):
    expected = HADOOP / "words" / "comma-counts-3"
    upend("invert", DATASETS / "words", *options_of(expected), "--counts", "counts", "-o", "out")
    assert parts(tmp_path / "counts") == parts(expected)
    assert (tmp_path / "counts" / "_DOCUMENTS").read_text() == "a.txt\nb.txt\nc.txt\n"
    assert values_by_key(tmp_path / "out", b",") == values_by_key(
        expected.with_name("comma-postings-3"), b","
    )


@folders("calls/*")
def test_group_equals_the_call_job(upend, tmp_path, expected):
    upend("group", DATASETS / "calls", "--parts", expected.name[-1], "-o", "out")
    assert values_by_key(tmp_path / "out", b"|") == values_by_key(expected, b"|")


@folders("dates/*")
def test_group_equals_the_chain_that_rewrites_dates(upend, tmp_path, expected):
    upend("group", DATASETS / "dates", *DATES, "-o", "out")
    ours, theirs = parts(tmp_path / "out"), parts(expected)
    assert ours.keys() == theirs.keys()
    assert Counter(ours["part-r-00000"].splitlines(True)) == Counter(theirs["part-r-00000"].splitlines(True))


def test_overwrite_replaces_a_hadoop_folder_with_its_checksum_files(upend, tmp_path):
    shutil.copytree(HADOOP / "calls" / "callers-3", tmp_path / "out")
    for name in (".part-r-00000.crc", "._SUCCESS.crc"):
        (tmp_path / "out" / name).write_bytes(b"crc\0\0\0\2\0")
    upend("group", DATASETS / "calls", "-o", "out", "--overwrite")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["_SUCCESS", "part-r-00000"]
