"""aicsim's stand-in for torch_npu. It is not Huawei's package, and it needs no card.

Importing it gives PyTorch an `npu` device whose memory is a simulated card's GM, and on which an
extension's Ascend C kernels are simulated. It can be imported only under `python -m aicsim COMMAND`.
"""

import os

if "AICSIM_STAND_IN" not in os.environ:
    raise ImportError("aicsim's stand-in for torch_npu works only under `python -m aicsim COMMAND`")


def _autoload() -> None:
    """`import torch` calls this, which imports the package. It may do so from the next line."""


import torch  # noqa: E402

from . import _C, _backend, _findings, npu, utils  # noqa: E402, F401
from ._findings import Launch, launches  # noqa: E402

__all__ = ["Launch", "get_npu_format", "launches", "npu", "npu_format_cast", "utils"]
__version__ = torch.__version__.partition("+")[0] + "+aicsim"

_FORMAT_NCHW = 0
_FORMAT_ND = 2

torch.utils.rename_privateuse1_backend("npu")
torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
_findings.listen()


def get_npu_format(tensor: torch.Tensor) -> int:
    """Every tensor has PyTorch's own layout, which ACL calls ND."""
    return _FORMAT_ND


def npu_format_cast(tensor: torch.Tensor, acl_format: int) -> torch.Tensor:
    if acl_format not in (_FORMAT_ND, _FORMAT_NCHW):
        raise _backend.Missing(f"tensors of format {acl_format}")
    return tensor


def __getattr__(name: str) -> object:
    raise _backend.Missing(f"torch_npu.{name}")
