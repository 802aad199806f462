"""Runs the workloads of kernels/calibration, and prints predicted against measured times.

The exit status is 1 if --quick breaks a bound, and 2 if nothing could be scored.
"""

import argparse
import os
import re
import sys
import tomllib
from pathlib import Path

from .left_out import LEFT_OUT, read_left_out, with_families_left_out
from .plot import scatter_plot
from .product_files import ProductFiles
from .rows import ROOT, CalibrationError, add_simt_option, load_rows
from .score import broken_bounds, summarize
from .simulator import Simulator
from .text import families_table, results_table, summary_table


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/accuracy", description=__doc__, allow_abbrev=False)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("pattern", nargs="?", help="only rows whose id holds this regular expression")
    choice.add_argument("--quick", action="store_true", help="a subset, held to the bounds in quick.toml")
    add_simt_option(parser)
    add = parser.add_argument
    add("--full", action="store_true", help="run the longest rows whole instead of extrapolating")
    add("--left-out", action="store_true", help="give each family the figures fitted without it")
    add("--brief", action="store_true", help="leave out the lines for cores and pipes")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="override a figure of the products")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="runs at once; by default one a core")
    add("--aicsim", type=Path, default=Simulator.aicsim, metavar="PATH", help="by default build/bin/aicsim")
    add(
        "--plot",
        type=Path,
        nargs="?",
        const=ROOT / "docs" / "reference" / "accuracy.svg",
        metavar="FILE",
        help="draw the scatter plot, by default as docs/reference/accuracy.svg",
    )
    return parser


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        rows = [
            row
            for row in load_rows(options.pattern or "", options.folder)
            if row.is_quick or not options.quick
        ]
    except re.error as error:
        parser.error(f"'{options.pattern}' is not a regular expression: {error}")
    if not rows:
        parser.error(f"no row's id holds '{options.pattern}'")

    try:
        if options.left_out:
            rows = with_families_left_out(rows, read_left_out(options.folder / LEFT_OUT), ProductFiles())
        results = Simulator(options.aicsim, tuple(options.set), not options.full).run_all(rows, options.jobs)
        scores = summarize(results)
        tables = results_table(results, not options.brief), families_table(results), summary_table(scores)
        print(*tables, sep="\n\n")
        if options.plot:
            options.plot.write_text(scatter_plot(results), encoding="utf-8")
    except (CalibrationError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2

    bounds = (
        tomllib.loads((options.folder / "quick.toml").read_text(encoding="utf-8")) if options.quick else {}
    )
    complaints = broken_bounds(scores, bounds)
    for complaint in complaints:
        print(f"error: {complaint}", file=sys.stderr)
    return 1 if complaints else 0
