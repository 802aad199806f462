"""NumPy arrays and PyTorch tensors, as the stretches of memory that the worker copies into GM and back.

PyTorch is never imported here: whoever has a tensor has imported it already.
"""

import ctypes
import math
import operator
import sys
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import BadInput

# Undefined GM holds this byte (kJunk in src/memory/arena.h), and so does a new array from `empty`. A word of
# such an array counts as undefined for as long as it holds only junk, whether Python or a kernel writes it.
_JUNK_WORD = np.uint64(0xCDCDCDCDCDCDCDCD)
_WORD_BYTES = 8

# The words of each array from `empty` that may still hold junk, by their address.
_empties: "weakref.WeakValueDictionary[int, NDArray[np.uint64]]" = weakref.WeakValueDictionary()

# The worker's names for dtypes are NumPy's and PyTorch's with "_t" after them, except for these.
_USUAL_NAMES = {
    "half": "float16",
    "float": "float32",
    "double": "float64",
    "fp8_e4m3fn_t": "float8_e4m3fn",
    "fp8_e5m2_t": "float8_e5m2",
    "fp8_e8m0_t": "float8_e8m0fnu",
}


@dataclass(frozen=True)
class Reinterpreted:
    """An array whose bytes are passed as another tensor.

    It is for a dtype that NumPy and PyTorch lack, such as "int4" or "hifloat8", and for the format and origin
    shape of an operator's tensor. What is left out stays as the array has it.
    """

    array: Any
    dtype: str | None = None
    shape: Sequence[int] | None = None
    format: str | None = None
    origin_format: str | None = None
    origin_shape: Sequence[int] | None = None


@dataclass(eq=False)
class Array:
    """Where an array lies and what it holds. `source` keeps the memory alive."""

    source: Any
    address: int
    size: int
    dtype: str
    shape: list[int]
    layout: dict[str, Any] = field(default_factory=dict)

    def bytes(self) -> memoryview:
        return memory_at(self.address, self.size)

    def overlaps(self, other: "Array") -> bool:
        return max(self.address, other.address) < min(self.address + self.size, other.address + other.size)


def memory_at(address: int, size: int) -> memoryview:
    return (
        memoryview((ctypes.c_ubyte * size).from_address(address)).cast("B")
        if size
        else memoryview(bytearray())
    )


def _is_from_torch(value: object, type_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), type_name, ()))


def is_tensor(value: object) -> bool:
    return _is_from_torch(value, "Tensor")


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray | Reinterpreted) or is_tensor(value)


def dtype_name(dtype: Any) -> str:
    """Takes a dtype of NumPy or PyTorch, or a name that the worker knows."""
    if isinstance(dtype, str) or _is_from_torch(dtype, "dtype"):
        return str(dtype).removeprefix("torch.")
    return np.dtype(dtype).name


def locate(value: Any, label: str) -> Array:
    """Checks that a kernel can work on the array in place. `label` names it in an error."""
    if isinstance(value, Reinterpreted):
        array = locate(value.array, label)
        array.dtype = dtype_name(value.dtype or array.dtype)
        array.shape = array.shape if value.shape is None else list(value.shape)
        stated = {key: getattr(value, key) for key in ("format", "origin_format", "origin_shape")}
        array.layout = {key: item for key, item in stated.items() if item is not None}
        return array
    if is_tensor(value):
        return _locate_tensor(value, label)
    if not isinstance(value, np.ndarray):
        raise BadInput(f"{label} must be a NumPy array or a PyTorch tensor, not {type(value).__name__}")
    if not value.flags.c_contiguous:
        raise BadInput(
            f"{label} is strided, but a kernel sees only dense rows; pass numpy.ascontiguousarray of it, "
            "and read any results from that copy"
        )
    if not value.flags.writeable:
        raise BadInput(f"{label} is read-only, but a kernel may write to any array; pass a copy of it")
    if not value.dtype.isnative or value.dtype.hasobject:
        raise BadInput(f"{label} has the dtype {value.dtype}, which no kernel can read")
    if value.dtype.name in ("int4", "float4_e2m1fn"):
        raise BadInput(
            f"{label} has a byte for each {value.dtype.name}, but a kernel wants two in a byte; pack them, "
            "the first in the low half, and pass aicsim.Reinterpreted(bytes, dtype, shape)"
        )
    if value.dtype.names is not None:  # Records, such as tiling data, go as their bytes.
        return Array(value, value.ctypes.data, value.nbytes, "uint8", [value.nbytes])
    return Array(value, value.ctypes.data, value.nbytes, value.dtype.name, list(value.shape))


def _locate_tensor(tensor: Any, label: str) -> Array:
    if tensor.device.type != "cpu":
        raise BadInput(f"{label} is on the device '{tensor.device}'; pass a tensor on the CPU")
    if tensor.is_nested:
        raise BadInput(f"{label} is a nested tensor; pass its parts as a list, or a padded copy")
    if str(tensor.layout) != "torch.strided" or not tensor.is_contiguous():
        raise BadInput(
            f"{label} is strided or sparse, but a kernel sees only dense rows; pass its contiguous(), "
            "and read any results from that copy"
        )
    if tensor.is_conj() or tensor.is_neg():
        raise BadInput(f"{label} is a lazy conjugate or negation; pass its resolve_conj().resolve_neg()")
    size = tensor.numel() * tensor.element_size()
    if size and tensor.untyped_storage().nbytes() < tensor.storage_offset() * tensor.element_size() + size:
        raise BadInput(f"{label} has no memory for its elements, since its storage was freed or shrunk")
    return Array(tensor, tensor.data_ptr(), size, dtype_name(tensor.dtype), list(tensor.shape))


