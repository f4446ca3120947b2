"""The chinese analyzer against Debian's python3-jieba."""

import io
import itertools
import json
import random
import re
from collections import Counter
from pathlib import Path

import jieba
import pytest
from helpers import TINY_PIECES, invert, jsonl, write

DATASET = Path(__file__).resolve().parents[2] / "datasets" / "chinese"
CHINESE = ("--analyzer", "chinese")
HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002a6df"
# Both ends of jieba's range, and Han characters outside it.
EDGE_CHARACTERS = "\u4e00\u9fd5\u9fd6\u4dbf\u3400\u3007\U00020000"


@pytest.fixture(scope="module")
def dictionary():
    tokenizer = jieba.Tokenizer()
    return tokenizer.gen_pfdict(tokenizer.get_dict_file())


@pytest.fixture(scope="module")
def words(dictionary):
    """Those of Han characters, the commonest first."""
    frequencies, _ = dictionary
    is_han = re.compile(f"[{HAN}]+").fullmatch
    return sorted(filter(is_han, filter(frequencies.get, frequencies)), key=frequencies.get, reverse=True)


@pytest.fixture
def oracle(dictionary):
    """A fresh jieba that leaves no cache file."""
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total, tokenizer.initialized = dict(dictionary[0]), dictionary[1], True
    jieba.finalseg.Force_Split_Words.clear()
    return tokenizer


def terms_of(oracle, text):
    return [term for run in re.findall(f"[{HAN}]+|[a-z0-9]+", text.lower()) for term in oracle.cut(run)]


def analyzed(upend, text, *options):
    return upend("analyze", *CHINESE, *options, stdin=text.encode()).stdout.decode().split()


def random_piece(rng, words):
    word = words[int(len(words) ** rng.random()) - 1]
    kinds = {
        word: 10,
        rng.choice(words): 3,
        word[:-1] or word: 2,
        word[0] * rng.randint(2, 9): 1,  # Ways that differ only in order, so rounding decides.
        chr(rng.randint(0x4E00, 0x9FD5)) * rng.randint(1, 3): 2,  # Half of these are in no table.
        rng.choice(EDGE_CHARACTERS): 0.2,
    }
    return rng.choices(list(kinds), list(kinds.values()))[0]


def random_text(rng, words, clauses, more_words=()):
    def piece():
        return rng.choice(more_words) if more_words and rng.random() < 0.3 else random_piece(rng, words)

    sizes = rng.choices([1, 3, 10, 500], [50, 100, 50, 1], k=clauses)
    ends = ["\u3002", " ", "\n", "x", "7"]
    return "".join("".join(piece() for _ in range(size)) + rng.choice(ends) for size in sizes)


def random_user_words(rng, words, count):
    """Lines of each kind that jieba reads, and their words."""
    chosen, lines = [], []
    for _ in range(count):
        pieces = [random_piece(rng, words) for _ in range(rng.choice([1, 1, 2, 2, 4]))]
        word = "".join(pieces) + rng.choice([""] * 12 + ["A", "A B", "C++", "\u00e9"])
        word = rng.choice(chosen) if chosen and rng.random() < 0.1 else word
        frequency = rng.choice(["", "", " 0", f" {int(10 ** rng.uniform(0, 7))}"])
        chosen.append(word)
        lines.append(word + frequency + rng.choice(["", " nz"]) + rng.choice(["\n", "\r\n", " \n\n"]))
    return "".join(lines).encode(), chosen


def test_random_text_is_cut_as_jieba_cuts_it(upend, oracle, words):
    text = random_text(random.Random(1), words, 3000)
    assert analyzed(upend, text) == terms_of(oracle, text)


@pytest.mark.parametrize("count", [5, 2000])
def test_random_user_words_act_as_in_jieba(upend, tmp_path, oracle, words, count):
    rng = random.Random(count)
    lines, chosen = random_user_words(rng, words, count)
    write(tmp_path, {"words.txt": lines})
    oracle.load_userdict(io.BytesIO(lines))
    text = random_text(rng, words, 1000, [re.sub(f"[^{HAN}]", "", word) for word in chosen])
    assert analyzed(upend, text, "--user-dict", "words.txt") == terms_of(oracle, text)


