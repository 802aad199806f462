#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

TEST_CASE("defines turn a kernel's printing off and its time stamps on") {
  Workspace workspace;
  workspace.write("k.asc", R"(
    #include "basic_api/kernel_operator_dump_tensor_intf.h"
    #include "utils/debug/asc_dump.h"
    #include "acl/acl.h"
    __global__ __vector__ void k(int* data) {
      AscendC::GlobalTensor<int> tensor;
      tensor.SetGlobalBuffer(data);
      TRACE_START(0x1);
      AscendC::PRINTF("kernel\n");
      AscendC::DumpTensor<int>(tensor, 1, 1);
      asc_dump_gm<int>(data, 2, 1);
      AscendC::PrintTimeStamp(3);
      asc_time_stamp(4);
      TRACE_STOP(PIPE_V, 0x1);
    }
    int main() {
      void* data;
      aclrtSetDevice(0);
      aclrtMalloc(&data, 32, ACL_MEM_MALLOC_HUGE_FIRST);
      aclrtMemset(data, 32, 0, 32);
      k<<<1>>>((int*)data);
      std::printf("host\n");
    })");
  const Outcome plain = workspace.run({"k.asc"});
  INFO(plain.errors);
  CHECK_THAT(plain.output,
             contains("kernel") && contains("desc=1") && contains("desc=2") && !contains("descId"));
  CHECK(plain.report.findings.empty());

  const Outcome stamped = workspace.run({"k.asc", "-DASCENDC_TIME_STAMP_ON", "-DASCENDC_TRACE_ON"});
  CHECK_THAT(stamped.output, contains("descId is 3") && contains("descId is 4"));
  CHECK(stamped.report.findings.size() == 2);

  CHECK(workspace.run({"k.asc", "-DASCENDC_DUMP=0", "-DASCENDC_TIME_STAMP_ON"}).output == "host\n");
}

TEST_CASE("in a kernel, clock counts the cycles of its launch") {
  Workspace workspace;
  workspace.write("k.asc", R"(
    #include "kernel_operator.h"
    #include "utils/debug/asc_time.h"
    __global__ __vector__ void k() {
      for (int i = 0; i < 1000; ++i) clock();
      printf("%lu ", clock());
    }
    int main() {
      k<<<1>>>();
      k<<<1>>>();
      return clock() < 0;
    })");
  const Outcome outcome = workspace.run({"k.asc"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  const int64_t second = std::stoll(outcome.output.substr(outcome.output.find(' ')));
  const int64_t cycles = outcome.report.launches.at(1).cycles.count;
  CHECK(second <= cycles);
  CHECK(second > cycles * 9 / 10);
}

TEST_CASE("ASSERT vanishes from a device build, and is checked in a build for the CPU debugger") {
  Workspace workspace;
  workspace.write("k.asc", R"(
    #include "kernel_operator.h"
    __global__ __vector__ void k(int tiles) {
      ASSERT(tiles++ == 0);
      printf("%d", tiles);
    }
    int main() { k<<<1>>>(7); })");
  CHECK(workspace.run({"k.asc"}).output == "7");
  CHECK(workspace.run({"k.asc", "-DASCENDC_CPU_DEBUG"}).error().kind == FindingKind::Assertion);
}

}  // namespace
}  // namespace aicsim::test
