"""Positions and stored text, where input is read out of order or thrown away late."""

import gzip
import random
from pathlib import Path

import pytest
from conftest import Upend
from helpers import jsonl, write

WORDS = ["ant", "bee", "the", *(f"w{number}" for number in range(30))]


def prose(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


@pytest.mark.parametrize("tuning", ["", "split_bytes=100000,run_bytes=1"])
def test_streams_side_by_side_keep_positions_and_text(upend: Upend, tmp_path: Path, tuning: str) -> None:
    rng = random.Random(1)
    books = {f"book{number}.gz": prose(rng, 330_000) for number in range(3)}
    rows = {f"d{number}": prose(rng, 500) for number in range(700)}
    records = [{"id": name, "text": text} for name, text in rows.items()]
    damaged = bytearray(gzip.compress(jsonl(*({**record, "text": "ghost " * 400} for record in records)), 1))
    damaged[-6] ^= 1
    repeat = {"id": "d3", "text": "ghost"}
    files = {name: gzip.compress(text.encode(), 1) for name, text in books.items()}
    files["rows.jsonl.gz"] = bytes(damaged) + gzip.compress(jsonl(*records[:9], repeat, *records[9:]), 1)
    write(tmp_path, files | {"stop": "the\n"})

    options = ["--positions", "--store", "--stopwords", "stop", "--threads", 4]
    upend("build", *files, *options, "-o", "index", tuning=tuning, status=3)
    upend("verify", "index")
    expected = ""
    for name, text in (books | rows).items():
        places = [str(place) for place, word in enumerate(text.split()) if word == "ant"]
        expected += f"{name}\t{len(places)}\t{','.join(places)}\n" if places else ""
    assert upend("lookup", "index", "ant").stdout.decode().splitlines() == expected.splitlines()
    for name in [*books, "d0", "d3", "d8", "d9", "d699"]:
        assert upend("show", "index", name).stdout.decode().rstrip("\n") == (books | rows)[name]
    assert upend("lookup", "index", "ghost").stdout == b""
