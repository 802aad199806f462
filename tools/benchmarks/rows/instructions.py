"""Many small instructions, where the time goes into the model."""

from dataclasses import replace
from functools import partial

from ..workloads import Sample, Simulated
from .row import EVENTS, Figure, Row, events_for_each, time_ratio
from .shapes import SMALL_TILES, add_of, matmul_of


def timing_only(workload: Simulated) -> Simulated:
    return replace(workload, options=("--timing-only",))


def events_for_each_instruction(ours: Sample, events: Sample) -> Figure:
    return events_for_each(ours.instructions, ours, events)


SCALAR_ROWS = 512
SCALAR_ACCESSES = 3 * SCALAR_ROWS * 8192

ROWS = (
    Row(
        "matmul-timing",
        "Half `Matmul`, 8192 cubed, `--timing-only`, against ten million events",
        (timing_only(matmul_of(8192, 24, 2048, 1536)), EVENTS),
        time_ratio,
        8,
    ),
    Row(
        "instructions-timing",
        "An instruction of an add in tiles of 128, `--timing-only`, against an event",
        (timing_only(SMALL_TILES), EVENTS),
        events_for_each_instruction,
        8,
    ),
    Row(
        "instructions",
        "The same with data and checks",
        (SMALL_TILES, EVENTS),
        events_for_each_instruction,
        20,
    ),
    Row(
        "scalar",
        "A `GetValue` or `SetValue` on UB, against an event",
        (add_of(SCALAR_ROWS, cores=1, tile=4096, more="ON_SCALAR"), EVENTS),
        partial(events_for_each, SCALAR_ACCESSES),
        2,
    ),
)
