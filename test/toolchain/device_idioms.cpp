#include "support/catch.h"
#include "support/faults.h"
#include "toolchain/program_rig.h"

namespace aicsim::test {
namespace {

TEST_CASE(
    "a choice between a half and another number compiles, and so does an assertion that is never read") {
  Workplace here;
  here.write("k.asc", R"(#include "kernel_operator.h"
    template <class A, class B> constexpr B second(B b) { return b; }
    int main() {
      volatile bool yes = true;
      const half h = 2.5;
      ASCENDC_ASSERT(misspelt == 1, { KERNEL_LOG(KERNEL_ERROR, "%d", misspelt); });
      const float one = yes ? 0.1f : second<int, half>(h), other = !yes ? 7 : h;
      const double nested = !yes ? h : yes ? 0.1 : h;
      return one != 0.1f || other != 2.5f || nested != 0.1;
    })");
  CHECK(ProgramRig(request_for({"k.asc"})).run() == 0);

  here.write("k.asc", "struct S {};\nint f(bool yes) { return yes ? 1 : S{}; }");
  const Finding finding = fault_of([&] { build_plugin(request_for({"k.asc"})); });
  CHECK_THAT(finding.message, contains("incompatible operand types"));
}

}  // namespace
}  // namespace aicsim::test
