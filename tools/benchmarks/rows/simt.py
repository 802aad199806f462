"""The 950's threads."""

from functools import partial

from ..workloads import ROOT, Simulated
from .row import EVENTS, MB, Figure, Row, events_for_each, time_ratio

KERNELS = ROOT / "kernels" / "simt"
GATHERED = 1 << 23
GATHER, SMALL_GATHER = (
    Simulated(KERNELS / "gather.asc", f"COUNT={count}", product="950pr")
    for count in (GATHERED, GATHERED // 10)
)

ROWS = (
    Row(
        "simt-gather",
        "A thread of a SIMT gather, against an event",
        (GATHER, EVENTS),
        partial(events_for_each, GATHERED),
        6.1,
    ),
    Row("tenfold-simt", "Time for ten times the threads", (GATHER, SMALL_GATHER), time_ratio, 11),
    Row(
        "memory-simt",
        "Peak memory of blocks of 2,048 threads with a barrier, on all cores",
        (Simulated(KERNELS / "transpose.asc", "SIZE=1024", product="950pr"),),
        lambda ours: Figure(ours.peak_bytes / MB),
        500,
        " MB",
    ),
)
