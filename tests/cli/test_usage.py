"""What every command shares: help, usage errors, the summary, the report and progress."""

import json
import os
import pty
import select
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import REPOSITORY, Upend
from helpers import corpus, write

WORDS = REPOSITORY / "datasets" / "words"
COMMANDS = [
    "build",
    "count",
    "invert",
    "dump",
    "search",
    "lookup",
    "show",
    "stats",
    "verify",
    "analyze",
    "devices",
]


def test_help_opens_with_an_example(upend: Upend) -> None:
    overview = upend("--help").stdout.decode()
    assert overview.startswith("Example:\n  upend ")
    assert upend(status=2).stderr == overview
    for command in COMMANDS:
        assert f"\n  {command} " in overview
        assert upend(command, "--help").stdout.decode().startswith(f"Example:\n  upend {command} ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("biuld a", "did you mean 'build'"),
        ("stat a", "did you mean 'stats'"),
        ("--quiet build", "the command comes first"),
        ("build -o out", "INPUT"),
        ("build a", "-o"),
        ("build a -o out --frobnicate", "--frobnicate"),
        ("build a -o out --threads 0", "--threads"),
        ("build a -o out --memory lots", "--memory"),
        ("build a -o out --memory 1M", "at least 256M"),
        ("build a -o out --device tpu", "--device"),
        ("build a -o out --format yaml", "--format"),
        ("build a -o out --encoding klingon", "klingon"),
        ("build a -o out --analyzer klingon", "klingon"),
        ("build a -o out --strict --allow-rejects", "--strict"),
        ("build a -o hdfs:///out", "-put"),
        ("invert a --style fancy", "arrow, comma, tsv or jsonl"),
        ("invert a --parts 2", "-o"),
        ("lookup a", "WORD"),
        ("stats a b", "'b'"),
    ],
)
def test_wrong_usage_does_nothing(upend: Upend, tmp_path: Path, arguments: str, message: str) -> None:
    write(tmp_path, {"a": "ant"})
    result = upend(*arguments.split(), status=2)
    assert message in result.stderr
    assert result.stdout == b""
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_the_summary_goes_to_standard_error_unless_quiet(upend: Upend) -> None:
    result = upend("build", "-o", "out", WORDS)
    assert result.stdout == b""
    assert result.stderr.startswith("out: 3 documents, 16 tokens, 3 terms, 9 postings\n")
    assert "device: " in result.stderr
    assert "\r" not in result.stderr
    assert upend("build", WORDS, "-o", "quiet", "--quiet").stderr == ""
    assert "nowhere" in upend("build", "nowhere", "-o", "none", "--quiet", status=1).stderr


def test_the_report_has_the_totals(upend: Upend, tmp_path: Path) -> None:
    files = {"in/a.tsv": "1\tant ant bee\n2\tant\nbad\n", "in/.b": ""}
    write(tmp_path, files)
    said = upend("build", "in", "-o", "out", "--report", "out/report", status=3).stderr
    report = json.loads((tmp_path / "out/report").read_text())
    totals = {"documents": 2, "tokens": 4, "terms": 2, "postings": 3, "rejected": 1, "skipped": 1}
    assert report.items() >= (totals | {"input_bytes": len(files["in/a.tsv"])}).items()
    assert f"device:  {report['device']}" in said
    assert report["peak_memory_bytes"] > 1 << 20
    assert 0 < report["stages"]["map"] <= report["seconds"]


@pytest.mark.parametrize("option", ["--report", "--tmp"])
def test_a_path_that_cannot_work_costs_no_job(upend: Upend, tmp_path: Path, option: str) -> None:
    assert "no/where" in upend("build", WORDS, "-o", "out", option, "no/where", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_a_closed_pipe_ends_a_job_quietly(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.jsonl": corpus(3000, words=50)[0]})
    with upend.start("invert", "a.jsonl") as process:
        assert process.stdout.readline().startswith(b"w0\t")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize("command", [["invert", WORDS], ["analyze", "ant"], ["--help"]])
def test_a_full_standard_output_is_a_failure(upend: Upend, command: list[object]) -> None:
    with Path("/dev/full").open("wb") as full:
        assert "No space left" in upend(*command, stdout=full, status=1).stderr


def test_a_terminal_shows_progress_and_then_the_summary(upend: Upend) -> None:
    ours, theirs = pty.openpty()
    shown = b""
    options = {"stderr": theirs, "stdout": subprocess.DEVNULL, "tuning": "split_bytes=4096"}
    with upend.start("build", "-", "-o", "out", **options) as process:
        os.close(theirs)
        for _ in range(2000):  # Input keeps coming until progress is due.
            process.stdin.write(b"ant bee\n" * 4096)
            process.stdin.flush()
            if select.select([ours], [], [], 0.02)[0]:
                break
        process.stdin.close()
        with suppress(OSError):  # How a terminal says that its other end is closed.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    progress, _, summary = shown.rpartition(b"\r\033[K")
    assert progress.startswith(b"\rreading")
    assert b"MB/s" in progress
    assert summary.startswith(b"out: 1 document")


def test_a_report_replaces_only_a_report_and_is_no_input(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"docs/a.txt": "ant", "docs/b.txt": "bee"})
    for taken in ("docs/a.txt", "docs"):
        assert "not a report" in upend("build", "--report", taken, "docs/b.txt", "-o", "out", status=1).stderr
    assert (tmp_path / "docs/a.txt").read_text() == "ant"
    assert not (tmp_path / "out").exists()
    for _ in range(2):
        upend("build", "docs", "-o", "out", "--overwrite", "--report", "docs/report.json")
        assert json.loads((tmp_path / "docs/report.json").read_text())["documents"] == 2


def test_a_field_that_no_record_has_is_named(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"a.jsonl": '{"id": 1, "text": "ant"}\n'})
    assert "no record has the field uid" in upend("count", "a.jsonl", "--id-field", "uid").stderr


def test_one_stage_may_not_hold_the_other(upend: Upend, tmp_path: Path) -> None:
    assert "inside" in upend("invert", "-", "--counts", "one", "-o", "one/two", stdin=b"ant", status=2).stderr
    assert not (tmp_path / "one").exists()
