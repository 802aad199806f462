"""What the tests of the Python package share."""

import enum
import importlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import aicsim

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
KERNELS = REPOSITORY / "kernels"
PROBES = HERE / "probes.asc"


class Misdeed(enum.IntEnum):
    """The argument of `misbehave` in probes.asc."""

    NONE, RACE, OVERRUN, DEADLOCK, NULL_POINTER, TRAP, LOOP, PRINT, BARRIERS, IDLE, TWICE = range(11)


def optional_module(name: str) -> Any:
    """Skips the test if the module is missing, unless AICSIM_NEEDS_TORCH says that all must be there."""
    return (
        importlib.import_module(name) if os.environ.get("AICSIM_NEEDS_TORCH") else pytest.importorskip(name)
    )


@cache
def probe(name: str, **options: Any) -> aicsim.Kernel:
    return aicsim.kernel(PROBES, name, **options)


def counting(count: int = 8) -> NDArray[np.int32]:
    return np.arange(count, dtype=np.int32)


def assert_a_call_works() -> None:
    y = np.zeros(8, np.int32)
    probe("step")[1](counting(), y, 8)
    assert y.tolist() == [*range(1, 9)]
