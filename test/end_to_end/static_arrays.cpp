// What the C API needs of the compiler: arrays in on-chip memory beside a TPipe and in another source, and
// the loops of an address register. faults/arrays.asc has the rest.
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

constexpr std::string_view kInLoops = R"(#include "c_api/asc_simd.h"
__no_simd_vf_fusion__ __simd_vf__ inline void number_rows(__ubuf__ int32_t* rows, uint16_t outer, uint16_t inner) {
  vector_int32_t number;
  for (uint16_t i = 0; i < outer; ++i) {
    for (uint16_t j = 0; j < inner; ++j) {
      asc_duplicate_scalar(number, 10 * i + j);
      asc_storealign_1st(rows, number, asc_update_addr_reg_b32(2, 1));
    }
  }
}
__simd_vf__ inline void misaligned(__ubuf__ int32_t* rows) {
  vector_int32_t lanes;
  asc_loadalign(lanes, rows + 1);
}
__global__ __vector__ void kernel() {
  __ubuf__ int32_t rows[8];
  asc_vf_call<number_rows>(rows, 2, 3);
  asc_sync();
  printf("%d %d %d %d %d %d\n", rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]);
  misaligned(rows);
}
int main() { kernel<<<1, nullptr, nullptr>>>(); }
)";

TEST_CASE("an address register follows the loops around it, and a finding names the C call") {
  Workspace workspace;
  workspace.write("k.asc", kInLoops);
  const Outcome outcome = workspace.run({"k.asc", "-p", "950pr"});
  INFO(outcome.errors);
  CHECK_THAT(outcome.output, contains("0 10 1 11 2 12\n"));
  CHECK_THAT(outcome.error().message, contains("asc_loadalign needs an address that is a multiple of 32"));
}

}  // namespace
}  // namespace aicsim::test
