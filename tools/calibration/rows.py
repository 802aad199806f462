"""The measurements. kernels/calibration/README.md explains the columns."""

import argparse
import csv
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "kernels" / "calibration"
# A second calibration with the same files. Its fit moves only the figures of SIMT, which no other row feels.
SIMT_WORKLOADS = WORKLOADS / "simt"

# The profiler's columns, as the kind of core and the report's name for the pipe.
PIPES = {
    "aic_mac_us": ("aic", "CUBE"),
    "aic_scalar_us": ("aic", "SCALAR"),
    "aic_mte1_us": ("aic", "MTE1"),
    "aic_mte2_us": ("aic", "MTE2"),
    "aic_fixpipe_us": ("aic", "FIXP"),
    "aiv_vec_us": ("aiv", "VECTOR"),
    "aiv_scalar_us": ("aiv", "SCALAR"),
    "aiv_mte2_us": ("aiv", "MTE2"),
    "aiv_mte3_us": ("aiv", "MTE3"),
}
COLUMNS = ("task_us", "ticks", "aic_us", "aiv_us", *PIPES)

Times = dict[str, float]  # by column


class CalibrationError(Exception):
    """A workload failed, or a file that describes the calibration is wrong."""


@dataclass(frozen=True)
class Shortening:
    """A define in which time is linear, and two small values to extrapolate from."""

    define: str
    low: int
    high: int


@dataclass(frozen=True)
class Row:
    id: str
    suite: str
    family: str
    product: str
    overrides: tuple[str, ...]
    defines: dict[str, str]
    shortening: Shortening | None
    needs_data: bool
    is_quick: bool
    takes_slowest_core: bool
    measured: Times
    folder: Path = WORKLOADS

    @property
    def group(self) -> str:
        """The rows that are scored together."""
        return self.product if self.suite == "large" else self.suite

    @property
    def headline(self) -> str:
        """The column by which the row is judged."""
        return next(column for column in ("ticks", "task_us", "aiv_vec_us") if column in self.measured)


def add_simt_option(parser: argparse.ArgumentParser) -> None:
    """Sets the option `folder`."""
    parser.add_argument(
        "--simt",
        dest="folder",
        action="store_const",
        const=SIMT_WORKLOADS,
        default=WORKLOADS,
        help="take the rows and figures of SIMT, in kernels/calibration/simt",
    )


def _parse_define(word: str) -> tuple[str, str]:
    name, _, value = word.partition("=")
    return name, value or "1"


def _parse_shortening(text: str) -> Shortening:
    define, values = _parse_define(text)
    low, high = values.split(",")
    return Shortening(define, int(low), int(high))


def _parse_row(cells: dict[str, str], folder: Path) -> Row:
    return Row(
        id=cells["id"],
        suite=cells["suite"],
        family=cells["workload"],
        product=cells["product"],
        overrides=tuple(cells["set"].split()),
        defines=dict(map(_parse_define, cells["defines"].split())),
        shortening=_parse_shortening(cells["shortened"]) if cells["shortened"] else None,
        needs_data=cells["needs_data"] == "yes",
        is_quick=cells["quick"] == "yes",
        takes_slowest_core=cells["cores"] == "slowest",
        measured={column: float(cells[column]) for column in COLUMNS if cells.get(column)},
        folder=folder,
    )


def load_rows(pattern: str | re.Pattern[str] = "", folder: Path = WORKLOADS) -> list[Row]:
    """The rows in whose id the regular expression is found."""
    with (folder / "measurements.csv").open(newline="", encoding="utf-8") as file:
        return [
            _parse_row(cells, folder) for cells in csv.DictReader(file) if re.search(pattern, cells["id"])
        ]
