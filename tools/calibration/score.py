"""How far predictions are from measurements. Errors are in percent of the measurement."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from .rows import PIPES, Row, Shortening, Times

BUSY_SHARE = 0.1  # of the task, above which a pipe is scored
CLEAR_RATIO = 1.1  # of two measurements, above which their order is scored


@dataclass(frozen=True)
class Result:
    row: Row
    predicted: Times
    shortening: Shortening | None = None  # if the prediction was extrapolated

    def error_of(self, column: str) -> float:
        return 100 * (self.predicted[column] / self.row.measured[column] - 1)

    @property
    def error(self) -> float:
        return self.error_of(self.row.headline)

    @property
    def measurement(self) -> float:
        return self.row.measured[self.row.headline]

    @property
    def prediction(self) -> float:
        return self.predicted[self.row.headline]

    @property
    def busy_pipes(self) -> list[str]:
        measured = self.row.measured
        return [pipe for pipe in PIPES if measured.get(pipe, 0) > BUSY_SHARE * self.measurement]


@dataclass(frozen=True)
class Score:
    rows: int
    mean_error: float
    worst: Result
    pipe_error: float | None  # the mean over the busy pipes of all rows
    pairs: int  # variants of a family whose measurements clearly differ
    misordered: list[tuple[Result, Result]]  # the one that is faster on silicon first

    @property
    def figures(self) -> dict[str, float]:
        """What a bound may limit."""
        figures = {
            "mean_error": self.mean_error,
            "worst_error": abs(self.worst.error),
            "misordered": len(self.misordered),
        }
        return figures if self.pipe_error is None else figures | {"pipe_error": self.pipe_error}


def score(results: Sequence[Result]) -> Score:
    pipe_errors = [abs(result.error_of(pipe)) for result in results for pipe in result.busy_pipes]
    pairs = [
        (fast, slow)
        for fast, slow in combinations(sorted(results, key=lambda result: result.measurement), 2)
        if fast.row.family == slow.row.family and slow.measurement > CLEAR_RATIO * fast.measurement
    ]
    return Score(
        rows=len(results),
        mean_error=fmean(abs(result.error) for result in results),
        worst=max(results, key=lambda result: abs(result.error)),
        pipe_error=fmean(pipe_errors) if pipe_errors else None,
        pairs=len(pairs),
        misordered=[(fast, slow) for fast, slow in pairs if fast.prediction >= slow.prediction],
    )


def summarize(results: Sequence[Result]) -> dict[str, Score]:
    """A score for each group of rows."""
    groups = dict.fromkeys(result.row.group for result in results)
    return {group: score([result for result in results if result.row.group == group]) for group in groups}


def mean_over_families(results: Sequence[Result]) -> float:
    """The mean of the families' mean errors, so that a long table does not outweigh a short one."""
    families = {result.row.family for result in results}
    return fmean(fmean(abs(each.error) for each in results if each.row.family == name) for name in families)


def broken_bounds(scores: dict[str, Score], bounds: dict[str, dict[str, float]]) -> list[str]:
    return [
        f"{name} of {group} is {scores[group].figures[name]:.1f}, above its bound of {bound}"
        for group, limits in bounds.items()
        for name, bound in limits.items()
        if group in scores and scores[group].figures.get(name, 0) > bound
    ]
