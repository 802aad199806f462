"""What is measured, and the bound that each figure must keep. Each module has the rows of one subject."""

from . import against_numpy, arithmetic, growth, instructions, launches, patterns, simt, turnaround

ROWS = (
    *arithmetic.ROWS,
    *against_numpy.ROWS,
    *instructions.ROWS,
    *turnaround.ROWS,
    *growth.ROWS,
    *launches.ROWS,
    *patterns.ROWS,
    *simt.ROWS,
)
