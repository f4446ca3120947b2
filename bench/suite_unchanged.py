"""Whether dumps and search results equal those of an older upend, which $UPEND_BEFORE names.

Each binary builds an index of its own. A difference is the row's error.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from contenders import UPEND, checksum
from install import corpus
from queries import topics
from rows import Bar, Command, Job, Lazy, Row

QUERIES = ('"part of the"', "+point +of -order", "(type OR value) AND NOT the", "con*", '"of the" 文件 ré*')
SHAPES = ("combining-marks", "escapes", "long-terms", "shared-prefix", "distinct-terms", "colliding-terms")
CASES: dict[str, Command] = {
    **{f"{name}.jsonl": () for name in ("linux", "gcide", "sources", "translations")},
    **{name: () for name in ("sources.csv", "sources.trec", "javadoc-html", "western-latin1.warc")},
    "translations-gb18030.jsonl": ("--encoding", "gb18030", "--analyzer", "english"),
    "translations-utf-16.jsonl": ("--stemmer", "german"),
    "zh-debian.jsonl": ("--analyzer", "chinese"),
    "kdoc": ("--analyzer", "whitespace"),
    **{f"shape-{name}.jsonl": () for name in SHAPES},
}
SCRIPT = """
    "$0" build "${@:2}" --positions --store --allow-rejects --quiet -o index
    for order in doc name reverse count; do "$0" dump index --order $order --quiet | cksum; done
    "$0" dump index --stage counts --quiet | cksum
    "$0" search index --topics "$1" --quiet | cksum
    while read -r query; do "$0" search index -k 100 --json -- "$query"; done <<<"$QUERIES"
    "$0" lookup index of"""


def answers(name: str, binary: Path, source: Lazy, options: Command) -> Job:
    command = [
        "bash",
        "-eo",
        "pipefail",
        "-c",
        SCRIPT,
        binary,
        topics(corpus("gcide.jsonl")),
        source,
        *options,
    ]
    return Job(name, command, source, checksum, environment={"QUERIES": "\n".join(QUERIES)})


def rows() -> Iterator[Row]:
    if before := os.environ.get("UPEND_BEFORE"):
        for name, options in CASES.items():
            ours = answers("upend", UPEND, corpus(name), options)
            older = answers("the older upend", Path(before).absolute(), corpus(name), options)
            yield Row(f"unchanged/{name}", ours, [older], Bar(), on_request=True)
