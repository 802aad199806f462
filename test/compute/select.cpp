#include <cstring>
#include <random>

#include "compute/core_bench.h"
#include "compute/execute.h"
#include "support/catch.h"

namespace aicsim {
namespace {

// A long double holds every 64-bit integer.
long double value_of(DType type, const std::byte* element) {
  if (is_floating(type)) return read_double(type, element);
  if (is_signed_integer(type)) return read_integer(type, element);
  return read_bits(type, element);
}

TEST_CASE("comparing and selecting match C++ lane by lane, under any mask and strides") {
  using enum DType;
  constexpr int64_t kRoom = 2048;
  const DType type =
      GENERATE(Int8, UInt8, Int16, UInt16, Half, BFloat16, Int32, UInt32, Float, Int64, UInt64, Double);
  VectorCore core;
  CoreMemory& memory = core.memory;
  const auto slot = [](int64_t index) { return Address{.space = Space::Ub, .offset = index * kRoom}; };
  memory.check_bounds({AccessKind::Write, slot(0), {4 * kRoom}}, "the test");
  const auto element = [&](const VectorOperand& operand, int64_t repeat, int64_t lane) {
    return memory.pointer_to(operand.address + operand.position(repeat, lane));
  };
  std::mt19937_64 random(1);
  int wrong = 0;
  for (int round = 0; round < 36; ++round) {
    fill_with_edges(type, memory.pointer_to(slot(0)), 4 * kRoom, random);
    const int32_t width = lanes_per_repeat(type);
    LaneMask mask;
    for (int32_t lane = 0; lane < width; ++lane) mask[lane] = random() % 4 != 0;
    const Lanes lanes =
        round < 18 ? Lanes::masked(mask, width, 3) : Lanes::counted(2 * width + round - 17, width);
    const VectorOperand left{slot(0), type, blocks(round % 3), blocks(16)};
    const VectorOperand right{slot(1), type};
    const VectorOperand dst{slot(2), type, blocks(2), blocks(16)};
    const std::vector<std::byte> before(element(dst, 0, 0), element(dst, 0, 0) + kRoom);
    const int comparison = round / 3 % 6;
    execute(CompareLanes{static_cast<Comparison>(comparison), type, slot(3), left, right, lanes}, memory);
    execute(SelectLanes{dst, left, right, slot(3), SelectorUse::Consumed, lanes}, memory);
    for (int64_t index = 0; index < lanes.repeats * width; ++index) {
      const int64_t repeat = index / width;
      const int64_t lane = index % width;
      const long double a = value_of(type, element(left, repeat, lane));
      const long double b = value_of(type, element(right, repeat, lane));
      const bool is_on = lanes.mask_of(repeat)[lane];
      const bool holds =
          is_on && std::array{(a < b), (a > b), a == b, a <= b, a >= b, a < b || a > b}.at(comparison);
      const std::byte* expected =
          is_on ? element(holds ? left : right, repeat, lane) : &before.at(dst.position(repeat, lane).count);
      wrong += (read_bits(UInt8, memory.pointer_to(slot(3)), index / 8) >> index % 8 & 1) != uint64_t{holds}
                   ? 1
                   : 0;
      wrong += std::memcmp(element(dst, repeat, lane), expected, bytes_of(type)) != 0 ? 1 : 0;
    }
  }
  CAPTURE(name_of(type));
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace aicsim
