"""`torch.npu`, after the pattern of `torch.cuda`. The one simulated card answers to any device number."""

import contextlib
import ctypes
from collections.abc import Iterator
from types import SimpleNamespace
from typing import NamedTuple, TypeAlias

import torch

from .._backend import Missing, backend, simulator
from .streams import Event, Stream, current_stream, default_stream, set_stream, stream

__all__ = ["Event", "Stream", "current_stream", "default_stream", "set_stream", "stream"]

Device: TypeAlias = torch.device | str | int | None

# These are aclrtDevAttr's values.
_CUBE_CORES, _VECTOR_CORES, _GM_BYTES, _L2_BYTES = 1, 2, 3, 4


class DeviceProperties(NamedTuple):
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int
    L2_cache_size: int


def is_available() -> bool:
    return True


def device_count() -> int:
    return 1


def current_device() -> int:
    return int(backend.aicsim_npu_device())


def set_device(device: Device) -> None:
    named = torch.device("npu", device) if isinstance(device, int) else torch.device(device or "npu")
    if named.type != "npu":
        raise ValueError(f"expected an npu device, found {named}")
    if named.index is not None:
        backend.aicsim_npu_set_device(named.index)


@contextlib.contextmanager
def device(device: Device) -> Iterator[None]:
    former = current_device()
    set_device(device)
    try:
        yield
    finally:
        set_device(former)


def synchronize(device: Device = None) -> None:
    simulator.aclrtSynchronizeDevice()


def get_device_name(device: Device = None) -> str:
    return str(simulator.aclrtGetSocName().decode())


def get_device_properties(device: Device = None) -> DeviceProperties:
    def figure(attribute: int) -> int:
        value = ctypes.c_int64()
        simulator.aclrtGetDeviceInfo(0, attribute, ctypes.byref(value))
        return value.value

    return DeviceProperties(
        get_device_name(), *map(figure, [_GM_BYTES, _CUBE_CORES, _VECTOR_CORES, _L2_BYTES])
    )


def get_device_limit(device: Device = None) -> dict[str, int]:
    properties = get_device_properties()
    return {"cube_core_num": properties.cube_core_num, "vector_core_num": properties.vector_core_num}


def mem_get_info(device: Device = None) -> tuple[int, int]:
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    simulator.aclrtGetMemInfo(0, ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def memory_allocated(device: Device = None) -> int:
    return int(backend.aicsim_npu_allocated())


def max_memory_allocated(device: Device = None) -> int:
    return int(backend.aicsim_npu_peak())


def reset_peak_memory_stats(device: Device = None) -> None:
    backend.aicsim_npu_reset_peak()


# Nothing is cached, so no more is reserved than is allocated.
memory_reserved = memory_allocated
max_memory_reserved = max_memory_allocated
reset_max_memory_allocated = reset_peak_memory_stats


def empty_cache() -> None:
    """There is no cache to empty."""


def init() -> None:
    """The device opens on first use."""


def is_initialized() -> bool:
    return True


def is_current_stream_capturing() -> bool:
    """The stand-in has no graphs to capture."""
    return False


def is_bf16_supported() -> bool:
    """PyTorch's own operators take bfloat16 on every product, since the CPU runs them."""
    return True


# These choose how the vendor's operators are compiled and laid out, and the stand-in has none of those.
config = SimpleNamespace(allow_internal_format=False)
conv = SimpleNamespace(allow_hf32=False)
matmul = SimpleNamespace(allow_hf32=False)


def set_compile_mode(jit_compile: bool = False) -> None:
    pass


def set_option(options: dict[str, str]) -> None:
    pass


# Random numbers come from the CPU's generator.


def manual_seed(seed: int) -> None:
    torch.default_generator.manual_seed(seed)


manual_seed_all = manual_seed


def get_rng_state(device: Device = None) -> torch.Tensor:
    return torch.get_rng_state()


def set_rng_state(state: torch.Tensor, device: Device = None) -> None:
    torch.set_rng_state(state)


def _is_in_bad_fork() -> bool:
    return False


def __getattr__(name: str) -> object:
    raise Missing(f"torch.npu.{name}")
