"""The benchmark's verdicts, and its check that jobs did the same work."""

import importlib
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

BENCH = Path(__file__).parents[2] / "bench"


@pytest.fixture
def bench(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(BENCH)
    monkeypatch.setattr(importlib.import_module("measure"), "scratch", lambda: tmp_path)
    return importlib.import_module


def result(bench, bar, *jobs):
    figures = [bench("results").Figures(name, [seconds], 0, 100, facts) for name, seconds, facts in jobs]
    return bench("results").Result(bar, figures)


def test_declaring_the_rows_fetches_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("UPEND_DATA", str(tmp_path / "data"))
    names = subprocess.check_output([sys.executable, BENCH / "run.py", "--list", "*"], text=True).split()
    assert "headline/linux/lucene" in names
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("bar", "most_seconds"),
    [("PEER", 1), ("BASELINE", 1.25), ("SMALL", 1.15), ("GROWTH", 12), ("SHAPE", 100)],
)
def test_each_bar_lies_where_the_docs_say(bench, bar, most_seconds):
    ours = {"input_bytes": 100, "tokens": 30, "output_bytes": 200}
    others = [("slow", 2, dict.fromkeys(ours, 10)), ("fast", 1, dict.fromkeys(ours, 10))]
    for share, verdict in ((0.99, "met"), (1.01, "missed")):
        row = result(bench, getattr(bench("rows"), bar), ("upend", share * most_seconds, ours), *others)
        assert row.verdict == verdict


def test_a_row_is_close_on_both_sides_of_its_bar(bench):
    rows = [
        result(bench, bench("rows").PEER, ("upend", ours, {}), ("peer", 1, {}))
        for ours in (0.8, 0.9, 1.1, 1.2)
    ]
    assert [row.is_close for row in rows] == [False, True, True, False]


def test_other_work_is_an_error(bench):
    rows = bench("rows")

    def measure(*words):
        jobs = [rows.Job(word, ["echo", word], facts=bench("contenders").checksum) for word in words]
        return bench("measure").measure(rows.Row("a/b", jobs[0], jobs[1:], rows.PEER), 2, 60)

    assert [len(timing.runs) for timing in measure("ant", "ant")] == [2, 2]
    with pytest.raises(rows.BenchError, match="checksum"):
        measure("ant", "ant", "bee")


def test_the_chart_shows_lucene_and_the_fastest_other_peer(bench):
    peers = {"lucene": ("Lucene", 16), "tantivy": ("Tantivy", 6), "others": ("A & B", 5)}
    saved = {
        f"headline/x/{key}": result(
            bench, bench("rows").PEER, ("upend", 1, {"input_bytes": 10**6}), (*peer, {})
        )
        for key, peer in peers.items()
    }
    texts = [part.text for part in ElementTree.fromstring(bench("chart").chart(saved, "here"))]
    assert [text for text in texts if text][-4:] == ["A & B", "5.0x", "Lucene", "16.0x"]
