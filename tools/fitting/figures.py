"""The figures to fit. kernels/calibration/README.md explains the columns."""

import csv
from dataclasses import dataclass
from pathlib import Path

from calibration.product_files import FigureName
from calibration.rows import CalibrationError

_TRAITS = {"whole", "rate", "once", "rough"}


@dataclass(frozen=True)
class Figure:
    name: FigureName
    low: float
    high: float
    prior: float  # the value that we would take if there were no rows
    prior_source: str = ""
    is_whole: bool = False
    is_rate: bool = False  # time is linear in its inverse
    is_paid_once: bool = False  # by a launch, whatever its size
    is_rough: bool = False  # time jumps about with it, so it has no slope
    read_from: str = ""  # a family that shows the value directly; the fit moves it only without that family

    def position(self, value: float) -> float:
        """From 0 at the faster bound to 1 at the slower, on a scale in which time is roughly linear."""
        if self.is_rate:
            return (1 / value - 1 / self.high) / (1 / self.low - 1 / self.high)
        return (value - self.low) / (self.high - self.low)

    def value_at(self, position: float) -> float:
        """The inverse of `position`, rounded as a product file holds it."""
        if self.is_rate:
            value = 1 / (1 / self.high + position * (1 / self.low - 1 / self.high))
        else:
            value = self.low + position * (self.high - self.low)
        rounded = round(value) if self.is_whole else round(float(f"{value:.3g}"), 3)
        return min(max(rounded, self.low), self.high)


def _parse_figure(cells: dict[str, str]) -> Figure:
    name = FigureName(cells["product"], cells["key"])
    traits = set(cells["traits"].split())
    if unknown := traits - _TRAITS:
        raise CalibrationError(f"{name}: unknown trait '{min(unknown)}'")
    low, high, prior = (float(cells[column]) for column in ("low", "high", "prior"))
    if low >= high or not low <= prior <= high:
        raise CalibrationError(f"{name}: low must be under high, with the prior between them")
    if "rate" in traits and low <= 0:
        raise CalibrationError(f"{name}: a rate's low bound must be over 0")
    return Figure(
        name,
        low,
        high,
        prior,
        cells["prior_source"],
        is_whole="whole" in traits,
        is_rate="rate" in traits,
        is_paid_once="once" in traits,
        is_rough="rough" in traits,
        read_from=cells["read_from"],
    )


def load_figures(file: Path) -> list[Figure]:
    with file.open(newline="", encoding="utf-8") as stream:
        return [_parse_figure(cells) for cells in csv.DictReader(stream)]
