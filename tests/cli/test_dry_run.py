"""--dry-run says what a job would read, and writes nothing."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest
from conftest import Upend
from helpers import contents, jsonl, write
from packing import gz, tar


def survey(upend: Upend, *arguments: object, **options: object) -> dict[str, list[str]]:
    lines = upend(*arguments, "--dry-run", **options).stdout.decode().splitlines()
    return {path: rest for path, *rest in (line.split("\t") for line in lines)}


def test_each_file_and_member_gets_its_format_or_a_reason(upend: Upend, tmp_path: Path) -> None:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("page.html", "<p>ant")
    files = {
        "in/.hidden": "ant",
        "in/a\tb.txt": "ant",
        "in/logo.png": b"\x89PNG\0",
        "in/pages.zip": archive.getvalue(),
        "in/rows.jsonl.gz": gzip.compress(jsonl({"_id": 1, "body": "ant"})),
        "paper.pdf": "%PDF-1.4",
    }
    write(tmp_path, files)
    before = contents(tmp_path)
    found = survey(upend, "build", "in", "paper.pdf", "-o", "out")
    assert [(path, verdict) for path, (verdict, _) in found.items()] == [
        ("in/.hidden", "skip"),
        ("in/a\\tb.txt", "read"),
        ("in/logo.png", "skip"),
        ("in/pages.zip/page.html", "read"),
        ("in/rows.jsonl.gz", "read"),
        ("paper.pdf", "reject"),
    ]
    assert "--hidden" in found["in/.hidden"][1]
    assert "html" in found["in/pages.zip/page.html"][1]
    assert all(word in found["in/rows.jsonl.gz"][1] for word in ("jsonl", "_id", "body"))
    assert contents(tmp_path) == before
    assert not (tmp_path / "out").exists()


def test_threads_keep_the_order_while_they_run_ahead_of_a_long_stream(upend: Upend, tmp_path: Path) -> None:
    large = "ant " * 70_000  # Too large to share a split, so that the threads reach their limit.
    inner = {f"{n:03}.txt": large for n in range(100)}
    write(tmp_path, {"in/a.tar.gz": gz(tar(inner)), "in/b/000.txt": large, "in/c.png": b"\0"})
    for n in range(1, 100):
        (tmp_path / f"in/b/{n:03}.txt").hardlink_to(tmp_path / "in/b/000.txt")
    expected = [f"in/{folder}/{name}" for folder in ("a.tar.gz", "b") for name in inner] + ["in/c.png"]
    outputs = {upend("build", "in", "--dry-run", "--threads", threads).stdout for threads in (1, 2, 4)}
    assert len(outputs) == 1
    assert [line.split("\t")[0] for line in outputs.pop().decode().splitlines()] == expected


@pytest.mark.parametrize(
    ("command", "read_as"),
    [
        ("count", "tsv"),
        ("invert", "tsv"),
        ("invert --from-counts", "lines of bytes"),
        ("group", "lines of bytes"),
    ],
)
def test_every_job_takes_it(upend: Upend, tmp_path: Path, command: str, read_as: str) -> None:
    write(tmp_path, {"a.tsv": "1\tant\n"})
    assert read_as in survey(upend, *command.split(), "a.tsv")["a.tsv"][1]


def test_mistakes_show_as_in_the_job(upend: Upend) -> None:
    assert "nowhere" in upend("build", "nowhere", "--dry-run", status=1).stderr
    assert "klingon" in upend("build", "-", "--analyzer", "klingon", "--dry-run", status=2).stderr


def test_a_dry_add_looks_at_the_index(upend):
    write(upend.folder, {"in/a.txt": "ant", "b.txt": "bee"})
    assert "cannot open the index" in upend("add", "index", "b.txt", "--dry-run", status=1).stderr
    upend("build", "in", "-o", "index")
    assert "--root" in upend("add", "index", "b.txt", "--dry-run", status=2).stderr
    assert upend("add", "index", "b.txt", "--dry-run", "--root", ".").stdout.startswith(b"b.txt\tread")
