"""The things that can be timed. Each is prepared once in a scratch folder, and then sampled many times."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Protocol

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"
CALIBRATION = ROOT / "kernels" / "calibration"
PYTHON = sys.executable if find_spec("numpy") else "/usr/bin/python3"  # tools/test installs its NumPy


class BenchError(Exception):
    pass


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: float = 0
    allocated_bytes: float = 0  # by the simulated program
    instructions: float = 0
    note: str = ""


Sampler = Callable[[], Sample]


def run(command: Sequence[str | Path]) -> tuple[str, Sample]:
    """What the command printed, with its wall-clock time and the peak memory of its largest process."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise BenchError(f"{' '.join(map(str, command))} ended with status {process.returncode}:\n{output}")
    return output, Sample(time.perf_counter() - start, usage.ru_maxrss * 1024)


def printed(unit: str, output: str) -> float:
    """The figure on the line that holds only that and the unit."""
    if match := re.search(rf"^([\d.]+) {unit}$", output, re.MULTILINE):
        return float(match[1])
    raise BenchError(f"the program did not print its {unit}:\n{output}")


def as_flags(defines: str) -> list[str]:
    return [f"-D{define}" for define in defines.split()]


@dataclass(frozen=True)
class Native:
    """A baseline in programs/, which times itself."""

    source: str
    package: str  # as pkg-config knows it, or empty
    arguments: tuple[int, ...]

    def build(self, program: Path) -> Sample:
        libraries = run(["pkg-config", "--cflags", "--libs", self.package])[0].split() if self.package else []
        flags = ["-std=c++20", "-O2", "-march=native"]
        compiler = os.environ.get("CXX", "c++")
        return run([compiler, *flags, PROGRAMS / self.source, "-o", program, *libraries])[1]

    def prepare(self, aicsim: Path, folder: Path) -> Sampler:
        program = folder / "baseline"
        self.build(program)

        def sample() -> Sample:
            output, whole = run([program, *map(str, self.arguments)])
            return replace(whole, seconds=printed("seconds", output), note=output.splitlines()[0])

        return sample


@dataclass(frozen=True)
class Compilation:
    """The building of a baseline."""

    program: Native

    def prepare(self, aicsim: Path, folder: Path) -> Sampler:
        return lambda: self.program.build(folder / "baseline")


@dataclass(frozen=True)
class Simulated:
    """A program on the host part of the calibration workloads, timed from launch to synchronisation."""

    source: Path
    defines: str
    options: tuple[str, ...] = ()
    threads: int = 1
    product: str = "a2"

    def prepare(self, aicsim: Path, folder: Path) -> Sampler:
        plugin, report = folder / "plugin", folder / "report.json"
        host = "TIMED" if "--timing-only" in self.options else "TIMED FILLED"
        flags = ["-p", self.product, "-I", str(CALIBRATION), *as_flags(f"{host} {self.defines}")]
        run([aicsim, "build", self.source, "-o", plugin, *flags])
        options = [*self.options, "--threads", str(self.threads), "--report", str(report)]

        def sample() -> Sample:
            output, whole = run([aicsim, "run", plugin, *options])
            return replace(
                whole,
                seconds=printed("seconds", output),
                allocated_bytes=printed("bytes", output),
                instructions=json.loads(report.read_bytes())["launches"][0]["instructions"],
            )

        return sample


@dataclass(frozen=True)
class Rerun:
    """The whole of `aicsim run` on a calibration workload that has run before."""

    source: str
    defines: str
    is_edited: bool

    def prepare(self, aicsim: Path, folder: Path) -> Sampler:
        source = shutil.copytree(CALIBRATION, folder / "sources") / self.source
        original = source.read_text(encoding="utf-8")
        command = [str(aicsim), "run", str(source), "-p", "a2", *as_flags(self.defines)]
        edits = count()
        run(command)

        def sample() -> Sample:
            if self.is_edited:
                source.write_text(f"{original}int edit_number = {next(edits)};\n", encoding="utf-8")
            return run(command)[1]

        return sample


@dataclass(frozen=True)
class FromPython:
    """A measurement of programs/python_calls.py. Its memory is that of Python and the worker, at the end."""

    measurement: str

    def prepare(self, aicsim: Path, folder: Path) -> Sampler:
        package = aicsim.resolve().parents[1] / "share/aicsim/python"
        script = PROGRAMS / "python_calls.py"

        def sample() -> Sample:
            output, _ = run(["env", f"PYTHONPATH={package}", PYTHON, "-B", script, self.measurement])
            return Sample(printed("seconds", output), printed("bytes", output))

        return sample


class Workload(Protocol):
    def prepare(self, aicsim: Path, folder: Path) -> Sampler: ...
