"""Results as Markdown."""

from collections.abc import Sequence
from statistics import median
from typing import cast

from measure import Race, Result


def wall_seconds(result: Result) -> float:
    return median(run.wall_seconds for run in result.runs)


def input_rate(result: Result) -> float:
    return result.runs[0].input_bytes / wall_seconds(result)


def rates(result: Result) -> dict[str, float]:
    runs = [cast("dict[str, float]", run.report["queries_per_second"]) for run in result.runs]
    return {name: median(run[name] for run in runs) for name in runs[0]}


def rate_cells(result: Result, first: Result) -> dict[str, str]:
    """Queries a second, and the first row's over this one's."""
    ours = rates(first)
    cells = {name: f"{rate:,.0f} ({ours[name] / rate:.1f}x)" for name, rate in rates(result).items()}
    return {"Queries a second": result.name, **cells}


def cells(race: Race, result: Result, first: Result) -> dict[str, str]:
    if "queries_per_second" in first.runs[0].report:
        return rate_cells(result, first)
    walls = [run.wall_seconds for run in result.runs]
    output_bytes = median(run.output_bytes for run in result.runs)
    row = {
        "": result.name,
        "Wall s": f"{wall_seconds(result):.3f}",
        "Range s": f"{min(walls):.2f} to {max(walls):.2f}",
        "CPU s": f"{median(run.cpu_seconds for run in result.runs):.2f}",
        "Input MB/s": f"{input_rate(result) / 1e6:.1f}",
        "Peak RSS MiB": f"{median(run.peak_rss_bytes for run in result.runs) / 2**20:.0f}",
        "Output MB": f"{output_bytes / 1e6:.2f}",
    }
    if race.show_output_rate:
        row["Output GB/s"] = f"{output_bytes / wall_seconds(result) / 1e9:.2f}"
    row["Ratio"] = f"{input_rate(first) / input_rate(result):.2f}x"
    return row


def table(race: Race, results: Sequence[Result]) -> str:
    rows = [cells(race, result, results[0]) for result in results]
    header = list(rows[0])
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *(row.values() for row in rows)))
