"""An output is whole or absent, and nothing else is harmed."""

import resource
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import Upend
from helpers import contents, write


@pytest.fixture
def old(upend: Upend, tmp_path: Path) -> dict[str, bytes]:
    """The files of an index in the folder `out`."""
    upend("build", "-", "-o", "out", stdin=b"old")
    return contents(tmp_path / "out")


def test_an_output_may_be_new_or_empty(upend: Upend, tmp_path: Path) -> None:
    (tmp_path / "empty").mkdir()
    for output in ("empty", "some/new/folder/"):
        upend("build", "-", "-o", output, stdin=b"ant")
        assert upend("lookup", output, "ant").stdout == b"stdin\t1\n"


def test_an_existing_output_needs_overwrite(upend: Upend, tmp_path: Path, old: dict[str, bytes]) -> None:
    assert "--overwrite" in upend("build", "-", "-o", "out", stdin=b"new", status=1).stderr
    assert contents(tmp_path / "out") == old
    upend("build", "-", "-o", "out", "--overwrite", stdin=b"new")
    assert upend("dump", "out").stdout == b"new\tstdin-->1\t\n"
    assert len(contents(tmp_path / "out")) == len(old)


def test_overwrite_leaves_nothing_of_the_result_before(upend: Upend, tmp_path: Path) -> None:
    hadoop = ["_SUCCESS", "._SUCCESS.crc", "part-r-00007.gz", ".part-r-00007.gz.crc", "_REJECTS"]
    write(tmp_path / "out", dict.fromkeys(hadoop, ""))
    upend("build", "-", "-o", "out", "--overwrite", stdin=b"ant")
    assert not contents(tmp_path / "out").keys() & hadoop


@pytest.mark.parametrize(
    "mine", ["out", "out/notes.txt", "out/part-r-00000/notes.txt", "out/part-r-00000.bak"]
)
def test_overwrite_spares_other_files(upend: Upend, tmp_path: Path, mine: str) -> None:
    write(tmp_path, {mine: "mine"})
    upend("build", "-", "-o", "out", "--overwrite", stdin=b"ant", status=1)
    assert contents(tmp_path) == {mine: b"mine"}


@pytest.mark.parametrize("source", ["out", "out/part-r-00000", "link", "out/part-*"])
def test_overwrite_spares_an_input(upend: Upend, tmp_path: Path, source: str) -> None:
    write(tmp_path, {"out/part-r-00000": "ant"})
    (tmp_path / "link").symlink_to("out")
    assert "the input" in upend("invert", source, "-o", "out", "--overwrite", status=1).stderr
    assert contents(tmp_path / "out") == {"part-r-00000": b"ant"}


def test_output_inside_the_input_is_not_read(upend: Upend, tmp_path: Path) -> None:
    write(tmp_path, {"in/a": "ant"})
    for _ in range(2):
        upend("invert", "in", "-o", "in/out", "--overwrite")
        assert (tmp_path / "in/out/part-r-00000").read_bytes() == b"ant\ta-->1\t\n"
    write(tmp_path, {"more/a": "ant", "more/log": "ant\n"})
    with (tmp_path / "more/log").open("ab") as log:
        upend("invert", "more", stdout=log)
    assert (tmp_path / "more/log").read_bytes() == b"ant\nant\ta-->1\t\n"


@pytest.mark.parametrize("command", ["build", "invert"])
def test_a_full_disk_leaves_the_old_result(
    upend: Upend, tmp_path: Path, old: dict[str, bytes], command: str
) -> None:
    limit = 4 << 20  # Room for the kernels that the OpenCL runtime compiles.
    rows = b"".join(b"%s\tant\n" % hex(number**61).encode()[:1000] for number in range(1 << 16, 90_000))
    write(tmp_path, {"a.tsv": rows})

    def restrict() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    said = upend(command, "a.tsv", "-o", "out", "--overwrite", preexec_fn=restrict, status=1).stderr
    assert "ulimit -f" in said
    assert contents(tmp_path / "out") == old


def start_endless(upend: Upend, output: str) -> subprocess.Popen[bytes]:
    """Returns once the job has read input, of which it awaits more."""

    def heed_interrupts() -> None:
        """A shell starts its background jobs with SIGINT ignored, and upend respects that."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = upend.start("build", "-", "-o", output, "--overwrite", bufsize=0, preexec_fn=heed_interrupts)
    process.stdin.write(b"ant bee\n" * (1 << 20))
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_job_cleans_up(
    upend: Upend, tmp_path: Path, old: dict[str, bytes], number: int
) -> None:
    for output in ("out", "new/out"):
        with start_endless(upend, output) as process:
            process.send_signal(number)
            assert process.wait(60) == -number
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert {path.name for path in (tmp_path / "out").iterdir()} == old.keys()
    assert contents(tmp_path / "out") == old


@pytest.mark.usefixtures("old")
def test_a_killed_job_publishes_nothing_and_blocks_nothing(upend: Upend) -> None:
    for output in ("out", "new"):
        with start_endless(upend, output) as process:
            process.kill()
    upend("verify", "out")
    assert upend("lookup", "out", "old").stdout == b"stdin\t1\n"
    assert "not an index" in upend("stats", "new", status=1).stderr
    upend("build", "-", "-o", "new", stdin=b"ant")


def test_two_jobs_do_not_share_an_output(upend: Upend) -> None:
    with start_endless(upend, "out") as process:
        assert "another job" in upend("build", "-", "-o", "out", "--overwrite", stdin=b"no", status=1).stderr
        process.communicate()
    assert process.returncode == 0
    assert upend("lookup", "out", "bee").stdout == b"stdin\t1048576\n"
