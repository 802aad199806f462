"""The base class of an operator's tests. Its comparisons are aicsim's own, and let no element be off."""

import unittest
from typing import Any

import numpy as np
import torch

from .. import _findings

_BFLOAT16_PER_HALF = 8  # bfloat16 has three bits fewer than half.


def _is_array(value: object) -> bool:
    return isinstance(value, torch.Tensor | np.ndarray)


def _on_cpu(value: Any) -> torch.Tensor:
    return value.detach().cpu() if isinstance(value, torch.Tensor) else torch.from_numpy(np.array(value))


class TestCase(unittest.TestCase):
    precision = 1e-5

    def doCleanups(self) -> None:
        self.addCleanup(_findings.check)
        return super().doCleanups()

    def assertRtolEqual(
        self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3, message: str | None = None
    ) -> None:
        """Each pair of floats must be within the tolerance, absolutely or relative to the larger one."""
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            self.assertEqual(len(x), len(y), message)
            for pair in zip(x, y, strict=True):
                self.assertRtolEqual(pair[0], pair[1], prec, prec16, message)
            return
        x, y = _on_cpu(x), _on_cpu(y)
        self.assertEqual(x.dtype, y.dtype, message)
        halves = {torch.float16: prec16, torch.bfloat16: prec16 * _BFLOAT16_PER_HALF}
        tolerance = halves.get(x.dtype, prec) if x.is_floating_point() or x.is_complex() else 0
        self._assert_close(x, y, tolerance, is_relative=True, message=message)

    def assertEqual(self, first: Any, second: Any, msg: Any = None, *, prec: float | None = None) -> None:
        """Also takes tensors and arrays, whose elements must be within `prec` of each other."""
        if isinstance(msg, float):
            prec, msg = msg, None
        if _is_array(first) or _is_array(second) or prec is not None:
            tolerance = self.precision if prec is None else prec
            self._assert_close(_on_cpu(first), _on_cpu(second), tolerance, is_relative=False, message=msg)
        elif (
            isinstance(first, list | tuple)
            and isinstance(second, list | tuple)
            and any(map(_is_array, first))
        ):
            self.assertEqual(len(first), len(second), msg)
            for pair in zip(first, second, strict=True):
                self.assertEqual(pair[0], pair[1], msg)
        else:
            super().assertEqual(first, second, msg)

    def _assert_close(
        self, x: torch.Tensor, y: torch.Tensor, tolerance: float, is_relative: bool, message: str | None
    ) -> None:
        self.assertEqual(tuple(x.shape), tuple(y.shape), message)
        if x.is_floating_point() or x.is_complex() or y.is_floating_point():
            wide = torch.complex128 if x.is_complex() else torch.float64
            x, y = x.to(wide), y.to(wide)
            scale = torch.maximum(x.abs(), y.abs()).clamp(min=1) if is_relative else 1
            agrees = (x == y) | (x.isnan() & y.isnan()) | ((x - y).abs() / scale <= tolerance)
        else:
            agrees = (x.long() - y.long()).abs() <= int(tolerance)
        if not agrees.all():
            first = tuple((~agrees).nonzero()[0].tolist())
            self.fail(
                f"{int((~agrees).sum())} of {x.numel()} elements differ by more than {tolerance:g}; "
                f"the first is {first}: {x[first].item()} and {y[first].item()}"
                + (f": {message}" if message else "")
            )


def run_tests() -> None:
    unittest.main()
