"""With what `aicsim flags` prints, clang and clangd read Ascend C as it is written."""

import shutil

from workspace import CLANG, REPOSITORY, Workspace

DIALECT = """#include <fstream>
#include "size.h"
#include "lib/matmul_intf.h"
using namespace AscendC;
static_assert(__NPU_ARCH__ == 3510 && SIZE == ROWS * 2 && char(-1) > 0);
static_assert(g_coreType == AIV && ASCEND_IS_AIV);
#ifndef __DAV_VEC__
#error this is the vector cores' image
#endif
__BLOCK_LOCAL__ int calls;
__simd_vf__ inline void twice(__ubuf__ float* x) { *x *= 2; }
__aicore__ inline void fill(LocalTensor<half> tile) { Duplicate(tile, half(1), SIZE); }
template <class T>
__schedmode__(1) __global__ __mix__(1, 2) void mixed(GM_ADDR x, T value) { new (x) T(value); ++calls; }
__global__ __vector__ void on_vectors() { fill({}); asc_vf_call<twice>(nullptr); printf("%d", 1); }
__global__ __cube__ void on_cubes() {}
extern "C" __global__ __aicore__ void plain() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); }
void host(void* stream) {
  mixed<half><<<8, nullptr, stream>>>(nullptr, 1);
  on_vectors<<<1, 0, stream>>>();
  plain<<<1>>>();
}
"""


class Flags(Workspace):
    def test_only_a_real_mistake_is_an_error(self) -> None:
        self.write("k.asc", DIALECT + "void wrong() { plain<<<1>>>(5); }\n")
        self.write("include/size.h", "#define SIZE 128\n")
        flags = self.aicsim("flags", "-p", "950pr", "-DROWS=64", "-I", "include", "-funsigned-char").stdout
        errors = self.call(CLANG, "-fsyntax-only", *flags.splitlines(), "k.asc", status=1).stderr
        places = [
            line.split(":")[:2] for line in errors.splitlines() if "error:" in line or "warning:" in line
        ]
        self.assertEqual(places, [["k.asc", str(DIALECT.count("\n") + 1)]], errors)

    def test_simt_code_has_no_errors(self) -> None:
        flags = self.aicsim("flags", "-p", "950pr", "--enable-simt").stdout.splitlines()
        sources = ("kernels/simt/transpose.asc", "test/end_to_end/faults/thread_calls.asc")
        checked = self.call(CLANG, "-fsyntax-only", *flags, *(str(REPOSITORY / each) for each in sources))
        self.assertEqual(checked.stderr, "")

    def test_clangd_reads_a_program(self) -> None:
        clangd = shutil.which("clangd-19")
        if clangd is None:
            self.skipTest("clangd-19 is not installed")
        shutil.copytree(REPOSITORY / "kernels/matmul", self.folder, dirs_exist_ok=True)
        self.write("compile_flags.txt", self.aicsim("flags").stdout)
        log = self.call(clangd, "--check=fused_async.asc", "--check-locations=false").stderr
        self.assertIn("0 errors", log)

    def test_a_line_break_is_refused(self) -> None:
        self.assertIn("line break", self.aicsim("flags", "-DA=1\n-w", status=2).stderr)
