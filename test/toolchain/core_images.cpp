#include "support/faults.h"
#include "toolchain/program_rig.h"

namespace aicsim::test {
namespace {

// Each core of `mark` stores a number in its own cache line; main returns their sum.
constexpr std::string_view kImagesMain = R"(
int main() {
  int64_t* marks;
  aclrtMalloc(reinterpret_cast<void**>(&marks), 3 * 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(marks, 3 * 64, 0, 3 * 64);
  mark<int16_t><<<1, nullptr, nullptr>>>(3, marks, 5.0);
  int64_t host[24];
  aclrtMemcpy(host, sizeof host, marks, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
  return host[0] + host[8] + host[16];
}
)";

int sum_of_marks(std::string_view kernel) {
  Workplace place;
  place.write("mark.asc", fmt::format("#include \"kernel_operator.h\"\n{}{}", kernel, kImagesMain));
  return ProgramRig(request_for({"mark.asc"})).run();
}

TEST_CASE("a kernel that needs its core's type at compile time gets an image for each") {
  // One class has two layouts, and each image uses other parameters.
  CHECK(sum_of_marks(R"(
struct Part {
#ifdef __DAV_C220_CUBE__
  int64_t pad[4] = {}, value = 1000;
#elif defined(__DAV_VEC__)
  int64_t value = 10;
#endif
  __attribute__((noinline)) Part() {}
  __attribute__((noinline)) int64_t get() { return value; }
};
template <class T> __global__ __mix__(1, 2) void mark(T few, int64_t* marks, double more) {
#ifdef __DAV_CUBE__
  marks[0] = more * Part().get();
#else
  marks[8 + 8 * AscendC::GetSubBlockIdx()] = few * Part().get();
#endif
})") == 5060);

  CHECK(sum_of_marks(R"(
template <int Core> struct Role { static int cube() { return 700; } };
template <> struct Role<AscendC::AIV> { static int vector() { return 2; } };
template <class T> __global__ __mix__(1, 1) void mark(T few, int64_t* marks, double) {
  using Mine = Role<g_coreType + 0 * sizeof(T)>;
  if ASCEND_IS_AIC marks[0] = Mine::cube();
  if constexpr (ASCEND_IS_AIV) marks[8] = few * Mine::vector();
})") == 706);
}

TEST_CASE("a member of a class template may give its local static to a template") {
  CHECK(sum_of_marks(R"(
struct Config { int value; };
template <class T, const Config& kConfig> __aicore__ void add_to(T* mark) { *mark += kConfig.value; }
template <class Unused> struct Adder {
  __aicore__ void operator()(int64_t* mark) {
    static constexpr Config config{30};
    add_to<int64_t, config>(mark);
  }
};
template <class T> __global__ __vector__ void mark(T, int64_t* marks, double) { Adder<T>()(marks); })") ==
        30);
}

TEST_CASE("a template's branch for the other kind of core is discarded") {
  CHECK(sum_of_marks(R"(
template <class T> __global__ __vector__ void mark(T few, int64_t* marks, double) {
  if ASCEND_IS_AIC { marks[0] = T::only_on_cube_cores; } else { marks[8] = few; }
})") == 3);
}

TEST_CASE("a kernel that the user calls cube-only needs nothing for vector cores") {
  Workplace place;
  constexpr std::string_view kKernel = R"(#include "kernel_operator.h"
template <int Core = g_coreType> __aicore__ int value();
template <> __aicore__ inline int value<AscendC::AIC>() { return 9; }
template <class T> __global__ void mark(T few, int64_t* marks, double) { marks[0] = few * value(); }
)";
  place.write("mark.asc", fmt::format("{}{}", kKernel, kImagesMain));
  BuildRequest request = request_for({"mark.asc"});
  request.kernel_kind = KernelKind::Cube;
  CHECK(ProgramRig(request).run() == 27);

  // With a launch file, the source is not even read for vector cores.
  place.write("mark.asc", fmt::format("{}#ifdef __DAV_VEC__\n#error\n#endif\n", kKernel));
  request.entry_kernel = "mark<int>";
  CHECK_NOTHROW(build_plugin(request));
}

TEST_CASE("a kernel is taken for a cube kernel only if what vector cores lack is a specialisation") {
  Workplace place;
  place.write("other.asc", "int unrelated() { return 1; }");
  const auto kind_of = [&](std::string_view call) {
    place.write("k.asc", fmt::format(R"(#include "kernel_operator.h"
      template <class T, int Core = g_coreType> struct Part {{ __aicore__ void operator()(int* Mmad); }};
      template <> __aicore__ inline void Part<int, AscendC::AIC>::operator()(int* y) {{ *y = 7; }}
      __aicore__ void forgotten(Part<int>*);
      __global__ void k(int* y) {{ {} }})",
                                     call));
    BuildRequest request = request_for({"other.asc", "k.asc"});
    request.entry_kernel = "k";
    return build_plugin(request).kernel_kind;
  };
  CHECK(kind_of("Part<int>()(y);") == KernelKind::Cube);
  CHECK_THAT(fault_of([&] { kind_of("if ASCEND_IS_AIV forgotten(nullptr);"); }).message,
             contains("undefined symbol forgotten"));
}

TEST_CASE("a kernel that shows its matrix code to cube cores only is taken for a mix kernel") {
  CHECK(sum_of_marks(R"(
template <class T> __global__ void mark(T, int64_t* marks, double) {
#ifdef __DAV_C220_CUBE__
  const int Mmad = 40;
  marks[0] = Mmad;
#else
  marks[8 + 8 * AscendC::GetSubBlockIdx()] = 1;
#endif
})") == 42);
}

TEST_CASE("an #if may test the core's type, and a kernel calls another in both images") {
  CHECK(sum_of_marks(R"(
#define ON_CUBE ASCEND_IS_AIC
__global__ __vector__ void add(int64_t* mark, int64_t value) { *mark += value; }
template <class T> __global__ __mix__(1, 1) void mark(T few, int64_t* marks, double more) {
#if ON_CUBE
  add(marks, 100 * more);
#else
  add(marks + 8, few);
#endif
})") == 503);
}

}  // namespace
}  // namespace aicsim::test
