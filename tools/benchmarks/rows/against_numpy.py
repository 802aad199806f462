"""Whole kernels and their inputs, against what a NumPy user would write instead."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..workloads import PROGRAMS, PYTHON, ROOT, Sample, Sampler, Simulated, printed, run
from .row import Row, time_ratio

KERNELS = ROOT / "kernels"
RANDOM_COUNT = 1 << 25


@dataclass(frozen=True)
class NumPy:
    """A function of programs/numpy_baselines.py, on one thread."""

    function: str
    sizes: tuple[int, ...]

    def prepare(self, aicsim: Path, folder: Path) -> Sampler:
        script = PROGRAMS / "numpy_baselines.py"

        def sample() -> Sample:
            output, _ = run(
                ["env", "OPENBLAS_NUM_THREADS=1", PYTHON, script, self.function, *map(str, self.sizes)]
            )
            return Sample(printed("seconds", output), note=output.splitlines()[0])

        return sample


@dataclass(frozen=True)
class RandomTensor:
    """What a large random tensor adds to the whole of `aicsim run` on a launch file."""

    dtype: str

    def prepare(self, aicsim: Path, folder: Path) -> Sampler:
        def command_for(count: int) -> list[str | Path]:
            tensor = {"name": "x", "dtype": self.dtype, "shape": [count], "init": "random"}
            source = str(PROGRAMS / "idle.asc")
            launch = {"format": 1, "source": source, "kernel": "idle", "blocks": 1, "args": [tensor]}
            file = folder / f"{count}.json"
            file.write_text(json.dumps(launch), encoding="utf-8")
            return [aicsim, "run", file, "-p", "a2", "--threads", "1"]

        small, large = command_for(1), command_for(RANDOM_COUNT)
        run(small)
        return lambda: Sample(run(large)[1].seconds - run(small)[1].seconds)


def random_row(dtype: str, title: str) -> Row:
    workloads = RandomTensor(dtype), NumPy(f"random_{dtype}", (RANDOM_COUNT,))
    return Row(f"random-{dtype}", title, workloads, time_ratio, 1.5)


ROWS = (
    Row(
        "rms-norm",
        "The fused RMSNorm, 4096x4096, against NumPy in float32",
        (
            Simulated(KERNELS / "add_rms_norm_quant/add_rms_norm_quant.asc", "ROWS=4096 COLS=4096"),
            NumPy("rms_norm", (4096, 4096)),
        ),
        time_ratio,
        3,
    ),
    Row(
        "attention",
        "Flash attention, 8 heads of 2048x128, against NumPy in float32",
        (
            Simulated(KERNELS / "flash_attention/flash_attention.asc", "HEADS=8 QUERIES=2048 KEYS=2048"),
            NumPy("attention", (8, 2048, 128)),
        ),
        time_ratio,
        2.5,
    ),
    random_row("float16", "Random halves for a launch file, against NumPy's generator"),
    random_row("float32", "The same for floats"),
    random_row("int8", "The same for bytes"),
)
