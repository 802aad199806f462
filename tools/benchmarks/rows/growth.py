"""How memory and time grow with the size of a run."""

from ..workloads import PROGRAMS, Simulated
from .row import Row, peak_ratio, share_of_allowance, time_ratio
from .shapes import ADD, MATMUL_ON_TWO, SMALL_TILES, add_of


def tiles_of(rows: int, columns: int, tile_columns: int, passes: int = 1) -> Simulated:
    defines = f"ROWS={rows} COLS={columns} TILE_COLS={tile_columns} PASSES={passes}"
    return Simulated(PROGRAMS / "tiles.asc", defines)


STRIDED, UNALIGNED = (4096, 64), (4099, 37)  # the columns of the matrix and of a tile

ROWS = (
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
    ),
    Row("tenfold-add", "Time for ten times the data: add", (add_of(30720), add_of(3072)), time_ratio, 11),
    Row(
        "tenfold-strided",
        "The same for a strided copy",
        (tiles_of(30720, *STRIDED), tiles_of(3072, *STRIDED)),
        time_ratio,
        11,
    ),
    Row(
        "tenfold-unaligned",
        "The same for an unaligned copy",
        (tiles_of(30720, *UNALIGNED), tiles_of(3072, *UNALIGNED)),
        time_ratio,
        11,
    ),
)
