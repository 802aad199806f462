// Arrays in on-chip memory beside a TPipe, in another source, and in findings. faults/arrays.asc has the
// rest.
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

constexpr std::string_view kBesideBuffers = R"(#include "c_api/asc_simd.h"
using namespace AscendC;
__aicore__ uint32_t elsewhere();
__global__ __vector__ void piped() {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 64);
  __ubuf__ float late[100];
  printf("pipe %u\n", (uint32_t)(uint64_t)buffer.Get<float>().GetPhyAddr());
}
__global__ __vector__ void allocated() {
  __ubuf__ float early[8];
  LocalMemAllocator<Hardware::UB> allocator;
  printf("allocator %u\n", (uint32_t)(uint64_t)allocator.Alloc<float, 8>().GetPhyAddr());
}
__global__ __vector__ void overrun() {
  __ubuf__ float sums[16], spare[16];
  printf("other source %u\n", elsewhere());
  asc_copy_ub2ub(sums, spare, 96);
}
int main() {
  piped<<<1, nullptr, nullptr>>>();
  allocated<<<1, nullptr, nullptr>>>();
  overrun<<<1, nullptr, nullptr>>>();
}
)";

constexpr std::string_view kElsewhere = R"(#include "kernel_operator.h"
__aicore__ uint32_t elsewhere() {
  __ubuf__ char own[8];
  return (uint32_t)(uint64_t)own;
}
)";

TEST_CASE("on a 950, buffers follow all of a kernel's static arrays, and findings name an array") {
  Workspace workspace;
  workspace.write("k.asc", kBesideBuffers);
  workspace.write("other.asc", kElsewhere);
  const Outcome outcome = workspace.run({"k.asc", "other.asc", "-p", "950pr"});
  INFO(outcome.errors);
  CHECK_THAT(outcome.output,
             contains("pipe 416\n") && contains("allocator 32\n") && contains("other source 128\n"));
  CHECK(outcome.error().kind == FindingKind::OutOfBounds);
  CHECK_THAT(outcome.errors, contains("of 'spare', a buffer of 64 bytes in UB"));
}

}  // namespace
}  // namespace aicsim::test
