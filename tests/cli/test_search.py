"""One query: its language, its scores and its output."""

import json
import math
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from conftest import BINARY, REPOSITORY, Upend
from helpers import build, jsonl, search, write

ANIMALS = {
    "a": "the ant and the bee",
    "b": "bee ant",
    "c": "a well-known cow",
    "d": "known well, said the antelope",
    "e": "ant ant ant cow",
}


@pytest.fixture(scope="module")
def animals(tmp_path_factory: pytest.TempPathFactory) -> Upend:
    upend = Upend(tmp_path_factory.mktemp("animals"))
    build(upend, ANIMALS, "--positions")
    return upend


def found(upend: Upend, *arguments: object) -> str:
    return " ".join(sorted(hit["doc"] for hit in search(upend, *arguments)))


def bm25(texts: dict[str, str], words: list[str], k1: float = 0.9, b: float = 0.4) -> dict[str, float]:
    counts = {name: Counter(text.split()) for name, text in texts.items()}
    mean = sum(count.total() for count in counts.values()) / len(counts)
    scores: dict[str, float] = Counter()
    for word in words:
        holders = {name: count for name, count in counts.items() if word in count}
        idf = math.log(1 + (len(counts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for name, count in holders.items():
            scores[name] += idf * count[word] / (count[word] + k1 * (1 - b + b * count.total() / mean))
    return scores


@pytest.mark.parametrize(
    ("query", "documents"),
    [
        ("ant cow", "a b c e"),
        ("+ant cow", "a b e"),
        ("ant -bee", "e"),
        ("-bee ant", "e"),
        ("-known", "a b e"),
        ("-kangaroo -quail -hen bee", "a b"),
        ("ant AND cow", "e"),
        ("ant and cow", "a b c e"),
        ("ant NOT bee OR known", "c d e"),
        ("bee OR cow AND ant", "a b e"),
        ("bee OR cow -ant", "c"),
        ("bee cow NOT ant", "c"),
        ("bee OR NOT ant", "a b c d"),
        ("ant NOT NOT bee", "a b"),
        ("+(bee cow) -(the well)", "b e"),
        ('"bee ant"', "b"),
        ("\u201cbee ant\u201d", "b"),
        ('ant -"ant ant"', "a b"),
        ("well-known", "c"),
        ("well\u3000known", "c d"),
        ("ANT*", "a b d e"),
        ("well-kn*", "c"),
        ("the_ant*", "a d"),
        ("cow - --bee", "a b c e"),
        ("cow -AND", "c e"),
        ("(" * 32 + "cow" + ")" * 32, "c e"),
        ("zebra", ""),
        ("zebra*", ""),
        ('"" ?', ""),
        ("", ""),
    ],
)
def test_the_language(animals: Upend, query: str, documents: str) -> None:
    assert found(animals, query) == documents


@pytest.mark.parametrize(
    ("before", "rest", "cause"),
    [
        ("ant ", '"bee cow', "never closed"),
        ("ant ", "(bee (cow)", "never closed"),
        ("ant ", "(", "never closed"),
        ("(ant)", ") bee", "never opened"),
        ("", ") bee", "never opened"),
        ("printk", "()", "holds nothing"),
        ("", "AND ant", "before it"),
        ("ant ", "OR", "after it"),
        ("ant ", "AND OR bee", "after it"),
        ("char ", "*p", "end a word"),
        ("(" * 32, "(" * 50_000, "32 deep"),
    ],
)
def test_a_syntax_error_points_at_its_place(animals: Upend, before: str, rest: str, cause: str) -> None:
    message, shown, caret = animals("search", "index", before + rest, status=2).stderr.splitlines()
    assert f"character {len(before) + 1} " in message
    assert cause in message
    assert "--plain" in message
    assert shown[caret.index("^") :].startswith(rest[:40])
    animals("search", "index", "--plain", before + rest)


def test_the_pointer_counts_columns_in_a_long_query(animals: Upend) -> None:
    _, shown, caret = animals("search", "index", "蚁" * 100 + " (bee", status=2).stderr.splitlines()
    assert caret.index("^") == shown.index("(") + shown.count("蚁")


def test_plain_reads_no_syntax(animals: Upend) -> None:
    assert found(animals, "--plain", '-bee AND "cow') == "a b c e"
    assert found(animals, "--plain", "well-known") == "c d"
    assert found(animals, "--plain", "who's {né}?") == ""
    assert found(animals, "--plain", " ".join(f"w{i}" for i in range(5000)) + " cow") == "c e"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either"),
        (["ant", "--topics", "x"], "either"),
        (["--topics", "x", "--count"], "TREC run"),
        (["ant", "--text-field", "title"], "--topics"),
        (["ant", "-k", "-3"], "'-3'"),
        (["ant", "-k", "0"], " -k takes"),
        (["ant", "--k1", "-1"], "not -1"),
        (["ant", "--k1", "0,9"], "'0,9'"),
        (["ant", "--b", "1.5"], "0 to 1"),
        (["ant", "--b", "nan"], "0 to 1"),
        ([os.fsdecode(b"caf\xe9")], "byte 4"),
    ],
)
def test_wrong_usage(animals: Upend, arguments: list[str], cause: str) -> None:
    assert cause in animals("search", "index", *arguments, status=2).stderr


def test_without_positions_a_cut_word_needs_all_its_terms(upend: Upend) -> None:
    build(upend, ANIMALS)
    assert found(upend, "well-known") == found(upend, "well-kn*") == "c d"
    assert found(upend, "well-cow") == "c"
    assert found(upend, '"cow"') == "c e"
    assert "build --positions" in upend("search", "index", 'cow "bee ant"', status=2).stderr


def test_stop_words_leave_gaps_and_a_prefix_is_not_stemmed(upend: Upend) -> None:
    texts = {
        "a": "states of the union",
        "b": "state union",
        "c": "running theatres",
        "d": "state rail car union",
    }
    build(upend, texts, "--positions", "--analyzer", "english")
    assert found(upend, '"the state of a union"') == "a d"
    assert found(upend, '"states unions"') == "b"
    assert found(upend, "+the runs") == found(upend, "the AND runs") == found(upend, "THE*") == "c"
    assert found(upend, "runs*") == found(upend, "the") == ""


@pytest.mark.parametrize("options", [[], ["--positions"]])
def test_a_prefix_may_end_in_the_punctuation_within_a_token(upend: Upend, options: list[str]) -> None:
    texts = {"a": "pi 3.14 U.S.A", "b": "3. U.S.", "c": "30 us don't", "d": "__init pi-3,5"}
    build(upend, texts, "--analyzer", "english", *options)
    expected = {
        "3.*": "a b",
        "u.s.*": "a b",
        "don'*": "c",
        "__*": "d",
        "pi-3.*": "a",
        "3,*": "b d",
        "3-*": "b",
    }
    assert {query: found(upend, query) for query in expected} == expected
    assert found(upend, "+3.* -pi") == "b"


def test_the_words_of_an_unquoted_han_run_are_alternatives(upend: Upend) -> None:
    texts = {"a": "中国人民", "b": "人民热爱中国", "c": "中国", "d": "page fault", "e": "fault page"}
    build(upend, texts, "--positions", "--analyzer", "chinese")
    assert found(upend, "热爱中国") == "a b c"
    assert found(upend, '"热爱中国"') == "b"
    assert found(upend, "+人民热爱 -page") == "a b"
    assert found(upend, "page_fault热爱") == "b d"
    build(upend, texts, "--positions", "--overwrite")
    assert found(upend, "热爱中国") == "b"


def test_whitespace_terms_keep_their_case_and_can_be_quoted(upend: Upend) -> None:
    build(upend, {"a": "f(*p) Ant", "b": "ant\u00a0bee"}, "--analyzer", "whitespace")
    assert found(upend, '"f(*p)"') == found(upend, "An*") == "a"
    assert found(upend, "ant\u00a0bee") == "b"


def test_a_word_whose_folding_changes_its_length_is_found_and_marked(upend: Upend) -> None:
    words = ["İZMİR", "ΟΔΟΣ", "Straße", "Ⱥ"]
    build(upend, {word: f"İİ {word} ß" for word in words}, "--store")
    for word, query in [*zip(words, words, strict=True), ("Straße", "STRASS*"), ("ΟΔΟΣ", "οδος")]:
        (hit,) = search(upend, query)
        assert (hit["doc"], hit["highlights"]) == (word, [[3, 3 + len(word)]])


def test_scores_follow_the_formula(upend: Upend) -> None:
    rng = random.Random(1)
    texts = {f"d{i}": " ".join(rng.choices("abcdefgh", k=rng.randint(1, 40))) for i in range(30)}
    build(upend, texts)
    for k1, b in (0.9, 0.4), (1.2, 0.75), (0, 1):
        options = ("--k1", k1, "--b", b) if k1 != 0.9 else ()
        lines = upend("search", "index", "a b a", "-k", 99, *options).stdout.decode().splitlines()
        scores = {name: float(score) for name, score in (line.split("\t") for line in lines)}
        assert scores == pytest.approx(dict(bm25(texts, ["a", "b", "a"], k1, b)), rel=1e-6)
        assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert len(search(upend, "a b")) == 10
    assert upend("search", "index", "a", "--count", "-k1").stdout == b"%d\n" % len(bm25(texts, ["a"]))
    assert search(upend, "zebra", "--count") == [{"count": 0}]


def test_ties_keep_document_order_and_a_common_word_scores_above_zero(upend: Upend) -> None:
    names = [str(number) for number in random.Random(2).sample(range(5000), 5000)]
    for threads in 1, 8:
        build(upend, dict.fromkeys(names, "ant"), "--overwrite", "--threads", threads)
        hits = search(upend, "ant", "-k", 50)
        assert [hit["doc"] for hit in hits] == names[:50]
        run = upend("search", "index", "--topics", "-", "--threads", threads, stdin=b"1\tant").stdout.split()
        assert run[2::6] == [name.encode() for name in names[:1000]]
        assert float(run[4]) == pytest.approx(hits[0]["score"], rel=1e-5)
        assert hits[0]["score"] > 0


def test_empty_documents_give_no_hit_and_no_nan(upend: Upend) -> None:
    build(upend, dict.fromkeys("abc", ""), "--positions", "--store")
    assert search(upend, 'ant "ant bee" a*') == []
    assert search(upend, "-ant") == [{"doc": d, "score": 0, "snippet": "", "highlights": []} for d in "abc"]


def test_json_gives_a_crawled_pages_url(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"more.jsonl": jsonl({"id": "plain", "text": "ant"})})
    crawl = REPOSITORY / "datasets" / "formats" / "animals.wet"
    upend("build", "more.jsonl", crawl, "-o", "index")
    urls = {hit["doc"]: hit.get("url") for hit in search(upend, "-zebra")}
    assert urls.pop("plain") is None
    lines = crawl.read_text().splitlines()
    assert list(urls.values()) == [line.split()[1] for line in lines if line.startswith("WARC-Target-URI")]


