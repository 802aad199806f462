"""The figures that tools/fit finds without each family: a line for a figure, and a column for a family."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from .product_files import FigureName, ProductFiles, Values
from .rows import CalibrationError, Row

LEFT_OUT = "left_out.csv"
NO_FAMILY = "none"  # the column of the fit to all rows, which the products must match


def write_left_out(by_family: Mapping[str, Values], file: Path) -> None:
    with file.open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream, lineterminator="\n")
        table.writerow(("product", "key", *by_family))
        for name in next(iter(by_family.values())):
            table.writerow((*name, *(f"{values[name]:.9g}" for values in by_family.values())))


def read_left_out(file: Path) -> dict[str, Values]:
    with file.open(newline="", encoding="utf-8") as stream:
        heading, *lines = csv.reader(stream)
    return {
        family: {FigureName(*line[:2]): float(line[column]) for line in lines}
        for column, family in enumerate(heading[2:], start=2)
    }


def with_families_left_out(
    rows: Sequence[Row], by_family: Mapping[str, Values], files: ProductFiles
) -> list[Row]:
    """Each row with the figures that were fitted without its family."""
    if missing := sorted({row.family for row in rows} - by_family.keys()):
        raise CalibrationError(f"{LEFT_OUT} has no column for {', '.join(missing)}; run tools/fit")
    return [files.with_values(row, by_family[row.family]) for row in rows]
