"""Chooses the device and makes the inputs of an operator's tests."""

import unittest
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from .. import npu, npu_format_cast

_ANY_FORMAT = -1


def get_npu_device() -> str:
    return f"npu:{npu.current_device()}"


set_npu_device = get_npu_device  # The one card needs no setting.


def SupportedDevices(names: Sequence[str]) -> Any:
    """Skips a test unless the simulated chip's name starts with one of these, such as Ascend910B."""
    return unittest.skipUnless(npu.get_device_name().startswith(tuple(names)), f"needs one of {names}")


def create_common_tensor(item: Sequence[Any], low: float, high: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns a random tensor on the CPU and on the device. `item` is a dtype, a format and a shape."""
    dtype, acl_format, shape = item
    on_cpu = torch.from_numpy(np.random.uniform(low, high, shape).astype(dtype))
    return on_cpu, on_cpu.npu() if acl_format == _ANY_FORMAT else npu_format_cast(on_cpu.npu(), acl_format)
