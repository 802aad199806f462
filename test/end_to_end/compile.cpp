#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

TEST_CASE("runs that start together on an empty cache share one precompiled prelude") {
  Workspace workspace;
  workspace.write("main.cpp", "#include <cstdio>\nint main() { std::printf(\"%d\\n\", N); }");
  const CommandResult result = workspace.shell(R"(
    export AICSIM_CACHE="$PWD/新 cache"
    for n in 1 1 2; do aicsim run main.cpp -DN=$n --log-level info >> printed 2>> log & done
    wait
    sort printed
    grep -c precompiling log)");
  INFO(workspace.read("log"));
  CHECK(result.output == "1\n1\n2\n1\n");
}

TEST_CASE("a loop without hooks keeps its effects") {
  Workspace workspace;
  workspace.write("main.cpp", R"(
    int plane, row, pass, last;
    long cube[9][7][4];
    AICSIM_API void walk() {
      for (; plane >= 0; --plane)
        for (row = 0; row < 4; ++row)
          for (pass = 0; pass < 4; ++pass) {
            int* into = &last;
            *into = cube[0][0][row] | cube[plane][row][plane];
          }
    }
    AICSIM_API int main() {
      walk();
      return plane + 1;
    })");
  CHECK(workspace.run({"main.cpp"}).status == 0);
}

TEST_CASE("a call gets the values of a config that is a static local of a template, or is not constexpr") {
  Workspace workspace;
  workspace.write("k.asc", R"(#include "kernel_operator.h"
    using namespace AscendC;
    template <class Unused>
    __aicore__ void sum_along_rows(LocalTensor<float> y, LocalTensor<float> last, LocalTensor<float> x) {
      static constexpr CumSumConfig kAlongRows{true, false, false};
      CumSum<float, kAlongRows>(y, last, x, CumSumInfo{2, 8});
    }
    const CumSumConfig kDownColumns{false, false, false};
    __global__ __vector__ void k() {
      TPipe pipe;
      TBuf<TPosition::VECCALC> buffer;
      pipe.InitBuffer(buffer, 256);
      const LocalTensor<float> x = buffer.Get<float>();
      Duplicate(x, 1.0f, 16);
      sum_along_rows<void>(x[16], x[32], x);
      AscendC::printf("sum %d\n", static_cast<int>(x.GetValue(16 + 7)));
      CumSum<float, kDownColumns>(x[48], x[32], x, CumSumInfo{2, 8});
      AscendC::printf("down %d\n", static_cast<int>(x.GetValue(48 + 15)));
    }
    int main() { k<<<1>>>(); })");
  const Outcome outcome = workspace.run({"k.asc"});
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.output, contains("sum 8"));
  CHECK_THAT(outcome.output, contains("down 2"));
}

TEST_CASE("a function of thousands of blocks keeps its results and its lines") {
  constexpr int kBranches = 1600;
  std::string source =
      "#include \"kernel_operator.h\"\n__global__ __vector__ void k() { volatile int sum = 0;\n";
  for (int i = 0; i < kBranches; ++i) source += fmt::format("if (sum == {}) sum = {};\n", i, i + 1);
  source += fmt::format("assert(sum != {}); }}\n", kBranches) + "int main() { k<<<1>>>(); }";
  Workspace workspace;
  workspace.write("k.asc", source);
  const Finding failure = workspace.run({"k.asc"}).error();
  CHECK(failure.kind == FindingKind::Assertion);
  CHECK(failure.sites.at(0).where.line == kBranches + 3);
}

TEST_CASE("a plugin runs without a compiler, and a source says that it needs one") {
  Workspace workspace;
  workspace.write("main.cpp", "int main() {}");
  const CommandResult result = workspace.shell(R"(
    aicsim build main.cpp -o main.so
    program=$(command -v aicsim)
    PATH=/nowhere "$program" run main.so; echo $?
    PATH=/nowhere "$program" run main.cpp; echo $?
    aicsim run main.cpp --cxx absent; echo $?)");
  CHECK(result.output == "0\n4\n4\n");
  CHECK_THAT(result.errors, contains("cannot find the C++ compiler"));
}

}  // namespace
}  // namespace aicsim::test
