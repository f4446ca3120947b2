"""Random Boolean, phrase and prefix queries against a scan of the text."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import pytest
from conftest import Upend
from helpers import build, search

WORDS = ["ant", "ants", "antler", "bee", "beet", "cow", "dog", "eel"]
STOP_WORD = "the"


@dataclass(frozen=True)
class Query:
    text: str
    matches: Callable[[list[str]], bool]
    level: int = 0  # How loosely it binds: a primary, a list, AND and NOT, OR.

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def holds(tokens: list[str], words: list[str], has_prefix: bool) -> bool:
    def fits(token: str, word: str, is_last: bool) -> bool:
        return word == STOP_WORD or (token.startswith(word) if has_prefix and is_last else token == word)

    return any(
        all(fits(tokens[start + i], word, i == len(words) - 1) for i, word in enumerate(words))
        for start in range(len(tokens) - len(words) + 1)
    )


def draw_primary(rng: random.Random) -> Query:
    words = rng.choices(WORDS, k=rng.choice([1, 1, 2, 2, 3]))
    if len(words) == 3 and rng.random() < 0.5:
        words[1] = STOP_WORD
    has_prefix = rng.random() < 0.25
    if has_prefix:
        words[-1] = words[-1][: rng.randint(1, 4)]
    text = "-".join(words) + "*" * has_prefix if has_prefix or rng.random() < 0.5 else f'"{" ".join(words)}"'
    return Query(text, lambda tokens: holds(tokens, words, has_prefix))


def draw_list(rng: random.Random, parts: list[Query]) -> Query:
    signs = rng.choices(["", "+", "-"], k=len(parts))

    def matches(tokens: list[str]) -> bool:
        found = {"": [], "+": [], "-": []}
        for sign, part in zip(signs, parts, strict=True):
            found[sign].append(part.matches(tokens))
        return not any(found["-"]) and (all(found["+"]) if found["+"] or not found[""] else any(found[""]))

    return Query(" ".join(sign + part.within(0) for sign, part in zip(signs, parts, strict=True)), matches, 1)


def draw(rng: random.Random, depth: int) -> Query:
    if not depth or rng.random() < 0.15:
        return draw_primary(rng)
    a, b, c = (draw(rng, depth - 1) for _ in range(3))
    # A sign holds across OR, so a list needs brackets there.
    either = " OR ".join(part.text if part.level != 1 else part.within(0) for part in (a, b))
    return rng.choice(
        [
            draw_list(rng, [a, b, c][: rng.randint(1, 3)]),
            Query(f"{a.within(2)} AND {b.within(2)}", lambda t: a.matches(t) and b.matches(t), 2),
            Query(f"{a.within(2)} NOT {b.within(1)}", lambda t: a.matches(t) and not b.matches(t), 2),
            Query(f"NOT {a.within(1)}", lambda t: not a.matches(t), 2),
            Query(either, lambda t: a.matches(t) or b.matches(t), 3),
        ]
    )


@pytest.fixture
def rng() -> random.Random:
    seed = random.randrange(2**32)
    print("seed", seed)
    return random.Random(seed)


def build_random(upend: Upend, rng: random.Random, *options: str) -> dict[str, list[str]]:
    documents = {f"d{i}": rng.choices([*WORDS, STOP_WORD], k=rng.randint(0, 14)) for i in range(400)}
    (upend.folder / "stop.txt").write_text(STOP_WORD)
    texts = {name: " ".join(tokens) for name, tokens in documents.items()}
    build(upend, texts, "--positions", "--stopwords", "stop.txt", *options)
    return documents


def test_hits_are_the_documents_that_a_scan_finds(upend: Upend, rng: random.Random) -> None:
    documents = build_random(upend, rng)
    for number in range(80):
        query = draw(rng, number % 4)
        expected = {name for name, tokens in documents.items() if query.matches(tokens)}
        assert {hit["doc"] for hit in search(upend, query.text, "-k", 400)} == expected, query.text
        if number % 5 == 0:
            assert search(upend, query.text, "--count") == [{"count": len(expected)}], query.text


def test_each_hit_highlights_what_matched(upend: Upend, rng: random.Random) -> None:
    build_random(upend, rng, "--store")
    for _ in range(15):
        query = draw_primary(rng)
        for hit in search(upend, query.text, "-k", 400):
            marked = [hit["snippet"][start:end] for start, end in hit["highlights"]]
            assert marked, query.text
            assert all(query.matches(text.split()) for text in marked), query.text


def test_a_short_text_is_its_own_snippet_on_one_line(upend: Upend, rng: random.Random) -> None:
    pieces = {"a": 40, "~": 5, " ": 20, "\n": 5, "\t\r": 5, "é": 0.2, "\x1f": 0.2, "\x7f": 0.2, "\u2028": 0.2}
    texts = {str(i): "".join(rng.choices([*pieces], [*pieces.values()], k=i % 180)) for i in range(900)}
    build(upend, texts, "--store")
    snippets = {hit["doc"]: hit["snippet"] for hit in search(upend, "-zebra", "-k", 900)}
    marks = str.maketrans(dict.fromkeys("\x1f\x7f\u2028", "\ufffd"))
    assert snippets == {name: " ".join(text.translate(marks).split()) for name, text in texts.items()}
