"""Lays out the stand-ins for torch_npu and for the vendor's toolkit, and the environment that leads to them.

Builds look for headers and libraries beside `torch_npu.__file__` and under `$ASCEND_HOME_PATH`. aicsim's own
folders may be read-only, so both trees are made in the cache, mostly of links, and again if any part changes.
"""

import fcntl
import hashlib
import importlib.metadata
import importlib.util
import os
import shlex
import shutil
import site
import sys
import sysconfig
from pathlib import Path

from ._installation import executable, prefix

_STAND_IN = Path(__file__).absolute().parent / "stand-in"
_TOOLKIT = "ascend-toolkit/latest"  # Scripts look for set_env.sh both here and one folder up.

# Builds link these libraries of the toolkit. libaicsim.so has all that aicsim offers of any of them.
_TOOLKIT_LIBRARIES = """
    aicsim acl_op_compiler acl_rt ascend_dump ascend_hal ascendalog ascendc_runtime ascendcl c_sec
    error_manager exe_graph graph graph_base mmpa msprofiler nnopbase opapi platform profapi register runtime
    tiling_api unified_dlog
"""

# Extensions include these headers too, but mostly use only what OpCommand.h brings in.
_FORWARDED_HEADERS = """
    aten/NPUNativeFunctions.h core/npu/NPUMacros.h core/npu/NpuVariables.h core/npu/register/OptionsManager.h
    flopcount/FlopCount.h flopcount/FlopCounter.h framework/interface/EnvVariables.h
    framework/utils/CalcuOpUtil.h framework/utils/NpuUtils.h framework/utils/OpAdapter.h npu/Module.h
"""

# Each path in the cache is a link to another path, or a file with this text.
Tree = dict[str, Path | str]


def _links_to_files(folder: Path, place: str) -> Tree:
    return {
        f"{place}/{Path(root, name).relative_to(folder)}": Path(root, name)
        for root, _, names in os.walk(folder, followlinks=True)
        for name in names
        if Path(root).name != "__pycache__"
    }


def _python_tree(root: Path) -> Tree:
    try:
        version = importlib.metadata.version("torch").partition("+")[0]
    except importlib.metadata.PackageNotFoundError:
        version = "0"
    forward = '#include "torch_npu/csrc/framework/OpCommand.h"\n'
    # With this record, pip takes torch_npu for installed, and `import torch` imports it.
    record = "python/torch_npu.dist-info"
    return {
        **_links_to_files(_STAND_IN / "torch_npu", "python/torch_npu"),
        **{
            f"python/torch_npu/include/torch_npu/csrc/{header}": forward
            for header in _FORWARDED_HEADERS.split()
        },
        "python/torch_npu/include/third_party/acl/inc": root / _TOOLKIT / "include",
        "python/torch_npu/lib": root.with_name(root.name + "-lib"),
        "python/aicsim_torch_plugin.py": _STAND_IN / "aicsim_torch_plugin.py",
        f"{record}/METADATA": f"Metadata-Version: 2.1\nName: torch_npu\nVersion: {version}+aicsim\n"
        "Summary: aicsim's stand-in for torch_npu. It is not Huawei's.\n",
        f"{record}/entry_points.txt": "[torch.backends]\ntorch_npu = torch_npu:_autoload\n",
    }


