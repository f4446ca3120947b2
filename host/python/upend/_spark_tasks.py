"""What Spark's tasks do. An attempt writes only a folder of its own, and its result names that folder."""

from __future__ import annotations

import contextlib
import itertools
import os
import pickle
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from . import _native
from ._errors import Error, InputError, RejectWarning, optional
from ._jobs import Report, build, merge
from ._sources import Source
from ._spark_files import Files
from ._spark_share import Share, choose_device
from ._spark_staging import Staging

# A row without an id gets the number that Spark's monotonically_increasing_id() gives it.
_PARTITION_ROWS = 1 << 33


class Shard(NamedTuple):
    folder: str
    first: int  # The partitions that it holds.
    last: int
    rejected: int  # The lines of its _REJECTS.
    report: Report


def refuse_reject(message: str) -> None:
    raise InputError(f"{message} (without strict, the job would go on)")


def _task() -> Any:
    return optional("pyspark", "a task").TaskContext.get()


class Plan(NamedTuple):
    """What all of a job's tasks are told."""

    staging: Staging
    share: Share
    settings: dict[str, Any]  # Keywords of `build`.

    @contextlib.contextmanager
    def _attempt(self, first: int, last: int) -> Iterator[tuple[str, dict[str, Any]]]:
        """Gives an empty folder, and the options for work."""
        task = _task()
        name = f"partition-{first}" if first == last else f"partitions-{first}-{last}"
        disks = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")
        disk = self.settings.get("tmp") or disks[task.taskAttemptId() % len(disks)] or None
        with (
            self.staging.claim(f"{name}.task-{task.taskAttemptId()}") as folder,
            tempfile.TemporaryDirectory(prefix="upend-", dir=disk) as tmp,
            warnings.catch_warnings(),
        ):
            warnings.simplefilter("ignore", RejectWarning)
            work = {
                "threads": self.settings.get("threads") or task.cpus(),
                "memory": self.settings.get("memory") or self.share.memory_bytes(task.cpus()),
                "tmp": tmp,
                "progress": lambda *_: self.staging.require_open(),
            }
            try:
                yield folder, work
            except Error as error:  # An attempt's folder goes, and its runs with it.
                error.args = (str(error).partition(_native.UPEND_MESSAGE_RUNS_KEPT)[0],)
                raise

    def _build(self, source: Source, **options: Any) -> Shard:
        task = _task()
        number, gpus = task.partitionId(), task.resources().get("gpu")
        with self._attempt(number, number) as (folder, work):
            _native.limit_threads(work["threads"])
            device, note = choose_device(self.settings.get("device", "auto"), gpus.addresses if gpus else [])
            report = build(source, folder, **{**self.settings, **work, **options, "device": device})
        report = report._replace(device_note=note or report.device_note)
        return Shard(folder, number, number, report.rejected, report)

    def build_partition(self, names: list[str], batches: Iterable[Any]) -> Iterator[Any]:
        pyarrow = optional("pyarrow", "a DataFrame")
        named = (pyarrow.RecordBatch.from_arrays(batch.columns, names) for batch in batches)
        head = list(itertools.islice(named, 1))
        if not head:
            return
        number = _task().partitionId()
        rows = pyarrow.RecordBatchReader.from_batches(head[0].schema, itertools.chain([head.pop()], named))
        # Spark may still change the number of partitions, so each is the one shard of its own rows.
        shard = self._build(
            rows, shard=(0, 1), first_row=number * _PARTITION_ROWS, label=f"partition {number}"
        )
        yield pyarrow.RecordBatch.from_pydict({"shard": [pickle.dumps(shard)]})

    def build_stretch(self, files: Files, stretch: tuple[int, int]) -> Shard:
        with files.as_on_driver():
            return self._build(files.paths, shard=stretch, exclude=files.options["exclude"])

    def merge_group(self, shards: list[Shard]) -> Shard:
        if len(shards) == 1:
            return shards[0]
        first, last = shards[0].first, shards[-1].last
        with self._attempt(first, last) as (folder, work):
            on_reject = refuse_reject if self.settings.get("strict") else None
            inputs = [shard.folder for shard in shards]
            report = merge(inputs, folder, partial=True, keep_rejects=True, on_reject=on_reject, **work)
        return Shard(folder, first, last, report.rejected + sum(shard.rejected for shard in shards), report)
