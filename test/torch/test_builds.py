"""Extensions build with their own files, in each of the usual ways."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torch_npu
from commands import KERNELS, line_of, run

import aicsim

EXAMPLE = Path(__file__).parents[2] / "kernels/pytorch"
AICSIM = (sys.executable, "-m", "aicsim")
FILL = KERNELS / "fill.asc"

CALLS_STUB = """
#include <cstdint>
extern "C" void fill(uint32_t blocks, void* l2, void* stream, uint8_t* to, int32_t value);
extern "C" void launch(void* stream, uint8_t* to) { fill(2, nullptr, stream, to, 7); }
"""

CALLS_BY_NAME = """
#include "aclrtlaunch_fill.h"
extern "C" void launch(void* stream, uint8_t* to) { ACLRT_LAUNCH_KERNEL(fill)(2, stream, to, 7); }
"""

LAUNCHES = f"""
#include "{FILL}"
extern "C" void launch(void* stream, uint8_t* to) {{ fill<<<2, nullptr, stream>>>(to, 7); }}
"""

# A template and a kernel in a namespace get no launcher.
MORE_KERNELS = """
#include "kernel_operator.h"
using namespace AscendC;
struct Pair { int32_t first, second; };
extern "C" {
__global__ __aicore__ void scaled_sum(__gm__ float* to, Pair pair, float factor) {
  GlobalTensor<float> output;
  output.SetGlobalBuffer(to);
  output.SetValue(0, (pair.first + pair.second) * factor);
  DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(output);
}
}
template <class T> __global__ __aicore__ void generic(T) {}
namespace inner { __global__ __aicore__ void hidden() {} }
"""

WRITES_ITS_KIND = """
#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void kind(__gm__ int32_t* to) {
  GlobalTensor<int32_t> output;
  output.SetGlobalBuffer(to);
  output.SetValue(0, g_coreType == AIC ? 1 : 2);
  DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(output);
}
extern "C" void launch(void* stream, int32_t* to) { kind<<<1, nullptr, stream>>>(to); }
"""


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).write_text(text)


def fills_two_blocks(library: Path) -> bool:
    x = torch.zeros(48, dtype=torch.int32, device="npu")
    ctypes.CDLL(str(library)).launch(torch.npu.current_stream(), ctypes.c_void_p(x.data_ptr()))
    return bool(x.tolist() == [7] * 32 + [0] * 16)


def test_the_example_passes_until_a_flag_is_removed(tmp_path: Path) -> None:
    project = shutil.copytree(EXAMPLE, tmp_path / "with space", ignore=shutil.ignore_patterns("build"))
    run("cmake", "-S", ".", "-B", "build", folder=project)
    run("cmake", "--build", "build", folder=project)
    output = run(*AICSIM, "--report", "report.json", "pytest", folder=project)
    launches = json.loads((project / "report.json").read_text())["launches"]
    listed = re.findall(r"^ *(\d+)  scale  test_scale", output, re.MULTILINE)
    assert "not Huawei's" in output
    assert len(listed) == 3
    assert [launch["cycles"] for launch in launches] == [int(cycles) for cycles in listed]

    kernel = project / "scale.asc"
    kernel.write_text(re.sub(r".*Flag<HardEvent::MTE2_V>.*\n", "", kernel.read_text()))
    run("cmake", "--build", "build", folder=project)
    output = run("pytest", folder=project, status=1)
    assert "3 failed" in output
    assert re.search(line_of(kernel, "Muls(") + r": error: .* \[race\]", output)
    assert line_of(kernel, "DataCopyPad(tile") in output


def test_a_source_with_two_images_registers_its_operator_once(tmp_path: Path) -> None:
    headers = [f"-I{package.__path__[0]}/include" for package in (torch, torch_npu)]
    libraries = [f"-L{torch_npu.__path__[0]}/lib", "-ltorch_npu", "-lascendcl", "-lnot_in_any_toolkit"]
    run("bisheng", "-shared", KERNELS / "two_images.asc", *headers, *libraries, "-o", tmp_path / "lib.so")
    torch.ops.load_library(tmp_path / "lib.so")
    marks = torch.zeros(64, dtype=torch.int32, device="npu")
    torch.ops.two_images.mark(marks)
    assert marks[::32].tolist() == [1, 33]


def test_plain_cxx_calls_a_kernels_host_stub(tmp_path: Path) -> None:
    write(tmp_path, {"host.cpp": CALLS_STUB})
    run("bisheng", "-shared", FILL, "host.cpp", "-o", "lib.so", folder=tmp_path)
    assert fills_two_blocks(tmp_path / "lib.so")


def build_older_project(folder: Path, targets: str, files: dict[str, str]) -> None:
    project = f"""
        cmake_minimum_required(VERSION 3.16)
        project(older CXX)
        set(SOC_VERSION Ascend910B1)
        include($ENV{{ASCEND_HOME_PATH}}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
        {targets}
    """
    write(folder, {"CMakeLists.txt": project, "fill.cpp": FILL.read_text(), **files})
    run("cmake", "-G", "Ninja", "-B", "build", folder=folder)
    run("cmake", "--build", "build", folder=folder)
    run("cmake", "--install", "build", "--prefix", "out", folder=folder)


@pytest.mark.parametrize("kind", ["SHARED", "STATIC"])
def test_an_older_project_launches_by_name_from_another_library(tmp_path: Path, kind: str) -> None:
    targets = f"""
        ascendc_library(kernels {kind} fill.cpp)
        add_library(host MODULE host.cpp)
        target_compile_definitions(host PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
        target_link_libraries(host PRIVATE kernels ascendcl tiling_api)
    """
    build_older_project(tmp_path, targets, {"host.cpp": CALLS_BY_NAME})
    (tmp_path / "build/lib/libkernels.a").unlink(missing_ok=True)
    assert fills_two_blocks(tmp_path / "build/libhost.so")


def test_an_older_project_exports_launchers(tmp_path: Path) -> None:
    build_older_project(
        tmp_path, "ascendc_library(kernels SHARED fill.cpp more.cpp)", {"more.cpp": MORE_KERNELS}
    )
    headers = {header.name for header in (tmp_path / "out/include/kernels").iterdir()}
    assert headers == {"aclrtlaunch_fill.h", "aclrtlaunch_scaled_sum.h"}
    x = torch.zeros(16, device="npu")
    launch = ctypes.CDLL(str(tmp_path / "out/lib/libkernels.so")).aclrtlaunch_scaled_sum
    pair = (ctypes.c_int32 * 2)(3, 4)
    assert (
        launch(1, torch.npu.current_stream(), ctypes.c_void_p(x.data_ptr()), pair, ctypes.c_float(0.5)) == 0
    )
    assert x[0].item() == 3.5


def test_the_compilers_older_options_choose_the_kind_of_core(tmp_path: Path) -> None:
    write(tmp_path, {"kernel.cpp": WRITES_ITS_KIND})
    options = ["-xcce", "--cce-aicore-arch=dav-c220-cube", "--shared"]
    run("bisheng", *options, "kernel.cpp", "-o", "lib.so", folder=tmp_path)
    x = torch.zeros(16, dtype=torch.int32, device="npu")
    ctypes.CDLL(str(tmp_path / "lib.so")).launch(torch.npu.current_stream(), ctypes.c_void_p(x.data_ptr()))
    assert x[0].item() == 1


def test_the_compiler_is_called_by_name_for_all_sources(tmp_path: Path) -> None:
    project = """
        cmake_minimum_required(VERSION 3.16)
        set(CMAKE_C_COMPILER bisheng)
        set(CMAKE_CXX_COMPILER bisheng)
        project(named C CXX)
        add_library(kernels STATIC kernel.cpp)
        target_compile_options(kernels PRIVATE -xasc --npu-arch=dav-2201 -Dlaunch=inner)
        add_library(host SHARED host.c)
        target_link_libraries(host PRIVATE kernels)
    """
    host = "void inner(void*, void*); void launch(void* stream, void* to) { inner(stream, to); }"
    write(tmp_path, {"CMakeLists.txt": project, "kernel.cpp": LAUNCHES, "host.c": host})
    run("cmake", "-G", "Ninja", ".", folder=tmp_path)
    run("ninja", folder=tmp_path)
    assert fills_two_blocks(tmp_path / "libhost.so")


def test_setuptools_links_native_code_with_a_static_library_of_kernels(tmp_path: Path) -> None:
    setup = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension
from torch_npu.utils.cpp_extension import NpuExtension

host = NpuExtension("host", ["host.cpp"], include_dirs=[__import__("os").path.abspath("out/include/kernels")],
                    extra_objects=["out/lib/libkernels.a"], extra_compile_args=["-O0", "-g0"])
setup(name="host", ext_modules=[host], cmdclass={"build_ext": BuildExtension})
"""
    files = {"setup.py": setup, "host.cpp": (KERNELS / "native_host.cpp").read_text()}
    build_older_project(tmp_path, "ascendc_library(kernels STATIC fill.cpp)", files)
    run(sys.executable, "setup.py", "build_ext", "--inplace", folder=tmp_path)
    torch.ops.load_library(next(tmp_path.glob("host.*.so")))
    like = torch.empty(32, dtype=torch.int32, device="npu")
    assert torch.ops.native_host.filled_like(like, 7).tolist() == [7] * 32
    with pytest.raises(RuntimeError, match=r"positive \[ErrCode::VALUE\]"):
        torch.ops.native_host.filled_like(like, 0)


def test_a_library_for_another_architecture_is_refused(tmp_path: Path) -> None:
    write(tmp_path, {"kernel.asc": LAUNCHES})
    run("bisheng", "-shared", "--npu-arch=dav-3510", "kernel.asc", "-o", "lib.so", folder=tmp_path)
    torch.npu.synchronize()  # The device is an A2 from here on.
    with pytest.raises(aicsim.BadInput, match="--product dav-3510"):
        fills_two_blocks(tmp_path / "lib.so")


def test_a_native_program_exits_with_the_status_of_its_findings(tmp_path: Path) -> None:
    main = """
        #include "acl/acl.h"
        extern "C" void launch(void*, void*);
        int main(int, char** arguments) {
          void* to = nullptr;
          aclrtMalloc(&to, atoi(arguments[1]), ACL_MEM_MALLOC_HUGE_FIRST);
          launch(nullptr, to);
        }
    """
    write(tmp_path, {"kernel.asc": LAUNCHES, "main.cpp": main})
    run("bisheng", "-shared", "kernel.asc", "-o", "lib.so", folder=tmp_path)
    run("bisheng", "main.cpp", tmp_path / "lib.so", "-lascendcl", "-o", "main", folder=tmp_path)
    assert re.fullmatch(
        r"aicsim: launch 0, fill: 2 blocks, \d+ cycles, .* us\n", run(tmp_path / "main", "128")
    )
    assert "[out_of_bounds]" in run(tmp_path / "main", "4", status=1)


def test_a_library_launches_a_kernel_of_simt_threads(tmp_path: Path) -> None:
    kernel = """
        __global__ void last() { if (threadIdx.x == 63) printf("block %u of %u\\n", blockIdx.x, gridDim.x); }
        extern "C" void launch() { last<<<2, 64, 0, nullptr>>>(); }
        extern "C" void crowd() { last<<<1, 1025, 0, nullptr>>>(); }
    """
    main = 'extern "C" void launch(), crowd(); int main(int n, char**) { n > 1 ? crowd() : launch(); }'
    write(tmp_path, {"kernel.asc": kernel, "main.cpp": main})
    run("bisheng", "-shared", "--npu-arch=dav-3510", "kernel.asc", "-o", "lib.so", folder=tmp_path)
    run("bisheng", "main.cpp", tmp_path / "lib.so", "-o", "main", folder=tmp_path)
    assert "block 0 of 2\nblock 1 of 2\n" in run(tmp_path / "main")
    assert "kernel.asc:4: error: a block has 1025 threads" in run(tmp_path / "main", "crowd", status=1)


def test_the_stand_in_is_not_there_otherwise() -> None:
    plain = {"PYTHONPATH": str(Path(aicsim.__file__).parents[1])}
    for environment in (plain, {"PYTHONPATH": os.environ["PYTHONPATH"]}):
        command = [sys.executable, "-B", "-c", "import aicsim, torch_npu"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        assert re.search("No module named 'torch_npu'|works only under", result.stderr)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "a command is needed"),
        (["no-such-command"], "cannot run no-such-command"),
        (["--timeout", "soon", "true"], "expected a number of seconds"),
        (["-p", "a22", "true"], "unknown product"),
    ],
)
def test_bad_input_is_named(words: list[str], message: str) -> None:
    assert message in run(*AICSIM, *words, status=2)
