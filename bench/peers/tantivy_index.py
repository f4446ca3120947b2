"""Index JSON lines of {"id", "contents"} with Tantivy: documents and frequencies, ids stored.

Usage: index CORPUS OUT THREADS BUFFER_MB [positions] | stats OUT
"""

import json
import sys
from pathlib import Path

import orjson
import tantivy


def index(corpus: Path, out: Path, threads: int, buffer_mb: int, positions: bool) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field(
        "contents", tokenizer_name="words", index_option="position" if positions else "freq"
    )
    schema.add_bytes_field("id", stored=True)  # A text field would be indexed too.
    out.mkdir()
    target = tantivy.Index(schema.build(), path=str(out))
    # The default analyzer drops long tokens.
    words = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
    target.register_tokenizer("words", words.build())
    writer = target.writer(heap_size=buffer_mb << 20, num_threads=threads)
    with corpus.open("rb", buffering=1 << 20) as lines:
        for line in lines:
            record = orjson.loads(line)  # Faster on long documents than the writer's own add_json.
            document = tantivy.Document()
            document.add_text("contents", record["contents"])
            document.add_bytes("id", record["id"].encode())
            writer.add_document(document)
    writer.commit()  # Syncs the index to disk.
    writer.wait_merging_threads()


def stats(out: Path) -> None:
    # The binding has no token count, but a segment's postings file opens with that of its first field.
    tokens = sum(int.from_bytes(postings.read_bytes()[:8], "little") for postings in out.glob("*.idx"))
    print(json.dumps({"documents": tantivy.Index.open(str(out)).searcher().num_docs, "tokens": tokens}))


if __name__ == "__main__":
    if sys.argv[1] == "stats":
        stats(Path(sys.argv[2]))
    else:
        index(
            Path(sys.argv[2]),
            Path(sys.argv[3]),
            int(sys.argv[4]),
            int(sys.argv[5]),
            "positions" in sys.argv[6:],
        )
