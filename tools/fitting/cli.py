"""Fits the figures of kernels/calibration/figures.csv to all rows together, and then without each family.

With --write, the figures go to configs/ and to kernels/calibration/left_out.csv, where tools/accuracy finds
them. The exit status is 2 if a workload or a file is at fault.
"""

import argparse
import os
import re
import sys
import time
import tomllib
from collections.abc import Sequence
from pathlib import Path

from calibration.left_out import LEFT_OUT, NO_FAMILY, write_left_out
from calibration.product_files import ProductFiles, Values
from calibration.rows import ROOT, CalibrationError, add_simt_option, load_rows
from calibration.score import mean_over_families
from calibration.simulator import Simulator
from calibration.text import table

from .figures import Figure, load_figures
from .model import LinearModel, saved_slopes
from .search import Search


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/fit", description=__doc__, allow_abbrev=False)
    add_simt_option(parser)
    add = parser.add_argument
    add("--write", action="store_true", help="store the figures, instead of only printing them")
    add("--rounds", type=int, default=1, metavar="N", help="by default 1; with 0, read the last fit's model")
    add(
        "--changed",
        metavar="PATTERN",
        help="measure slopes only for rows whose id holds this regular expression, and for new rows; "
        "the others keep those of the last fit's model",
    )
    add("--from-priors", action="store_true", help="start from the priors instead of the products' figures")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="runs at once; by default one a core")
    add("--aicsim", type=Path, default=Simulator.aicsim, metavar="PATH", help="by default build/bin/aicsim")
    add(
        "--model",
        type=Path,
        metavar="FILE",
        help="where the linear model is kept; by default build/fit-calibration.json or build/fit-simt.json",
    )
    return parser


def _starting_values(figures: Sequence[Figure], files: ProductFiles, from_priors: bool) -> Values:
    entries = [files.entry(figure.name) for figure in figures]
    for figure, entry in zip(figures, entries, strict=True):
        if entries.count(entry) > 1:
            raise CalibrationError(f"{figure.name} shares its entry in {entry.file.name} with another figure")
    return {
        figure.name: figure.prior
        if from_priors and not figure.read_from
        else min(max(files.value(figure.name), figure.low), figure.high)
        for figure in figures
    }


def _fit(options: argparse.Namespace, figures: Sequence[Figure], files: ProductFiles) -> None:
    """Saves the model after every step, so that an interrupted fit is not lost."""
    simulator = Simulator(options.aicsim)
    rows = load_rows(folder=options.folder)
    unchanged = [row for row in rows if not re.search(options.changed or "", row.id)]
    search = Search(
        rows,
        figures,
        lambda row, values: simulator.run(files.with_values(row, values)).predicted,
        files.governs,
        tomllib.loads((options.folder / "scaled_down.toml").read_text(encoding="utf-8")),
        options.jobs,
        saved_slopes(options.model, unchanged) if unchanged else {},
    )
    start = time.monotonic()
    for progress in search.improve(_starting_values(figures, files, options.from_priors), options.rounds):
        progress.model.save(options.model)
        print(
            f"{time.monotonic() - start:4.0f} s: {progress.event}; the cost is {progress.model.cost():.1f}, "
            f"and the mean error over families {mean_over_families(progress.results):.1f}%",
            file=sys.stderr,
        )


def _figures_table(model: LinearModel, files: ProductFiles) -> str:
    lines = []
    for figure in model.figures:
        value = model.values[figure.name]
        numbers = (f"{each:g}" for each in (figure.prior, files.value(figure.name), value))
        remark = "at a bound" if value in (figure.low, figure.high) else ""
        lines.append((*figure.name, *numbers, remark, " ".join(model.informants(figure.name))))
    return table([("product", "figure", "prior", "before", "fitted", "", "felt most by"), *lines], "<<>>><<")


def _write(model: LinearModel, files: ProductFiles, folder: Path) -> None:
    for figure in (figure for figure in model.figures if not figure.read_from):
        value = model.values[figure.name]
        if informants := model.informants(figure.name)[:3]:
            files.write(figure.name, value, "fitted", f"tools/fit, mostly on {', '.join(informants)}")
        else:
            files.write(figure.name, value, "assumed", f"no workload feels it; {figure.prior_source}")
    families = sorted({each.family for each in model.observations})
    by_family = {family: model.left_out(family) for family in families}
    write_left_out({NO_FAMILY: model.values} | by_family, folder / LEFT_OUT)


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if options.jobs < 1 or options.rounds < 0:
        parser.error("--jobs must be at least 1, and --rounds at least 0")
    options.model = options.model or ROOT / "build" / f"fit-{options.folder.name}.json"
    try:
        figures, files = load_figures(options.folder / "figures.csv"), ProductFiles()
        if options.rounds > 0:
            _fit(options, figures, files)
        model = LinearModel.load(options.model, figures)
        print(_figures_table(model, files))
        if options.write:
            _write(model, files, options.folder)
    except re.error as error:
        parser.error(f"'{options.changed}' is not a regular expression: {error}")
    except (CalibrationError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
