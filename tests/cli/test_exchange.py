"""export and import: CIFF against a reader and writer of the tests' own, and against the real packages."""

import gzip
import json
import lzma
import os
import random
from dataclasses import replace
from pathlib import Path

import ciff
import pytest
from ciff import Ciff
from helpers import contents, jsonl, write

# Every list is streamed or lies at the edge of a stretch, and runs spill.
TUNINGS = ["", "block_bytes=50,run_bytes=2000", "list_bytes=20,block_bytes=7,text_bytes=100"]
SMALL = Ciff(
    [("ant", [(0, 2), (2, 1)]), ("bee", [(1, 1)]), ("cow", [(0, 1), (1, 3), (2, 1)])],
    [(0, "a", 3), (1, "b", 4), (2, "c", 2)],
)


def varied():
    """Lists on both sides of each block edge, and gaps and counts on both sides of each varint size."""
    rng, count = random.Random(1), 17000
    lists = [
        (
            f"size{size}",
            [(docid, rng.choice([1, 1, 2, 9, 10, 200])) for docid in sorted(rng.sample(range(count), size))],
        )
        for size in (1, 2, 7, 8, 127, 128, 129, 256, 257, 1500)
    ]
    lists += [(f"gap{gap}", [(5, 1), (5 + gap, 1)]) for gap in (1, 127, 128, 16383, 16384)]
    lists += [(f"tf{tf}", [(0, tf)]) for bits in (7, 14, 21, 28) for tf in (2**bits - 1, 2**bits)]
    lists += [("tfmost", [(1, 2**31 - 1)]), ("é" * 200, [(3, 1)]), ("\uff5e", [(3, 1)]), ("😀", [(4, 1)])]
    lists += [(f"w{number}", [(rng.randrange(count), 1)]) for number in range(150)]
    lengths = [0] * count
    for _, postings in lists:
        for docid, tf in postings:
            lengths[docid] += tf
    return Ciff(
        sorted(lists), [(docid, f"d{docid}", min(length, 2**31 - 1)) for docid, length in enumerate(lengths)]
    )


VARIED = varied()
VARIED_BYTES = VARIED.bytes()


def load(upend, data, *arguments, **options):
    """Imports another engine's file as `index`."""
    write(upend.folder, {"in.ciff": data.bytes() if isinstance(data, Ciff) else data})
    return upend(
        "import", "in.ciff", "-o", "index", "--overwrite", "--analyzer", "whitespace", *arguments, **options
    )


def dump(upend, index="index"):
    upend("verify", index)
    return upend("dump", index, "--style", "tsv").stdout


def stats(upend, index="index"):
    return json.loads(upend("stats", index, "--json").stdout) | dict.fromkeys(
        ["bytes", "has_positions", "has_text"]
    )


def exported(upend, index="index", **options):
    return upend("export", index, "--to", "ciff", "-o", "-", **options).stdout


def texts(count=700):
    rng = random.Random(count)
    words = ["ant", "ants", "Straße", "蚂蚁", "a\\b", *(f"w{number}" for number in range(200))]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return {f"d{n}": " ".join(rng.choices(words, weights, k=rng.randrange(40))) for n in range(count)}


def build(upend, documents, *arguments):
    write(
        upend.folder, {"in.jsonl": jsonl(*({"id": name, "text": text} for name, text in documents.items()))}
    )
    upend("build", "in.jsonl", "-o", "built", *arguments)


def test_anserinis_file_has_its_known_figures(upend):
    path = Path(os.environ.get("UPEND_COLLECTIONS", "missing")).resolve() / "ciff/toy-complete-20200309.ciff"
    if not path.exists():
        pytest.skip("UPEND_COLLECTIONS is not set")
    upend("import", path, "-o", "index", "--analyzer", "english")
    assert [stats(upend)[name] for name in ("documents", "terms", "tokens")] == [3, 9, 16]
    assert upend("lookup", "index", "Texts").stdout == b"WSJ_1\t1\nTREC_DOC_1\t1\nDOC222\t3\n"
    original = ciff.read(path.read_bytes())
    assert replace(ciff.read(exported(upend)), description=original.description).bytes() == path.read_bytes()


@pytest.mark.parametrize("tuning", TUNINGS)
def test_a_file_comes_back_byte_for_byte(upend, tuning):
    load(upend, VARIED_BYTES, "--threads", 3, tuning=tuning)
    assert dump(upend) == VARIED.dump()
    header = next(replace(VARIED, description="Exported by upend.\nanalyzer: whitespace\n").messages())
    assert exported(upend, tuning=tuning) == header + VARIED_BYTES[len(next(VARIED.messages())) :]


