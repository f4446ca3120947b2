"""english, stemmers and stop words, in every command that makes terms."""
# ruff: noqa: RUF001

import hashlib
import json
import os
import random
from collections import Counter
from pathlib import Path

import pytest
from helpers import TINY_PIECES, counted, documents_in, invert, write

ENGLISH = ("--analyzer", "english")


def analyzed(upend, text, *options):
    return upend("analyze", *options, stdin=text.encode()).stdout.decode().split("\n")[:-1]


def every_character():
    """Each in the places that tell its class. The other planes are empty or private."""
    codes = [*range(0xD800), *range(0xE000, 0x32400), *range(0xE0000, 0xE0200)]
    return "".join(f"x{c}b {c} 1{c}2 \u0e01{c} \u2764\u200d{c} ka{c}{c}ing\n" for c in map(chr, codes))


def mixtures():
    """Characters of each class side by side, some of them repeated past the longest token."""
    rng = random.Random(1)
    characters = (
        "bS7_.,:'\"# \u00c9\U00010400\u05d0\u0663\u30ab\u203f\u2019\u0301\u200d\u0e01\u0e31\u6f22\u2139\u2764"
        "\U0001f44d\U0001f3fd\U0001f1e9\U000e0067\U000e007f\u20e3\ufe0e\ufe0f"
    )
    lines = (rng.choices(rng.choices(characters, k=5), k=20) for _ in range(10_000))
    return "\n".join("".join(c * (254 if rng.random() < 0.002 else 1) for c in line) for line in lines)


# The digests are of what `LuceneIndex analyze` prints, with Lucene 10.3.2; see bench/peers.
@pytest.mark.parametrize(
    ("text", "digest"),
    [
        (every_character, "708b90a5113f0a7c2de1abfafbf8f7287d81fed1"),
        (mixtures, "93042816a70a0400d592834d72e828c498f19fb4"),
    ],
)
def test_english_gives_lucenes_terms(upend, text, digest):
    assert hashlib.sha1(upend("analyze", *ENGLISH, stdin=text().encode()).stdout).hexdigest() == digest


def test_scifact_gives_anserinis_totals_and_lucenes_postings(upend):
    if not (collections := os.environ.get("UPEND_COLLECTIONS")):
        pytest.skip("UPEND_COLLECTIONS does not name a folder that holds scifact/corpus.jsonl.gz")
    built = upend("build", Path(collections).resolve() / "scifact/corpus.jsonl.gz", *ENGLISH, "-o", "index")
    assert "5,183 documents, 838,128 tokens" in built.stderr
    dump = upend("dump", "index", "--style", "tsv", "--order", "name").stdout
    assert (
        hashlib.sha1(dump).hexdigest() == "2e6690776547e2cf7e7f3d7afe9a51860cbe168d"
    )  # Of `LuceneIndex dump`.


@pytest.mark.parametrize("options", [ENGLISH, ("--stemmer", "porter", "--stopwords", "stop")])
@pytest.mark.parametrize("order", [1, -1])
def test_a_stem_that_is_spelled_like_a_word_stays_apart_from_it(upend, tmp_path, options, order):
    # "agre" is a stem and has another. "on" is a stem and a stop word. The last two do not fit a slot.
    words = ["agreed", "agre", "ones", "on", "ultraprofessionalisms", "ultraprofession"]
    stems = ["agre", "agr", "on", "", "ultraprofession", "ultraprofess"]
    write(tmp_path, {"stop": "on"} | {f"in/{i}": f"{word} {word}" for i, word in enumerate(words[::order])})
    expected = {str(i): {stem: 2} for i, stem in enumerate(stems[::order]) if stem}
    assert invert(upend, "in", *options, "--threads", 1)[0] == expected


def test_every_command_applies_the_whole_analysis(upend, tmp_path):
    write(tmp_path, {"stop": "И\nэто", "in/a": "Это книги и КНИГА", "in/b": "книгами, столы"})
    options = ("--stemmer", "Russian", "--stopwords", "stop")
    expected = counted(a="книг книг", b="книг стол")
    assert invert(upend, "in", *options)[0] == expected
    assert upend("count", "in", *options).stdout.decode() == "книг--a\t2\nкниг--b\t1\nстол--b\t1\n"
    grouped = upend("group", "in", "--map", "words", *options)
    assert grouped.stdout.decode() == "книг\ta|a|b|\nстол\tb|\n"
    assert analyzed(upend, "это столы", *options) == ["стол"]

    upend("build", "in", *options, "-o", "index")
    (tmp_path / "stop").unlink()
    assert documents_in(upend("dump", "index", "--style", "jsonl")) == expected
    assert upend("lookup", "index", "это Книгу").stdout == b"a\t2\nb\t1\n"
    assert b"analyzer\tstandard\nstemmer\trussian\nstopwords\t2\n" in upend("stats", "index").stdout
    stats = json.loads(upend("stats", "index", "--json").stdout)
    assert (stats["tokens"], stats["stemmer"], stats["stopwords"]) == (4, "russian", 2)