def test_searching_loads_no_opencl_driver(animals: Upend) -> None:
    def loads_driver(*arguments: str) -> bool:
        env = os.environ | {"LD_DEBUG": "files"}
        result = subprocess.run(
            [BINARY, *arguments], cwd=animals.folder, env=env, capture_output=True, check=True
        )
        return b"libpocl" in result.stderr

    assert loads_driver("devices")
    assert not loads_driver("search", "index", "ant")


def test_lookup_lists_positions(upend: Upend) -> None:
    build(upend, {"a": "the ant, the ants", "b": "bee", "c": "ant"}, "--positions", "--analyzer", "english")
    assert upend("lookup", "index", "ant").stdout == b"a\t2\t1,3\nc\t1\t0\n"
    stats = json.loads(upend("stats", "index", "--json").stdout)
    assert (stats["has_positions"], stats["has_text"]) == (True, False)
    assert "--store" in upend("show", "index", "a", status=1).stderr


def test_show_gives_the_exact_text_by_any_printed_name(upend: Upend) -> None:
    names = ["tab\there", "C:\\temp\nx", "a b\u3000c", "literal\\t", "100%", "bell\a"]
    texts = {name: f"ant {i}\r\n\x1b" + "é" * 40_000 * i for i, name in enumerate(names)}
    build(upend, texts | {"literal\t": "bee"}, "--store")
    looked_up = [line.split(b"\t")[0] for line in upend("lookup", "index", "ant").stdout.split(b"\n")[:-1]]
    run = upend("search", "index", "--topics", "-", "--b", 0, stdin=b"1\tant").stdout.decode().split()[2::6]
    for text, *spellings in zip(texts.values(), names, map(bytes.decode, looked_up), run, strict=True):
        for name in set(spellings):
            assert upend("show", "index", name).stdout == text.encode()
    assert "'tab'" in upend("show", "index", "tab", status=1).stderr
