"""Whether paths stand for Parquet and Arrow files, and for which. The library lists them."""

from __future__ import annotations

import os

from . import _native
from ._errors import InputError, readable
from ._options import InputOptions, Work, encode_input
from ._tables import Table, opener_of

_CACHE_MARKS = ("dataset_info.json", "state.json")
_PAPERS = ("dataset_dict.json", "dataset_infos.json", *_CACHE_MARKS)
_TABLE_ENDINGS = (".parquet", ".arrow", ".arrows", ".feather")


def _may_be_paper(path: str) -> bool:
    name = os.path.basename(path).lower()
    return name.startswith(("readme", "license", "licence", "_")) or name in _PAPERS or name.endswith(".lock")


def _is_no_data(table: str) -> bool:
    """Parquet's summary files have no rows, and `map` leaves copies in a folder of Hugging Face's."""
    folder, name = os.path.split(table)
    is_copy = name.startswith("cache-") and any(
        os.path.exists(os.path.join(folder, mark)) for mark in _CACHE_MARKS
    )
    return is_copy or name in ("_metadata", "_common_metadata")


class DataSet:
    """It has no tables if the paths stand for any other data."""

    def __init__(self, paths: list[str], output: str, options: InputOptions, work: Work) -> None:
        self.tables: list[tuple[str, type[Table]]] = []
        self.root = ""
        self._named = set(paths)
        self._output = os.path.join(os.path.abspath(output), "")
        self._papers = 0
        self._other = ""  # A file that is no table.
        self._has_format = bool(options.get("format"))
        is_filtered = options.get("include") or options.get("exclude")
        try:
            if any(
                self._shows_other_data(path) for path in paths if not (is_filtered and os.path.isdir(path))
            ):
                return
        except OSError:  # The library reports it.
            return
        skipped, note = _native.files(work.encode(), encode_input(options, paths), self._receive)
        papers = f"{self._papers} file{'s' * (self._papers > 1)} beside a data set" if self._papers else ""
        self.skipped = skipped + self._papers
        self.skip_note = ", ".join(filter(None, (readable(note), papers)))

    def refuse_table(self, reject: str) -> None:
        """Raises if the library, which was given the paths, has met a table among them."""
        head, is_table, _ = reject.partition(_native.UPEND_MESSAGE_TABLE)
        if not is_table:
            return
        path = head.rpartition(": ")[0]
        if opener_of(path):
            raise self._mixed(path) from None
        raise InputError(
            f"{path} is a table in an archive, compressed or piped; "
            "unpack it, or choose other files with include= or exclude="
        ) from None

    def _mixed(self, table: str) -> InputError:
        example = f", such as {self._other}" if self._other else ""
        return InputError(
            f"the table {table} cannot be read together with other input{example}; "
            'choose the files with include="*.parquet" or the like, or with exclude='
        )

    def _claims_to_be_table(self, path: str) -> bool:
        return not self._has_format and path.lower().endswith(_TABLE_ENDINGS) and os.path.isfile(path)

    def _is_output(self, path: str) -> bool:
        return os.path.join(os.path.abspath(path), "").startswith(self._output)

    def _shows_other_data(self, path: str) -> bool:
        """Spares most inputs a second listing, which a pipe would not survive. False when in doubt."""
        if path == "-" or path.startswith("@"):
            return True
        if not os.path.isdir(path):
            is_other = os.path.exists(path) and not (self._claims_to_be_table(path) or opener_of(path))
            self._other = path if is_other else ""
            return is_other
        if os.path.exists(os.path.join(path, "upend.manifest")):  # The walk passes over an index.
            return False
        with os.scandir(path) as entries:
            return not self._is_output(path) and any(
                self._shows_other_data(entry.path)
                for entry in entries
                if not (entry.name.startswith(".") or _may_be_paper(entry.name))
                and (entry.is_dir(follow_symlinks=False) or entry.is_file(follow_symlinks=False))
            )

    def _receive(self, file: bytes, root: bytes) -> bool:
        path, self.root = os.fsdecode(file), os.fsdecode(root)
        opener = opener_of(path)
        if path not in self._named and (_is_no_data(path) if opener else _may_be_paper(path)):
            self._papers += 1
        elif opener:
            self.tables.append((os.path.abspath(path), opener))
        elif self._claims_to_be_table(path):
            raise InputError(
                f"{path} is no Parquet or Arrow file: it may be empty, unreadable, or a pointer of Git LFS; "
                "fetch it again, or leave it out with include= or exclude="
            )
        elif not self._is_output(path):
            self._other = path
            if self.tables:
                raise self._mixed(self.tables[0][0])
            return False
        return True
