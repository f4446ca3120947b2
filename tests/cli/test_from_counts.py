"""`upend invert --from-counts`: stage two alone."""

import bz2
import gzip
import json
import random
import zlib
from collections import Counter

import pytest
from helpers import write

SPILLING = "run_bytes=1,split_bytes=4000,batch_tokens=50,text_bytes=300"
STYLES = ["arrow", "comma", "tsv", "jsonl"]
PIECES = ["a", "b", "-", "--", ",", "-->", "é", "索", "!", '"', "\\", "\\t"]


def write_corpus(path, seed, name_ending):
    """Returns each document's counts by its name, in document order."""
    generator = random.Random(seed)

    def text(pieces):
        return "".join(generator.choices(pieces, k=generator.randint(1, 3)))

    pieces = [*PIECES[:-2], " ", "\t", "\n"]
    names = dict.fromkeys(text(pieces) + name_ending(number) for number in range(40))
    documents = {name: [text(PIECES) for _ in range(generator.randint(0, 60))] for name in names}
    path.write_text("".join(json.dumps({"id": k, "text": " ".join(v)}) + "\n" for k, v in documents.items()))
    return {name: Counter(words) for name, words in documents.items()}


@pytest.mark.parametrize("order", ["doc", "name", "reverse", "count"])
@pytest.mark.parametrize("style", STYLES)
def test_both_stages_apart_equal_invert(upend, tmp_path, style, order):
    write_corpus(tmp_path / "in.jsonl", style + order, lambda number: f".{number}")
    upend("count", "in.jsonl", "--analyzer", "whitespace", "--style", style, "--parts", 3, "-o", "counts")
    options = ["--style", STYLES[len(order) % 4], "--order", order]
    expected = upend("invert", "in.jsonl", "--analyzer", "whitespace", *options).stdout
    assert (
        upend("invert", "counts", "--from-counts", *options, "--threads", 3, tuning=SPILLING).stdout
        == expected
    )


@pytest.mark.parametrize(("style", "separator"), [("arrow", "--"), ("comma", "-")])
@pytest.mark.parametrize("seed", range(3))
def test_only_keys_that_fit_two_names_are_rejected(upend, tmp_path, style, separator, seed):
    documents = write_corpus(tmp_path / "in.jsonl", seed, lambda number: ["a", "--a", "-a"][number % 3])
    documents |= {"a": Counter(["x--b", "x-b"]), "b--a": Counter(), "b-a": Counter()}
    lines = (
        json.dumps({"id": name, "text": " ".join(words.elements())}) for name, words in documents.items()
    )
    (tmp_path / "in.jsonl").write_text("\n".join(lines))

    def written(name):
        return name.replace("\t", "\\t").replace("\n", "\\n")

    expected, rejected = {}, 0
    for name, counts in documents.items():
        for word, count in counts.items():
            key = word + separator + written(name)
            if sum(key[1:].endswith(separator + written(other)) for other in documents) > 1:
                rejected += 1
            else:
                expected.setdefault(word, {})[name] = count

    upend("count", "in.jsonl", "--analyzer", "whitespace", "--style", style, "-o", "counts")
    result = upend("invert", "counts", "--from-counts", "--style", "jsonl", status=3, tuning=SPILLING)
    assert {row["term"]: row["postings"] for row in map(json.loads, result.stdout.splitlines())} == expected
    assert result.stderr.count("known names end the key") == rejected


@pytest.mark.parametrize("order", ["doc", "name"])
def test_repeats_are_summed_among_many_known_and_unknown_names(upend, tmp_path, order):
    known, unknown = [f"k{number}" for number in range(66_000, 0, -1)], ["a", "k", "z"]
    names = known[:300] + known[-600:] + unknown
    lines = [f"ant\t{name}\t{count}\n" for name in names for count in (1, 2)]
    random.Random(order).shuffle(lines)
    write(tmp_path, {"names": "\n".join(known), "counts": "".join(lines)})
    options = ["--documents", "names", "--style", "tsv", "--order", order]
    postings = "".join(f"\t{name}\t3" for name in (sorted(names) if order == "name" else names))
    assert upend("invert", "counts", "--from-counts", *options).stdout.decode() == f"ant{postings}\n"


def test_a_name_is_escaped_at_every_place(upend):
    names = [
        "é"[: size % 2] + "x" * at + odd + "y" * (size - at)
        for size in range(26)
        for at in range(size + 1)
        for odd in "\t\\"
    ]
    lines = "".join(json.dumps({"id": name, "text": "ant"}) + "\n" for name in names)
    upend("count", "-", "--format", "jsonl", "-o", "counts", stdin=lines.encode())
    listed = [name.replace("\\", "\\\\").replace("\t", "\\t") for name in names]
    assert (upend.folder / "counts/_DOCUMENTS").read_text().splitlines() == listed


def hadoop_folder(path, parts):
    path.mkdir()
    for name, data in {"_SUCCESS": b"", "._SUCCESS.crc": b"crc\0", **parts}.items():
        (path / name).write_bytes(data)
        (path / f".{name}.crc").write_bytes(b"crc\0\0\0\2\0")


def test_reads_compressed_parts_and_sums_repeated_keys(upend, tmp_path):
    line = b"ant--b.txt\t2\nant--a.txt\t1\n"
    compressors = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".deflate": zlib.compress}
    parts = {f"part-r-0000{i}{suffix}": pack(line) for i, (suffix, pack) in enumerate(compressors.items())}
    hadoop_folder(tmp_path / "counts", parts)
    assert upend("invert", "counts", "--from-counts").stdout == b"ant\ta.txt-->4\tb.txt-->8\t\n"


