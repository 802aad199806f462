"""The options that `kernel` and `operator` share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ._arguments import plain
from ._errors import BadInput

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def absolute_paths(paths: Paths) -> list[str]:
    """Paths are fixed at once, so that a later change of folder does not affect them."""
    return [
        str(Path(path).absolute()) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]


def product_name(product: PathLike) -> str:
    return absolute_paths(product)[0] if Path(product).suffix == ".json" else str(product)


def assignments(overrides: Mapping[str, Any]) -> list[str]:
    """Spells each figure as `--set` takes it."""
    values: dict[str, Any] = plain(overrides, "overrides")
    return [
        f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in values.items()
    ]


@dataclass(frozen=True)
class Options:
    """`kernel` describes each of these."""

    defines: Mapping[str, Any] = field(default_factory=dict)
    product: PathLike | None = None
    include: Paths = ()
    flags: Sequence[str] = ()
    auto_sync: bool | None = None
    kind: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    timeout: float | None = None
    warm: bool = False
    check: bool = True
    advise: bool = False
    threads: int = 1
    page_limit: int = 100_000

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Options":
        """An option that is None keeps its default."""
        names = [each.name for each in fields(cls)]
        if unknown := [name for name in given if name not in names]:
            raise BadInput(f"there is no option '{unknown[0]}'; the options are {', '.join(names)}")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def request(self, name: str, **keys: Any) -> dict[str, Any]:
        """The part of a request that every call shares. `keys` are further keys of a launch file."""
        flags = self.flags.split() if isinstance(self.flags, str) else list(self.flags)
        if others := [flag for flag in flags if not flag.startswith(("-f", "-std=", "--enable-simt"))]:
            raise BadInput(f"flags takes only -f and -std= options and --enable-simt, not '{others[0]}'")
        keys |= {
            "defines": self.defines,
            "product": None if self.product is None else product_name(self.product),
            "include": absolute_paths(self.include),
            "auto_sync": self.auto_sync,
            "kind": self.kind,
            "warm": self.warm,
        }
        for_worker = ["timeout", "check", "advise", "threads", "page_limit"]
        options = {key: plain(getattr(self, key), key) for key in for_worker}
        return {
            "name": name,
            "target": {key: plain(value, key) for key, value in keys.items() if value is not None},
            "options": {**options, "flags": flags, "overrides": assignments(self.overrides)},
        }
