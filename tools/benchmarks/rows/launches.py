"""Many small launches, as in a decode loop, and their report."""

import sys
from dataclasses import dataclass
from pathlib import Path

from ..workloads import CALIBRATION, PROGRAMS, Sample, Sampler, as_flags, run
from .row import Row, peak_ratio, time_ratio

MANY, FEW = 10_000, 1_000


@dataclass(frozen=True)
class DecodeLoop:
    """The whole of a command on programs/launches.asc. A word in braces stands for a file."""

    command: tuple[str, ...]
    steps: int = MANY
    is_in_one_launch: bool = False

    def prepare(self, aicsim: Path, folder: Path) -> Sampler:
        plugin, report, output = folder / "plugin", folder / "report.json", folder / "output"
        flags = as_flags(f"FILLED STEPS={self.steps} IN_ONE_LAUNCH={int(self.is_in_one_launch)}")
        run([aicsim, "build", PROGRAMS / "launches.asc", "-o", plugin, "-I", CALIBRATION, *flags])
        if "{report}" in self.command:
            run([aicsim, "run", plugin, "--report", report])
        names = {"{aicsim}": aicsim, "{plugin}": plugin, "{report}": report, "{output}": output}

        def sample() -> Sample:
            output.unlink(missing_ok=True)
            return run([names.get(word, word) for word in self.command])[1]

        return sample


def memory_row(name: str, title: str, command: tuple[str, ...]) -> Row:
    return Row(name, title, (DecodeLoop(command, MANY), DecodeLoop(command, FEW)), peak_ratio, 1.05)


RUN = ("{aicsim}", "run", "{plugin}", "--threads", "1")
STALLS = ("{aicsim}", "stalls", "{report}")
LOAD_IN_PYTHON = (sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", "{report}")

ROWS = (
    Row(
        "launches",
        "10,000 launches of 40 small blocks, against the same instructions in one launch",
        (DecodeLoop(RUN), DecodeLoop(RUN, is_in_one_launch=True)),
        time_ratio,
        3,
    ),
    memory_row(
        "memory-report", "Their peak memory with `--report`, against 1,000", (*RUN, "--report", "{output}")
    ),
    memory_row("memory-stalls", "The same for `stalls` on that report", STALLS),
    memory_row("memory-compare", "The same for `compare`", ("{aicsim}", "compare", "{report}")),
    memory_row(
        "memory-sweep", "The same for `sweep`", ("{aicsim}", "sweep", "{report}", "--out", "{output}")
    ),
    Row(
        "read-report",
        "`stalls` on that report, against Python's `json.load`",
        (DecodeLoop(STALLS), DecodeLoop(LOAD_IN_PYTHON)),
        time_ratio,
        2,
    ),
)
