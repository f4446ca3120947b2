"""The commands that read: lookup, stats, verify, analyze and devices."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import BINARY, REPOSITORY, Upend
from helpers import corpus, counted, invert, write


@pytest.fixture
def index(upend: Upend, tmp_path: Path) -> Path:
    upend("build", REPOSITORY / "datasets" / "words", "-o", "index")
    return tmp_path / "index"


def test_lookup_analyzes_its_word(upend: Upend, index: Path) -> None:
    assert upend("lookup", index, "SS").stdout == b"a.txt\t2\nb.txt\t1\nc.txt\t1\n"
    for absent in ("aaa", "ping", "zzz"):
        assert upend("lookup", index, absent).stdout == b""
    assert "2 terms" in upend("lookup", index, "well-known", status=2).stderr


def test_stats_as_text_and_as_json(upend: Upend, index: Path) -> None:
    size = sum(path.stat().st_size for path in index.iterdir())
    totals = {"documents": 3, "terms": 3, "postings": 9, "tokens": 16, "bytes": size, "segments": 1}
    totals["analyzer"] = "standard"
    lines = "".join(f"{k}\t{v}\n" for k, v in totals.items())
    assert upend("stats", index).stdout.decode() == lines + "has_positions\tfalse\nhas_text\tfalse\n"
    totals |= {"has_positions": False, "has_text": False}
    top = [
        {"term": "atguigu", "tokens": 7, "documents": 3},
        {"term": "pingping", "tokens": 5, "documents": 3},
    ]
    assert json.loads(upend("stats", index, "--json", "--top", 2).stdout) == totals | {"top": top}


def test_what_is_no_index_is_named(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"folder/a": "ant"})
    for path in ("nowhere", "folder", "folder/a"):
        assert path in upend("stats", path, status=1).stderr


def flip_middle(path: Path) -> None:
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def cut(path: Path) -> None:
    path.write_bytes(path.read_bytes()[:-1])


def empty(path: Path) -> None:
    path.write_bytes(b"")


@pytest.mark.parametrize("pattern", ["*.manifest", "segment-*"])
@pytest.mark.parametrize("damage", [flip_middle, cut, empty, Path.unlink])
def test_damage_is_reported(
    upend: Upend, tmp_path: Path, pattern: str, damage: Callable[[Path], None]
) -> None:
    upend("build", "-", "-o", "index", stdin=corpus(200)[0])
    (path,) = (tmp_path / "index").glob(pattern)
    damage(path)
    for command in ("verify", "dump"):
        result = upend(command, "index", status=1)
        assert path.name in result.stderr
        assert result.stdout == b""


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Well-known, 3rd", "well known 3rd"),
        ("किताब x", "किताब x"),
        ("caf\u00e9 cafe\u0301", "café café"),
        ("Straße ΟΔΟΣ Ⱥ", "strasse οδοσ ⱥ"),
        ("中文ab", "中 文 ab"),
    ],
)
def test_analyze_prints_a_term_a_line(upend: Upend, text: str, terms: str) -> None:
    expected = terms.replace(" ", "\n").encode() + b"\n"
    assert upend("analyze", text).stdout == upend("analyze", stdin=text.encode()).stdout == expected


def test_analyze_takes_an_analyzer_and_refuses_invalid_text(upend: Upend) -> None:
    assert upend("analyze", "--analyzer", "whitespace", "Well-known, x").stdout == b"Well-known,\nx\n"
    assert "stdin:2: " in upend("analyze", stdin=b"ant\n\xff", status=1).stderr


def test_a_word_whose_folding_changes_its_length_finds_its_document(upend: Upend) -> None:
    words = ["İZMİR", "ΟΔΟΣ", "Straße", "Ⱥ"]
    upend("build", "-", "--format", "lines", "-o", "index", stdin="\n".join(words).encode())
    for line, word in enumerate(words, 1):
        assert upend("lookup", "index", word).stdout == f"stdin:{line}\t1\n".encode()


def test_near_twins_stay_apart_and_big_counts_are_exact(upend: Upend) -> None:
    text = f"{'k' * 150}a {'k' * 150}b " + "ant " * 70_000
    expected = counted(stdin=text)
    expected["stdin"]["哈"] = 1_000_000
    assert invert(upend, "-", stdin=(text + "哈" * 1_000_000).encode())[0] == expected


def test_devices_marks_one_default_whose_number_a_job_takes(upend: Upend) -> None:
    ((number, name),) = re.findall(r"^\* (\d+)  [cg]pu  (.*?) \(", upend("devices").stdout.decode(), re.M)
    assert f"device:  {name}" in upend("invert", "-", "--device", number, stdin=b"ant").stderr
    assert "99" in upend("invert", "-", "--device", 99, stdin=b"ant", status=1).stderr


def test_without_a_device_only_reading_works(upend: Upend, index: Path, tmp_path: Path) -> None:
    (tmp_path / "vendors").mkdir()
    env = {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}
    for command in (["devices"], ["build", "-", "-o", "out"]):
        assert "pocl-opencl-icd" in upend(*command, stdin=b"ant", env=env, status=1).stderr
    assert not (tmp_path / "out").exists()
    for command in (["dump", index], ["lookup", index, "ss"], ["stats", index], ["verify", index]):
        assert upend(*command, env=env).stdout == upend(*command).stdout != b""


def test_asking_for_a_gpu_never_falls_back(upend: Upend) -> None:
    if b"  gpu  " in upend("devices").stdout:
        pytest.skip("this machine has a GPU")
    assert "GPU" in upend("invert", "-", "--device", "gpu", stdin=b"ant", status=1).stderr


def test_a_home_that_cannot_be_written_is_no_obstacle(upend: Upend, tmp_path: Path) -> None:
    # Permissions do not stop root, but nobody can make a folder inside a file.
    write(tmp_path, {"home": ""})
    env = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": "", "TMPDIR": str(tmp_path)}
    assert invert(upend, "-", stdin=b"ant", env=env)[0] == counted(stdin="ant")


@pytest.mark.parametrize("command", [["stats"], ["dump"], ["lookup", "ss"], ["search", "ss"]])
def test_reading_loads_no_large_library(upend: Upend, index: Path, command: list[str]) -> None:
    """If this fails after a new call to one of them, host/cli/deferred.c lacks that function."""
    loaded = upend(command[0], index, *command[1:], env={"LD_DEBUG": "files"}).stderr
    if "libasan" in loaded or b"cannot load a library" not in BINARY.read_bytes():
        pytest.skip("this build loads them at the start")
    assert "libzstd" in loaded
    assert not re.findall(r"lib(?:archive|icu|simdjson|stemmer|stdc\+\+|pocl)", loaded)
