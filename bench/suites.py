"""Which contenders meet on which input."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import suite_chinese
import suite_containers
import suite_english
import suite_exchange
import suite_formats
import suite_search
from contenders import GROUP_MEMORY, Setup, duckdb, hadoop, lucene, sort_and_awk, tantivy, upend
from install import DATASETS, corpus
from measure import Race

JSONL_CORPORA = ("linux.jsonl", "gcide.jsonl")


def build(setup: Setup) -> Iterator[Race]:
    """upend build against Lucene and Tantivy"""
    for path in map(corpus, JSONL_CORPORA):
        yield Race(path.name, [upend(setup, "build", path), lucene(setup, path), tantivy(setup, path)])


def scaling(setup: Setup) -> Iterator[Race]:
    """all cores against one, a folder against one file, many threads, and a small memory budget"""
    for path in map(corpus, JSONL_CORPORA):
        on_all = replace(upend(setup, "build", path), name=f"{len(setup.cores)} cores")
        yield Race(f"{path.name} by cores", [on_all, replace(on_all, name="1 core", cores=setup.cores[:1])])

    jsonl = upend(setup, "build", corpus("linux.jsonl"))
    tree = upend(setup, "build", corpus("linux"), "--format", "text")
    both = [replace(jsonl, name="linux.jsonl"), replace(tree, name="linux/")]
    yield Race("one file or a folder", both, same_work=False)
    yield Race("linux.jsonl by threads", [jsonl, upend(setup, "build", jsonl.input, "--threads", "16")])
    yield Race("linux.jsonl by memory", [jsonl, upend(setup, "build", jsonl.input, "--memory", "256M")])


def startup(setup: Setup) -> Iterator[Race]:
    """the three-file example with a warm kernel cache and an empty one"""
    warm = replace(upend(setup, "build", DATASETS / "words"), name="warm kernel cache")
    caches = ("XDG_CACHE_HOME", "POCL_CACHE_DIR")
    cold = replace(warm, name="empty kernel cache", empty_folders=caches, warm_up=False)
    yield Race("datasets/words", [warm, cold])


def hadoop_chain(setup: Setup) -> Iterator[Race]:
    """upend invert against two chained Hadoop jobs in local mode"""
    docs = corpus("kdoc")
    yield Race("kdoc/", [upend(setup, "invert", docs, "--analyzer", "whitespace"), hadoop(setup, docs)])


def group(setup: Setup) -> Iterator[Race]:
    """upend group against sort with awk, and DuckDB"""
    for calls in map(corpus, ("calls-uniform.txt", "calls-skewed.txt")):
        ours = upend(setup, "group", calls, "--memory", GROUP_MEMORY)
        yield Race(calls.name, [ours, sort_and_awk(setup, calls), duckdb(setup, calls)])


def text(setup: Setup) -> Iterator[Race]:
    """upend build against upend invert, which writes text"""
    path = corpus("linux.jsonl")
    both = [upend(setup, "build", path), upend(setup, "invert", path)]
    yield Race(path.name, both, same_work=False, show_output_rate=True)


SUITES: dict[str, Callable[[Setup], Iterator[Race]]] = {
    "build": build,
    "scaling": scaling,
    "startup": startup,
    "hadoop": hadoop_chain,
    "group": group,
    "text": text,
    "english": suite_english.english,
    "scripts": suite_english.scripts,
    "chinese": suite_chinese.chinese,
    "compressed": suite_containers.compressed,
    "shards": suite_containers.shards,
    "archives": suite_containers.archives,
    "parsers": suite_formats.parsers,
    "formats": suite_formats.formats,
    "positions": suite_search.positions,
    "search": suite_search.search,
    "exchange": suite_exchange.exchange,
}
DEFAULT_SUITES = ("build", "scaling", "startup")
