"""Turns a call's arguments into the entries that a launch file would have for them."""

import dataclasses
import enum
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array, Buffers, is_array, is_tensor, locate
from ._errors import BadInput


class Struct(dict[str, Any]):
    """The fields of a struct, with the name of its C++ type.

    A plain dict will do wherever the parameter's type names the struct. This is for a GM_ADDR.
    """

    def __init__(self, type_name: str, fields: Mapping[str, Any]) -> None:
        super().__init__(fields)
        self.type_name = type_name

    def copy(self) -> "Struct":
        return Struct(self.type_name, self)

    def __or__(self, changes: Mapping[str, Any]) -> "Struct":  # type: ignore[override]
        return Struct(self.type_name, {**self, **changes})


@dataclasses.dataclass(frozen=True)
class Workspace:
    """This many bytes of undefined GM, which are neither copied in nor copied back."""

    size: int


def _fields_of(value: Any) -> Mapping[str, Any] | None:
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    return None


def plain(value: Any, label: str) -> Any:
    """The value as JSON can hold it. `label` names it in an error."""
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, np.generic | np.ndarray) or is_tensor(value):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, int | float | str):
        return value
    if (fields := _fields_of(value)) is not None:
        return {str(key): plain(item, f"{label}[{key!r}]") for key, item in fields.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, f"{label}[{index}]") for index, item in enumerate(value)]
    raise BadInput(f"{label} is a {type(value).__name__}, which aicsim cannot pass")


class Arguments:
    """Collects the arrays of one call while it makes their entries."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self._entries: list[dict[str, Any]] = []

    def for_kernel(self, value: Any, label: str) -> Any:
        is_list = isinstance(value, list | tuple) and _fields_of(value) is None
        if value is None or is_array(value) or (is_list and (not value or any(map(is_array, value)))):
            return self.for_tensors(value, label)
        if isinstance(value, Workspace):
            return {"workspace": plain(value.size, label)}
        if isinstance(value, Struct):
            return {"fields": plain(value, label), "type": value.type_name}
        return {"fields" if is_list or _fields_of(value) is not None else "value": plain(value, label)}

    def for_tensors(self, value: Any, label: str) -> Any:
        """Takes an array, a list of them, or None."""
        if value is None:
            return None
        if isinstance(value, list | tuple):
            return [self._for_array(item, f"{label}[{index}]") for index, item in enumerate(value)]
        return self._for_array(value, label)

    def _for_array(self, value: Any, label: str) -> dict[str, Any]:
        array = locate(value, label)
        entry: dict[str, Any] = plain({"dtype": array.dtype, "shape": array.shape, **array.layout}, label)
        self.arrays.append(array)
        self._entries.append(entry)
        return entry

    def lay_out(self) -> Buffers:
        """Completes the entries, now that it is known which arrays overlap."""
        buffers = Buffers(self.arrays)
        for array, entry in zip(self.arrays, self._entries, strict=True):
            entry["array"] = buffers.place_of(array)
        return buffers
