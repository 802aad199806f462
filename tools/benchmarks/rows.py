"""What is measured, and the bound that each figure must keep."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .workloads import CALIBRATION, PROGRAMS, FromPython, Native, Rerun, Sample, Simulated, Workload

MB = 1e6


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
    unit: str
    is_floor: bool = False

    def holds(self, figure: Figure) -> bool:
        return figure.value >= self.bound if self.is_floor else figure.value <= self.bound


def duration(ours: Sample) -> Figure:
    return Figure(ours.seconds)


def time_ratio(ours: Sample, baseline: Sample) -> Figure:
    return Figure(ours.seconds / baseline.seconds, f"{ours.seconds:.3g} s against {baseline.seconds:.3g} s")


def share_of_gain(one: Sample, two: Sample, native_one: Sample, native_two: Sample) -> Figure:
    ours, native = one.seconds / two.seconds, native_one.seconds / native_two.seconds
    return Figure(100 * ours / native, f"a speed-up of {ours:.2f} against {native:.2f}")


def rate(amount: float, ours: Sample) -> Figure:
    return Figure(amount / ours.seconds / 1e6, f"{amount:,.0f} in {ours.seconds:.3g} s")


def instruction_rate(ours: Sample) -> Figure:
    return rate(ours.instructions, ours)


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


def add_of(rows: int, cores: int = 48, tile: int = 16384, buffers: int = 1, more: str = "") -> Simulated:
    places = " ".join(
        f"{operand}_AT=" + ",".join(str(2 * tile * (3 * slot + index)) for slot in range(buffers))
        for index, operand in enumerate("XYZ")
    )
    defines = f"ROWS={rows} COLS=8192 BLOCKS={cores} TILE={tile} {places} {more}"
    return Simulated(CALIBRATION / "add.asc", defines)


def matmul_of(size: int, cores: int, share_rows: int, share_columns: int) -> Simulated:
    return Simulated(
        CALIBRATION / "matmul.asc",
        f"ROWS={size} COLS={size} DEPTH={size} BLOCKS={cores} SHARE_ROWS={share_rows} "
        f"SHARE_COLS={share_columns} TILE_ROWS=128 TILE_COLS=256 TILE_DEPTH=64 A_STEP=2 B_STEP=4 "
        "CONFIG=CFG_MDL",
    )


def tiles_of(rows: int, columns: int, tile_columns: int, passes: int = 1) -> Simulated:
    defines = f"ROWS={rows} COLS={columns} TILE_COLS={tile_columns} PASSES={passes}"
    return Simulated(PROGRAMS / "tiles.asc", defines)


def timing_only(workload: Simulated) -> Simulated:
    return replace(workload, options=("--timing-only",))


ADD = add_of(8192)
NATIVE_ADD = Native("add.cpp", "libhwy", (8192 * 8192, 48, 16384))
SMALL_TILES = add_of(4096, tile=128, buffers=2)
SCALAR_ROWS = 512
SCALAR_ACCESSES = 3 * SCALAR_ROWS * 8192
MATMUL = matmul_of(4096, 24, 1024, 768)
MATMUL_ON_TWO = replace(MATMUL, threads=2)
SGEMM, SGEMM_ON_TWO = (Native("sgemm.cpp", "openblas", (4096, threads)) for threads in (1, 2))
EDITED_ADD = Rerun("add.asc", add_of(8, cores=8, tile=4096, more="CHECK").defines, is_edited=True)
EDITED_MATMUL = Rerun("matmul.asc", matmul_of(256, 2, 128, 256).defines + " CHECK", is_edited=True)
STRIDED, UNALIGNED = (4096, 64), (4099, 37)  # the columns of the matrix and of a tile
GELU, GELU_IN_REGISTERS = (
    Simulated(PROGRAMS / "gelu.asc", f"ROWS=2048 IN_REGISTERS={choice}", product="950pr") for choice in (0, 1)
)
PER_SECOND = " million a second"
SIMT_KERNELS = CALIBRATION.parent / "simt"
GATHERED = 1 << 23
GATHER, SMALL_GATHER = (
    Simulated(SIMT_KERNELS / "gather.asc", f"COUNT={count}", product="950pr")
    for count in (GATHERED, GATHERED // 10)
)

ROWS = (
    Row(
        "add-no-check",
        "Half add, 8192x8192, `--no-check`, against the native loop",
        (replace(ADD, options=("--no-check",)), NATIVE_ADD),
        time_ratio,
        1.5,
        "x",
    ),
    Row("add", "The same with checks", (ADD, NATIVE_ADD), time_ratio, 2.5, "x"),
    Row(
        "registers",
        "Float GELU in registers, against the same in UB",
        (GELU_IN_REGISTERS, GELU),
        time_ratio,
        3,
        "x",
    ),
    Row("matmul", "Half `Matmul`, 4096 cubed, against sgemm", (MATMUL, SGEMM), time_ratio, 2, "x"),
    Row(
        "matmul-threads",
        "Its gain from a second thread, against sgemm's",
        (MATMUL, MATMUL_ON_TWO, SGEMM, SGEMM_ON_TWO),
        share_of_gain,
        85,
        "%",
        is_floor=True,
    ),
    Row(
        "matmul-timing",
        "Half `Matmul`, 8192 cubed, `--timing-only`",
        (timing_only(matmul_of(8192, 24, 2048, 1536)),),
        duration,
        2,
        " s",
    ),
    Row(
        "instructions-timing",
        "Instructions of an add in tiles of 128, `--timing-only`",
        (timing_only(SMALL_TILES),),
        instruction_rate,
        5,
        PER_SECOND,
        is_floor=True,
    ),
    Row(
        "instructions",
        "The same with data and checks",
        (SMALL_TILES,),
        instruction_rate,
        2,
        PER_SECOND,
        is_floor=True,
    ),
    Row(
        "scalar",
        "`GetValue` and `SetValue` on UB, one core",
        (add_of(SCALAR_ROWS, cores=1, tile=4096, more="ON_SCALAR"),),
        lambda ours: rate(SCALAR_ACCESSES, ours),
        20,
        PER_SECOND,
        is_floor=True,
    ),
    Row("edit", "Edit a kernel and run it", (EDITED_ADD,), duration, 1.5, " s"),
    Row("edit-matmul", "The same with `Matmul`", (EDITED_MATMUL,), duration, 3, " s"),
    Row("unchanged", "Run it unchanged", (replace(EDITED_ADD, is_edited=False),), duration, 0.1, " s"),
    Row(
        "python-call",
        "A small call from Python",
        (FromPython("small"),),
        lambda ours: Figure(1000 * ours.seconds),
        5,
        " ms",
    ),
    Row(
        "python-array",
        "What an array of 256 MiB adds, against copying it in and out",
        (FromPython("large"), FromPython("copies")),
        time_ratio,
        2,
        "x",
    ),
    Row(
        "python-memory",
        "Memory after 10,000 more calls",
        (FromPython("many"), FromPython("small")),
        peak_ratio,
        1.02,
        "x",
    ),
    Row("memory-add", "Peak memory of the add, of its allowance", (ADD,), share_of_allowance, 100, "%"),
    Row("memory-tiles", "The same in tiles of 128", (SMALL_TILES,), share_of_allowance, 100, "%"),
    Row("memory-matmul", "The same for `Matmul`", (MATMUL_ON_TWO,), share_of_allowance, 100, "%"),
    Row(
        "memory-unaligned",
        "The same for the unaligned copy",
        (tiles_of(30720, *UNALIGNED),),
        share_of_allowance,
        100,
        "%",
    ),
    Row(
        "memory-passes",
        "Peak memory for ten times the instructions",
        (tiles_of(3072, *UNALIGNED, passes=10), tiles_of(3072, *UNALIGNED)),
        peak_ratio,
        1.05,
        "x",
    ),
    Row(
        "tenfold-add", "Time for ten times the data: add", (add_of(30720), add_of(3072)), time_ratio, 11, "x"
    ),
    Row(
        "tenfold-strided",
        "The same for a strided copy",
        (tiles_of(30720, *STRIDED), tiles_of(3072, *STRIDED)),
        time_ratio,
        11,
        "x",
    ),
    Row(
        "tenfold-unaligned",
        "The same for an unaligned copy",
        (tiles_of(30720, *UNALIGNED), tiles_of(3072, *UNALIGNED)),
        time_ratio,
        11,
        "x",
    ),
    Row(
        "simt-gather",
        "A SIMT gather, for each thread",
        (GATHER,),
        lambda ours: Figure(1e9 * ours.seconds / GATHERED, f"{GATHERED:,} threads in {ours.seconds:.3g} s"),
        150,
        " ns",
    ),
    Row("tenfold-simt", "Time for ten times the threads", (GATHER, SMALL_GATHER), time_ratio, 11, "x"),
    Row(
        "memory-simt",
        "Peak memory of blocks of 2,048 threads with a barrier, on all cores",
        (Simulated(SIMT_KERNELS / "transpose.asc", "SIZE=1024", product="950pr"),),
        lambda ours: Figure(ours.peak_bytes / MB),
        500,
        " MB",
    ),
)
