"""The peak of a whole build under the least budget, on inputs that would pass it."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BINARY
from helpers import write

pytestmark = pytest.mark.skipif(b"__asan_init" in BINARY.read_bytes(), reason="a sanitizer takes memory too")
BUDGET = 256 << 20


def peak_of(upend, *arguments, memory=BUDGET, threads=2, **options):
    work = ["--memory", memory, "--threads", threads]
    upend("build", *arguments, "-o", "index", "--report", "report", *work, **options)
    return json.loads((upend.folder / "report").read_text())["peak_memory_bytes"]


def test_repeated_ids_stay_within_the_budget(upend):
    write(upend.folder, {"a.tsv": b"x\ta\n" * 3_000_000})
    assert peak_of(upend, "a.tsv", "--allow-rejects") < BUDGET
    assert upend("dump", "index").stdout == b"a\tx-->1\t\n"


def test_a_record_of_distinct_terms_names_the_memory_that_it_needs(upend):
    write(upend.folder, {"a.tsv": "a\t" + " ".join(map(str, range(2_200_000)))})
    refusal = upend("build", "a.tsv", "-o", "index", "--memory", BUDGET, status=1).stderr
    (needed,) = re.findall(r"a.tsv has a record of \d+ bytes .* --memory (\d+M)", refusal)
    assert "2,200,000 terms" in upend("build", "a.tsv", "-o", "index", "--memory", needed).stderr


def test_the_tallies_of_many_threads_stay_within_the_budget(upend):
    lines = (f"{i}\t{' '.join(map(str, range(i, i + 100)))}\n" for i in range(0, 4_000_000, 100))
    write(upend.folder, {"a.tsv": "".join(lines)})
    assert peak_of(upend, "a.tsv", "--positions", memory=1 << 30, threads=64) < 1 << 30


def test_a_large_driver_leaves_less_to_the_runs(upend):
    library = upend.folder / "large_driver.so"
    source = Path(__file__).with_name("large_driver.c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    write(upend.folder, {"a.txt": b"a b c d e f g h\n" * 8_000_000})

    def driver(mebibytes):
        return {"LD_PRELOAD": str(library), "DRIVER_MEBIBYTES": str(mebibytes)}

    refusal = upend("build", "a.txt", "-o", "index", "--memory", BUDGET, env=driver(200), status=1).stderr
    assert "the OpenCL driver takes" in refusal and "needs --memory" in refusal
    assert peak_of(upend, "a.txt", "--positions", env=driver(95)) < BUDGET
