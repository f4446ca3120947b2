"""build --resume."""

import json
import os
import random
import resource
import signal
import time

import pytest
from helpers import contents, corpus, write
from zoo import large_streams, plain_files

SEED = int(os.environ.get("UPEND_SEED", "1"))
SHORT_RUNS = "split_bytes=4000,run_bytes=1"


def checkpoint_of(folder):
    unfinished = folder / "index" / "_upend_unfinished"
    try:
        return (
            (folder / unfinished.read_text() if unfinished.is_file() else unfinished) / "checkpoint"
        ).read_bytes()
    except OSError:
        return None


def interrupt(upend, *arguments, runs=1, number=signal.SIGKILL, tuning=SHORT_RUNS):
    """Stops a build once it has saved that many more checkpoints. Returns the ended process."""
    last = checkpoint_of(upend.folder)
    heeds_interrupts = {
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    }  # Also in the background.
    with upend.start("build", *arguments, "-o", "index", tuning=tuning, **heeds_interrupts) as process:
        while runs and process.poll() is None:
            now = checkpoint_of(upend.folder)
            runs -= now not in (last, None)
            last = now
            time.sleep(0.0005)
        process.send_signal(number)
        process.stderr_text = process.communicate()[1].decode()
    return process


def outcome(upend, index):
    """Positions and text too, which a dump does not show."""
    upend("verify", index)
    names = [line.split(b"\t")[0].decode() for line in upend("lookup", index, "w7").stdout.splitlines()]
    stats = json.loads(upend("stats", index, "--json").stdout) | {"bytes": 0}
    return (
        stats,
        upend("dump", index).stdout,
        upend("lookup", index, "w7").stdout,
        [upend("show", index, name).stdout for name in names[:: len(names) // 8 + 1]],
        contents(upend.folder / index).get("_REJECTS"),
    )


@pytest.fixture
def unfinished(upend):
    write(upend.folder, {"in/a.jsonl": corpus(6000)[0], "in/b.txt": "ant"})
    assert interrupt(upend, "in", runs=3).returncode == -signal.SIGKILL


@pytest.mark.parametrize("make_files", [plain_files, large_streams])
@pytest.mark.parametrize("shard", [(), ("--shard", "1/2")])
def test_a_build_that_is_killed_again_and_again_equals_a_whole_one(upend, make_files, shard):
    rng = random.Random(SEED)
    files = make_files(rng)
    write(upend.folder, files)
    options = (*files, "--positions", "--store", *shard, "--allow-rejects", "--report", "report")
    upend("build", *options, "-o", "whole")
    whole = json.loads((upend.folder / "report").read_text())
    is_large, kills = make_files is large_streams, 0
    while True:
        tuning = f"split_bytes={rng.choice([30000, 75000] if is_large else [300, 700])},run_bytes=1"
        process = interrupt(
            upend,
            *options,
            "--resume",
            "--threads",
            rng.choice([1, 2, 4]) if kills else 1,  # One thread makes enough runs for the first kill.
            runs=rng.randint(1, 12) if kills else 2,
            tuning=tuning,
        )
        if process.returncode != -signal.SIGKILL:
            break
        kills += 1
    assert process.returncode == 0, process.stderr_text
    assert kills
    assert outcome(upend, "index") == outcome(upend, "whole")
    assert not list((upend.folder / "index").glob("_upend*"))
    report = json.loads((upend.folder / "report").read_text())
    if report["runs"]:  # Otherwise the last kill came after the manifest.
        assert report["resumed_runs"]
        assert (report["rejected"], report["skipped"]) == (whole["rejected"], whole["skipped"])


def test_what_was_finished_is_not_read_again(upend, unfinished):
    path = upend.folder / "in/a.jsonl"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b'"d1"', b'"e1"'))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "resumed: after" in upend("build", "in", "-o", "index", "--resume").stderr
    dump = upend("dump", "index").stdout
    assert b"\td1-->" in dump and b"\te1-->" not in dump


def test_an_unfinished_build_is_no_index(upend, unfinished):
    for command in (("stats", "index"), ("search", "index", "w1"), ("build", "in", "-o", "index")):
        assert "--resume" in upend(*command, status=1).stderr
    assert "resumed" not in upend("build", "in", "-o", "index", "--overwrite").stderr
    assert not list((upend.folder / "index").glob("_upend*"))


