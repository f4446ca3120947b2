"""Tantivy's side of the search race; suite_search.py describes the queries and the report.

Each thread is a process, so that Python's lock is never contended. The time of the same calls with a query
that matches nothing is taken off, which removes the binding's overhead. But the binding collects through a
MultiCollector, which scores every match: a Rust program would also get Tantivy's block-maximum pruning.
Tantivy fixes k1 and b.

Usage: INDEX QUERIES THREADS SECONDS
"""

import json
import sys
import time
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import tantivy


def parse(schema: tantivy.Schema, shape: str, text: str) -> tantivy.Query:
    if shape == "phrase":
        return tantivy.Query.phrase_query(schema, "contents", text.split())
    occur = tantivy.Occur.Must if shape == "all" else tantivy.Occur.Should
    terms = [tantivy.Query.term_query(schema, "contents", word, index_option="freq") for word in text.split()]
    return tantivy.Query.boolean_query([(occur, term) for term in terms]) if len(terms) > 1 else terms[0]


def seconds_each(searcher: tantivy.Searcher, queries: list[tantivy.Query], k: int, seconds: float) -> float:
    start = time.thread_time()
    asked = 0
    while time.thread_time() - start < seconds:
        for query in queries:
            searcher.search(query, k, False)
        asked += len(queries)
    return (time.thread_time() - start) / asked


def measure(path: str, line: str, seconds: float, share: float) -> tuple[float, int]:
    index = tantivy.Index.open(path)
    searcher = index.searcher()
    _, shape, limit, *texts = line.split("\t")
    first, k = int(share * len(texts)), int(limit)
    queries = [parse(index.schema, shape, text) for text in texts[first:] + texts[:first]]
    hits = sum(len(searcher.search(query, k, False).hits) for query in queries)
    gross = seconds_each(searcher, queries, k, seconds)
    overhead = seconds_each(searcher, [tantivy.Query.empty_query()] * len(queries), k, seconds / 10)
    return 1 / (gross - overhead), hits


def race(path: str, queries: Path, threads: int, seconds: float) -> None:
    rates = {}
    hits = 0
    with Pool(threads) as pool:
        for line in queries.read_text().splitlines():
            parts = pool.map(partial(measure, path, line, seconds), [i / threads for i in range(threads)], 1)
            rates[line.partition("\t")[0]] = round(sum(rate for rate, _ in parts))
            hits += parts[0][1]
    print(json.dumps({"queries_per_second": rates, "hits": hits}))


if __name__ == "__main__":
    race(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
