"""Importing this module makes `.cuda()` and the common calls of `torch.cuda` use the npu device."""

import torch

from .. import npu

torch.Tensor.cuda = torch.Tensor.npu
torch.nn.Module.cuda = torch.nn.Module.npu
for name in ("Event", "Stream", "current_stream", "empty_cache", "set_device", "stream", "synchronize"):
    setattr(torch.cuda, name, getattr(npu, name))