@pytest.mark.parametrize("is_finished", [False, True])
def test_a_difference_is_refused_and_named(upend, unfinished, is_finished):
    if is_finished:
        upend("build", "in", "-o", "index", "--resume")
    before = contents(upend.folder / "index")

    def refusal(*options):
        return upend("build", "in", "-o", "index", "--resume", *options, status=1).stderr

    assert "--analyzer was standard, and now is english" in refusal("--analyzer", "english")
    assert "--positions was not given, and now is given" in refusal("--positions")
    assert "--id-field was not given, and now is 'x'" in refusal("--id-field", "x")
    assert "--shard was not given, and now is 0/2" in refusal("--shard", "0/2")
    assert "a pipe" in upend("build", "-", "-o", "index", "--resume", status=1).stderr
    write(upend.folder, {"in/c.txt": "bee"})
    assert "in/c.txt is new" in refusal()
    os.utime(upend.folder / "in/b.txt", (1, 1))
    assert "in/b.txt has been modified" in refusal()
    write(upend.folder, {"in/b.txt": "ants"})
    assert "in/b.txt had 3 bytes, and now has 4" in refusal()
    (upend.folder / "in/b.txt").unlink()
    assert "b.txt is no longer in the input" in refusal()
    after = contents(upend.folder / "index")
    assert all(after[name] == data for name, data in before.items() if "_upend_temporary" not in name)

    upend("build", "in", "-o", "index", "--resume", "--overwrite")
    assert upend("lookup", "index", "bee").stdout == b"c.txt\t1\n"


@pytest.mark.parametrize("count", [1, 150])
def test_a_finished_build_is_left_alone(upend, count):
    write(upend.folder, {f"in/{number}.txt": "ant" for number in range(count)})
    assert "resumed" not in upend("build", "in", "-o", "index", "--resume").stderr
    before = (upend.folder / "index/upend.manifest").stat()
    summary = upend("build", "in", "-o", "index", "--resume", "--threads", 3, "--memory", "300M").stderr
    assert "finished already" in summary and f"{count} document" in summary
    assert (upend.folder / "index/upend.manifest").stat().st_ino == before.st_ino
    os.utime(upend.folder / "in/0.txt", (1, 1))
    assert "cannot resume" in upend("build", "in", "-o", "index", "--resume", status=1).stderr


def test_a_finished_build_reports_its_rejects_again(upend):
    write(upend.folder, {"a.jsonl": '{"text": "ant"}\n{\n{\n'})
    upend("build", "a.jsonl", "-o", "index", status=3)
    said = upend("build", "a.jsonl", "-o", "index", "--resume", "--report", "report.json").stderr
    assert "finished already" in said and "a.jsonl:3:" in said
    assert '"rejected": 2,' in (upend.folder / "report.json").read_text()


def test_another_result_is_not_replaced(upend):
    write(upend.folder, {"a.txt": "ant"})
    upend("count", "a.txt", "-o", "index")
    assert "already exists" in upend("build", "a.txt", "-o", "index", "--resume", status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_runs_and_the_earlier_index(upend, number):
    write(upend.folder, {"a.jsonl": corpus(6000)[0], "old.txt": "ant"})
    upend("build", "old.txt", "-o", "index")
    process = interrupt(upend, "a.jsonl", "--overwrite", number=number)
    assert process.returncode == -number and "--resume" in process.stderr_text
    assert upend("lookup", "index", "ant").stdout == b"old.txt\t1\n"
    assert "resumed: after" in upend("build", "a.jsonl", "-o", "index", "--overwrite", "--resume").stderr
    assert upend("lookup", "index", "ant").stdout == b""


def test_a_full_disk_keeps_the_runs(upend):
    write(upend.folder, {"a.jsonl": corpus(6000)[0]})

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    upend("build", "a.jsonl", "-o", "whole")
    failed = upend("build", "a.jsonl", "-o", "index", tuning=SHORT_RUNS, preexec_fn=limit_files, status=1)
    assert "index/_upend_unfinished/" in failed.stderr and "--resume" in failed.stderr
    assert "resumed: after" in upend("build", "a.jsonl", "-o", "index", "--resume").stderr
    assert upend("dump", "index").stdout == upend("dump", "whole").stdout


@pytest.mark.parametrize("then", ["--resume", "--overwrite", "lost"])
def test_runs_under_tmp_are_found_and_removed(upend, then):
    write(upend.folder, {"a.jsonl": corpus(6000)[0], "tmp/mine": "kept"})
    interrupt(upend, "a.jsonl", "--tmp", "tmp")
    (runs,) = (upend.folder / "tmp").glob("upend-unfinished-*")
    if then == "lost":  # As on another machine.
        runs.rename(upend.folder / "elsewhere")
    summary = upend("build", "a.jsonl", "-o", "index", then.replace("lost", "--resume")).stderr
    assert ("resumed" in summary) == (then == "--resume") and "6,000 documents" in summary
    assert contents(upend.folder / "tmp") == {"mine": b"kept"} and not runs.exists()


@pytest.mark.parametrize("name", ["checkpoint", "run-1", "rows"])
@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 40)])
def test_damaged_runs_are_given_up(upend, name, harm):
    write(upend.folder, {"a.jsonl": corpus(6000)[0]})
    interrupt(upend, "a.jsonl", runs=4)
    harm(upend.folder / "index/_upend_unfinished" / name)
    if checkpoint_of(upend.folder):
        message = upend("build", "a.jsonl", "-o", "index", "--resume", status=1).stderr
        assert "_upend_unfinished" in message and "starts afresh" in message
    assert "6,000 documents" in upend("build", "a.jsonl", "-o", "index", "--resume").stderr
