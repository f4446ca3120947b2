"""add, delete and merge: after each, an index answers as a fresh build does."""

import json
import math
import os
import random
import re
import resource
import signal

import pytest
from ciff import Ciff
from helpers import build, contents, jsonl, write

ROUNDS = int(os.environ.get("UPEND_UPDATE_ROUNDS", 1))
# Lists and directories leave memory, merges take several levels, and all names get a guide.
SQUEEZED = "split_bytes=3000,batch_tokens=64,run_bytes=400000,held_bytes=40,fan_in=2,guided_names=1"
WORDS = [f"w{number}" for number in range(300)]
WEIGHTS = [1 / (number + 1) for number in range(300)]
TOPICS = b"1\tw0 w1 w5\n2\tw2 w40 w299\n3\tw0\n"


def records(texts):
    return jsonl(*({"id": name, "text": text} for name, text in texts.items()))


def make(upend, folder, texts, *options, **more):
    upend(
        "build", "-", "--format", "jsonl", "-o", folder, "--overwrite", *options, stdin=records(texts), **more
    )


def add(upend, texts, *options, **more):
    return upend("add", "index", "-", "--format", "jsonl", *options, stdin=records(texts), **more)


def stats(upend, index="index"):
    return json.loads(upend("stats", index, "--json", "--top", 5).stdout)


def answers(upend, index):
    upend("verify", index)
    totals = {key: value for key, value in stats(upend, index).items() if key not in ("bytes", "segments")}
    (upend.folder / "topics.tsv").write_bytes(TOPICS)
    asked = [("dump",), ("lookup", "w0"), ("lookup", "w7"), ("search", "--topics", "topics.tsv", "-k", 3)]
    asked.append(("search", "w1 w3*", "--json", "-k", 10000))
    return totals, [upend(command, index, *rest).stdout for command, *rest in asked]


def order(upend, index="index"):
    return [line.split("\t")[0] for line in upend("lookup", index, "ant").stdout.decode().splitlines()]