@pytest.mark.parametrize("tuning", ["", TINY_PIECES + ",text_bytes=100,simd=0"])
def test_no_run_is_broken_by_the_pieces_of_a_job(upend, tmp_path, oracle, words, tuning):
    rng = random.Random(2)
    texts = {"plain.txt": random_text(rng, words, 400), "record": random_text(rng, words, 400)}
    record = jsonl({"id": "record", "text": texts["record"]})
    write(tmp_path, {"plain.txt": texts["plain.txt"], "records.jsonl": record})
    documents, _ = invert(upend, "plain.txt", "records.jsonl", *CHINESE, "--threads", 3, tuning=tuning)
    assert documents == {name: Counter(terms_of(oracle, text)) for name, text in texts.items()}


def test_every_word_of_a_user_dictionary_from_notepad_loads(upend, tmp_path):
    text = "倒排索引和词语卡的小岚"
    write(tmp_path, {"words.txt": "\ufeff倒排索引\r\n词语卡 10 n\r\n\r\n小岚 0\r\n"})
    assert not {"倒排索引", "词语卡", "岚"} & set(analyzed(upend, text))
    assert analyzed(upend, text, "--user-dict", "words.txt") == ["倒排索引", "和", "词语卡", "的", "小", "岚"]


@pytest.mark.parametrize(
    ("line", "cause"), [("倒排索引".encode("gbk"), "UTF-8"), ("倒排索引 0.5".encode(), "whole number")]
)
def test_a_bad_user_dictionary_is_named_with_its_line(upend, tmp_path, line, cause):
    write(tmp_path, {"words.txt": b"Linux\r\n\r\n" + line})
    result = upend("build", DATASET, *CHINESE, "--user-dict", "words.txt", "-o", "index", status=1)
    assert "words.txt:3: " in result.stderr and cause in result.stderr
    assert not (tmp_path / "index").exists()


def test_an_index_keeps_its_user_dictionary(upend, tmp_path):
    write(tmp_path, {"words.txt": "倒排索引\n"})
    upend("build", DATASET, *CHINESE, "--user-dict", "words.txt", "-o", "index")
    (tmp_path / "words.txt").unlink()
    assert upend("lookup", "index", "倒排索引").stdout == b"a.txt\t1\nb.txt\t1\n"


def test_gbk_is_rejected_until_it_is_named(upend, tmp_path, oracle):
    text = (DATASET / "a.txt").read_text("utf-8")
    write(tmp_path, {"in/gbk.txt": text.encode("gbk"), "in/ascii.txt": "ant"})
    documents, said = invert(upend, "in", *CHINESE, status=3)
    assert list(documents) == ["ascii.txt"]
    assert "gbk.txt" in said and "--encoding" in said
    documents, _ = invert(upend, "in", *CHINESE, "--encoding", "gbk")
    assert documents["gbk.txt"] == Counter(terms_of(oracle, text))


@pytest.mark.parametrize(
    ("character", "expected"),
    [("哈", {"哈哈哈": 333_332, "哈哈哈哈": 1}), ("的", {"的": 1_000_000})],
    ids=["dictionary", "hmm"],
)
def test_a_million_characters_without_punctuation(upend, tmp_path, character, expected):
    """Quadratic time would not end."""
    write(tmp_path, {"run.txt": character * 1_000_000})
    assert invert(upend, "run.txt", *CHINESE)[0] == {"run.txt": expected}


def hadoop_part(word, parts):
    signed_bytes = memoryview(word.encode()).cast("b")
    *_, code = itertools.accumulate(signed_bytes, lambda code, byte: 31 * code + byte, initial=1)
    return (code & 0x7FFFFFFF) % parts


def test_the_hadoop_job_gives_each_word_its_sorted_map(upend, tmp_path, oracle):
    files = sorted(DATASET.iterdir())
    counts = {file.name: Counter(terms_of(oracle, file.read_text("utf-8"))) for file in files}
    upend(
        "invert", *reversed(files), *CHINESE, "--style", "jsonl", "--order", "name", "--parts", 3, "-o", "out"
    )
    for part in range(3):
        lines = map(json.loads, (tmp_path / "out" / f"part-r-0000{part}").read_bytes().splitlines())
        assert [(line["term"], list(line["postings"].items())) for line in lines] == [
            (word, [(name, count[word]) for name, count in counts.items() if word in count])
            for word in sorted(set().union(*counts.values()))
            if hadoop_part(word, 3) == part
        ]
