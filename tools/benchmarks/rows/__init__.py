"""What is measured, and the bound that each figure must keep. Each module has the rows of one subject."""

from . import arithmetic, growth, instructions, launches, simt, turnaround

ROWS = (
    *arithmetic.ROWS,
    *instructions.ROWS,
    *turnaround.ROWS,
    *growth.ROWS,
    *launches.ROWS,
    *simt.ROWS,
)
