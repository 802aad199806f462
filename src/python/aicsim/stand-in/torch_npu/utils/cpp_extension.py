"""Describes an extension's C++ to setuptools. It is compiled natively, and linked with the simulator."""

import os
from pathlib import Path
from typing import Any

from torch.utils import cpp_extension

from .._backend import PACKAGE

PYTORCH_NPU_INSTALL_PATH = str(PACKAGE)
TorchExtension = cpp_extension  # Some builds reach PyTorch's module by this name.


def NpuExtension(name: str, sources: list[str], *arguments: Any, **options: Any) -> Any:
    toolkit = Path(os.environ["ASCEND_HOME_PATH"])
    added: dict[str, list[Path | str]] = {
        "include_dirs": [PACKAGE / "include", toolkit / "include"],
        "library_dirs": [PACKAGE / "lib", toolkit / "lib64"],
        "libraries": ["torch_npu", "ascendcl"],
    }
    for option, values in added.items():
        options[option] = [*options.get(option, []), *map(str, values)]
    return cpp_extension.CppExtension(name, sources, *arguments, **options)
