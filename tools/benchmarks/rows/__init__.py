"""What is measured, and the bound that each figure must keep. Each module has the rows of one subject."""

from . import arithmetic, growth, instructions, simt, turnaround

ROWS = (
    *arithmetic.ROWS,
    *instructions.ROWS,
    *turnaround.ROWS,
    *growth.ROWS,
    *simt.ROWS,
)
