"""Improves the figures in rounds. Each measures the slopes, and takes the steps that true runs confirm."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby

from calibration.product_files import FigureName, Values
from calibration.rows import Row
from calibration.score import Result

from .figures import Figure
from .model import LinearModel, observe
from .slopes import Predict, SlopeGauge, Slopes

_FIRST_REACH = 0.3  # of the way between a figure's bounds
_STEPS = 4  # the most that are tried with each round's slopes
_LEAST_GAIN = 0.01  # of the cost; a step that gains less follows noise, and the fit would never come to rest


@dataclass(frozen=True)
class Progress:
    event: str
    model: LinearModel  # around the best values so far
    results: list[Result]  # at those values


@dataclass(frozen=True)
class Search:
    rows: Sequence[Row]
    figures: Sequence[Figure]
    predict: Predict
    governs: Callable[[FigureName, Row], bool]
    divisors: Mapping[str, Mapping[str, int]]
    jobs: int = 1
    known: Mapping[str, Slopes] = field(default_factory=dict)  # by row; these are not measured again

    def improve(self, values: Values, rounds: int) -> Iterator[Progress]:
        results = self._run(values)
        slopes: dict[str, Slopes] = {}
        reach = _FIRST_REACH
        for _ in range(rounds):
            slopes = self._measure(values, results, slopes)
            model = LinearModel(self.figures, values, observe(results, slopes))
            yield Progress("measured the slopes", model, results)
            for _ in range(_STEPS):
                tried_values = model.solve(reach)
                enough = model.cost() * (1 - _LEAST_GAIN)
                if model.cost_at(tried_values) >= enough:
                    break
                tried_results = self._run(tried_values)
                tried = LinearModel(self.figures, tried_values, observe(tried_results, slopes))
                if tried.cost() < enough:
                    values, results, model = tried_values, tried_results, tried
                    yield Progress("took a step", model, results)
                else:
                    reach /= 3
                    yield Progress("refused a step", model, results)

    def _run(self, values: Values) -> list[Result]:
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(lambda row: Result(row, self.predict(row, values)), self.rows))

    def _measure(
        self, values: Values, results: Sequence[Result], earlier: dict[str, Slopes]
    ) -> dict[str, Slopes]:
        gauge = SlopeGauge(self.predict, values, self.divisors)
        smooth = [figure for figure in self.figures if not figure.is_rough]

        def measure_alike(alike: Sequence[Result]) -> dict[str, Slopes]:
            slopes = {}
            likely: Collection[FigureName] = ()
            for result in alike:
                row = result.row
                figures = [figure for figure in smooth if self.governs(figure.name, row)]
                likely = slopes[row.id] = gauge.measure(
                    row, result.predicted, figures, earlier.get(row.id, likely)
                )
            return slopes

        unknown = (result for result in results if result.row.id not in self.known)
        batches = [
            list(alike) for _, alike in groupby(unknown, lambda each: (each.row.family, each.row.product))
        ]
        with ThreadPoolExecutor(self.jobs) as pool:
            found = {row: each for batch in pool.map(measure_alike, batches) for row, each in batch.items()}
        return {**self.known, **found}