def random_texts(rng, names):
    lengths = [0, 1, 3, 10, 10, 30, 30, 300]
    return {name: " ".join(rng.choices(WORDS, WEIGHTS, k=rng.choice(lengths))) for name in names}


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("tuning", ["", SQUEEZED], ids=["plain", "squeezed"])
@pytest.mark.parametrize("options", [(), ("--positions", "--store")], ids=["counts", "positions"])
def test_random_changes_equal_a_fresh_build(upend, options, tuning, seed):
    rng = random.Random(f"{options}{tuning}{seed}")
    fresh = (f"d{number}" for number in range(10**6))
    model = random_texts(rng, [next(fresh) for _ in range(900)])
    make(upend, "index", model, *options)
    steps = ["add", "add", "replace", "delete", "delete", "join", "compact"]
    for step in rng.sample(steps, len(steps)):
        old = rng.sample(list(model), rng.choice([1, 2, len(model) // 4]))
        names = [next(fresh) for _ in range(rng.choice([1, 20, 130]))] + old[: rng.choice([0, 1, 40])]
        texts = random_texts(rng, rng.sample(names, len(names)))
        status = 3 if texts.keys() & model.keys() else 0
        if step == "add":
            add(upend, texts, status=status, tuning=tuning)
        elif step == "replace":
            add(upend, texts, "--replace", tuning=tuning)
            model = {name: text for name, text in model.items() if name not in texts}
        elif step == "join":
            make(upend, "other", texts, *options)
            (upend.folder / "index").rename(upend.folder / "first")
            upend("merge", "first", "other", "-o", "index", status=status, tuning=tuning)
        elif step == "delete":
            upend("delete", "index", *old, tuning=tuning)
            model, texts = {name: text for name, text in model.items() if name not in old}, {}
        else:
            upend("merge", "index", tuning=tuning)
            assert stats(upend)["segments"] == 1
            texts = {}
        model |= {name: text for name, text in texts.items() if name not in model}
        make(upend, "fresh", model, *options)
        assert answers(upend, "index") == answers(upend, "fresh"), step
        assert len(list(upend.folder.glob("index/segment-*"))) == stats(upend)["segments"]


def test_segments_stay_few(upend):
    build(upend, {"d0": "ant"})
    for number in range(1, 12):
        add(upend, {f"d{number}": "ant"})
        assert stats(upend)["segments"] <= math.log2(number + 1) + 1
    assert stats(upend)["segments"] > 1
    assert order(upend) == [f"d{number}" for number in range(12)]


def test_a_small_change_leaves_a_large_segment_alone(upend):
    build(upend, {f"d{number}": "ant bee" for number in range(50)})
    (large,) = upend.folder.glob("index/segment-*")
    add(upend, {"a": "cow ant", "b": "dog", "c": "bee"})
    upend("delete", "index", "a", "c")
    assert large.exists()
    assert [stats(upend)[key] for key in ("segments", "documents", "terms")] == [2, 51, 3]


def test_a_present_name_is_rejected_and_listed_after_earlier_rejects(upend):
    upend("build", "-", "--format", "jsonl", "-o", "index", stdin=records({"a": "ant"}) + b"{\n", status=3)
    before = contents(upend.folder / "index")
    assert "'a'" in add(upend, {"a": "bee", "b": "cow"}, "--strict", status=1).stderr
    assert contents(upend.folder / "index") == before
    assert "--replace" in add(upend, {"a": "bee"}, status=3).stderr
    add(upend, {"b": "ant"})
    assert upend("dump", "index").stdout == b"ant\ta-->1\tb-->1\t\n"
    first, second = (upend.folder / "index/_REJECTS").read_text().splitlines()
    assert first.startswith("stdin:2") and "'a'" in second


def test_add_names_files_from_the_recorded_root(upend):
    write(upend.folder, {"docs/a.txt": "ant", "docs/new/b.txt": "ant", "else/c.txt": "ant"})
    upend("build", "docs/a.txt", "-o", "index")
    assert upend("add", "index", "docs/new", "--dry-run").stdout.startswith(b"docs/new/b.txt\tread")
    upend("add", "index", "docs/new")
    assert "--root" in upend("add", "index", "else", status=2).stderr
    upend("add", "index", "else", "--root", ".")
    assert order(upend) == ["a.txt", "new/b.txt", "else/c.txt"]


def test_add_uses_the_analyzer_of_the_index(upend):
    write(upend.folder, {"stop.txt": "bee"})
    build(upend, {"a": "ants"}, "--analyzer", "english", "--stopwords", "stop.txt")
    (upend.folder / "stop.txt").unlink()
    add(upend, {"b": "The bee ant's"})
    assert upend("dump", "index").stdout == b"ant\ta-->1\tb-->1\t\n"


@pytest.mark.parametrize("tuning", ["", "guided_names=1"])
def test_delete_takes_lists_and_escapes_and_reports_unknown_names(upend, tuning):
    gone = ["tab\there", "two words", "@types/x", "from list", "piped", "100%20", "-"]
    make(upend, "index", dict.fromkeys(["kept", *gone, "100 "], "ant"), tuning=tuning)
    write(upend.folder, {"list": "\ufefffrom list\r\n\r\n-\r\nfrom list"})
    asked = ["tab\\there", "two%20words", "@types/x", "@list", "-", "100%20", "nobody"]
    result = upend("delete", "index", *asked, stdin=b"piped\n", status=3)
    assert "1 record rejected" in result.stderr and "'nobody'" in result.stderr
    assert order(upend) == ["kept", "100 "]
    upend("delete", "index", "nobody", "--allow-rejects")
    assert "one name a line" in upend("delete", "index", "-", stdin="kept".encode("utf-16"), status=1).stderr


def test_an_index_without_documents_serves_every_reader(upend):
    build(upend, {"a": "ant bee"}, "--positions", "--store")
    upend("delete", "index", "a")
    assert [stats(upend)[key] for key in ("documents", "terms", "postings", "tokens")] == [0, 0, 0, 0]
    assert answers(upend, "index")[1] == [b""] * 5
    assert upend("search", "index", '"ant bee"', "--count").stdout == b"0\n"
    assert upend("dump", "index", "--stage", "counts", "--order", "name").stdout == b""
    assert "no document" in upend("show", "index", "a", status=1).stderr
    upend("export", "index", "--to", "ciff", "-o", "empty.ciff")
    upend("export", "index", "--to", "mtx", "-o", "empty.mtx")
    upend("merge", "index")
    upend("merge", "index", "index", "-o", "twice")
    add(upend, {"b": "ant bee"})
    assert upend("show", "index", "b").stdout.startswith(b"ant bee")
    assert upend("search", "index", '"ant bee"', "--count").stdout == b"1\n"


def test_merge_keeps_the_first_of_a_name(upend):
    make(upend, "one", {"a": "ant", "b": "ant"})
    make(upend, "two", {"c": "ant", "a": "bee"})
    result = upend("merge", "two", "one", "-o", "index", status=3)
    assert "one: repeats the name 'a' of two" in result.stderr
    assert upend("dump", "index").stdout == b"ant\tc-->1\tb-->1\t\nbee\ta-->1\t\n"
    assert "-o OUT" in upend("merge", "one", "two", status=2).stderr
    assert "is the input" in upend("merge", "one", "two", "-o", "one", "--overwrite", status=1).stderr
    assert "already exists" in upend("merge", "one", "-o", "two", status=1).stderr
    assert "inside the input two" in upend("merge", "one", "two", "-o", "two/a/b", status=1).stderr
    assert not (upend.folder / "two/a").exists()


def test_names_to_delete_are_sought_in_parts_and_count_towards_the_budget(upend):
    make(upend, "index", {f"d{number}": "ant" for number in range(200)})
    names = ["absent", *(f"d{number}" for number in range(199, 2, -1)), "d7"]
    said = upend("delete", "index", *names, status=3, tuning="held_bytes=2000").stderr
    assert "1 record rejected" in said and order(upend) == ["d0", "d1", "d2"]
    long = b"d1\n" + (b"x" * 60000 + b"\n") * 1000
    said = upend("delete", "index", "-", "--memory", "256M", stdin=long, status=1).stderr
    assert order(upend) == ["d0", "d1", "d2"]
    upend(
        "delete", "index", "-", "--memory", re.search(r"needs --memory (\w+)", said)[1], stdin=long, status=3
    )
    assert order(upend) == ["d0", "d2"]


@pytest.mark.parametrize("tuning", ["", "run_bytes=1000"])
def test_many_repeats_are_found(upend, tuning):
    make(upend, "one", {f"d{number}": "ant" for number in range(30000)})
    make(upend, "two", {f"d{number}": "ant" for number in range(39999, 0, -2)})
    upend("merge", "one", "two", "-o", "index", status=3, tuning=tuning)
    assert order(upend) == [f"d{number}" for number in (*range(30000), *range(39999, 30000, -2))]


@pytest.mark.parametrize("key", [int, str, lambda name: name[::-1]], ids=["by size", "by bytes", "hashed"])
def test_a_guide_finds_every_name(upend, key):
    names = sorted(map(str, range(5, 3000)), key=key)
    make(upend, "index", dict.fromkeys(names, "ant"), tuning="guided_names=1")
    for name in (names[0], names[63], names[64], names[-1], *names[100::211]):
        upend("delete", "index", name, tuning="guided_names=1")
        names.remove(name)
    result = add(upend, dict.fromkeys(["4", names[700], "30000", "99a"], "ant"), status=3)
    assert "1 record rejected" in result.stderr
    assert order(upend) == [*names, "4", "30000", "99a"]


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        (["--analyzer", "english"], "--analyzer: one has standard, and two has english"),
        (["--stemmer", "german"], "--stemmer: one has none, and two has german"),
        (["--stopwords", "list"], "--stopwords, first at this word: one has none, and two has bee"),
        (["--positions"], "--positions: two has it, and one does not"),
        (["--store"], "--store: two has it, and one does not"),
    ],
)
def test_merge_names_what_differs(upend, options, difference):
    write(upend.folder, {"list": "bee"})
    make(upend, "one", {"a": "ant"})
    make(upend, "two", {"b": "ant"}, *options)
    assert difference in upend("merge", "one", "two", "-o", "index", status=1).stderr
    assert not (upend.folder / "index").exists()


def test_shards_merge_in_any_order_and_in_a_tree(upend):
    write(upend.folder, {"all.jsonl": records(random_texts(random.Random(1), map(str, range(400))))})
    upend("build", "all.jsonl", "-o", "whole")
    for number in range(4):
        upend("build", "all.jsonl", "-o", f"s{number}", "--shard", f"{number}/4")
    upend("build", "all.jsonl", "-o", "half", "--shard", "0/2")
    upend("merge", "s3", "s0", "s2", "s1", "-o", "flat")
    upend("merge", "s1", "s0", "-o", "low", "--partial")
    upend("merge", "s3", "s2", "-o", "high", "--partial")
    upend("merge", "high", "low", "-o", "tree")
    assert answers(upend, "flat") == answers(upend, "tree") == answers(upend, "whole")
    upend("merge", "tree", "whole", "-o", "both", status=3)
    upend("merge", "s0", "s2", "-o", "even", "--partial")
    refusals = {
        "low s3": "shard 2/4 is missing",
        "low s1 high": "shard 1/4 is repeated",
        "even s1 s3": "shard 1 in s1 belongs between",
        "half s2 s3": "different builds",
        "whole s0": "s0 is a shard and whole is a whole index",
    }
    for indexes, message in refusals.items():
        assert message in upend("merge", *indexes.split(), "-o", "out", status=1).stderr


def test_more_indexes_than_open_files(upend):
    make(upend, "one", {"a": "ant"})
    make(upend, "two", {"b": "ant"})
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))}
    upend("merge", *["one"] * 600, "two", "-o", "index", status=3, **limit)
    assert order(upend) == ["a", "b"]


