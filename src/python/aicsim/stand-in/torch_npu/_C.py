"""The calls of torch_npu's native module that launchers use to get a stream's ACL handle."""

from ._backend import Missing
from .npu import current_stream


def _npu_getCurrentRawStream(device: int = -1) -> int:
    return current_stream().npu_stream


_npu_getCurrentRawStreamNoWait = _npu_getCurrentRawStream


def __getattr__(name: str) -> object:
    raise Missing(f"torch_npu._C.{name}")
