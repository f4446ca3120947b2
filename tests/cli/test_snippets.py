"""The passage that a hit shows, and control characters on a terminal."""

import os
import pty
import re
import tty
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import Upend
from helpers import build, jsonl, search, write

FILLER = "Nothing much happens in this sentence. "


def marked(upend: Upend, query: str) -> dict[str, str]:
    """Each hit's snippet, with its highlights in brackets."""
    snippets = {}
    for hit in search(upend, query, "-k", 1000):
        text = hit["snippet"]
        for start, end in reversed(hit["highlights"]):
            text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
        snippets[hit["doc"]] = text
    return snippets


def test_snippets_do_not_depend_on_how_the_text_was_stored(upend: Upend) -> None:
    """The search for a passage ends early, so a better one further on is found only if it is near."""
    texts = {f"d{i}": f"ant bee. {FILLER * (150 + 5 * i)}ant ant bee bee. {FILLER * 400}" for i in range(40)}
    write(upend.folder, {"a.tsv": "".join(f"{name}\t{text}\n" for name, text in texts.items())})
    results = []
    for split_bytes in (5_000, 10_000_000):
        upend("build", "a.tsv", "-o", "index", "--store", "--overwrite", tuning=f"split_bytes={split_bytes}")
        results.append(marked(upend, "ant bee"))
    assert results[0] == results[1]
    assert {snippet.count("[") for snippet in results[0].values()} == {2, 4}


def test_prefixes_of_several_sizes_and_repeats_are_marked(upend: Upend) -> None:
    build(upend, {"a": "a ant antler bee beetle cow", "b": "dog"}, "--store")
    assert marked(upend, "antl* beetles* be* antl* (be* AND cow)") == {
        "a": "a ant [antler] [bee] [beetle] [cow]"
    }
    once, thrice = (search(upend, query)[0]["score"] for query in ("be*", "be* (+be* -dog) be*"))
    assert thrice == pytest.approx(3 * once)


def test_stems_phrases_and_prefixes_are_marked(upend: Upend) -> None:
    text = "  Running dogs,\n\tthe State of the Union; a state.\r\n"
    build(upend, {"a": text}, "--store", "--positions", "--analyzer", "english")
    assert marked(upend, 'runs "state of a union" do* (cat -state)') == {
        "a": "[Running] [dogs], the [State of the Union]; a state."
    }
    assert upend("search", "index", "dog").stdout.split(b"\t")[2] == " ".join(text.split()).encode() + b"\n"


def test_the_passage_has_the_most_and_the_rarest_words(upend: Upend) -> None:
    sentences = ["An ant, an ant, an ant. ", "A rare okapi. ", "Here an ant meets a bee. "]
    texts = {"long": (FILLER * 300).join(["", *sentences, ""]), "x": "ant bee", "y": "ant", "z": "ant"}
    build(upend, texts, "--store")
    assert marked(upend, "ant bee")["long"].startswith("Here an [ant] meets a [bee]. Nothing")
    assert marked(upend, "ant okapi")["long"].startswith("A rare [okapi]. Nothing")
    assert marked(upend, "-zebra")["long"].startswith(FILLER)
    assert re.fullmatch(r".{150,200}\S…", marked(upend, "bee")["long"])


