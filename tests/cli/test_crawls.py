"""WARC and WET files."""

import gzip
import random
import re
import subprocess
import zlib

import pytest
from helpers import TINY_PIECES, counted, invert, write

PAGE = b"<p>ant</p><p>b<b>e</b>e</p>"
HTML = "Content-Type: text/html"
CHUNKED = "Transfer-Encoding: chunked"


def lines(*texts):
    return "".join(f"{text}\r\n" for text in (*texts, "")).encode()


def record(kind, block, *headers, slip=0):
    head = lines("WARC/1.0", f"WARC-Type: {kind}", *headers, f"Content-Length: {len(block) + slip}")
    return head + block + b"\r\n\r\n"


def response(name, body, *http, warc=(), slip=0):
    headers = (f"WARC-Record-ID: {name}", f"WARC-Target-URI: <http://example.org/{name}>", *warc)
    return record("response", lines("HTTP/1.1 200 OK", *http) + body, *headers, slip=slip)


def chunks(body, size=5):
    parts = [body[at : at + size] for at in range(0, len(body), size)]
    return b"".join(b"%X;no=no\r\n%s\r\n" % (len(part), part) for part in parts) + b"0\r\nNo: no\r\n\r\n"


def test_only_responses_and_conversions_are_documents(upend):
    others = ("warcinfo", "request", "metadata", "revisit", "resource")
    crawl = b"".join(record(kind, b"no", "Content-Type: text/plain") for kind in others)
    crawl += response("<urn:a>", PAGE, HTML) + response(
        "no", b"<i>", "Content-Type: text/plain", warc=["WARC-TREC-ID: b"]
    )
    crawl += record("conversion", b"cow\0<p>", "WARC-Record-ID: c", "Content-Type: text/plain")
    documents, said = invert(upend, "-", stdin=crawl)
    assert documents == counted(b="i", c="cow p", **{"<urn:a>": "ant bee"})
    assert "skipped" not in said


def test_the_id_may_come_from_any_header(upend):
    crawl = response("a", PAGE, HTML) + response("b", PAGE, HTML).replace(b"org/b", b"org/\xe9")
    crawl += record("conversion", b"cow", "WARC-Record-ID: no")
    documents = invert(upend, "-", "--id-field", "warc-target-uri", stdin=crawl)[0]
    assert sorted(documents) == ["http://example.org/%E9", "http://example.org/a", "stdin:23"]


def test_bodies_are_decoded_by_what_they_are(upend):
    packed = gzip.compress(PAGE)
    zstd = subprocess.check_output(["zstd"], input=PAGE)
    bodies = [
        (chunks(PAGE), CHUNKED),
        (chunks(PAGE).replace(b"\r\n", b"\n"), CHUNKED),
        (chunks(PAGE)[:-14], CHUNKED),
        (PAGE, CHUNKED),
        (b"bee\r\nant", CHUNKED),
        (packed, "Content-Encoding: gzip"),
        (packed + b"\n",),
        (gzip.compress(PAGE[:9]) + gzip.compress(PAGE[9:]), "Content-Encoding: x-gzip"),
        (chunks(packed), "transfer-encoding: gzip, Chunked"),
        (PAGE, "Content-Encoding: gzip", CHUNKED),
        (PAGE, "Content-Encoding: br"),
        (PAGE, "Content-Encoding: deflate"),
        (zlib.compress(PAGE), "Content-Encoding: deflate"),
        (zlib.compress(PAGE + b" " * 99)[2:-4], "Content-Encoding: deflate"),
        (zstd, "Content-Encoding: zstd"),
    ]
    crawl = b"".join(response(n, body, HTML, *headers) for n, (body, *headers) in enumerate(bodies))
    interim = lines("HTTP/1.1 100 Continue") + lines("HTTP/1.1 404 Not Found", HTML) + PAGE
    crawl += record("response", interim, "WARC-TREC-ID: interim")
    crawl += record("response", lines("HTTP/1.0 200 OK", HTML)[:-2] + PAGE, "WARC-TREC-ID: unended")
    crawl += record("response", PAGE, "WARC-TREC-ID: bare", HTML)
    names = [*map(str, range(len(bodies))), "interim", "unended", "bare"]
    assert invert(upend, "-", stdin=crawl)[0] == {name: {"ant": 1, "bee": 1} for name in names}


