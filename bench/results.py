"""A row's figures as they are saved, and its verdict."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from measure import Timing
from rows import Bar, Job, Row

NOISE = 1.15


@dataclass(frozen=True)
class Figures:
    job: str
    runs: list[float]
    cpu_seconds: float
    peak_bytes: int
    facts: dict[str, int]

    @property
    def seconds(self) -> float:
        return median(self.runs)


@dataclass(frozen=True)
class Result:
    bar: Bar
    jobs: list[Figures]  # Ours first. Empty if the row could not be measured.
    error: str = ""

    @property
    def ours(self) -> Figures:
        return self.jobs[0]

    @property
    def best(self) -> Figures | None:
        return min(self.jobs[1:], key=lambda other: other.seconds, default=None)

    @property
    def ratio(self) -> float | None:
        if not (best := self.best):
            return None
        shared = (fact for fact in self.bar.per if self.ours.facts.get(fact) and best.facts.get(fact))
        scales = (self.ours.facts[fact] / best.facts[fact] for fact in shared)
        return best.seconds / self.ours.seconds * max(scales, default=1)

    @property
    def margin(self) -> float | None:
        """How many times slower, or larger, upend could be and still reach the bar."""
        margins = []
        if self.ratio and self.bar.least_ratio:
            margins.append(self.ratio / self.bar.least_ratio)
        if self.best and self.bar.most_seconds_behind:
            margins.append((self.best.seconds + self.bar.most_seconds_behind) / self.ours.seconds)
        if self.jobs and self.bar.most_peak_bytes:
            margins.append(self.bar.most_peak_bytes / self.ours.peak_bytes)
        return min(margins, default=None)

    @property
    def is_close(self) -> bool:
        """Whether the ratio is within the noise of its bar, on either side."""
        return bool(
            self.ratio and self.bar.least_ratio and 1 / NOISE < self.ratio / self.bar.least_ratio < NOISE
        )

    @property
    def verdict(self) -> str:
        return "error" if self.error else "" if not self.margin else "met" if self.margin >= 1 else "missed"


def figures(row: Row, job: Job, timing: Timing) -> Figures:
    return Figures(
        job=job.name,
        runs=[round((job.clock or row.clock)(run), 6) for run in timing.runs],
        cpu_seconds=round(median(run.cpu_seconds for run in timing.runs), 4),
        peak_bytes=max(run.peak_bytes for run in timing.runs),
        facts={"input_bytes": timing.input_bytes, "output_bytes": timing.runs[0].output_bytes} | timing.facts,
    )


def result(row: Row, timings: list[Timing]) -> Result:
    pairs = zip([row.ours, *row.others], timings, strict=True)
    return Result(row.bar, [figures(row, job, timing) for job, timing in pairs])


def load(path: Path) -> tuple[str, dict[str, Result]]:
    """The machine and the rows."""
    if not path.exists():
        return "", {}
    saved = json.loads(path.read_text())
    return saved["machine"], {
        name: Result(Bar(**row["bar"]), [Figures(**job) for job in row["jobs"]], row["error"])
        for name, row in saved["rows"].items()
    }


def save(path: Path, machine: str, results: dict[str, Result]) -> None:
    rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(asdict(row))}" for name, row in results.items())
    draft = path.with_suffix(".partial")
    draft.write_text(f'{{"machine": {json.dumps(machine)}, "rows": {{\n{rows}\n}}}}\n')
    draft.replace(path)
