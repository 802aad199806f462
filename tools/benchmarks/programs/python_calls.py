"""Times calls through the Python package. The one argument names the measurement."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

import aicsim

SOURCE = Path(__file__).resolve().parents[3] / "kernels/launch/scale_rows.asc"
ROWS, COLUMNS = 8, 128
LARGE_BYTES = 256 << 20


def call_on(x: NDArray[np.float16]) -> Callable[[], object]:
    """The kernel scales a row on each of eight cores, however large x is."""
    scale = aicsim.kernel(SOURCE, "scale_rows<half>")
    y = np.zeros((ROWS, COLUMNS), np.float16)
    return lambda: scale[ROWS](x, y, 2.5, {"rows": ROWS, "columns": COLUMNS})


def seconds_of(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times[1:])


def resident_bytes(process: int) -> int:
    """Of the process and all its descendants."""
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(resident_bytes(int(child)) for child in children)


def main(what: str) -> None:
    small = call_on(np.ones((ROWS, COLUMNS), np.float16))
    seconds = seconds_of(small, 200)
    if what in ("large", "copies"):
        x = np.ones(LARGE_BYTES // 2, np.float16)
        if what == "large":
            seconds = seconds_of(call_on(x), 3) - seconds
        else:
            seconds = seconds_of(lambda: np.copyto(x, x.copy()), 3)
    if what == "process":
        seconds = seconds_of(lambda: subprocess.run(["true"], check=True), 200)
    if what == "many":
        for _ in range(10_000):
            small()
    print(f"{seconds:f} seconds\n{resident_bytes(os.getpid())} bytes")


if __name__ == "__main__":
    main(sys.argv[1])
