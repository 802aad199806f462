"""Kernels use headers and names of the vendor's toolkit that its manual omits."""

import json

from workspace import BUILD, CLANG, REPOSITORY, Workspace

FORWARDED = BUILD / "share/aicsim/toolkit"

# x holds 0, 1, 2, ... Each check states the rule that its expected value comes from.
POINTERS = """#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
#define UB(tensor) ((__ubuf__ typename decltype(tensor)::PrimType*)(tensor).GetPhyAddr())
#define SYNC PipeBarrier<PIPE_ALL>()
template <class T> __aicore__ LocalTensor<T> at(uint32_t kib) { return {TPosition::VECCALC, kib << 10, 256}; }
__aicore__ float accumulated() {
  const int64_t bits = GetAccVal();
  return *reinterpret_cast<const float*>(&bits);
}

__global__ __vector__ void arithmetic(__gm__ float* x) {
  auto a = at<float>(0), b = at<float>(1), c = at<float>(2);
  auto whole = at<int32_t>(3);
  copy_gm_to_ubuf(UB(a), x, 0, 1, 32, 0, 0), SYNC;
  set_mask_norm(), set_vector_mask(0, FULL_MASK);
  vector_dup(UB(b), 0.5f, 4, 1, 1, 8, 0), SYNC;
  vsub(UB(c), UB(a), UB(b), 2, 1, 1, 1, 8, 16, 0), SYNC;  // the second repeat starts at x[128]
  assert(c(63) == 62.5f && c(64) == 127.5f);
  vmuls(UB(b), UB(a), -2, 1, 1, 2, 8, 8), SYNC;  // every other block
  vabs(UB(b), UB(b), 1, 1, 1, 8, 8), SYNC;
  assert(b(7) == 14 && b(8) == 32);
  vconv_f322s32r(UB(whole), UB(c), 1, 1, 1, 8, 8), SYNC;
  assert(whole(3) == 2 && whole(4) == 4);  // ties go to even
  vconv_f322s32f(UB(whole), UB(c), 1, 1, 1, 8, 8), SYNC;
  assert(whole(0) == -1 && whole(4) == 3);

  vcadd(UB(b), UB(a), 2, 1, 1, 8, false), SYNC;
  assert(b(0) == 63 * 64 / 2 && b(1) == b(0) + 64 * 64);
  vcadd(nullptr, UB(a), 4, 1, 1, 8, true);
  assert(accumulated() == 255 * 256 / 2 && a(0) == 0);
  set_mask_count(), set_vector_mask(0, 100);
  vcadd(nullptr, UB(a) + 8, 1, 1, 1, 8, true);
  assert(accumulated() == 99 * 100 / 2 + 8 * 100);
  set_mask_norm(), set_vector_mask(0, 0xFF), SYNC;
  vcmax(UB(b), UB(a), 2, 1, 1, 8, Order_t::ONLY_VALUE), SYNC;
  assert(b(0) == 7 && b(1) == 71);
  AscendCUtils::ResetMask();

  DuplicateImpl(UB(c), 6, 3), SYNC;
  assert(c(2) == 6 && c(3) == 2.5f);
  DataCopyPadGm2UBImpl(UB(b), x + 3, {1, 8, 0, 0, 0}, {true, 1, 0, 9}), SYNC;
  assert(b(0) == 9 && b(1) == 3 && b(2) == 4);
  DataCopyUB2GMImpl(x + 256, UB(a) + 8, {1, 1, 0, 0}), SYNC;
  assert(x[256] == 8 && clz(8) == 60 && bcnt1(0x1C) == 3 && bcnt0(0x1C) == 61);
  ASSERT_MSG(false, "this vanishes from a device build");
}

__global__ __vector__ void selections(__gm__ float* x) {
  auto a = at<float>(0), b = at<float>(1), c = at<float>(2);
  auto bits = at<uint32_t>(3), words = at<uint32_t>(4);
  const auto mask = (__ubuf__ uint8_t*)UB(bits);
  copy_gm_to_ubuf(UB(a), x, 0, 1, 32, 0, 0), set_mask_norm(), set_vector_mask(0, FULL_MASK);
  vector_dup(UB(b), 70, 4, 1, 1, 8, 0), SYNC;
  vcmp_lt(UB(a) + 64, UB(b), 1, 1, 1, 1, 8, 8, 8), SYNC;
  vsel(UB(c), UB(a), UB(b), 1, 1, 1, 1, 8, 8, 8), SYNC;  // x[64] to x[69] are below 70
  assert(c(5) == 5 && c(6) == 70);
  vcmpv_ge(mask, UB(a), UB(b), 2, 1, 1, 1, 8, 8, 8), SYNC;
  assert(bits(1) == 0 && bits(2) == ~0u << 6);
  vector_dup(UB(words), bits.GetPhyAddr(), 1, 1, 1, 8, 0), SYNC, set_cmpmask(UB(words)), SYNC;
  vsel(UB(c), UB(a), UB(b), 2, 1, 1, 1, 8, 8, 8, 2), SYNC;
  assert(c(3) == 70 && c(69) == 70 && c(100) == 100);
  vcmpvs_gt(mask, UB(a), 61, 1, 1, 1, 8, 8), set_cmpmask(UB(b)), SYNC;
  vsel(UB(c), UB(a), mask, 1, 1, 1, 1, 8, 8, 8, 1), SYNC;
  assert(c(61) == 70 && c(62) == 62);

  set_mask_count(), set_vector_mask(0, 63);
  vreducev2((uint32_t*)UB(c), (uint32_t*)UB(a), UB(bits), 1, 1, 0, 8, 0), SYNC;
  assert(get_rsvd_cnt() == 1 && c(0) == 62);
  vreducev2((uint32_t*)UB(c), (uint32_t*)UB(a), (uint32_t*)UB(a), 1, 1, 2, 8, 0), SYNC;  // the odd elements
  assert(get_rsvd_cnt() == 31 && c(30) == 61);
  words.SetValue(0, 40), words.SetValue(1, 0), set_mask_norm(), set_vector_mask(0, 3), SYNC;
  vgather((uint32_t*)UB(c), UB(words), a.GetPhyAddr() + 8, 8, 1), SYNC;
  assert(c(0) == 12 && c(1) == 2 && c(2) == 5);
  AscendCUtils::ResetMask();

  set_mov_pad_val(GetScalarBitcodeValue(-1.0f));
  copy_gm_to_ubuf_align_b32(UB(b), x + 1, 0, 2, 12, 1, 4, 8, 1), SYNC;
  assert(b(0) == -1 && b(3) == 3 && b(7) == -1 && b(8) == 70 && b(17) == 6);
  copy_ubuf_to_gm_align_b16(x + 300, UB(a), 0, 2, 8, 0, 0, 1, 4), SYNC;
  assert(x[301] == 1 && x[303] == 16);
}

__global__ __vector__ void transposes() {
  auto from = at<uint16_t>(0), to = at<uint16_t>(1), back = at<uint16_t>(2), again = at<uint16_t>(3);
  for (int i = 0; i < 256; ++i) from.SetValue(i, i);
  __ubuf__ uint16_t *rows[16], *columns[16];
  uint64_t addresses[32];
  for (int i = 0; i < 16; ++i) {
    rows[i] = UB(from) + 16 * i, columns[i] = UB(to) + 16 * i;
    addresses[i] = (uint64_t)(UB(again) + 16 * i), addresses[16 + i] = (uint64_t)rows[i];
  }
  SYNC, TransDataTo5HDImpl(columns, rows, {}), SYNC;
  vtranspose(UB(back), UB(to));
  set_va_reg_sb(VA0, addresses), set_va_reg_sb(VA1, addresses + 8);
  set_va_reg_sb(VA2, addresses + 16), set_va_reg_sb(VA3, addresses + 24);
  scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0), SYNC;
  for (int i = 0; i < 256; ++i) assert(to(i) == i % 16 * 16 + i / 16 && again(i) == to(i) && back(i) == i);
}

__global__ __vector__ void addresses(GM_ADDR x, const float* same) {
  GlobalTensor<float> bound, alias;
  bound.SetGlobalBuffer((__gm__ float*)x);
  alias.address_ = bound.address_ + 64;
  LocalTensor<float> late, moved = at<float>(0), placed = at<float>(4), copied;
  late.InitBuffer(4096, 64);
  late.address_.logicPos = static_cast<uint8_t>(TPosition::VECIN);
  DataCopy(late, alias, 64), SYNC;
  const LocalTensor<half> other = placed.ReinterpretCast<half>();
  moved.address_.bufferAddr = other.address_.bufferAddr;  // It leaves its buffer, and keeps its type.
  moved.address_.bufferAddr += 32;
  copied.SetAddr(other.address_);
  assert(placed(1) == 65 && moved(1) == 73 && copied(2) == 66 && same[5] == 5);
  assert(late.address_.dataLen == 256 && late.address_.bufferAddr == late.GetPhyAddr());
}

int main() {
  float values[256];
  for (int i = 0; i < 256; ++i) values[i] = i;
  void* x;
  aclrtSetDevice(0);
  aclrtMalloc(&x, 2048, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, 2048, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  arithmetic<<<1>>>(x);
  selections<<<1>>>(x);
  transposes<<<1>>>();
  addresses<<<1>>>(x, static_cast<const void*>(x));
}
"""