def test_a_bad_body_leaves_nothing_to_the_next(upend):
    for packed in (gzip.compress(PAGE), subprocess.check_output(["zstd"], input=PAGE)):
        bodies = [packed, packed[:-9], packed, packed[:-2] + b"no", packed, packed]
        crawl = b"".join(response(n, body, HTML) for n, body in enumerate(bodies))
        assert invert(upend, "-", stdin=crawl, status=3)[0] == counted(**dict.fromkeys("0245", "ant bee"))


def test_a_row_of_status_lines_takes_linear_time(upend):
    crawl = record("response", b"HTTP/\n\n" * 4_000_000 + b"ant 1", "WARC-TREC-ID: a")
    assert invert(upend, "-", stdin=crawl)[0]["a"]["ant"] == 1


def test_each_page_has_its_own_charset(upend):
    served, meta = f"{HTML}; charset=KOI8-R", "<meta charset=cp866>"
    pages = [
        (meta, "koi8-r", served),
        (meta, "utf-8-sig", served),
        (meta, "utf-16", served),
        (meta, "cp866", HTML),
        (meta, "cp866", f"{HTML}; charset=unknown"),
        ("", "utf-16-le", 'Content-Type: text/plain;charset="utf-16"'),
        ("", "cp1251", HTML),
    ]
    crawl = b"".join(
        response(n, f"{page}да".encode(code), header) for n, (page, code, header) in enumerate(pages)
    )
    documents = invert(upend, "-", "--encoding", "cp1251", stdin=crawl)[0]
    assert documents == {str(n): {"да": 1} for n in range(len(pages))}


def test_what_is_not_text_is_counted(upend, tmp_path):
    crawl = [
        response("x", b"\0no", "Content-Type: image/png"),
        response("x", b"\0no", HTML),
        response("x", b"%PDF-1.7 no", "Content-Type: text/plain"),
        response("x", b"no", warc=["WARC-Identified-Payload-Type: audio/mpeg"]),
        response("x", b""),
        record("response", b"no", "Content-Type: text/dns"),
        response("x", b"\0" * (33 << 20), "Content-Type: video/mp4"),
        response("a", PAGE),
        response("b", b"<p>ant\0bee", HTML),
        response("c", b"<x>ant</x><y>bee</y>", "Content-Type: text/xml"),
    ]
    write(tmp_path, {"in/crawl": b"".join(crawl)})
    documents, said = invert(upend, "in", "--memory", "256M")
    assert documents == counted(a="ant bee", b="ant bee", c="ant bee")
    assert "7 crawled responses with neither text nor HTML" in said


@pytest.mark.parametrize("tuning", ["", TINY_PIECES])
def test_a_sloppy_crawl_loses_nothing(upend, tmp_path, tuning):
    slips = (1, 2, 4, 5, 40, 3000, 10**8, 10**30, -1, -9, 0)
    files = {
        "slips": b"".join(response(f"a{slip}", PAGE, HTML, slip=slip) for slip in slips),
        "old": b"".join(response(f"b{n}", PAGE + b"\n", HTML)[:-4] for n in range(3)).replace(b"\r\n", b"\n"),
        "lengthless": re.sub(
            rb"Content-Length.*\n", b"", response("c0", PAGE, HTML) + response("c1", PAGE, HTML)
        ),
        "nested": response("d", b"<!--\n" + response("x", PAGE, HTML) + b"-->" + PAGE, HTML),
    }
    write(tmp_path, files | {"old": files["old"].replace(b"WARC/1.0", b"WARC/0.18")})
    names = [*(f"a{slip}" for slip in slips), "b0", "b1", "b2", "c0", "c1", "d"]
    assert invert(upend, *files, tuning=tuning)[0] == {name: {"ant": 1, "bee": 1} for name in names}


