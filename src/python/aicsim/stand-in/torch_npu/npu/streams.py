"""Streams and events. Each task runs as it is queued, but is checked as if it had waited in its stream."""

import contextlib
import ctypes
from collections.abc import Iterator
from typing import Any, Self

import torch

from .._backend import backend


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(
        cls, device: torch.device | str | int | None = None, priority: int = 0, **identity: int
    ) -> Any:
        if identity:
            return super().__new__(cls, **identity)
        named = torch.device("npu", device) if isinstance(device, int) else torch.device(device or "npu")
        return super().__new__(cls, named, priority=priority)

    @property
    def npu_stream(self) -> int:
        """The aclrtStream, for a launch through ctypes."""
        return int(backend.aicsim_npu_stream_handle(self.stream_id))

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_stream)

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event


class Event(torch.Event):  # type: ignore[misc]
    """`elapsed_time` gives the simulated milliseconds of the launches between two events."""

    def __new__(cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> Self:
        event: Self = super().__new__(cls, "npu", enable_timing=enable_timing)
        return event


def _stream_with(stream_id: int) -> Stream:
    device_type = int(torch._C._autograd.DeviceType.PrivateUse1)
    return Stream(stream_id=stream_id, device_index=backend.aicsim_npu_device(), device_type=device_type)


def current_stream(device: object = None) -> Stream:
    return _stream_with(backend.aicsim_npu_stream())


def default_stream(device: object = None) -> Stream:
    return _stream_with(0)


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        backend.aicsim_npu_set_stream(stream.stream_id)


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    former = current_stream()
    set_stream(stream)
    try:
        yield
    finally:
        set_stream(former)