@pytest.mark.parametrize("tuning", TUNINGS)
def test_terms_and_records_may_come_in_any_order(upend, tuning):
    java = sorted(VARIED.lists, key=lambda entry: entry[0].encode("utf-16-be"))
    assert java != VARIED.lists
    rng = random.Random(2)
    shuffled = Ciff(rng.sample(java, len(java)), rng.sample(VARIED.records, len(VARIED.records)))
    for data in (replace(VARIED, lists=java), shuffled):
        load(upend, data, tuning=tuning)
        assert dump(upend) == VARIED.dump()


LAYOUTS = {
    "backwards": lambda fields: ciff.standard(sorted(fields, key=lambda field: -field[0])),
    "with defaults": lambda fields: b"".join(ciff.encode(*field) for field in fields),
    "with extensions": lambda fields: ciff.standard([(20, 5), *fields, (21, "more"), (22, 0.5)]),
    "last one counts": lambda fields: ciff.encode(2, fields[1][1] * 2) + ciff.standard(fields),
}


@pytest.mark.parametrize("tuning", TUNINGS[::2])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_fields_may_be_laid_out_in_any_way(upend, layout, tuning):
    load(upend, SMALL.bytes(LAYOUTS[layout]), tuning=tuning)
    assert dump(upend) == SMALL.dump()


def test_what_is_left_out_is_not_needed(upend):
    lists = [(*entry, {2: 0, 3: 0}) for entry in SMALL.lists]
    load(upend, Ciff(lists, [(docid, "", 0) for docid in range(3)], "", dict.fromkeys([1, 4, 5], 0)))
    assert dump(upend) == b"ant\t0\t2\t2\t1\nbee\t1\t1\ncow\t0\t1\t1\t3\t2\t1\n"


def test_lists_that_no_query_can_reach_are_counted(upend):
    more = [("", [(0, 1)]), ("dog", []), ("q" * 65536, [(1, 7)])]
    said = load(upend, replace(SMALL, lists=SMALL.lists + more)).stderr
    assert "skipped: 2 lists without a term" in said and "left out: 7 tokens" in said
    assert dump(upend) == SMALL.dump()


def test_a_file_of_query_terms_keeps_the_collections_lengths(upend):
    said = load(upend, replace(SMALL, lists=SMALL.lists[:1], header={4: 3})).stderr
    assert "only 1 of the collection's 3 terms" in said
    assert dump(upend) == b"ant\ta\t2\tc\t1\n"
    assert stats(upend)["tokens"] == 9


def test_approximate_lengths_are_kept(upend):
    records = [(0, "a", 0), (1, "b", 70000), (2, "c", 1)]
    assert (
        "counts add up to 9 tokens, but scores use its lengths"
        in load(upend, replace(SMALL, records=records)).stderr
    )
    assert dump(upend) == SMALL.dump()
    assert ciff.read(exported(upend)).records == records


