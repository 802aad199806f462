"""Measures how a row's times answer to each figure, in few runs.

Most rows feel few figures. Those that the row before did not feel are therefore all moved in one run, and
told apart only if that run differs. Moving a figure nearly always adds time, so their effects do not cancel.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from calibration.product_files import FigureName, Values
from calibration.rows import Row, Times

from .figures import Figure

Predict = Callable[[Row, Values], Times]
Slopes = dict[FigureName, Times]  # the change of each time from one bound to the other, at the present rate

# Cores that compete make time a rough function of the figures, so a short step would measure only that.
_STEP = 0.1  # of the way between the bounds
_UNFELT = 0.002  # of a row's time, under which a change counts as none


def stepped(figure: Figure, value: float) -> float:
    """A value nearby, on the slower side if the bounds leave room there."""
    position = figure.position(value)
    step = max(_STEP, 1 / (figure.high - figure.low)) if figure.is_whole else _STEP
    direction = 1 if position + step <= 1 + 1e-9 else -1
    while figure.value_at(position + direction * step) == value:  # a whole rate may round back
        step *= 1.5
    return figure.value_at(position + direction * step)


def scaled_down(row: Row, divisors: Mapping[str, int]) -> Row:
    smaller = {name: str(-(-int(row.defines[name]) // divisor)) for name, divisor in divisors.items()}
    return replace(row, defines=row.defines | smaller)


@dataclass(frozen=True)
class SlopeGauge:
    predict: Predict
    values: Values
    divisors: Mapping[str, Mapping[str, int]]  # of a slow family's defines, which make a quicker stand-in

    def measure(
        self, row: Row, times: Times, figures: Sequence[Figure], likely: Collection[FigureName]
    ) -> Slopes:
        """`times` are the row's at the present values. `likely` only decides the number of runs."""
        stand_in = scaled_down(row, self.divisors.get(row.family, {}))
        base = times if stand_in == row else self.predict(stand_in, self.values)
        groups = [[figure] for figure in figures if figure.name in likely]
        groups.append([figure for figure in figures if figure.name not in likely])

        slopes: Slopes = {}
        for figure, changes in (felt for group in groups for felt in self._felt(stand_in, base, group)):
            value = self.values[figure.name]
            step = figure.position(stepped(figure, value)) - figure.position(value)
            slopes[figure.name] = {
                column: change / step * (1 if figure.is_paid_once else _ratio(times[column], base[column]))
                for column, change in changes.items()
            }
        return slopes

    def _felt(self, row: Row, base: Times, group: Sequence[Figure]) -> Iterator[tuple[Figure, Times]]:
        """The figures of the group that change the row's times, and by how much."""
        if not group:
            return
        moved = {figure.name: stepped(figure, self.values[figure.name]) for figure in group}
        times = self.predict(row, {**self.values, **moved})
        changes = {column: times[column] - base[column] for column in row.measured}
        if max(abs(change) for change in changes.values()) < _UNFELT * base[row.headline]:
            return
        if len(group) == 1:
            yield group[0], changes
            return
        size = -(-len(group) // 4)  # halving wastes runs where several figures are felt
        for start in range(0, len(group), size):
            yield from self._felt(row, base, group[start : start + size])


def _ratio(whole: float, part: float) -> float:
    return whole / part if part > 0 else 0
