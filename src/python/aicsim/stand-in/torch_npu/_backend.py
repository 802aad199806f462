"""Loads the simulator and libtorch_npu.so, which is compiled against the installed PyTorch on first use."""

import ctypes
import fcntl
import hashlib
import subprocess
import sys
import sysconfig
from pathlib import Path

import torch

import aicsim
from aicsim._installation import executable, prefix

PACKAGE = Path(__file__).parent
_SIMULATOR = prefix() / "lib/libaicsim.so"


class Missing(aicsim.Unsupported, AttributeError):
    """The stand-in lacks something that Huawei's torch_npu may have."""

    def __init__(self, what: str) -> None:
        super().__init__(f"aicsim's stand-in for torch_npu, which is not Huawei's, lacks {what}")


def _compile_command(sources: list[Path], output: Path) -> list[str]:
    pytorch = Path(torch.__file__).parent
    headers = [pytorch / "include", sysconfig.get_path("include"), PACKAGE / "include"]
    libraries = [pytorch / "lib", _SIMULATOR.parent]
    command = [executable(), "cmake", "clang", "-std=c++20", "-shared", "-fPIC", "-w", "-o", output]
    command += [f"-I{folder}" for folder in [prefix() / "share/aicsim/include/ascendc", *headers]]
    # The sources are compiled as one, since most of the time goes to PyTorch's headers.
    command += [word for source in sources[1:] for word in ("-include", source)] + sources[:1]
    command += [
        word for folder in libraries for word in ("-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder)
    ]
    # Extensions that link only torch_npu get PyTorch's libraries through it.
    command += ["-Wl,-soname,libtorch_npu.so,--no-as-needed"]
    command += ["-laicsim", "-lc10", "-ltorch_cpu", "-ltorch", "-ltorch_python"]
    return [str(word) for word in command]


def _build() -> Path:
    library = PACKAGE / "lib/libtorch_npu.so"
    unfinished, stamp = library.with_suffix(".new"), library.with_suffix(".stamp")
    command = _compile_command(sorted(PACKAGE.glob("csrc/*.cpp")), unfinished)
    inputs = sorted([*PACKAGE.glob("csrc/*"), *PACKAGE.glob("include/torch_npu/csrc/core/npu/*.h")])
    described = repr(
        [command, torch.__version__, torch.version.git_version, [path.read_bytes() for path in inputs]]
    )
    wanted = hashlib.sha256(described.encode()).hexdigest()
    with stamp.open("a+") as built:
        fcntl.flock(built, fcntl.LOCK_EX)
        built.seek(0)
        if built.read() == wanted and library.exists():
            return library
        print(
            "aicsim: compiling its stand-in for torch_npu, which is not Huawei's, once for this PyTorch",
            file=sys.stderr,
        )
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise ImportError(f"cannot compile aicsim's stand-in for torch_npu:\n{result.stderr}")
        unfinished.replace(library)
        built.truncate(0)
        built.write(wanted)
    return library


if torch.__version__ < (2, 7):
    raise ImportError(f"aicsim's stand-in for torch_npu needs PyTorch 2.7 or later, not {torch.__version__}")

simulator = ctypes.CDLL(str(_SIMULATOR))
simulator.aclrtGetSocName.restype = ctypes.c_char_p

backend = ctypes.CDLL(str(_build()))
backend.aicsim_npu_listen.argtypes = [ctypes.py_object]
backend.aicsim_npu_set_stream.argtypes = backend.aicsim_npu_stream_handle.argtypes = [ctypes.c_int64]
backend.aicsim_npu_stream.restype = ctypes.c_int64
backend.aicsim_npu_stream_handle.restype = ctypes.c_void_p
backend.aicsim_npu_allocated.restype = backend.aicsim_npu_peak.restype = ctypes.c_size_t
