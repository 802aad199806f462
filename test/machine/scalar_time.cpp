// What the scalar unit pays for calls, accesses, its own code and the start of a kernel.
#include "kernel_operator.h"
#include "machine/core/code_cache.h"
#include "runtime/hooks/scalar_counters.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

// Returns the scalar unit's time for `work`.
Cycles time_of(const std::function<void()>& work) {
  const Cycles start = port().now();
  work();
  return port().now() - start;
}

// Does what the code that the compiler pass plants would.
void count(ScalarOp op, int64_t times) { __aicsim_scalar_ops[op] += times; }

TEST_CASE("the kernel's own operations take their time before the next instruction") {
  Bench bench({"scalar.operation_cycles=2", "scalar.divide_cycles=30"});
  bench.run([] {
    using enum ScalarOp;
    for (const ScalarOp op : {Alu, Multiply, Float, Conversion, Branch, Call, Load, Store}) count(op, 10);
    count(Divide, 2);
    count(FloatDivide, 1);
    port().issue(vector_copy(4096, 0, 4));
    count(Alu, 500);
  });
  const Cycles issued = Cycles{5 * 10 * 2 + 3 * 30} + kIssue;
  CHECK(bench.of(1).issued == issued);
  CHECK(bench.end.cycles == issued + Cycles{500 * 2});
}

TEST_CASE("fractions of a cycle add up, whether or not a loop's accesses are batched") {
  constexpr int64_t kPasses = 400;
  const int64_t stride = GENERATE(0, 1);
  Bench bench({"scalar.operation_cycles=0.25"});
  bench.run([&] {
    for (int64_t i = 0; i < kPasses; ++i) {
      count(ScalarOp::Alu, 3);
      write_byte(ub(stride == 1 ? i : i * i % 97), 1);
    }
  });
  CHECK(bench.end.cycles == kAccess * kPasses + Cycles{kPasses * 3 / 4});
}

TEST_CASE("a core pays for its own operations only") {
  Bench bench({"scalar.operation_cycles=1"});
  std::map<int64_t, Cycles> taken;
  bench.run(
      [&] {
        const int64_t block = port().role().block;
        taken[block] = time_of([&] {
          for (int turn = 0; turn < 5; ++turn) {
            count(ScalarOp::Alu, 100 + block);
            port().now();  // lets the other core run
          }
        });
      },
      2);
  CHECK(taken.at(0) == Cycles{5 * 100});
  CHECK(taken.at(1) == Cycles{5 * 101});
}

TEST_CASE("a call pays for the mask that it sets, and a copy for its descriptor") {
  Bench bench(
      {"scalar.issue_cycles=5", "scalar.call_cycles=3", "scalar.count_cycles=40", "scalar.copy_cycles=17"});
  bench.run([] {
    const AscendC::LocalTensor<float> x(AscendC::TPosition::VECCALC, 0, 256);
    CHECK(time_of([&] { AscendC::Duplicate(x, 1.0F, 256); }) == Cycles{40 + 5});
    CHECK(time_of([&] { AscendC::Duplicate(x, 1.0F, 64, 4, 1, 8); }) == Cycles{3 + 5});
    CHECK(time_of([&] { AscendC::Duplicate<float, false>(x, 1.0F, 64, 4, 1, 8); }) == Cycles{5});
    CHECK(time_of([] { port().issue(Bench::load(1, 8192)); }) == Cycles{17});
    CHECK(time_of([] { port().issue(Bench::store(1, 4096, 16384)); }) == Cycles{17});
  });
}

TEST_CASE("a scalar access costs by its direction and its memory") {
  Bench bench({"scalar.access_cycles=14", "scalar.store_cycles=2", "scalar.cache_hit_cycles=4"});
  bench.run([] {
    CHECK(time_of([] { write_byte(ub(0), 1); }) == Cycles{2});
    CHECK(time_of([] { read_byte(ub(0)); }) == Cycles{14});
    CHECK(time_of([] { read_byte(Bench::gm(0)); }) == Cycles{4} + kCacheMiss);
    CHECK(time_of([] { read_byte(Bench::gm(1)); }) == Cycles{4});
  });
}

