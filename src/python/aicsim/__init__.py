"""Runs Ascend C kernels on NumPy and PyTorch arrays, on a simulated AI Core.

    scale = aicsim.kernel("scale.asc", "scale<half>", defines={"TILE": 4096})
    run = scale[48](x, y, 2.5, {"rows": 64})  # y is updated in place
    run.cycles, run.task_us, run.findings

Kernels run in a process of their own, so nothing that one does can take Python down.
"""

from ._arguments import Struct, Workspace
from ._arrays import Reinterpreted, empty
from ._autotune import Best, Point, autotune
from ._errors import (
    BadInput,
    Disagreement,
    Error,
    Finding,
    Incomplete,
    KernelFault,
    KernelWarning,
    Timeout,
    Unsupported,
)
from ._kernel import Kernel, kernel
from ._operator import Operator, operator
from ._run import Run
from ._tiling import Matrix, Platform, matmul_tiling, platform

__version__ = "0.1.0"

__all__ = [
    "BadInput",
    "Best",
    "Disagreement",
    "Error",
    "Finding",
    "Incomplete",
    "Kernel",
    "KernelFault",
    "KernelWarning",
    "Matrix",
    "Operator",
    "Platform",
    "Point",
    "Reinterpreted",
    "Run",
    "Struct",
    "Timeout",
    "Unsupported",
    "Workspace",
    "autotune",
    "empty",
    "kernel",
    "matmul_tiling",
    "operator",
    "platform",
]
