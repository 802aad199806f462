"""The rows' errors as a linear function of the figures, and the figures that make those errors least."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from calibration.product_files import FigureName, Values
from calibration.rows import CalibrationError, Row
from calibration.score import Result

from .figures import Figure
from .slopes import Slopes

Array = NDArray[np.float64]

_SPREAD = 0.05  # the error that a right model would still have, as like cards and workloads differ by so much
_SMOOTH = 0.02  # errors cost their square up to this size, and their size beyond it, so no outlier rules
_DETAILS = 0.5  # the weight of a row's times of cores and pipes together, beside 1 for its task time
_PRIOR_SPREAD = 0.5  # of the way between a figure's bounds


@dataclass(frozen=True)
class Observation:
    """One measured time, and how far off its prediction is."""

    family: str
    row: str
    column: str
    is_headline: bool
    weight: float
    error: float  # as a share of the measured time
    slopes: dict[FigureName, float]  # of the error


def observe(results: Sequence[Result], slopes: dict[str, Slopes]) -> list[Observation]:
    """A family's rows share much of their error, so n of them weigh as much as the root of n lone rows."""
    sizes = Counter(result.row.family for result in results)
    observations = []
    for result in results:
        row = result.row
        details = [
            column
            for column in ("aic_us", "aiv_us", *result.busy_pipes)
            if column in row.measured and column != row.headline
        ]
        for column in (row.headline, *details):
            share = 1 if column == row.headline else _DETAILS / len(details)
            observations.append(
                Observation(
                    row.family,
                    row.id,
                    column,
                    is_headline=column == row.headline,
                    weight=share / sizes[row.family] ** 0.5,
                    error=result.error_of(column) / 100,
                    slopes={
                        name: each[column] / row.measured[column] for name, each in slopes[row.id].items()
                    },
                )
            )
    return observations


@dataclass(frozen=True)
class LinearModel:
    figures: Sequence[Figure]
    values: Values  # at which the errors were observed
    observations: Sequence[Observation]

    def cost(self) -> float:
        """What the fit minimises, at the values that were run."""
        return self.cost_at(self.values)

    def cost_at(self, values: Values) -> float:
        """What the slopes promise for other values."""
        return _Cost(self)(replace(self, values=values)._positions())[0]

    def solve(self, reach: float = 1) -> Values:
        """The best values that are at most `reach` of the way between the bounds from the present ones.

        With the whole reach nothing pulls toward those, and a figure that no row feels takes its prior.
        """
        cost, start = _Cost(self), self._positions()
        bounds = [(max(0.0, at - reach), min(1.0, at + reach)) for at in start]

        def best() -> dict[FigureName, float]:
            options = {"ftol": 1e-14, "gtol": 1e-8}
            found = minimize(cost, cost.priors, jac=True, bounds=bounds, method="L-BFGS-B", options=options)
            return {
                each.name: each.value_at(float(at)) for each, at in zip(self.figures, found.x, strict=True)
            }

        def hold(values: Values) -> None:
            for index, figure in enumerate(self.figures):
                if figure.name in values:
                    bounds[index] = (figure.position(values[figure.name]),) * 2

        hold({figure.name: self.values[figure.name] for figure in self.figures if figure.read_from})
        unrounded = best()  # the other figures then make up for the rounding of those with few values
        hold({each.name: unrounded[each.name] for each in self.figures if each.is_whole and each.high <= 30})
        return best()

    def left_out(self, family: str) -> Values:
        """The values that the other families and the priors give."""
        figures = [replace(each, read_from="") if each.read_from == family else each for each in self.figures]
        observations = [each for each in self.observations if each.family != family]
        return LinearModel(figures, self.values, observations).solve()

    def informants(self, name: FigureName) -> list[str]:
        """The families that feel a figure at least a fifth as much as any, the most sensitive first."""
        pulls: dict[str, float] = {}
        for each in self.observations:
            pulls[each.family] = pulls.get(each.family, 0) + each.weight * abs(each.slopes.get(name, 0))
        least = max(pulls.values(), default=0) / 5
        return sorted(
            (family for family in pulls if pulls[family] > least), key=lambda family: -pulls[family]
        )

    def save(self, file: Path) -> None:
        document = {
            "values": {str(name): value for name, value in self.values.items()},
            "observations": [
                vars(each) | {"slopes": {str(name): slope for name, slope in each.slopes.items()}}
                for each in self.observations
            ],
        }
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(document), encoding="utf-8")

    @staticmethod
    def load(file: Path, figures: Sequence[Figure]) -> "LinearModel":
        values, observations = _read(file)
        if values.keys() != {figure.name for figure in figures}:
            raise CalibrationError(f"{file} was made for other figures than those of figures.csv")
        return LinearModel(figures, values, observations)

    def _positions(self) -> Array:
        return np.array([figure.position(self.values[figure.name]) for figure in self.figures])


def saved_slopes(file: Path, rows: Sequence[Row]) -> dict[str, Slopes]:
    """The slopes that a saved model has for these rows. It may have been made for other rows and figures."""
    measured = {row.id: row.measured for row in rows}
    slopes: dict[str, Slopes] = {}
    for each in (each for each in _read(file)[1] if each.row in measured):
        of_row = slopes.setdefault(each.row, {})
        for name, slope in each.slopes.items():
            of_row.setdefault(name, {})[each.column] = slope * measured[each.row][each.column]
    return slopes


def _read(file: Path) -> tuple[Values, list[Observation]]:
    def named(numbers: dict[str, float]) -> dict[FigureName, float]:
        return {FigureName(*name.split()): number for name, number in numbers.items()}

    document = json.loads(file.read_bytes())
    return named(document["values"]), [
        Observation(**each | {"slopes": named(each["slopes"])}) for each in document["observations"]
    ]


class _Cost:
    """The negative log of the figures' probability, and its gradient. It is convex, so it has one minimum."""

    def __init__(self, model: LinearModel) -> None:
        figures, observations = model.figures, model.observations
        self.priors = np.array([figure.position(figure.prior) for figure in figures])
        self._weights = np.array([each.weight for each in observations]) / _SPREAD
        slopes = [[each.slopes.get(figure.name, 0) for figure in figures] for each in observations]
        self._slopes = np.array(slopes).reshape(len(observations), len(figures))
        self._errors_at_0 = (
            np.array([each.error for each in observations]) - self._slopes @ model._positions()
        )

    def __call__(self, positions: Array) -> tuple[float, Array]:
        errors = self._errors_at_0 + self._slopes @ positions
        sizes = np.hypot(errors, _SMOOTH)
        strays = (positions - self.priors) / _PRIOR_SPREAD
        cost = self._weights @ (sizes - _SMOOTH) + strays @ strays / 2
        return float(cost), self._slopes.T @ (self._weights * errors / sizes) + strays / _PRIOR_SPREAD
