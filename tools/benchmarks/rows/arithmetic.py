"""Large vector and matrix work, where the time goes into the data."""

from dataclasses import replace

from ..workloads import PROGRAMS, Native, Sample, Simulated
from .row import Figure, Row, time_ratio
from .shapes import ADD, MATMUL, MATMUL_ON_TWO


def share_of_gain(one: Sample, two: Sample, native_one: Sample, native_two: Sample) -> Figure:
    ours, native = one.seconds / two.seconds, native_one.seconds / native_two.seconds
    return Figure(100 * ours / native, f"a speed-up of {ours:.2f} against {native:.2f}")


NATIVE_ADD = Native("add.cpp", "libhwy", (8192 * 8192, 48, 16384))
SGEMM, SGEMM_ON_TWO = (Native("sgemm.cpp", "openblas", (4096, threads)) for threads in (1, 2))
GELU, GELU_IN_REGISTERS = (
    Simulated(PROGRAMS / "gelu.asc", f"ROWS=2048 IN_REGISTERS={choice}", product="950pr") for choice in (0, 1)
)

ROWS = (
    Row(
        "add-no-check",
        "Half add, 8192x8192, `--no-check`, against the native loop",
        (replace(ADD, options=("--no-check",)), NATIVE_ADD),
        time_ratio,
        1.5,
    ),
    Row("add", "The same with checks", (ADD, NATIVE_ADD), time_ratio, 2.5),
    Row(
        "registers",
        "Float GELU in registers, against the same in UB",
        (GELU_IN_REGISTERS, GELU),
        time_ratio,
        3,
    ),
    Row("matmul", "Half `Matmul`, 4096 cubed, against sgemm", (MATMUL, SGEMM), time_ratio, 1.5),
    Row(
        "matmul-threads",
        "Its gain from a second thread, against sgemm's",
        (MATMUL, MATMUL_ON_TWO, SGEMM, SGEMM_ON_TWO),
        share_of_gain,
        85,
        "%",
        is_floor=True,
    ),
)