TYPES = """#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "op_kernel/math_util.h"
using namespace AscendC;
static_assert(Ops::Base::CeilAlign(33u, Ops::Base::GetUbBlockSize()) == 64);
static_assert(Std::is_one_of_v<float16_t, int, half> && !Std::is_one_of_v<float32_t, half, fp8_e8m0_t>);
static_assert(std::is_same_v<__bf16, bfloat16_t> && std::is_same_v<float8_e4m3_t, fp8_e4m3fn_t>);
static_assert(SizeOfBits<const int4b_t>::value == 4 && SizeOfBits<fp4x2_e2m1_t>::value == 4);
static_assert(SizeOfBits<half>::value == 16 && AuxGetC0Size<int4b_t>() == 64 && AuxGetC0Size<float>() == 8);
static_assert(AscendCUtils::GetC0Count(2) == 16 && AscendCUtils::GetBitSize(4) == 32);
static_assert(CeilDiv(9u, 2) == 5 && CeilDiv(8, 2ul) == 4 && CeilDiv(1ll << 40, 2) == 1ll << 39);
static_assert(__builtin_bit_cast(float, F32_NEG_INF) < -FLT_MAX && ONE_BLK_FLOAT_NUM * sizeof(float) == 32);
static_assert(TOTAL_UB_SIZE == UB_BYTES && TOTAL_L1_SIZE == L1_BYTES && TMP_UB_SIZE == UB_RESERVED_BYTES);
static_assert(TOTAL_L0A_SIZE == L0A_BYTES && TOTAL_L0B_SIZE == L0B_BYTES && TOTAL_L0C_SIZE == L0C_BYTES);
static_assert(UFMode2 == 0b10 && UFMode3 == 0b11);
static_assert(EIGHT == 1 << 3 && SIXTEEN == 1 << 4);
static_assert(ToMatmulConfig(CFG_MDL).doMultiDataLoad && !ToMatmulConfig(CFG_NORM).doMultiDataLoad);
static_assert(ToMatmulConfig(MatmulApiStaticTiling{{}, CFG_MDL}).doMultiDataLoad);
namespace mine {
__host_aicore__ constexpr int CeilDiv(short, short) { return -1; }
}
using namespace mine;
static_assert(CeilDiv(9u, 2l) == -1, "a kernel's own function wins, however poor its match");
struct Sizes { int n; };
__global__ __vector__ void k(GM_ADDR x, int uses_lacked) {
  REGISTER_TILING_DEFAULT(Sizes);
  GlobalTensor<int2b_t> weights;
  weights.SetGlobalBuffer((__gm__ int2b_t*)x);
  if (uses_lacked) DataCopy(LocalTensor<int2b_t>(), weights, 128);
}
int main(int count, char**) { k<<<1>>>(nullptr, count > 1); }
"""

