"""Runs a row's workload, and reads from the report what the profiler would have shown."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any

from .rows import PIPES, ROOT, CalibrationError, Row, Times
from .score import Result


def read_times(report: dict[str, Any], takes_slowest_core: bool) -> Times:
    """Of the last launch, since earlier ones only warm the caches."""
    launch = report["launches"][-1]
    clock_mhz = report["product"]["clock_mhz"]
    times = {"task_us": launch["task_us"]}
    for kind, unit in (("aic", "CUBE"), ("aiv", "VECTOR")):  # a coupled core is of both kinds
        cores = [core for core in launch["cores"] if unit in core["pipes"]]
        if not cores:
            continue
        if takes_slowest_core:
            cores = [max(cores, key=itemgetter("cycles"))]
        times[f"{kind}_us"] = fmean(core["cycles"] for core in cores) / clock_mhz
        for column, (owner, pipe) in PIPES.items():
            if owner == kind and pipe in cores[0]["pipes"]:
                times[column] = fmean(core["pipes"][pipe]["active"] for core in cores) / clock_mhz
    return times


def extrapolate(low: tuple[int, Times], high: tuple[int, Times], size: int) -> Times:
    """Along the line through two runs, so that what happens only once is counted only once."""
    (low_size, low_times), (high_size, high_times) = low, high
    steps = (size - low_size) / (high_size - low_size)
    return {column: time + steps * (high_times[column] - time) for column, time in low_times.items()}


@dataclass(frozen=True)
class Simulator:
    aicsim: Path = ROOT / "build" / "bin" / "aicsim"
    overrides: tuple[str, ...] = ()  # KEY=VALUE, applied after a row's own
    shortens: bool = True

    def run_all(self, rows: Iterable[Row], jobs: int) -> list[Result]:
        with ThreadPoolExecutor(jobs) as pool:
            return list(pool.map(self.run, rows))

    def run(self, row: Row) -> Result:
        short = row.shortening if self.shortens else None
        if short is None:
            return Result(row, self._simulate(row, row.defines))
        low, high = (
            (size, self._simulate(row, row.defines | {short.define: str(size)}))
            for size in (short.low, short.high)
        )
        return Result(row, extrapolate(low, high, int(row.defines[short.define])), short)

    def _simulate(self, row: Row, defines: dict[str, str]) -> Times:
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder) / "report.json"
            command = [
                *(str(self.aicsim), "run", str(row.folder / f"{row.family}.asc"), "-p", row.product),
                *("--no-check", "--report", str(report)),
                *(() if row.needs_data else ("--timing-only",)),
                *(f"-D{name}={value}" for name, value in defines.items() if name.isupper()),
                *(f"--set={override}" for override in row.overrides + self.overrides),
                "--",
                *(f"{name}={value}" for name, value in defines.items() if name.islower()),
            ]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            if run.returncode != 0:
                raise CalibrationError(f"{row.id} ended with status {run.returncode}:\n{run.stderr}")
            times = read_times(json.loads(report.read_bytes()), row.takes_slowest_core)
        if ticks := re.search(r"(\d+) ticks", run.stdout):
            times["ticks"] = float(ticks[1])
        return times
