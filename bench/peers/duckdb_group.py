"""Group 'caller callee' lines as 'callee<TAB>caller|caller|' with DuckDB, from file to file.

Usage: INPUT OUT THREADS MEMORY
"""

import sys
from pathlib import Path

import duckdb

# A table's rowid gives the input order. Numbering the rows as they are read would take one thread.
LOAD = """
    CREATE TABLE calls AS FROM read_csv(
        ?, delim = ' ', quote = '', escape = '', header = false, auto_detect = false,
        columns = {'caller': 'VARCHAR', 'callee': 'VARCHAR'})
"""
# Sorting each list before string_agg joins it is faster than string_agg(caller, '|' ORDER BY rowid).
GROUP = """
    COPY (
        SELECT callee, list_aggregate(
            list_transform(list_sort(list((rowid, caller))), lambda pair: pair[2]), 'string_agg', '|') || '|'
        FROM calls GROUP BY callee ORDER BY callee
    ) TO ? (FORMAT csv, DELIMITER '\t', QUOTE '', HEADER false)
"""


def main(calls: str, out: str, threads: str, memory: str) -> None:
    Path(out).mkdir()
    with duckdb.connect(config={"threads": threads, "memory_limit": memory}) as database:
        database.execute(LOAD, [calls])
        database.execute(GROUP, [f"{out}/part-r-00000"])


if __name__ == "__main__":
    main(*sys.argv[1:])