def test_urls_are_carried(upend):
    page = (
        b"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Record-ID: <p>\r\nWARC-Target-URI: http://a.example/\r\n"
    )
    upend("build", "-", "-o", "crawl", stdin=page + b"Content-Length: 3\r\n\r\nant\r\n\r\n")
    make(upend, "plain", {"a": "ant"})
    upend("merge", "plain", "crawl", "-o", "index")
    hits = map(json.loads, upend("search", "index", "ant", "--json").stdout.splitlines())
    assert [hit.get("url") for hit in hits] == [None, "http://a.example/"]


def test_imported_lengths_and_counts_are_carried(upend):
    other = Ciff([("ant", [(0, 2), (1, 1)]), ("bee", [(1, 4)])], [(0, "a", 90), (1, "b", 70)])
    write(upend.folder, {"other.ciff": other.bytes()})
    upend("import", "other.ciff", "--analyzer", "whitespace", "-o", "index")
    add(upend, {"c": "ant"})
    upend("delete", "index", "b")
    upend("merge", "index")
    upend("verify", "index")
    assert [stats(upend)[key] for key in ("documents", "terms", "postings", "tokens")] == [2, 1, 2, 91]


def test_one_writer_at_a_time_and_its_lock_dies_with_it(upend):
    build(upend, {"a": "ant", "b": "ant"})
    write(upend.folder, {"index/notes.txt": "mine", "index/segment-0123456789abcdef.upend": "dead"})
    with upend.start("add", "index", "-", "--format", "lines") as writer:
        writer.stdin.write(b"ant\n" * 100000)  # More than a pipe holds, so it has the lock.
        writer.stdin.flush()
        assert "another job is writing" in upend("delete", "index", "a", status=1).stderr
        assert order(upend) == ["a", "b"]
        writer.send_signal(signal.SIGKILL)
    upend("delete", "index", "a")
    left = sorted(path.name[:8] for path in (upend.folder / "index").iterdir())
    assert left == ["notes.tx", "segment-", "upend.ma"]


def test_what_is_no_index_is_left_alone(upend):
    write(upend.folder, {"docs/a.txt": "ant"})
    for command in ("add docs docs/a.txt", "delete docs a.txt", "merge docs", "merge docs -o out"):
        assert "is not an index" in upend(*command.split(), status=1).stderr
    upend("delete", "absent", "a", status=1)
    assert [path.name for path in upend.folder.rglob("*")] == ["docs", "a.txt"]