CLASHES = """#include "kernel_operator.h"
using namespace AscendC;
using fp8_e8m0_t = uint8_t;
constexpr int ONE_BLK_FLOAT_NUM = 3, AIV = 4;
namespace mine { template <class T> struct IsInf { T answer = 5; }; }
using namespace mine;
__aicore__ void trap() {}
extern "C" __global__ __vector__ void vadd(GM_ADDR x) {
  trap();
  if ASCEND_IS_AIV printf("%d\\n", IsInf<fp8_e8m0_t>().answer * 100 + AIV * 10 + ONE_BLK_FLOAT_NUM);
#ifdef MISTAKE
  mistake();
#endif
}
"""


class ToolkitNames(Workspace):
    def test_each_forwarding_header_is_reachable_and_compiles_alone(self) -> None:
        headers = {path.relative_to(FORWARDED): path.read_text() for path in FORWARDED.rglob("*.h")}
        hidden = [name for name in headers if (REPOSITORY / "src/ascendc/include" / name).exists()]
        self.assertEqual(hidden, [])
        flags = [flag for flag in self.aicsim("flags").stdout.splitlines() if flag.startswith(("-I", "-id"))]
        for name in {text: name for name, text in headers.items()}.values():
            self.write("k.cpp", f'#include "{name}"\n')
            self.call(CLANG, "-fsyntax-only", "-std=gnu++17", *flags, "k.cpp")

    def test_a_users_header_wins_over_a_forwarding_one(self) -> None:
        self.write("mine/kernel_utils.h", "constexpr int kMine = 0;\n")
        self.write(
            "k.asc",
            '#include "kernel_utils.h"\n#include "lib/matrix/matmul/tiling.h"\n'
            "int main() { return kMine * sizeof(matmul::MatmulConfig); }\n",
        )
        self.aicsim("build", "k.asc", "-I", "mine", "-o", "k.so")

    def test_intrinsics_and_addresses(self) -> None:
        self.write("k.asc", POINTERS)
        self.aicsim("run", "k.asc", "--report", "report.json")
        self.assertEqual(json.loads(self.read("report.json"))["findings"], [])

    def test_types_and_constants(self) -> None:
        figures = json.loads((REPOSITORY / "configs/a2.json").read_text())["figures"]
        sizes = [
            f"-D{name.upper()}_BYTES={figures[f'memory.{name}_bytes']['value']}"
            for name in ("ub", "ub_reserved", "l1", "l0a", "l0b", "l0c")
        ]
        self.write("k.asc", TYPES)
        self.aicsim("run", "k.asc", *sizes)
        result = self.aicsim("run", "k.asc", *sizes, "--", "lacked", status=3)
        self.assertIn("does not model the type int2b_t", result.stdout + result.stderr)

    def test_a_users_name_wins_over_ours(self) -> None:
        self.write("k.asc", CLASHES)
        launch = {"source": "k.asc", "kernel": "vadd", "blocks": 1, "args": [{"dtype": "int8", "shape": [8]}]}
        self.write("k.json", json.dumps(launch))
        self.assertIn("543\n", self.aicsim("run", "k.json").stdout)
        result = self.aicsim("run", "k.json", "-DMISTAKE", status=2)
        self.assertIn("'mistake'", result.stdout + result.stderr)
        self.assertNotIn("ambiguous", result.stdout + result.stderr)

    def test_a_users_overload_wins_and_may_call_our_others(self) -> None:
        self.write(
            "k.asc",
            '#include "kernel_operator.h"\nusing namespace AscendC;\ntemplate <class T>\n'
            "__aicore__ void Copy(const LocalTensor<T>& to, const LocalTensor<T>& from, uint32_t count) {\n"
            '  Copy(to, from, uint64_t{count}, 1, {1, 1, 8, 8});\n  printf("mine %u\\n", count);\n}\n'
            "__global__ __vector__ void k() {\n"
            "  LocalTensor<float> from(TPosition::VECCALC, 0, 64), to(TPosition::VECCALC, 256, 64);\n"
            "  Duplicate(from, 1.0f, 64), PipeBarrier<PIPE_V>(), Copy(to, from, 64);\n}\n"
            "int main() { k<<<1>>>(); }\n",
        )
        self.assertIn("mine 64", self.aicsim("run", "k.asc").stdout)

    def test_a_kernel_may_be_named_like_a_function_of_the_c_library(self) -> None:
        self.write(
            "k.asc",
            '#include "kernel_operator.h"\n'
            'extern "C" __global__ __vector__ void pow(float x) { printf("root %f\\n", sqrt(x)); }\n'
            "int main() { pow<<<1>>>(6.25f); }\n",
        )
        self.assertIn("root 2.5", self.aicsim("run", "k.asc").stdout)
