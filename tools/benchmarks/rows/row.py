"""A row of the table, and the figures that several subjects share."""

from collections.abc import Callable
from dataclasses import dataclass

from ..workloads import Native, Sample, Workload

MB = 1e6
EVENT_COUNT = 10_000_000
EVENTS = Native("events.cpp", "", (EVENT_COUNT,))  # the baseline for work that has no native twin


@dataclass(frozen=True)
class Figure:
    value: float
    basis: str = ""  # what it was worked out from


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    workloads: tuple[Workload, ...]
    figure: Callable[..., Figure]  # of each workload's medians, in order
    bound: float
    unit: str = "x"
    is_floor: bool = False

    def holds(self, figure: Figure) -> bool:
        return figure.value >= self.bound if self.is_floor else figure.value <= self.bound


def time_ratio(ours: Sample, baseline: Sample) -> Figure:
    return Figure(ours.seconds / baseline.seconds, f"{ours.seconds:.3g} s against {baseline.seconds:.3g} s")


def events_for_each(count: float, ours: Sample, events: Sample) -> Figure:
    """How many native events take as long as one of the `count` things that were simulated."""
    each, event = 1e9 * ours.seconds / count, 1e9 * events.seconds / EVENT_COUNT
    return Figure(each / event, f"{each:.3g} ns against {event:.3g} ns")


def share_of_allowance(ours: Sample) -> Figure:
    return Figure(
        100 * ours.peak_bytes / (1.3 * ours.allocated_bytes + 200 * MB),
        f"{ours.peak_bytes / MB:.0f} MB for {ours.allocated_bytes / MB:.0f} MB allocated",
    )


def peak_ratio(long: Sample, short: Sample) -> Figure:
    return Figure(
        long.peak_bytes / short.peak_bytes,
        f"{long.peak_bytes / MB:.0f} MB against {short.peak_bytes / MB:.0f} MB",
    )