@pytest.mark.parametrize("tuning", TUNINGS[::2])
@pytest.mark.parametrize("spread", [lambda docid: docid + 1, lambda docid: docid * docid + docid // 3])
def test_docids_may_have_holes(upend, spread, tuning):
    lists = [(term, [(spread(docid), tf) for docid, tf in postings]) for term, postings in VARIED.lists]
    records = [(spread(docid), *rest) for docid, *rest in VARIED.records]
    said = load(upend, Ciff(lists, records, header={5: 10**9}), tuning=tuning).stderr
    assert "only 17000 of the collection's 1000000000 documents" in said
    assert dump(upend) == VARIED.dump()


@pytest.mark.parametrize("tuning", ["", "weak_hash=1,list_bytes=1"])
def test_a_repeated_name_is_rejected_without_a_trace(upend, tuning):
    data = replace(SMALL, records=[(0, "a", 3), (1, "a", 4), (2, "c", 2)])
    said = load(upend, data, status=3, tuning=tuning).stderr
    assert f"in.ciff: byte {data.offset(5)}: docid 1 repeats the name 'a' of docid 0" in said
    assert dump(upend) == b"ant\ta\t2\tc\t1\ncow\ta\t1\tc\t1\n"
    assert [stats(upend)[name] for name in ("documents", "terms", "postings", "tokens")] == [2, 2, 4, 5]
    load(upend, data, "--allow-rejects")


def test_repeats_are_found_across_stretches_of_documents(upend):
    records = [(docid, f"d{docid % 16990}", length) for docid, _, length in VARIED.records]
    assert "10 records rejected" in load(upend, replace(VARIED, records=records), status=3).stderr
    lists = [(term, [entry for entry in postings if entry[0] < 16990]) for term, postings in VARIED.lists]
    assert dump(upend) == Ciff([entry for entry in lists if entry[1]], records).dump()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_compressed_files_and_pipes(upend, pack):
    load(upend, pack(SMALL.bytes()))
    upend("import", "-", "-o", "piped", "--analyzer", "standard", stdin=pack(SMALL.bytes()))
    assert dump(upend) == dump(upend, "piped") == SMALL.dump()


def with_list(*entry):
    return replace(SMALL, lists=[SMALL.lists[0], entry, SMALL.lists[2]])


def with_record(*record):
    return replace(SMALL, records=[*SMALL.records[:2], record])


# The file, the message at fault and the offset within it, and the cause.
DAMAGE = [
    (with_list("bee", [(1, 1)], {2: 2}), 2, 0, "'bee' has a df of 2, but 1 postings"),
    (with_list("bee", [(1, 1)], {3: 2}), 2, 0, "'bee' has a cf of 2"),
    (with_list("bee", [(1, 1), (1, 1)]), 2, 16, "repeats the docid"),
    (with_list("bee", [(1, 1), (0, 1)]), 2, 16, "docid that is negative"),
    (with_list("bee", [(2**31 - 1, 1), (2**31, 1)]), 2, 20, "passes 31 bits"),
    (with_list("bee", [(1, 0)]), 2, 8, "has a tf of 0"),
    (with_list("bee", [(1, 2**31)]), 2, 14, "tf that is negative, or passes"),
    (with_list("bee", [(3, 1)]), 2, 0, "docid 3, which has no document record"),
    (with_list("ant", [(1, 1)]), 2, 0, "'ant' already has a list"),
    (with_list(b"b\xff\x1b", [(1, 1)]), 2, 0, "'b\\udcff\\u001b' is not UTF-8"),
    (with_list("", [(1, 1)], {9: "bee"}), 2, 0, "an unknown field and no term"),
    (with_list(7, [(1, 1)]), 2, 1, "no field of a postings list"),
    (with_list("q" * 2**20, [(1, 1)]), 2, 3, "passes the limit of 1 MiB"),
    (with_record(1, "c", 2), 6, 0, "docid 1 already has a record"),
    (with_record(5, "c", 2), 1, 0, "docid 2, which has no document record"),
    (with_record(2, "c", -1), 6, 0, "length that is negative"),
    (with_record(2, b"\xff", 2), 6, 0, "is not UTF-8"),
    (replace(SMALL, header={1: 2}), 0, 0, "CIFF version 2"),
    (replace(SMALL, header={2: 2}), 3, 0, "no document record"),
    (replace(SMALL, header={2: 2**31 - 1}), 4, 1, "no field of a postings list"),
    (replace(SMALL, header={3: 2}), 6, 0, "more follows the 2 document records"),
    (replace(SMALL, header={3: 2**31 - 1}), 7, 0, "document record 4 of 2147483647"),
    (replace(SMALL, header={3: 0}), 0, 0, "no documents"),
    (replace(SMALL, description="Exported by upend.\nanalyzer: english\nstopwords: 2\na\n"), 0, 0, "damaged"),
    (replace(SMALL, description="Exported by upend.\nanalyzer: klingon\n"), 0, 0, "lacks"),
]


@pytest.mark.parametrize("tuning", ["", "list_bytes=1,block_bytes=1,run_bytes=1"])
@pytest.mark.parametrize(("data", "message", "within", "cause"), DAMAGE, ids=[case[3] for case in DAMAGE])
def test_damage_is_named_with_its_byte(upend, data, message, within, cause, tuning):
    said = load(upend, data, status=1, tuning=tuning).stderr
    assert f"in.ciff: byte {data.offset(message) + within}: " in said and cause in said
    assert [path.name for path in upend.folder.iterdir()] == ["in.ciff"]


def test_a_cut_file_leaves_the_old_index(upend):
    load(upend, SMALL)
    before = contents(upend.folder / "index")
    for size in (0, 1, *(SMALL.offset(message) + within for message in (1, 4, 6) for within in (0, 3))):
        assert f"byte {size}: the file ends" in load(upend, SMALL.bytes()[:size], status=1).stderr
    huge = next(SMALL.messages()) + ciff.varint(2**31 - 1)
    assert "postings list 1 of 3" in load(upend, huge, status=1).stderr
    packed = gzip.compress(SMALL.bytes())
    assert "cut short" in load(upend, packed[:-3], status=1).stderr
    assert "checksum" in load(upend, packed[:-8] + b"\0\0\0\0" + packed[-4:], status=1).stderr
    assert "no CIFF file" in load(upend, b'{"id": "a", "text": "ant"}\n' * 9, status=1).stderr
    assert contents(upend.folder / "index") == before


def test_another_engines_file_needs_an_analyzer(upend):
    write(upend.folder, {"in.ciff": SMALL.bytes(), "stop.txt": "cow\n"})
    said = upend("import", "in.ciff", "-o", "index", status=2).stderr
    assert "--analyzer" in said and "Made by a test." in said
    upend(
        "import", "in.ciff", "-o", "index", "--analyzer=standard", "--stemmer=english", "--stopwords=stop.txt"
    )
    assert upend("lookup", "index", "Bees").stdout == b"b\t1\n"
    assert stats(upend)["stopwords"] == 1


def test_export_then_import_restores_the_index_and_its_analyzer(upend):
    write(upend.folder, {"stop.txt": "w1\nStraße\n", "user.txt": "蚁蚂 9 n\n云计算\n", "other.txt": "w2\n"})
    analysis = ["--analyzer=chinese", "--stemmer=english", "--stopwords=stop.txt", "--user-dict=user.txt"]
    build(upend, texts() | {"line\nbreak": "蚁蚂"}, *analysis, "--positions", "--store")
    without_opencl = {"env": {"OCL_ICD_VENDORS": "/nonexistent"}}
    said = upend("export", "built", "--to", "ciff", "-o", "out.ciff.gz", **without_opencl).stderr
    assert "skipped: positions, stored text, which CIFF cannot hold" in said
    upend("import", "out.ciff.gz", "-o", "index", **without_opencl)
    assert dump(upend) == dump(upend, "built")
    assert stats(upend) == stats(upend, "built")
    assert exported(upend) == gzip.decompress((upend.folder / "out.ciff.gz").read_bytes())
    assert upend("lookup", "index", "蚁蚂").stdout == b"line\\nbreak\t1\n"

    upend("import", "out.ciff.gz", "-o", "same", *analysis)
    for option in (
        "--analyzer=standard",
        "--stemmer=german",
        "--stopwords=other.txt",
        "--user-dict=other.txt",
    ):
        said = upend("import", "out.ciff.gz", "-o", "other", option, status=2).stderr
        assert f"{option.split('=')[0]} differs" in said


def test_a_name_that_is_not_utf8_is_refused_before_anything_is_written(upend):
    write(upend.folder, {os.fsdecode(b"in/caf\xe9.txt"): "ant"})
    upend("build", "in", "-o", "index")
    result = upend("export", "index", "--to", "ciff", "-o", "-", status=1)
    assert "'caf\\udce9.txt' is not UTF-8" in result.stderr and not result.stdout
    upend("export", "index", "--to", "ciff", "-o", "new/out.ciff", status=1)
    assert sorted(path.name for path in upend.folder.iterdir()) == ["in", "index"]
    upend("export", "index", "--to", "mtx", "-o", "m.mtx")
    assert (upend.folder / "m.documents.txt").read_bytes() == b"caf\xe9.txt\n"


@pytest.mark.parametrize("tuning", TUNINGS[::2])
def test_a_matrix_has_a_row_for_each_document(upend, tuning):
    load(upend, replace(VARIED, records=[(0, "two\r\nlines", 1), *VARIED.records[1:]]))
    upend("export", "index", "--to", "mtx", "-o", "out", "--threads", 3, tuning=tuning)
    files = {name: data.decode().split("\n")[:-1] for name, data in contents(upend.folder / "out").items()}
    assert files["matrix.terms.txt"] == [term for term, _ in VARIED.lists]
    assert files["matrix.documents.txt"] == ["two\\r\\nlines"] + [name for _, name, _ in VARIED.records[1:]]
    entries = [
        f"{docid + 1} {column} {tf}"
        for column, (_, postings) in enumerate(VARIED.lists, 1)
        for docid, tf in postings
    ]
    assert files["matrix.mtx"][0] == "%%MatrixMarket matrix coordinate integer general"
    assert files["matrix.mtx"][2:] == [f"{len(VARIED.records)} {len(VARIED.lists)} {len(entries)}", *entries]


def test_an_index_without_terms(upend):
    load(upend, Ciff([], [(0, "a", 0)]))
    upend("import", "-", "-o", "again", stdin=exported(upend))
    assert dump(upend, "again") == b""
    upend("export", "again", "--to", "mtx", "-o", "m.mtx")
    assert (upend.folder / "m.mtx").read_text().endswith("\n1 0 0\n")


@pytest.mark.parametrize(
    ("to", "path", "files"),
    [
        ("ciff", "new/a.ciff", ["new/a.ciff"]),
        ("ciff", "a.ciff.zst", ["a.ciff.zst"]),
        ("ciff", "a/", ["a/_SUCCESS", "a/index.ciff"]),
        ("mtx", "a.mtx.gz", ["a.documents.txt", "a.mtx.gz", "a.terms.txt"]),
        ("mtx", "a", ["a/_SUCCESS", "a/matrix.documents.txt", "a/matrix.mtx", "a/matrix.terms.txt"]),
    ],
)
def test_only_overwrite_replaces_an_export(upend, to, path, files):
    load(upend, SMALL)
    command = ("export", "index", "--to", to, "-o", f"out/{path}")
    upend(*command)
    before = contents(upend.folder / "out")
    assert sorted(before) == files and not list(upend.folder.rglob(".*"))
    load(upend, with_list("dog", [(1, 1)]))
    assert "--overwrite" in upend(*command, status=1).stderr
    assert contents(upend.folder / "out") == before
    upend(*command, "--overwrite")
    after = contents(upend.folder / "out")
    assert sorted(after) == files and after != before


def test_overwrite_spares_inputs_and_what_upend_did_not_write(upend):
    load(upend, SMALL)
    upend("export", "index", "--to", "ciff", "-o", "own/")
    write(upend.folder, {"m.terms.txt": "mine", "notes.mtx": "mine", "folder/matrix.mtx": "mine"})
    before = contents(upend.folder)
    for to, path in [("ciff", "in.ciff"), ("mtx", "m.mtx"), ("mtx", "notes.mtx"), ("mtx", "folder")]:
        assert (
            "will not overwrite"
            in upend("export", "index", "--to", to, "-o", path, "--overwrite", status=1).stderr
        )
    assert (
        "the index itself"
        in upend("export", "index", "--to=mtx", "-o", "index/", "--overwrite", status=1).stderr
    )
    assert "holds the input" in upend("import", "own/index.ciff", "-o", "own", "--overwrite", status=1).stderr
    assert "--overwrite" in upend("import", "own/index.ciff", "-o", "index", status=1).stderr
    assert contents(upend.folder) == before


def test_wrong_usage_says_what_is_missing(upend):
    load(upend, SMALL)
    assert "--to ciff" in upend("export", "index", "-o", "a", status=2).stderr
    assert "ciff or mtx" in upend("export", "index", "--to", "csv", "-o", "a", status=2).stderr
    assert "-o NAME.ciff" in upend("export", "index", "--to", "ciff", status=2).stderr
    assert "three files" in upend("export", "index", "--to", "mtx", "-o", "-", status=2).stderr
    assert "-o INDEX" in upend("import", "in.ciff", status=2).stderr


def test_ciff_toolkit_reads_our_file_and_we_read_its(upend):
    reading = pytest.importorskip("ciff_toolkit.read")
    merging = pytest.importorskip("ciff_toolkit.merge")
    load(upend, VARIED_BYTES)
    upend("export", "index", "--to", "ciff", "-o", "out.ciff")
    with reading.CiffReader(upend.folder / "out.ciff") as reader:
        lists = [(entry.term, entry.df, entry.cf) for entry in reader.read_postings_lists()]
        records = [
            (entry.docid, entry.collection_docid, entry.doclength) for entry in reader.read_documents()
        ]
    assert lists == [(term, len(postings), sum(tf for _, tf in postings)) for term, postings in VARIED.lists]
    assert records == VARIED.records
    merging.merge_ciff_files(
        [upend.folder / "out.ciff"], upend.folder / "theirs.ciff.gz", show_progress=False
    )
    upend("import", "theirs.ciff.gz", "-o", "theirs", "--analyzer", "whitespace")
    assert dump(upend, "theirs") == VARIED.dump()


def test_scipy_reads_the_matrix_of_countvectorizer(upend):
    scipy_io = pytest.importorskip("scipy.io")
    vectorizer = pytest.importorskip("sklearn.feature_extraction.text").CountVectorizer(analyzer=str.split)
    expected = vectorizer.fit_transform(texts().values())
    build(upend, texts(), "--analyzer", "whitespace")
    upend("export", "built", "--to", "mtx", "-o", "m.mtx.gz")
    matrix = scipy_io.mmread(upend.folder / "m.mtx.gz")
    assert matrix.shape == expected.shape and (matrix.tocsr() != expected).nnz == 0
    assert (upend.folder / "m.terms.txt").read_text().splitlines() == list(vectorizer.get_feature_names_out())
    assert (upend.folder / "m.documents.txt").read_text().splitlines() == list(texts())
