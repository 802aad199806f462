// Neighbouring vector calls that the vendor's compiler makes into one loop in registers.
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr int64_t kCallRepeats = 40;
constexpr int64_t kLanes = 64;
constexpr int64_t kApart = 16384;  // the distance between the tiles in UB
const std::vector<std::string> kWithRegisters{"banks.through_registers=true"};

// Adds the tiles with the given numbers.
Lanewise add(int64_t sum, int64_t left, int64_t right) {
  const auto tile = [](int64_t number) { return VectorOperand{ub(number * kApart), DType::Float}; };
  return {.lanes = Lanes::counted(kCallRepeats * kLanes, kLanes),
          .dst = tile(sum),
          .src = {tile(left), tile(right)},
          .kinds = {SourceKind::Vector, SourceKind::Vector},
          .op = LaneOp::Add};
}

// Issues each instruction from a line of its own.
void in_a_row(const std::vector<Instr>& instructions) {
  uint32_t site = 0;
  for (const Instr& instr : instructions) {
    port().act_for(SiteId{++site});
    port().issue(instr);
  }
}

TEST_CASE("a fused call neither waits for the result of the one before it nor loads that") {
  Bench bench(kWithRegisters);
  bench.run([] { in_a_row({add(2, 0, 1), add(3, 2, 1), add(3, 0, 3)}); });
  CHECK(bench.occupancy(1) == Cycles{2 * kCallRepeats});
  for (const uint64_t fused : {2, 3}) {
    CHECK(bench.of(fused).start == bench.of(fused - 1).busy_until);
    CHECK(bench.occupancy(fused) == Cycles{kCallRepeats});
    CHECK(bench.latency(fused) == kVectorLatency);
  }
}

TEST_CASE("a call that needs nothing of the one before it loads both its sources") {
  Bench bench(kWithRegisters);
  bench.run([] { in_a_row({add(2, 0, 1), add(3, 0, 1)}); });
  CHECK(bench.occupancy(2) == Cycles{2 * kCallRepeats});
}

TEST_CASE("calls are fused only if they are neighbours by one count, and the compiler is free to") {
  Bench bench(kWithRegisters);
  Lanewise second = add(3, 2, 1);
  std::function<void()> kernel = [&] { in_a_row({add(2, 0, 1), second}); };
  uint64_t last = 2;
  SECTION("another count") { second.lanes = Lanes::counted(kCallRepeats * kLanes - 1, kLanes); }
  SECTION("a mask") { second.lanes = Lanes::masked(first_lanes(kLanes), kLanes, kCallRepeats); }
  SECTION("fusion is off") { bench.vf_fusion = false; }
  SECTION("a barrier in between") {
    kernel = [&] { in_a_row({add(2, 0, 1), Barrier{Pipe::Vector}, second}); };
    last = 3;
  }
  SECTION("two passes of a loop") {
    kernel = [&] {
      in_a_row({add(2, 0, 1)});
      in_a_row({second});
    };
  }
  bench.run(kernel);
  CHECK(bench.of(last).start >= bench.of(1).end);
  CHECK(bench.occupancy(last) == Cycles{2 * kCallRepeats});
}

TEST_CASE("a vector unit without registers fuses nothing") {
  Bench bench;
  bench.run([] { in_a_row({add(2, 0, 1), add(3, 2, 1)}); });
  CHECK(bench.of(2).start == bench.of(1).end);
}

}  // namespace
}  // namespace aicsim::test