def test_a_phrase_is_marked_wherever_the_text_is_cut(upend: Upend) -> None:
    starts = [*range(7100, 7200, 7), *range(8150, 8200, 3), *range(65500, 65540, 5), 700_000]
    texts = {str(at): ("é " * at)[: at * 2 // 3] + " naïve ant " + "x " * 2000 for at in starts}
    build(upend, texts, "--store", "--positions")
    snippets = marked(upend, '"naïve ant"')
    assert snippets.keys() == texts.keys()
    for snippet in snippets.values():
        assert re.fullmatch(r"…(é )+\[naïve ant\]( x)+…", snippet)


def test_text_without_spaces_or_with_invalid_bytes(upend: Upend, tmp_path: Path) -> None:
    files = {
        "han": "哈" * 30_000 + "蚂蚁" + "哈" * 500,
        "bad": b"x\xffant\xe2\x82y\x1b[2J",
        "long": "q" * 70_000 + " ant",
    }
    write(tmp_path / "in", files)
    upend("build", "in", "-o", "index", "--store", "--positions", "--invalid-bytes", "separate")
    snippets = marked(upend, "蚂蚁 ant")
    assert re.fullmatch(r"…哈+\[蚂蚁\]哈+…", snippets["han"])
    assert snippets["bad"] == "x [ant] y\ufffd[2J"
    assert snippets["long"] == "…[ant]"


def on_terminal(upend: Upend, *arguments: object, **env: str) -> str:
    """All that the command sends to a terminal."""
    master, slave = pty.openpty()
    tty.setraw(slave)
    process = upend.start(*arguments, stdout=slave, stderr=slave, env={"TERM": "xterm", "NO_COLOR": ""} | env)
    os.close(slave)
    with process, os.fdopen(master, "rb", buffering=0) as screen:
        shown = b""
        with suppress(OSError):  # Linux reports the end as an error.
            while chunk := screen.read(65536):
                shown += chunk
    return shown.decode()


HOSTILE = "\x1b]0;x\a\x9b2J\x7f\b"
ESCAPED = r"\u001b]0;x\u0007\u009b2J\u007f\u0008"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory: pytest.TempPathFactory) -> Upend:
    upend = Upend(tmp_path_factory.mktemp("hostile"))
    record = {"id": HOSTILE, "text": f"ant {HOSTILE}"}
    write(upend.folder, {"in.jsonl": jsonl(record), "twice.jsonl": jsonl(record, record), "t": "1\tant"})
    write(upend.folder, {"pairs": f"a {HOSTILE}\n"})
    upend("build", "in.jsonl", "-o", "index", "--store", "--analyzer", "whitespace")
    return upend


@pytest.mark.parametrize(
    "command",
    [
        "search index ant",
        "search index ant --json",
        f"show index {ESCAPED}",
        "lookup index ant",
        "stats index --top 5",
        "stats index --top 5 --json",
        f"analyze --analyzer whitespace {HOSTILE}",
        "dump index -q",
        "dump index -q --style jsonl",
        "count in.jsonl -q",
        "invert in.jsonl -q",
        "group pairs -q",
        "build twice.jsonl -o out --strict -q",
    ],
)
def test_control_characters_never_reach_a_terminal(hostile: Upend, command: str) -> None:
    shown = on_terminal(hostile, *command.split(" "), NO_COLOR="1")
    assert r"\u009b2J" in shown
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", shown)


def test_pipes_get_exact_results_but_clean_messages(hostile: Upend) -> None:
    assert hostile("show", "index", HOSTILE).stdout == f"ant {HOSTILE}".encode()
    assert hostile("dump", "index").stdout.count(HOSTILE.encode()) == 3
    assert r"\u009b2J" in hostile("count", "twice.jsonl", status=3).stderr


def test_only_a_terminal_gets_colour(hostile: Upend) -> None:
    assert "\t\x1b[1;31mant\x1b[0m \ufffd]0" in on_terminal(hostile, "search", "index", "ant")
    assert "\x1b" not in on_terminal(hostile, "search", "index", "ant", TERM="dumb")
    assert "\x1b" not in on_terminal(hostile, "search", "index", "--topics", "t")
    assert b"\x1b" not in hostile("search", "index", "ant").stdout.split(b"\t")[2]


def test_a_terminal_shows_long_text_whole(upend: Upend, tmp_path: Path) -> None:
    line = "é哈😀x" * 3000
    write(tmp_path, {"a": f"{line}\r\n{line}\rx\t".encode() + b"\x9b\xe2\x82"})
    upend("build", "a", "-o", "index", "--store", "--invalid-bytes", "separate")
    assert on_terminal(upend, "show", "index", "a") == f"{line}\n{line}\\rx\t\\x9b\\xe2\\x82"