@pytest.mark.parametrize("compress", ["gz", "zst"])
def test_reads_its_own_compressed_parts(upend, compress):
    upend("count", "-", "--parts", 5, "--compress", compress, "-o", "counts", stdin=b"ant bee ant")
    assert upend("invert", "counts", "--from-counts").stdout == b"ant\tstdin-->2\t\nbee\tstdin-->1\t\n"


def test_dashes_are_split_by_the_names_and_never_by_a_guess(upend, tmp_path):
    hadoop_folder(
        tmp_path / "counts", {"part-r-00000": b"well-known-a.txt\t1\nx-a.txt\t3\nx-my-notes.txt\t2\n"}
    )
    command = ["invert", "counts", "--from-counts", "--style", "comma"]
    blind = upend(*command, status=3)
    assert blind.stdout == b"x\ta.txt\t3,\n"
    assert "part-r-00000:1: the key 'well-known-a.txt' can be split in 2 ways" in blind.stderr
    assert "--documents" in blind.stderr
    assert "--style jsonl" in blind.stderr

    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfmy-notes.txt\r\n\r\na.txt\r\n")
    assert (
        upend(*command, "--documents", "list").stdout
        == b"well-known\ta.txt\t1,\nx\tmy-notes.txt\t2,a.txt\t3,\n"
    )

    (tmp_path / "original").mkdir()
    for name in ("my-notes.txt", "a.txt"):
        (tmp_path / "original" / name).touch()
    assert upend(*command, "--documents", "original").stdout.endswith(b"x\ta.txt\t3,my-notes.txt\t2,\n")
    (tmp_path / "original" / "notes.txt").touch()
    assert ":3: 2 known names end" in upend(*command, "--documents", "original", status=3).stderr


@pytest.mark.parametrize("expected", STYLES)
@pytest.mark.parametrize("actual", STYLES)
def test_another_style_is_an_error(upend, tmp_path, actual, expected):
    (tmp_path / "a.txt").write_text("ant bee well--done")
    counts = upend("count", "a.txt", "--analyzer", "whitespace", "--style", actual).stdout
    command = ["invert", "-", "--from-counts", "--from-style", expected, "--documents", "list", "-o", "out"]
    (tmp_path / "list").write_text("a.txt")
    result = upend(*command, stdin=counts, status=int(actual != expected))
    assert (f"use --from-style {actual}" in result.stderr) == (actual != expected)
    assert (tmp_path / "out").exists() == (actual == expected)


def test_a_key_of_many_dashes_takes_linear_time(upend, tmp_path):
    word = "a" + "-" * 5_000_000
    write(tmp_path, {"counts": f"{word}--b\t1\nant--b\t1\n", "list": "b\n"})
    output = upend("invert", "counts", "--from-counts", "--documents", "list").stdout
    assert output == f"{word}\tb-->1\t\nant\tb-->1\t\n".encode()


def test_a_recorded_style_is_not_overruled(upend):
    upend("count", "-", "-o", "counts", stdin=b"ant")
    assert (
        "arrow style" in upend("invert", "counts", "--from-counts", "--from-style", "comma", status=1).stderr
    )


def test_bad_counts_are_rejected_with_their_lines(upend, tmp_path):
    lines = [
        "a--d\t18446744073709551614",
        "b--d\tmany",
        "--d\t4",
        "a--d\t2",
        "a--d\t1",
        "c\tx--d\t1",
        "d--d\t0",
    ]
    (tmp_path / "in").write_text("\n".join(lines))
    result = upend("invert", "in", "--from-counts", status=3)
    assert result.stdout == b"a\td-->18446744073709551615\t\n"
    for cause in (
        "2: the count 'many'",
        "3: the key '--d' has an empty word",
        "4: the sum",
        "6: the key",
        "7: the count",
    ):
        assert f"in:{cause}" in result.stderr


def test_documents_without_words_give_an_empty_result(upend):
    upend("count", "-", "-o", "counts", stdin=b"...")
    assert upend("invert", "counts", "--from-counts").stdout == b""
    assert "no counts" in upend("invert", "-", "--from-counts", status=1).stderr


def test_the_names_are_an_input_and_must_be_text(upend, tmp_path):
    write(tmp_path, {"a.txt": "ant", "names.gz": gzip.compress(b"a.txt\n")})
    for folder in ("one", "two"):
        upend("count", "a.txt", "-o", folder)
    stage_two = ("invert", "--from-counts", "one", "--documents")
    assert "not a list" in upend(*stage_two, "names.gz", status=1).stderr
    assert (
        "holds the input" in upend(*stage_two, "two/_DOCUMENTS", "-o", "two", "--overwrite", status=1).stderr
    )
    assert (tmp_path / "two/_DOCUMENTS").exists()


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_the_output_may_not_hold_standard_input(upend, path):
    upend("count", "-", "-o", "counts", stdin=b"ant")
    part = upend.folder / "counts/part-r-00000"
    command = ("invert", path, "--from-counts", "-o", "counts", "--overwrite")
    with part.open("rb") as file, upend.start(*command, stdin=file) as process:
        assert b"holds the input" in process.communicate()[1]
    assert (process.returncode, part.read_bytes()) == (1, b"ant--stdin\t1\n")


def test_stage_one_is_kept_when_the_reader_leaves(upend, tmp_path):
    write(tmp_path, {"a.txt": " ".join(map(str, range(50_000)))})
    with upend.start("invert", "a.txt", "--counts", "counts") as process:
        process.stdout.close()
        assert process.wait() == 0
    assert len((tmp_path / "counts/part-r-00000").read_bytes().splitlines()) == 50_000
