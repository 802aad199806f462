"""Tests the extension, once it has been built in build/. Nothing here knows of aicsim."""

from pathlib import Path

import pytest
import torch
import torch_npu  # noqa: F401

torch.ops.load_library(Path(__file__).parent / "build/libscale.so")


@pytest.mark.parametrize("length", [1, 1000, 100_000])
def test_scale(length: int) -> None:
    x = torch.randn(length)
    torch.testing.assert_close(torch.ops.demo.scale(x.npu(), 2.5).cpu(), x * 2.5)