def _toolkit_tree(toolkit: Path) -> Tree:
    data = prefix() / "share/aicsim"
    compiler = [sys.executable, "-I", _STAND_IN / "toolkit/bisheng.py", executable(), toolkit]
    tree: Tree = {
        **_links_to_files(data / "toolkit", "include"),
        **_links_to_files(data / "include/ascendc", "include"),
        "include/numeric": data / "include/numeric",
        **{f"lib64/lib{name}.so": prefix() / "lib/libaicsim.so" for name in _TOOLKIT_LIBRARIES.split()},
        "bin/bisheng": f'#!/bin/sh\nexec {shlex.join(map(str, compiler))} "$@"\n',
        "lib/cmake/ASC/ASCConfig.cmake": f"include([[{prefix()}/share/cmake/ASC/ASCConfig.cmake]])\n",
    }
    tree["set_env.sh"] = tree["bin/setenv.bash"] = "# `python -m aicsim` has set the environment already.\n"
    tree["../set_env.sh"] = toolkit / "set_env.sh"
    tree["bin/ccec"] = toolkit / "bin/bisheng"
    # A build may name either processor, whichever it runs on.
    systems = ("aarch64-linux", "x86_64-linux")
    tree |= {f"{system}/{name}": toolkit / name for system in systems for name in ("include", "lib64")}
    for part in (*systems, "compiler", "tools"):
        tree[f"{part}/ccec_compiler/bin"] = toolkit / "bin"
        tree[f"{part}/tikcpp/ascendc_kernel_cmake/ascendc.cmake"] = _STAND_IN / "toolkit/ascendc.cmake"
    return {f"{_TOOLKIT}/{name}": content for name, content in tree.items()}


def _assumed_headers() -> list[Path]:
    """Builds take for granted Python.h, and the headers that pip's PyTorch carries but conda's may not."""
    folders = [Path(sysconfig.get_path("include"))]
    specs = {name: importlib.util.find_spec(name) for name in ("torch", "pybind11")}
    headers = {
        name: Path(spec.origin).parent / "include" for name, spec in specs.items() if spec and spec.origin
    }
    if len(headers) == len(specs) and not (headers["torch"] / "pybind11").exists():
        folders.append(headers["pybind11"])
    if "torch" in headers and not (headers["torch"] / "ATen").exists():
        folders += [Path(sys.base_prefix, "include"), Path(sys.base_prefix, "include/torch/csrc/api/include")]
    return folders


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _lay_out(root: Path, tree: Tree) -> None:
    root.with_name(root.name + "-lib").mkdir(parents=True, exist_ok=True)
    wanted = _digest(sorted(tree.items()))
    with root.with_suffix(".stamp").open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() == wanted and root.exists():
            return
        stamp.truncate(0)
        shutil.rmtree(root, ignore_errors=True)
        for name, content in tree.items():
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content)
            else:
                path.write_text(content)
                path.chmod(0o755 if content.startswith("#!") else 0o644)
        stamp.write(wanted)


def _cache() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("AICSIM_CACHE") or shared / "aicsim").absolute()


def stand_in_environment() -> dict[str, str]:
    """Returns this process's environment, with the stand-ins ahead of anything real."""
    # Build folders record this path, so it stays the same when aicsim or PyTorch is upgraded in place.
    root = _cache() / "stand-ins" / _digest(prefix(), sys.prefix)
    toolkit = root / _TOOLKIT
    _lay_out(root, _python_tree(root) | _toolkit_tree(toolkit))

    environment = dict(os.environ, AICSIM_STAND_IN=str(root))
    for name in ("HOME_PATH", "TOOLKIT_HOME", "INSTALL_PATH", "CANN_PACKAGE_PATH"):
        environment[f"ASCEND_{name}"] = str(toolkit)

    def put_first(name: str, *values: object, separator: str = os.pathsep) -> None:
        old = [value for value in environment.get(name, "").split(separator) if value]
        environment[name] = separator.join(dict.fromkeys([*map(str, values), *old]))

    packages = str(_STAND_IN.parent.parent)
    if packages not in [*site.getsitepackages(), site.getusersitepackages()]:
        put_first("PYTHONPATH", packages)
    put_first("PYTHONPATH", root / "python")
    put_first("PATH", toolkit / "bin", Path(sys.executable).parent)
    put_first("LD_LIBRARY_PATH", toolkit / "lib64")
    put_first("CPLUS_INCLUDE_PATH", *_assumed_headers())
    put_first("CMAKE_PREFIX_PATH", toolkit)
    put_first("PYTEST_PLUGINS", "aicsim_torch_plugin", separator=",")
    # Kernels reach the simulator's thread-local variables without a call, so those need room in each
    # thread's static block, which PyTorch's own libraries may have used up.
    put_first("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=4096")
    return environment
