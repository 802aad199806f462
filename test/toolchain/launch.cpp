// Kernels and launches, from source to the device.
#include "program_rig.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

constexpr std::string_view kLaunchForms = R"(
#include <cinttypes>
#include "acl/acl.h"
#include "kernel_operator.h"

struct Pair { int a, b; };
struct Counted { static inline int conversions = 0; operator int() const { return ++conversions; } };

extern "C" __global__ __vector__ void plain(__gm__ int* out, int value, Pair pair = {1, 2}, int* none = 0) {
  value += AscendC::GetBlockIdx();  // would pile up if cores shared the argument
  out[AscendC::GetBlockIdx()] = value + pair.a * pair.b + (none != nullptr);
}
namespace ops {
template <class T, int N> __cube__ __global__ [aicore] void scaled(T* out) { out[0] = N * sizeof(T); }
}
#define MAKE(name) __global__ __aicore__ void name(int* out) { \
  if ASCEND_IS_AIC { out[0] = sizeof(__func__); } KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); }
MAKE(made)
__global__ __aicore__ void unstated() {}


// Parameters of every shape, and a kernel that calls another as a plain function.
using Hook = int (*)(int);
template <class... Rest> __global__ __aicore__ void inner(int out[], Hook, const Pair& pair, Rest... rest) {
  auto twice = [] __aicore__ (int n) { return 2 * n; };
  auto one = [] [aicore] { return 1; };
  out[0] = twice(pair.b) + one() + (rest + ...) + sizeof(__func__);
}
__global__ __vector__ void outer(unsigned long, int* __restrict out, int (*)(int) = nullptr) { inner(out, nullptr, {0, 10}, 100, 200L); }

// clang takes these and GCC does not.
struct Choice {
  template <int N> [aicore] int get() { return 0; }
  template <> [aicore] int get<1>() { return Pair{.b = 8, .a = 1}.b; }
};
__global__ __vector__ void chosen(int* out, Choice Choice = {}) { out[0] = Choice.get<1>(); }

// And GCC takes these, which clang 19 refuses by default.
template <class T> int older(T choice) { register int n = choice.template plain(); return n + sizeof("%"PRId64); }

__BLOCK_LOCAL__ __inline__ int own = 100;
__global__ __vector__ void locals(int* out) {
  own += AscendC::GetBlockIdx();
  out[64 + 16 * AscendC::GetBlockIdx()] = 0;  // lets the other cores run
  AscendC::SyncAll();
  out[AscendC::GetBlockIdx()] = own;
}

int* out;
int at(int i) { int value; aclrtMemcpy(&value, 4, out + i, 4, ACL_MEMCPY_DEVICE_TO_HOST); return value; }
#define EXPECT(condition) if (!(condition)) return __LINE__
int main() {
  aclrtStream stream;
  aclrtCreateStream(&stream);
  aclrtMalloc((void**)&out, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  plain<<<4, nullptr, stream>>>(out, Counted{});
  EXPECT(Counted::conversions == 1 && at(0) == 3 && at(3) == 6);
  if (out) plain<<<16 >> 3,
                   0>>>(out, 10, {3, 4}, NULL); else return 1;
  EXPECT(at(1) == 23);
  ::ops::scaled<int, (8 > 1) + 4><<<1>>>(out);
  EXPECT(at(0) == 20);
  auto* pointer = made;
  (*pointer)<<<1, nullptr, nullptr>>>(out);
  EXPECT(at(0) == 5);
  unstated<<<1>>>();
  outer<<<1>>>(0, out);
  EXPECT(at(0) == 20 + 1 + 300 + 6);
  chosen<<<1>>>(out);
  EXPECT(at(0) == 8);
  own = 7;
  for (int i = 0; i < 2; ++i) locals<<<4>>>(out);
  EXPECT(at(0) == 100 && at(3) == 103 && own == 7);
}
)";

