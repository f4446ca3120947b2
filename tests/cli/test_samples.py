"""The files of datasets/formats, saved in all the ways that people save them."""

import csv
import io
import os
import re
from collections import Counter
from pathlib import Path

import pytest
from conftest import REPOSITORY
from helpers import counted, invert, write

FOLDER = REPOSITORY / "datasets" / "formats"
ANIMALS = counted(
    d1="ants an ant finds a café it says crème please",
    d2="bees bees dance others watch 3 4 more",
    d3="cows the cow 牛 chews naïvely",
)
SYNTAX = re.compile(r"</?\w+|\b(id|title|text|charset)\b|^[\w-]+:", re.IGNORECASE | re.MULTILINE)


@pytest.fixture
def collections():
    if not (folder := os.environ.get("UPEND_COLLECTIONS")):
        pytest.skip("UPEND_COLLECTIONS does not name a folder that holds trec/ and warc/")
    return Path(folder).resolve()


def retabled(text, suffix):
    rows = list(csv.reader(io.StringIO(text), delimiter="," if suffix == ".csv" else "\t"))
    for separator in ",;\t":
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
            if suffix == ".csv" or separator != "\t":
                out = io.StringIO()
                csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
                yield separator, out.getvalue()


def retyped(text, suffix):
    yield text
    yield text.rstrip("\n") if suffix not in (".warc", ".wet") else text
    yield SYNTAX.sub(lambda found: found[0].swapcase(), text)
    yield "\n \n" + re.sub(r"\n(?=d\d|<doc|\{|WARC/)", "\n\n\n", text, flags=re.IGNORECASE) + "\n\n"
    if suffix in (".csv", ".tsv"):
        for separator, table in [("," if suffix == ".csv" else "\t", text), *retabled(text, suffix)]:
            empty = separator * 3 + "\n"
            yield table
            yield f"Animals, May 2024{empty}{empty}" + re.sub(r'\n(?="?d\d)', "\n" + empty, table) + empty
            yield f"Title{separator}Animals\nText\n{table}"
            yield f"sep={separator}\n{table}"


def saved(path):
    original = path.read_bytes().decode()
    yield original, "utf-8"
    for text in retyped(original.replace("\r\n", "\n"), path.suffix):
        for line_end in ("\n", "\r\n", "\r"):
            for encoding in ("utf-8", "utf-8-sig", "utf-16"):
                yield text.replace("\n", line_end), encoding
        yield "\ufeff" + text, "utf-16-be"
        yield text, "utf-32"


@pytest.mark.parametrize("tuning", ["", "split_bytes=200,block_bytes=37"])
@pytest.mark.parametrize("path", sorted(FOLDER.glob("animals.*")), ids=lambda path: path.suffix)
def test_every_form_of_a_sample_gives_its_documents(upend, tmp_path, path, tuning):
    files, expected = {}, {}
    for number, (text, encoding) in enumerate(saved(path)):
        ids = {old: f"{number}-{old}" for old in ANIMALS}
        for old, new in ids.items():
            text = text.replace(old, new)
        content = text.encode(encoding)
        files[f"{number}{path.suffix.upper() if number % 2 else path.suffix}"] = content
        expected |= {ids[old]: terms for old, terms in ANIMALS.items()}
    write(tmp_path, files)
    assert invert(upend, *files, "--threads", 3, tuning=tuning)[0] == expected


def test_every_form_of_a_page_gives_its_words(upend, tmp_path):
    suffixes = ("html", "HTM", "xhtml")
    files = {
        f"in/{n}.{suffixes[n % 3]}": str.encode(*form) for n, form in enumerate(saved(FOLDER / "ants.html"))
    }
    write(tmp_path, files)
    assert invert(upend, "in")[0] == {name[3:]: ANIMALS["d1"] for name in files}


@pytest.mark.parametrize(
    ("name", "ids", "words", "status"),
    [
        ("trec/trec1", ["TREC_DOC_1", "DOC222"], "very simple text tokyo", 0),
        ("trec/trec2", ["WSJ_1"], "head text acquisitions mergers content", 0),
        ("trec/trecweb-segment1.txt", ["WEB-0001", "WEB-0003"], "wh at ever here will be parsed asdf", 3),
        ("warc/anserini-cw09.warc.gz", ["clueweb09-az0000-00-00000"], "whatever here will be included", 0),
    ],
)
def test_public_collections(upend, collections, name, ids, words, status):
    documents = invert(upend, collections / name, status=status)[0]
    assert sorted(documents) == sorted(ids)
    assert Counter(words.split()) <= Counter(documents[ids[0]])
    assert not {"amp", "docno", "dochdr", "html", "http", "web"} & documents[ids[0]].keys()


def test_a_crawled_page_has_the_words_that_common_crawl_found(upend, collections):
    documents = invert(
        upend, collections / "warc/whirlwind.warc.gz", collections / "warc/whirlwind.warc.wet.gz"
    )[0]
    assert len(documents) == 2
    page = documents["<urn:uuid:2aabeff2-67f5-4608-8466-e87c6296e2b6>"]
    assert page == documents["<urn:uuid:ba729a40-ff84-4085-8d48-0a5b2ee0c42d>"]
    assert sum(page.values()) == 646
