// The counts of a kernel's own operations, and the time that they take.
#include <algorithm>
#include <array>

#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

constexpr std::string_view kCountedLoops = R"(#include <atomic>
#include <thread>
#include "acl/acl.h"
#include "kernel_operator.h"

__attribute__((noinline)) constexpr int shared(int a, int b) { return a % b; }  // shared

__global__ __vector__ void loops(__gm__ int* out, int n, int divisor) {
  int sum = 1;
  float real = 1;
  for (int i = 0; i < n; ++i) {  // loop
    sum += (sum ^ i) / divisor;  // quotient
    sum ^= AscendC::Ceil(sum & 255, divisor);  // inlined
    sum = (sum & 255) * divisor;  // product
    real = static_cast<float>(sum) / real;  // reals
    sum += shared(sum, divisor);  // call
    out[32 * AscendC::GetBlockIdx() + (i & 7)] = sum;  // store
  }
  out[32 * AscendC::GetBlockIdx()] = real > 0;
}

int main() {
  int* out;
  aclrtSetDevice(0);
  aclrtMalloc((void**)&out, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  std::atomic<bool> is_done = false;
  std::thread host([&] { for (volatile int i = 7; !is_done;) i = shared(i, i + 1); });
  loops<<<1>>>(out, 100, 3);
  loops<<<1>>>(out, 200, 3);
  loops<<<4>>>(out, 100, 3);
  is_done = true;
  host.join();
})";

TEST_CASE("scalar operations are counted by class and line, once for each pass and core") {
  Workspace workspace;
  workspace.write("k.asc", kCountedLoops);
  const Outcome outcome = workspace.run({"k.asc"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  const Report unchecked = workspace.run({"k.asc", "--no-check", "--threads", "1"}).report;

  const std::array<int64_t, 3> passes{100, 200, 4 * 100};
  for (size_t launch = 0; launch < passes.size(); ++launch) {
    const ScalarProfile profile = outcome.report.launches.at(launch).scalar_ops.value();
    const auto ops_at = [&](const std::string& marker) {
      const SourceLine where{"k.asc", line_of(kCountedLoops, "// " + marker)};
      const auto found = std::ranges::find(profile.lines, where, &LineOps::where);
      return found != profile.lines.end() ? found->ops : ScalarOps{};
    };
    const int64_t n = passes.at(launch);
    CHECK(ops_at("quotient")[ScalarOp::Divide] == n);
    CHECK(ops_at("inlined")[ScalarOp::Divide] == n);
    CHECK(ops_at("shared")[ScalarOp::Divide] == n);
    CHECK(profile.total[ScalarOp::Divide] == 3 * n);
    CHECK(ops_at("product")[ScalarOp::Multiply] == n);
    CHECK(ops_at("reals")[ScalarOp::Conversion] == n);
    CHECK(ops_at("reals")[ScalarOp::FloatDivide] == n);
    CHECK(ops_at("call")[ScalarOp::Call] == n);
    CHECK(ops_at("store")[ScalarOp::Store] == n);
    CHECK(ops_at("loop")[ScalarOp::Branch] >= n);

    ScalarOps sum;
    for (const LineOps& line : profile.lines) {
      for (size_t op = 0; op < kScalarOpClasses; ++op) sum.counts.at(op) += line.ops.counts.at(op);
    }
    CHECK(sum == profile.total);
    CHECK(unchecked.launches.at(launch).scalar_ops == profile);
  }
}

constexpr std::string_view kThreeWays = R"(#include "kernel_operator.h"
using namespace AscendC;

template <int kWay>
__global__ __vector__ void triple(int n) {
  const LocalTensor<float> x(TPosition::VECCALC, 0, n);
  Duplicate(x, 1.0F, n);
  PipeBarrier<PIPE_ALL>();
  auto* raw = (__ubuf__ float*)x.GetPhyAddr();
  if (kWay == 0) Muls(x, x, 3.0F, n);
  for (int i = 0; kWay == 1 && i < n; ++i) raw[i] *= 3;
  for (int i = 0; kWay == 2 && i < n; ++i) x.SetValue(i, x.GetValue(i) * 3);
}

int main() {
  triple<0><<<1>>>(4096);
  triple<1><<<1>>>(4096);
  triple<2><<<1>>>(4096);
})";

TEST_CASE("a scalar loop costs alike through a raw pointer and GetValue, and far more than vector code") {
  Workspace workspace;
  workspace.write("k.asc", kThreeWays);
  const Outcome outcome = workspace.run({"k.asc", "--set", "scalar.access_cycles=14", "--set",
                                         "scalar.store_cycles=1", "--set", "scalar.operation_cycles=1"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  const auto per_element = [&](size_t way) {
    return (outcome.report.launches.at(way).cycles - outcome.report.launches.at(0).cycles).count / 4096;
  };
  // A pass has a load, a store and a product. The loop and the addresses add a few operations.
  for (const size_t way : {1, 2}) {
    CHECK(per_element(way) >= 14 + 1 + 1);
    CHECK(per_element(way) <= 14 + 1 + 8);
  }
}

constexpr std::string_view kTwoTilings = R"(#include "acl/acl.h"
#include "aicsim/operator_kernel.h"

template <int kWords>
struct Tiling { int64_t words[kWords]; };

template <int kWords>
__global__ __vector__ void from_gm(GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(Tiling<kWords>, data, tiling);
  if (data.words[kWords - 1] != kWords - 1) AscendC::Trap();
}

template <int kWords>
__global__ __vector__ void by_value(Tiling<kWords> data) {
  if (data.words[0] != 0) AscendC::Trap();
}

int main() {
  Tiling<256> values;
  for (int i = 0; i < 256; ++i) values.words[i] = i;
  uint8_t* tiling;
  aclrtSetDevice(0);
  aclrtMalloc((void**)&tiling, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(tiling, sizeof values, &values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  from_gm<256><<<1>>>(tiling);
  by_value<8><<<1>>>({});
  by_value<32><<<1>>>({});
})";

TEST_CASE("GET_TILING_DATA is one copy, and a struct passed by value misses in the data cache") {
  Workspace workspace;
  workspace.write("k.asc", kTwoTilings);
  const Outcome outcome = workspace.run({"k.asc", "--set", "scalar.cache_miss_cycles=100000"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  const auto misses = [&](size_t launch) { return outcome.report.launches.at(launch).cycles.count / 100000; };
  CHECK(outcome.report.launches.at(0).instructions == 1);
  CHECK(misses(0) == 0);
  CHECK(misses(1) == 0);
  CHECK(misses(2) == 3);
}

}  // namespace
}  // namespace aicsim::test
