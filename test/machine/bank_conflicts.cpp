#include "machine/timing/bank_conflicts.h"

#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr int64_t kRepeats = 64;

VectorOperand floats_at(int64_t offset, int64_t block_stride = 1, int64_t repeat_stride = 8) {
  return {ub(offset), DType::Float, blocks(block_stride), blocks(repeat_stride)};
}

int64_t cycles_to_add(std::string_view product, VectorOperand x, std::optional<VectorOperand> y,
                      VectorOperand z, int64_t lanes = 64) {
  const Lanewise add{.lanes = Lanes::masked(first_lanes(lanes), 64, kRepeats),
                     .dst = z,
                     .src = {x, y.value_or(x)},
                     .kinds = {SourceKind::Vector, y ? SourceKind::Vector : SourceKind::Immediate},
                     .op = LaneOp::Add};
  const Product figures = load_product(product, {});
  return Banks(figures.banks).cycles_of(add, 1).count;
}

// The figures are those of asc-devkit's bank_conflict_ub example, in cycles at 1800 MHz, less the latency.
TEST_CASE("A2's banks give the measured time of each placement") {
  const auto cycles = [](VectorOperand x, int64_t y, int64_t z) {
    return cycles_to_add("a2", x, floats_at(y), floats_at(z));
  };
  const auto measured = [](int64_t ticks) { return (ticks * 36 + 500) / 1000 - 22; };
  CHECK(cycles(floats_at(0), 0x10100, 0x20000) == measured(2390));
  CHECK(cycles(floats_at(0), 0x4000, 0x10000) == measured(4167));
  CHECK(cycles(floats_at(0), 0x10000, 0x14100) == measured(4167));
  CHECK(cycles(floats_at(0), 0x10100, 0x4000) == measured(2389));
  CHECK(cycles(floats_at(0), 0x10100, 0x4020) == measured(3751));
  CHECK(cycles(floats_at(0), 0x10100, 0x10100) == measured(2390));
  CHECK(cycles(floats_at(0, 0, 1), 0x10100, 0x10100) == measured(3584));
  CHECK(cycles(floats_at(0, 0, 8), 0x10100, 0x10100) == measured(2389));
}

TEST_CASE("the blocks of one operand take turns in a group, but those of masked lanes do not") {
  const auto [stride, turns] = GENERATE(table<int64_t, int64_t>({{1, 1}, {8, 4}, {16, 8}, {17, 1}}));
  CHECK(cycles_to_add("a2", floats_at(0, stride), {}, floats_at(0x20000)) == turns * kRepeats);
  CHECK(cycles_to_add("a2", floats_at(0), {}, floats_at(0x20000, stride)) == turns * kRepeats);
  CHECK(cycles_to_add("a2", floats_at(0, stride), {}, floats_at(0x20000), 8) == kRepeats);
}

TEST_CASE("through registers, UB serves two operands a cycle wherever they lie") {
  CHECK(cycles_to_add("950pr", floats_at(0), {}, floats_at(0x4020)) == kRepeats);
  CHECK(cycles_to_add("950pr", floats_at(0), floats_at(0x4000), floats_at(0x8000)) == 2 * kRepeats);
  CHECK(cycles_to_add("950pr", floats_at(0), floats_at(0x4100), floats_at(0x8000)) == 2 * kRepeats);
  CHECK(cycles_to_add("950pr", floats_at(0, 8), {}, floats_at(0x8000)) == 4 * kRepeats);
  CHECK(cycles_to_add("950pr", floats_at(0), {}, floats_at(0x8000, 8)) == 8 * kRepeats);
}

TEST_CASE("a product whose banks are not known has no conflicts") {
  CHECK(cycles_to_add("310p", floats_at(0, 16), {}, floats_at(0x20000)) == 0);
}

}  // namespace
}  // namespace aicsim::test