@pytest.mark.parametrize(
    ("options", "text", "terms"),
    [
        ("--analyzer english", "The generously Let's let Dog's 我们", "gener let 我 们"),
        ("--analyzer english --stemmer english", "The generously dogs", "generous dog"),
        ("--analyzer standard", "The dog STRASSE let's", "the let s"),
        ("--analyzer whitespace --stemmer porter", "dog Dog Straße Cats s", "Dog Cat s"),
        ("--analyzer chinese", "我们来到北京 dog", "来到 北京"),
    ],
)
def test_lists_and_stemmers_add_to_each_analyzer(upend, tmp_path, options, text, terms):
    write(tmp_path, {"stop": "dog\nlet's\nStraße\n我们\n"})
    assert analyzed(upend, text, *options.split(), "--stopwords", "stop") == terms.split()


@pytest.mark.parametrize(
    "saved",
    [
        "ant\nbee\nçow\n",
        "\ufeffAnt\r\nBEE \r\n\r\n\ufeffc\u0327ow",
        "# dog\rant\rbee\rçow\r",
        "ant\r\nbee\r\nçow".encode("utf-16"),
        "\ufeffant\nbee\nçow\n".encode("utf-16-be"),
        "ant\nbee\nçow\n".encode("utf-32"),
        " | dog\nant | dog\n\tbee  çow|dog\nant # dog\n",
        '["ant","bee", "çow"]',
        "ant;bee;çow;;\n",
        "ant\u3001bee\u3000çow\n",
        "ant\nbee\nçow\nhot-dog\n...\n",
    ],
)
def test_stop_words_are_read_as_people_save_them(upend, tmp_path, saved):
    write(tmp_path, {"stop": saved})
    assert analyzed(upend, "ant bee çow hot dog", "--stopwords", "stop") == ["hot", "dog"]


def test_stop_words_may_come_from_a_pipe(upend):
    assert upend("analyze", "ant bee", "--stopwords", "/dev/stdin", stdin=b"ant").stdout == b"bee\n"


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("ant\r\nçow\r\n".encode("latin-1"), "stop:2: not valid UTF-8"),
        ("ant\n".encode("utf-16-le"), "iconv -f UTF-16LE"),
        ("ant\nbee\n".encode("utf-16") + b"\x00\xd8x\x00", "stop:3: not valid UTF-16LE"),
        (None, "stop: No such file"),
    ],
)
def test_a_list_that_cannot_be_read_stops_the_job(upend, tmp_path, saved, message):
    write(tmp_path, {"stop": saved} if saved else {})
    assert message in upend("build", "-", "--stopwords", "stop", "-o", "index", status=1).stderr
    assert not (tmp_path / "index").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("analyze --stemmer klingon", "russian, "),
        ("analyze --analyzer german", "--stemmer"),
        ("analyze --user-dict words", "--analyzer chinese"),
        ("analyze --stopwords a --stopwords b", "only once"),
        ("invert - --from-counts --stemmer german", "stage one"),
    ],
)
def test_options_that_make_no_sense_are_usage_errors(upend, arguments, message):
    assert message in upend(*arguments.split(), status=2).stderr


@pytest.mark.parametrize("tuning", ["", TINY_PIECES])
@pytest.mark.parametrize("path", ["a", "-"])
def test_english_keeps_all_of_a_long_text_without_a_cut(upend, tmp_path, tuning, path):
    text = "ant " + "q" * 70_000 + " " + "x,y," * 40_000 + " bee"
    write(tmp_path, {"a": text})
    documents, _ = invert(upend, path, *ENGLISH, stdin=text.encode() * (path == "-"), tuning=tuning)
    pieces = {"q" * 255: 274, "q" * 130: 1}
    assert list(documents.values()) == [{"ant": 1, "bee": 1, "x": 40_000, "y": 40_000} | pieces]


def test_text_without_a_cut_names_the_memory_that_it_needs(upend, tmp_path):
    write(tmp_path, {"a": b"q" * (33 << 20)})
    assert "needs --memory 264M" in upend("count", "a", *ENGLISH, "--memory", "256M", status=1).stderr


@pytest.mark.parametrize("analyzer", ["standard", "english", "chinese"])
def test_hard_words_find_their_documents_and_no_others(upend, analyzer):
    twins = ["k" * 150 + "a", "k" * 150 + "b", "ж" * 15 + "a", "ж" * 15 + "b"]
    words = ["İZMİR", "ΟΔΟΣ", "Straße", "Ⱥ", "किताब", "cafe\u0301", *twins]
    text = " x\n".join(words).encode()
    options = ("--format", "lines", "--analyzer", analyzer)
    upend("build", "-", *options, "-o", "index", stdin=text, tuning="weak_hash=1")
    for line, word in enumerate(words, 1):
        assert upend("lookup", "index", word).stdout.decode() == f"stdin:{line}\t1\n"


def test_a_word_that_only_its_sentence_keeps_whole_can_be_looked_up(upend):
    upend("build", "-", "--analyzer", "chinese", "-o", "index", stdin="大在网来易".encode())
    assert len(analyzed(upend, "大在", "--analyzer", "chinese")) > 1
    assert upend("lookup", "index", "大在").stdout == b"stdin\t1\n"


def test_more_spellings_than_are_remembered(upend):
    text = "".join(f"w{number % 70_000}s cats\n" for number in range(140_000))
    assert Counter(analyzed(upend, text, *ENGLISH)) == {"cat": 140_000} | {f"w{n}": 2 for n in range(70_000)}
