"""How long a user waits for a small run: after an edit, and in a call from Python."""

from dataclasses import replace

from ..workloads import Compilation, FromPython, Rerun
from .row import EVENTS, Row, peak_ratio, time_ratio
from .shapes import add_of, matmul_of

EDITED_ADD = Rerun("add.asc", add_of(8, cores=8, tile=4096, more="CHECK").defines, is_edited=True)
EDITED_MATMUL = Rerun("matmul.asc", matmul_of(256, 2, 128, 256).defines + " CHECK", is_edited=True)
COMPILATION = Compilation(EVENTS)

ROWS = (
    Row(
        "edit",
        "Edit a kernel and run it, against compiling a small C++ program",
        (EDITED_ADD, COMPILATION),
        time_ratio,
        1.8,
    ),
    Row("edit-matmul", "The same with `Matmul`", (EDITED_MATMUL, COMPILATION), time_ratio, 3.5),
    Row(
        "unchanged", "Run it unchanged", (replace(EDITED_ADD, is_edited=False), COMPILATION), time_ratio, 0.12
    ),
    Row(
        "python-call",
        "A small call from Python, against starting an empty process",
        (FromPython("small"), FromPython("process")),
        time_ratio,
        8,
    ),
    Row(
        "python-array",
        "What an array of 256 MiB adds, against copying it in and out",
        (FromPython("large"), FromPython("copies")),
        time_ratio,
        2,
    ),
    Row(
        "python-memory",
        "Memory after 10,000 more calls",
        (FromPython("many"), FromPython("small")),
        peak_ratio,
        1.02,
    ),
)