TEST_CASE("every form of kernel and launch runs with its name, kind and arguments") {
  Workplace here;
  here.write("forms.asc", kLaunchForms);
  BuildRequest request = request_for({"forms.asc"});
  request.kernel_kind = KernelKind::Mix;
  ProgramRig program(request);
  CHECK(program.run() == 0);
  std::string launches;
  for (const LaunchBegin& launch : program.launches()) {
    launches += fmt::format("{} {} {}; ", launch.kernel, kKernelKindNames[launch.kind], launch.blocks);
  }
  CHECK(launches ==
        "plain vector 4; plain vector 2; scaled cube 1; made mix_1_1 1; unstated mix 1; outer vector 1; "
        "chosen vector 1; locals vector 4; "
        "locals vector 4; ");
}

constexpr std::string_view kGuardedLaunches = R"(#include "acl/acl.h"
#include "kernel_operator.h"
#ifdef __DAV_C220__
#define IS_A2
#endif
__global__ __vector__ void k(int) {
#if __NPU_ARCH__ == 2201
  AscendC::PipeBarrier<PIPE_ALL>();
#endif
}
int main() {
#if !defined(__CCE_AICORE__) || __CCE_AICORE__ >= 220
  k<<<1>>>(1);
#endif
#ifdef __NPU_ARCH__
  k<<<1>>>(2);
#else
  k<<<1>>>(2);
#endif
#if __NPU_ARCH__ == 2002
  k<<<1>>>(3);
#elif __NPU_ARCH__ == 2201  // second branch
  k<<<1>>>(4);
#endif
#ifdef IS_A2
  aclrtSynchronizeDevice();
#endif
#ifndef __CCE_AICORE__
  k<<<1>>>(5);
#endif
}
)";

TEST_CASE("host code that depends on a macro of the device pass gets a warning, also from a kept plugin") {
  Workplace here;
  here.write("guarded.asc", kGuardedLaunches);
  std::filesystem::copy_file(build_plugin(request_for({"guarded.asc"})).file, "kept.so");
  std::vector<std::pair<int, FindingKind>> warned;
  for (const Finding& warning : build_plugin(request_for({"kept.so"})).warnings) {
    CHECK(warning.severity == Severity::Warning);
    warned.emplace_back(warning.sites.at(0).where.line, warning.kind);
  }
  CHECK(warned == decltype(warned){{line_with(kGuardedLaunches, "second branch"), FindingKind::BadInput},
                                   {line_with(kGuardedLaunches, "#ifdef IS_A2"), FindingKind::BadInput},
                                   {line_with(kGuardedLaunches, "#ifndef"), FindingKind::Unsupported}});
}

TEST_CASE("a launch file's kernel is called with an array of arguments") {
  Workplace here;
  here.write("other.asc", "__global__ __vector__ void other() {}");
  here.write("fill.asc", R"(
    struct Tiling { int rows; float scale; };
    namespace ops { template <class T> static __global__ __vector__ void fill(GM_ADDR out, const Tiling tiling, T add) {
      *(__gm__ float*)out = tiling.rows * tiling.scale + add;
    } })");
  BuildRequest request = request_for({"other.asc", "fill.asc"});
  request.entry_kernel = "ops::fill<int16_t>";
  ProgramRig program(request);
  CHECK_FALSE(program.module().has_main());

  GlobalMemory& global = program.device().memory().global();
  auto* out = reinterpret_cast<float*>(global.pointer_to(*global.allocate(Bytes{4}, "out", {})));
  const struct {
    int rows = 3;
    float scale = 2.5;
  } tiling;
  const int16_t add = -1;
  program.module().launch_entry(1, {&out, &tiling, &add});
  CHECK(*out == 6.5);
  CHECK(fault_of([&] { program.module().launch_entry(1, {&out}); }).kind == FindingKind::BadInput);

  request.entry_kernel = "fil<float>";
  const Finding unknown = fault_of([&] { build_plugin(request); });
  CHECK(unknown.kind == FindingKind::BadInput);
  CHECK_THAT(unknown.message, contains("unknown kernel 'fil'; the nearest valid one is 'fill'"));
}

}  // namespace
}  // namespace aicsim::test