@contextmanager
def telling_autograd(arrays: Sequence[Array]) -> Iterator[None]:
    """Marks each tensor that needs gradients as modified in place, if the call changed it.

    A backward pass that needs its old values then raises, where it would have given wrong gradients.
    """
    tracked = [
        (each, each.bytes().tobytes())
        for each in arrays
        if is_tensor(each.source) and each.source.requires_grad
    ]
    yield
    for array, before in tracked:
        if array.bytes().tobytes() != before:
            sys.modules["torch"].autograd.graph.increment_version(array.source)


def empty(shape: int | Sequence[int], dtype: Any = np.float32) -> Any:
    """Makes an array whose contents count as undefined until Python or a kernel writes them.

    A kernel that reads the undefined part, or leaves some of it in its output, gets an `uninitialized`
    finding. A PyTorch dtype gives a tensor, and any other a NumPy array. Names such as "bfloat16" need
    ml_dtypes.
    """
    lengths = [operator.index(length) for length in np.atleast_1d(np.array(shape, dtype=object))]
    if any(length < 0 for length in lengths):
        raise BadInput(f"the shape {lengths} has a negative length")
    if _is_from_torch(dtype, "dtype"):
        element_bytes = sys.modules["torch"].empty(0, dtype=dtype).element_size()
    else:
        dtype = _numpy_dtype(dtype)
        element_bytes = dtype.itemsize
    size = math.prod(lengths) * element_bytes
    words = np.full(-(-size // _WORD_BYTES), _JUNK_WORD)
    _empties[words.ctypes.data] = words
    return _typed(words.view(np.uint8)[:size], dtype, lengths)


def _numpy_dtype(dtype: Any) -> "np.dtype[Any]":
    if isinstance(dtype, str) and dtype not in np.sctypeDict:
        with suppress(ImportError):
            import_module("ml_dtypes")  # It teaches NumPy the names of bfloat16 and the 8-bit floats.
    try:
        found: np.dtype[Any] = np.dtype(dtype)
    except TypeError:
        raise BadInput(
            f"NumPy has no dtype {dtype!r}; bfloat16 and the 8-bit floats need ml_dtypes"
        ) from None
    if found.hasobject:
        raise BadInput(f"no kernel can read the dtype {found}")
    return found


def _typed(data: NDArray[np.uint8], dtype: Any, shape: Sequence[int]) -> Any:
    if not _is_from_torch(dtype, "dtype"):
        return data.view(dtype).reshape(shape)
    torch = sys.modules["torch"]
    return torch.from_numpy(data).view(dtype).reshape(shape) if data.size else torch.empty(shape, dtype=dtype)


def _defined_parts(start: int, end: int) -> list[tuple[int, int]]:
    """The offset and size of each part of this memory that holds data."""
    edges = [start]
    for reference in _empties.valuerefs():
        address, words = reference.key, reference()
        if words is None or address >= end or address + words.nbytes <= start:
            continue
        first = max(start - address, 0) // _WORD_BYTES
        is_junk = words[first : -(-(end - address) // _WORD_BYTES)] == _JUNK_WORD
        if is_junk.any():
            changes = np.flatnonzero(np.diff(is_junk, prepend=False, append=False))
            edges += np.clip(address + (first + changes) * _WORD_BYTES, start, end).tolist()
        elif is_junk.size == words.size:
            _empties.pop(address, None)
    edges.append(end)
    return [
        (low - start, high - low) for low, high in zip(edges[::2], edges[1::2], strict=True) if low < high
    ]


class Buffers:
    """The memory of one call. Arrays that overlap share a buffer, so they overlap in GM in the same way."""

    def __init__(self, arrays: Sequence[Array]) -> None:
        self._spans: list[list[int]] = []  # the start and end of each buffer
        self._places: dict[Array, dict[str, int]] = {}
        self._outputs: dict[int, NDArray[np.uint8]] = {}  # the buffers that the worker adds
        # An array without elements overlaps nothing, so those come first, and each gets a buffer.
        for array in sorted(arrays, key=lambda array: array.address if array.size else 0):
            start = array.address if array.size else 0
            if not self._spans or start >= self._spans[-1][1]:
                self._spans.append([start, start])
            span = self._spans[-1]
            span[1] = max(span[1], start + array.size)
            self._places[array] = {"buffer": len(self._spans) - 1, "offset": start - span[0]}

    def describe(self) -> list[dict[str, Any]]:
        return [{"bytes": end - start, "defined": _defined_parts(start, end)} for start, end in self._spans]

    def place_of(self, array: Array) -> dict[str, int]:
        return {**self._places[array], "bytes": array.size}

    def bytes_of(self, buffer: int) -> memoryview:
        start, end = self._spans[buffer]
        return memory_at(start, end - start)

    def bytes_to_write(self, buffer: int, size: int) -> memoryview:
        if buffer < len(self._spans):
            return self.bytes_of(buffer)
        if buffer not in self._outputs:
            self._outputs[buffer] = np.empty(size, np.uint8)
        return self._outputs[buffer].data

    def output(self, buffer: int, dtype: str, shape: Sequence[int], as_tensor: bool) -> Any:
        """A buffer that the worker added, as an array. It stays flat bytes if Python has no such dtype."""
        data = self._outputs.get(buffer, np.empty(0, np.uint8))  # The worker sends nothing for an empty one.
        name = _USUAL_NAMES.get(dtype, dtype.removesuffix("_t"))
        if as_tensor:
            torch = sys.modules["torch"]
            return (
                _typed(data, getattr(torch, name), shape) if hasattr(torch, name) else torch.from_numpy(data)
            )
        try:
            return _typed(data, _numpy_dtype(name), shape)
        except BadInput:
            return data
