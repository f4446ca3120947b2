"""The corpora in other input formats."""

import csv
import html
import json
import shutil
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import corpora_plain

CRAWL_PASSES = 5


def copy_pages(out: Path) -> None:
    root = corpora_plain.packaged("linux-doc-6.1", "usr/share/doc/linux-doc-6.1/html/_sources").parent
    for path in root.rglob("*.html"):
        copy = out / path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def warc_record(kind: str, url: str, block: str | bytes) -> bytes:
    content = block.encode() if isinstance(block, str) else block
    header = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Date: 2024-05-01T12:00:00Z\r\nWARC-Target-URI: {url}\r\n"
        f"WARC-Record-ID: <urn:uuid:{uuid.uuid5(uuid.NAMESPACE_URL, kind + url)}>\r\n"
        f"Content-Type: application/http; msgtype={kind}\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    return header.encode() + content + b"\r\n\r\n"


def write_crawl(out: Path) -> None:
    """The kernel's manual, fetched from several mirrors."""
    root = corpus("kdoc-html")
    served = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
    with out.open("wb") as file:
        for mirror in range(CRAWL_PASSES):
            for path in sorted(root.rglob("*.html")):
                target = f"/{mirror}/{path.relative_to(root)}"
                url = f"https://example.org{target}"
                file.write(warc_record("request", url, f"GET {target} HTTP/1.1\r\n\r\n"))
                file.write(warc_record("response", url, served + path.read_bytes()))


def documents(name: str) -> Iterator[tuple[str, str]]:
    with corpora_plain.corpus(f"{name}.jsonl").open("rb") as lines:
        yield from ((record["id"], record["contents"]) for record in map(json.loads, lines))


def write_csv(name: str, out: Path) -> None:
    with out.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "contents"))
        writer.writerows(documents(name))


def write_array(name: str, out: Path) -> None:
    """On one line, as json.dump writes it."""
    with corpora_plain.corpus(f"{name}.jsonl").open("rb") as lines, out.open("wb") as file:
        file.writelines((b", " if number else b"[") + line.rstrip() for number, line in enumerate(lines))
        file.write(b"]")


def write_trec(name: str, out: Path) -> None:
    with out.open("w", encoding="utf-8", newline="") as file:
        for number, text in documents(name):
            escaped = html.escape(text, quote=False)
            file.write(f"<DOC>\n<DOCNO> {number} </DOCNO>\n<TEXT>\n{escaped}\n</TEXT>\n</DOC>\n")


BUILDERS: dict[str, corpora_plain.Builder] = {"kdoc-html": copy_pages, "kdoc.warc": write_crawl} | {
    f"{name}.{suffix}": partial(write, name)
    for name in ("gcide", "linux")
    for suffix, write in (("csv", write_csv), ("json", write_array), ("trec", write_trec))
}


def corpus(name: str) -> Path:
    return corpora_plain.cached(name, BUILDERS[name])
