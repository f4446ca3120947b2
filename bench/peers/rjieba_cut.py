"""Cut the "contents" of JSON lines with rjieba, and only count the documents and the words.

Each core gets a process and a stretch of the file.

Usage: rjieba_cut.py CORPUS OUT PROCESSES
"""

import json
import multiprocessing
import sys
from pathlib import Path

import orjson
import rjieba


def cut(corpus: Path, start: int, end: int) -> tuple[int, int]:
    documents = words = 0
    with corpus.open("rb", buffering=1 << 20) as lines:
        if start:
            lines.seek(start - 1)
            start += len(lines.readline()) - 1
        for line in lines:
            if start >= end:
                break
            start += len(line)
            documents += 1
            words += len(rjieba.cut(orjson.loads(line)["contents"]))
    return documents, words


def main(corpus: Path, out: Path, processes: int) -> None:
    size = corpus.stat().st_size
    stretches = [(corpus, size * i // processes, size * (i + 1) // processes) for i in range(processes)]
    rjieba.cut("")  # Loads the dictionary once for all.
    with multiprocessing.get_context("fork").Pool(processes) as pool:
        documents, words = map(sum, zip(*pool.starmap(cut, stretches), strict=True))
    out.write_text(json.dumps({"documents": documents, "words": words}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