@pytest.mark.parametrize("tuning", ["", TINY_PIECES])
def test_a_damaged_record_is_rejected_by_line_and_url(upend, tuning):
    packed = gzip.compress(b"no")
    damaged = {
        "http://example.org/x: not valid UTF-8": response("x", b"n\xe9o", HTML),
        "http://example.org/x: the compressed HTTP body is cut": response("x", packed[:-6], HTML),
        "http://example.org/x: the compressed HTTP body is damaged": response(
            "x", packed[:-8] + bytes(8), HTML
        ),
        "http://example.org/x: the HTTP body is compressed with Brotli": response(
            "x", b"\x8b\x80", "Content-Encoding: br"
        ),
        "http://example.org/x: the record is cut short: it has": response("x", b"no" * 9, HTML)[:-9],
        "the record is cut short within its header": b"WARC/1.0\r\nWARC-Type: response\r\n",
        "the record has no WARC-Type": lines("WARC/1.0", "Content-Length: 0"),
        "43 bytes belong to no record": b"WARX/1.0\r\nWARC-Type: conversion\r\n\r\nno, no\r\n",
    }
    crawl, expected = b"", []
    for number, (cause, bad) in enumerate(damaged.items()):
        crawl += response(number, PAGE, HTML)
        expected.append((crawl.count(b"\n") + 1, cause))
        crawl += bad
    crawl += response("last", PAGE, HTML)
    expected.append((crawl.count(b"\n") + 1, "http://example.org/x: the record is cut short"))
    crawl += response("x", b"no\n" * 9, HTML)[:-10]
    documents, said = invert(upend, "-", stdin=crawl, status=3, tuning=tuning)
    assert documents == {str(name): {"ant": 1, "bee": 1} for name in [*range(len(damaged)), "last"]}
    for line, cause in expected:
        assert f"stdin:{line}: {cause}" in said
    assert f"{len(expected)} records rejected" in said


def test_what_the_crawler_truncated_is_read_as_far_as_it_goes(upend):
    bodies = [("ant 中".encode()[:-1],), (gzip.compress(b"ant")[:-8],), (b"ff\r\nant", CHUNKED)]
    cut = ["WARC-Truncated: length"]
    crawl = b"".join(response(n, body, HTML, *more, warc=cut) for n, (body, *more) in enumerate(bodies))
    assert invert(upend, "-", stdin=crawl)[0] == {name: {"ant": 1} for name in "012"}


def test_a_body_that_unpacks_past_the_limit_is_rejected(upend):
    crawl = response("x", gzip.compress(b" " * (1 << 20)) * 1025, HTML) + response("a", PAGE, HTML)
    documents, said = invert(upend, "-", "--memory", "256M", stdin=crawl, status=3)
    assert documents == counted(a="ant bee")
    assert re.search("stdin:1: .* the limit is 1 GiB", said)


@pytest.mark.parametrize("tuning", ["split_bytes=100000", TINY_PIECES])
def test_records_longer_than_a_block_meet_every_edge(upend, tuning):
    rng = random.Random(1)
    counts = {str(n): rng.choice([1, 50, 9000]) + rng.randrange(50) for n in range(60)}
    crawl = b"".join(
        gzip.compress(response(name, b"ant<br>" * count, HTML, slip=rng.choice([0, 0, 7, -7])), 1)
        for name, count in [*counts.items()][:-1]
    ) + gzip.compress(response("59", b"ant<br>" * counts["59"], HTML))
    documents = invert(upend, "-", "--threads", 3, stdin=crawl, tuning=tuning)[0]
    assert documents == {name: {"ant": count} for name, count in counts.items()}
