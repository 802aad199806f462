"""Finds the fastest of a kernel's variants that give the same output."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _worker
from ._arrays import Array, is_array, locate
from ._errors import BadInput, Disagreement, Error, KernelFault
from ._run import Run, preformatted, warn_of, watcher

# Cores that race through their data caches are reported as cache_coherence.
_RACES = ("race", "cache_coherence")


@dataclass
class Point:
    """One choice of values. `skipped` says why it was not ranked, and is empty if it was."""

    values: dict[str, Any]
    cycles: int | None = None
    task_us: float | None = None
    skipped: str = ""

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.values.items())


class Best(dict[str, Any]):
    """The values of the fastest point. `print(best)` shows the ranking.

    Attributes:
        run: That point's run, whose `cycles` and `task_us` are attributes here too.
        points: Every point, the fastest first and the skipped ones last.
    """

    def __init__(self, run: Run, points: list[Point]) -> None:
        super().__init__(points[0].values)
        self.run = run
        self.cycles = run.cycles
        self.task_us = run.task_us
        self.points = points

    def __str__(self) -> str:
        return _ranking(self.points)

    def _repr_html_(self) -> str:
        """A notebook shows this."""
        return preformatted(str(self))


def _ranking(points: Sequence[Point]) -> str:
    width = max(len(str(point)) for point in points)
    return "\n".join(
        f"{point!s:{width}}  "
        + (
            f"skipped: {point.skipped}"
            if point.skipped
            else f"{point.task_us:9.2f} us {point.cycles:11,} cycles"
        )
        for point in points
    )


@dataclass
class _Snapshot:
    """An array's bytes before a point's first call on it, and after the point."""

    array: Array
    before: bytes | None  # None for an array that the point returned without having passed it
    after: bytes = b""

    def is_changed(self) -> bool:
        return self.after != self.before


_Snapshots = dict[tuple[int, int], _Snapshot]  # by address and size


def _undo(snapshots: _Snapshots, arrays: Sequence[Array]) -> None:
    """Takes back, and forgets, what was written to memory that these arrays share.

    An array that the user's function has refilled since is left as it is.
    """
    met = [
        snapshots.pop(place) for place, each in [*snapshots.items()] if any(map(each.array.overlaps, arrays))
    ]
    for snapshot in reversed([each for each in met if each.array.bytes().tobytes() == each.after]):
        snapshot.array.bytes()[:] = snapshot.before or b""


class _Trial:
    """Runs one point.

    Points often share their arrays. What the last point wrote is therefore undone before the next one sees
    it, or a kernel that works in place would build on it, and one that writes nothing would seem right.
    """

    def __init__(self, point: Point, last: "_Trial | None") -> None:
        self.point = point
        self.runs: list[Run] = []
        self.outputs: list[_Snapshot] = []
        self.snapshots: _Snapshots = {}
        self.left_behind: _Snapshots = {} if last is None else last.leftovers()

    def leftovers(self) -> _Snapshots:
        return self.left_behind | self.snapshots

    def before_call(self, arrays: Sequence[Array]) -> None:
        new = {(array.address, array.size): array for array in arrays}
        new = {place: array for place, array in new.items() if place not in self.snapshots}
        _undo(self.left_behind, list(new.values()))
        self.snapshots |= {place: _Snapshot(array, array.bytes().tobytes()) for place, array in new.items()}

    def after_call(self, run: Run) -> None:
        self.runs.append(run)

    def perform(self, function: Callable[..., Run | None]) -> Run | None:
        token = watcher.set(self)
        try:
            return function(**self.point.values)
        finally:
            watcher.reset(token)
            for snapshot in self.snapshots.values():
                snapshot.after = snapshot.array.bytes().tobytes()

    def keep_outputs(self, values: Iterable[Any]) -> None:
        for array in _arrays_in([values] if is_array(values) else values):
            passed = self.snapshots.get((array.address, array.size))
            self.outputs.append(_Snapshot(array, passed.before if passed else None, array.bytes().tobytes()))
        self.left_behind = {}  # A point that ran to its end has met every array that points share.

    def first_warning(self, kinds: Sequence[str]) -> str:
        warnings = (each for run in self.runs for each in run.findings if each.severity == "warning")
        return next((f"{each.message} [{each.kind}]" for each in warnings if each.kind in kinds), "")


def _arrays_in(values: Iterable[Any]) -> Iterator[Array]:
    for value in values:
        if isinstance(value, list | tuple):
            yield from _arrays_in(value)
        elif value is not None:
            yield locate(value, "autotune: an output")


def _difference(one: _Trial, other: _Trial, tolerance: Mapping[str, float]) -> str:
    """Arrays that neither point changed are inputs, and may differ."""
    if len(one.outputs) != len(other.outputs):
        return f"their number of arrays: {len(one.outputs)} and {len(other.outputs)}"
    for index, (ours, theirs) in enumerate(zip(one.outputs, other.outputs, strict=True)):
        if ours.after == theirs.after or not (ours.is_changed() or theirs.is_changed()):
            continue
        types = [f"{each.array.dtype}{each.array.shape}" for each in (ours, theirs)]
        if types[0] != types[1]:
            return f"outputs[{index}], which is {types[0]} and {types[1]}"
        request: dict[str, Any] = {
            "do": "compare",
            "dtype": ours.array.dtype,
            "shape": ours.array.shape,
            **tolerance,
        }
        if text := _worker.ask(request, ours.after + theirs.after)[0]["value"]:
            return f"outputs[{index}], in {text}"
    return ""


class _Field:
    """Points that compete. Only the first and the fastest keep their arrays."""

    def __init__(self, tolerance: Mapping[str, float]) -> None:
        self.points: list[Point] = []
        self.fastest: tuple[_Trial, Run] | None = None
        self.disagreement = ""
        self._first: _Trial | None = None
        self._tolerance = tolerance

    def add(self, trial: _Trial, run: Run) -> None:
        self.points.append(trial.point)
        self._first = self._first or trial
        if not self.disagreement and (difference := _difference(trial, self._first, self._tolerance)):
            self.disagreement = f"the points {trial.point} and {self._first.point} differ in {difference}"
        if self.fastest is None or run.task_us < self.fastest[1].task_us:
            self.fastest = trial, run


def _points_of(space: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]) -> list[Point]:
    if not isinstance(space, Mapping):
        return [Point(dict(values)) for values in space]
    for name, choices in space.items():
        if isinstance(choices, str) or not isinstance(choices, Iterable):
            raise BadInput(f"autotune: '{name}' needs a list of values, not {choices!r}")
    return [Point(dict(zip(space, values, strict=True))) for values in itertools.product(*space.values())]


def autotune(
    function: Callable[..., Run | None],
    space: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]],
    *,
    outputs: Callable[[Run], Iterable[Any]] = lambda run: run.outputs,
    rtol: float | None = None,
    atol: float | None = None,
) -> Best:
    """Calls `function(**values)` for each point, and returns the values whose run has the least `task_us`.

    A point is skipped if it raises an `aicsim.Error`, warns of a race or returns None. One that warns of
    undefined data is skipped unless all the others do too. The rest must agree on their outputs, or
    `Disagreement` is raised. Points may share arrays: each finds them as the first did, and in the end they
    hold the best point's results.

    Args:
        function: Launches a kernel or an operator, and returns the run.
        space: The values of each name, of which every combination is tried; or a list of points.
        outputs: Picks the arrays to compare, such as to leave out scratch space.
        rtol, atol: The tolerances. By default they are a launch file's for each dtype.
    """
    points = _points_of(space)
    if not points:
        raise BadInput("autotune: there is no point to try")
    tolerance = {
        key: float(value) for key, value in {"rtol": rtol, "atol": atol}.items() if value is not None
    }
    clean, doubtful = _Field(tolerance), _Field(tolerance)
    first_error: Error | None = None
    trial = None
    for point in points:
        trial = _Trial(point, trial)
        try:
            run = trial.perform(function)
        except Error as error:
            causes = [f"{each.message} [{each.kind}]" for each in error.findings if each.severity == "error"]
            point.skipped = [*causes, str(error)][0].partition("\n")[0] or type(error).__name__
            first_error = first_error or error
            continue
        if run is None:
            point.skipped = "the function returned None"
            continue
        if not isinstance(run, Run):
            raise BadInput(f"autotune: the function must return a run, not a {type(run).__name__}")
        point.cycles, point.task_us = run.cycles, run.task_us
        point.skipped = trial.first_warning(_RACES)
        if not point.skipped:
            trial.keep_outputs(outputs(run))
            point.skipped = trial.first_warning(["uninitialized"])
            (doubtful if point.skipped else clean).add(trial, run)

    field = clean if clean.points else doubtful
    if field.fastest is None:
        text = f"autotune: every point was skipped\n{_ranking(points)}"
        if first_error is None:
            raise KernelFault(text)
        raise type(first_error)(text, first_error.report) from first_error
    if field.disagreement:
        raise Disagreement(f"{field.disagreement}; if that is as meant, give autotune rtol, atol or outputs")
    for point in field.points:
        point.skipped = ""
    best, run = field.fastest
    assert trial is not None
    _undo(trial.leftovers(), [each.array for each in best.snapshots.values()])
    for snapshot in best.snapshots.values():
        snapshot.array.bytes()[:] = snapshot.after
    warn_of(run, stacklevel=2)
    return Best(run, sorted(points, key=lambda point: (bool(point.skipped), point.task_us or 0)))
