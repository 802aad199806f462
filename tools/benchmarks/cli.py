"""Times aicsim beside native baselines, and prints the medians as a Markdown table.

The exit status is 1 if a bound is missed, and 2 if nothing could be measured.
"""

import argparse
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from .rows import ROWS
from .rows.row import Figure, Row
from .workloads import ROOT, BenchError, Sample, Workload


def medians(samples: Sequence[Sample]) -> Sample:
    return Sample(
        median(each.seconds for each in samples),
        median(each.peak_bytes for each in samples),
        samples[0].allocated_bytes,
        samples[0].instructions,
        samples[0].note,
    )


def measure(rows: Sequence[Row], aicsim: Path, repeats: int) -> dict[Workload, Sample]:
    """Every round runs each workload once, so that a slow spell of the host hits both sides of a ratio."""
    samples: dict[Workload, list[Sample]] = {each: [] for row in rows for each in row.workloads}
    with tempfile.TemporaryDirectory() as scratch:
        print(f"Building {len(samples)} workloads", file=sys.stderr)
        samplers = {each: each.prepare(aicsim, Path(tempfile.mkdtemp(dir=scratch))) for each in samples}
        for done in range(repeats):
            print(f"Round {done + 1} of {repeats}", file=sys.stderr)
            for workload, sampler in samplers.items():
                samples[workload].append(sampler())
    return {workload: medians(taken) for workload, taken in samples.items()}


def table(figures: Mapping[Row, Figure]) -> str:
    lines = ["| Row | Workload | Measured | From | Bound | Holds |", "|---|---|---|---|---|---|"]
    for row, figure in figures.items():
        bound = f"{'at least' if row.is_floor else 'at most'} {row.bound:g}{row.unit}"
        verdict = "yes" if row.holds(figure) else "**no**"
        cells = (f"`{row.name}`", row.title, f"{figure.value:.3g}{row.unit}", figure.basis, bound, verdict)
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> int:
    names = [row.name for row in ROWS]
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"by default all: {', '.join(names)}")
    add("--repeats", type=int, default=5, metavar="N", help="runs of each workload; 5 by default")
    add(
        "--aicsim",
        type=Path,
        default=ROOT / "build" / "bin" / "aicsim",
        metavar="PATH",
        help="by default build/bin/aicsim",
    )
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if unknown := [name for name in options.rows if name not in names]:
        parser.error(f"there is no row '{unknown[0]}'; the rows are {', '.join(names)}")
    rows = [row for row in ROWS if row.name in options.rows or not options.rows]

    try:
        results = measure(rows, options.aicsim, options.repeats)
    except (BenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    figures = {row: row.figure(*(results[each] for each in row.workloads)) for row in rows}
    print(table(figures))
    if notes := sorted({each.note for each in results.values() if each.note}):
        print(f"\nBaselines: {'; '.join(notes)}.")
    return 0 if all(row.holds(figure) for row, figure in figures.items()) else 1
