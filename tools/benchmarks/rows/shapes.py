"""The add and the product, in the shapes that the rows of several subjects run."""

from dataclasses import replace

from ..workloads import CALIBRATION, Simulated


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


ADD = add_of(8192)
SMALL_TILES = add_of(4096, tile=128, buffers=2)
MATMUL = matmul_of(4096, 24, 1024, 768)
MATMUL_ON_TWO = replace(MATMUL, threads=2)