TEST_CASE("a call's code is fetched when a core first reaches it, and again once it is evicted") {
  constexpr Cycles kCall{100};  // 400 bytes of code, so that the cache holds two such calls
  constexpr Cycles kFetch{250};
  CodeCache cache(Bytes{1024}, Bytes{}, 2.5);
  const auto fetch = [&](uint32_t site) { return cache.fetch(SiteId{site}, kCall); };
  CHECK(fetch(1) == kFetch);
  CHECK(fetch(7) == kFetch);
  CHECK(fetch(1) == Cycles{});
  CHECK(fetch(3) == kFetch);
  CHECK(fetch(7) == Cycles{});
  CHECK(fetch(1) == kFetch);
}

TEST_CASE("the code that arrives while a core starts is not fetched again") {
  constexpr Cycles kCall{100};  // 400 bytes of code
  CodeCache cache(Bytes{4096}, Bytes{600}, 3);
  CHECK(cache.fetch(SiteId{1}, kCall) == Cycles{});
  CHECK(cache.fetch(SiteId{2}, kCall) == Cycles{3 * 50});
  CHECK(cache.fetch(SiteId{3}, kCall) == Cycles{3 * 100});
}

TEST_CASE("each core fetches a call once in each launch") {
  Bench bench({"scalar.fetch_cycles=3"});
  const auto kernel = [] {
    for (int pass = 0; pass < 4; ++pass) port().charge_call(Cycles{10});
  };
  bench.run(kernel, 2);
  CHECK(bench.end.cycles == Cycles{4 * 10 + 3 * 10});
  bench.run_again(kernel, 2);
  CHECK(bench.end.cycles == Cycles{4 * 10 + 3 * 10});
}

TEST_CASE("tiling data comes by way of MTE2, and is then moved a word at a time") {
  constexpr int64_t kBytes = 10 * kCoreBytesPerCycle;
  Bench bench({"scalar.access_cycles=14", "scalar.store_cycles=1"});
  bench.run([] {
    std::vector<std::byte> copy(kBytes, std::byte{9});
    CHECK(port().load_tiling(port().pointer_to(Bench::gm(0)), copy));
    CHECK(copy == std::vector<std::byte>(kBytes));
    CHECK_FALSE(port().load_tiling(copy.data(), copy));
  });
  CHECK(bench.of(1).end == kIssue + Cycles{10} + kReadLatency);
  CHECK(bench.end.cycles == bench.of(1).end + kFlagLatency + Cycles{kBytes / 8 * (14 + 1)});
}

TEST_CASE("tiling data is timed as if it lay behind the arguments") {
  constexpr Cycles kFromHbm{1000};
  static constexpr int64_t kLine = 512;
  const int64_t arguments = GENERATE(0, 64);
  Bench bench({fmt::format("gm.miss_latency_cycles={}", kFromHbm.count)});
  bench.run([&] {
    std::array<std::byte, kLine> copy{};
    port().load_arguments(Bytes{arguments});
    port().load_tiling(port().pointer_to(Bench::gm(0)), copy);
    // Only data that starts inside the first line has brought the second into L2.
    CHECK((time_of([&] { read_byte(Bench::gm(kLine)); }) < kFromHbm) == (arguments > 0));
  });
}

TEST_CASE("a cube core has no UB for tiling data to pass through") {
  Bench bench;
  std::array<std::byte, 8> copy{};
  bench.run([&] { CHECK_FALSE(port().load_tiling(port().pointer_to(Bench::gm(0)), copy)); }, 1,
            KernelKind::Cube);
}

TEST_CASE("a core misses once on each further line of the arguments") {
  constexpr int64_t kBlocks = 12;  // three for each core
  Bench bench;
  bench.run([] { port().load_arguments(Bytes{64}); }, kBlocks);
  CHECK(bench.end.cycles == Cycles{});
  bench.run_again([] { port().load_arguments(Bytes{3 * 64 + 8}); }, kBlocks);
  CHECK(bench.end.cycles == kCacheMiss * 3);
}

}  // namespace
}  // namespace aicsim::test
