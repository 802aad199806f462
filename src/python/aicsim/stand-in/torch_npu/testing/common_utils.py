"""Makes the inputs of an operator's tests."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from .. import npu_format_cast

_ANY_FORMAT = -1


def create_common_tensor(item: Sequence[Any], low: float, high: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns a random tensor on the CPU and on the device. `item` is a dtype, a format and a shape."""
    dtype, acl_format, shape = item
    on_cpu = torch.from_numpy(np.random.uniform(low, high, shape).astype(dtype))
    return on_cpu, on_cpu.npu() if acl_format == _ANY_FORMAT else npu_format_cast(on_cpu.npu(), acl_format)
