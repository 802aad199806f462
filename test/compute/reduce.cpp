#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "compute/core_bench.h"
#include "compute/execute.h"
#include "isa/special_registers.h"
#include "support/catch.h"

namespace aicsim {
namespace {

// The rules of isa/reduce.h, one lane at a time.
class PlainReduction {
 public:
  explicit PlainReduction(const ReduceLanes& reduce) : reduce_(reduce) {}

  void execute(CoreMemory& memory) const {
    const Lanes& lanes = reduce_.lanes;
    std::optional<Lane> total;
    for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
      std::vector<Lane> all(lanes.width);
      for (int64_t i = 0; i < lanes.width; ++i) {
        const Address home = reduce_.src.address + reduce_.src.position(repeat, i);
        if (!lanes.mask_of(repeat)[i]) continue;
        all[i] = {read_bits(reduce_.src.type, memory.pointer_to(home)), i, true};
        if (type_ != reduce_.src.type) all[i].bits = convert_bits(type_, reduce_.src.type, all[i].bits);
      }
      Address to = reduce_.dst + reduce_.repeat_results_bytes() * (reduce_.dst_stride * repeat);
      for (int64_t first = 0; first < lanes.width;
           first += reduce_.group_lanes(), to = to + reduce_.result_bytes()) {
        Lane result = tree(std::span(all).subspan(first, reduce_.group_lanes()));
        if (!result.is_on) continue;
        if (overflow_ == Overflow::Saturate)
          result.bits = from_double(type_, to_double(type_, result.bits), overflow_);
        write_bits(type_, memory.pointer_to(to), 0, result.bits);
        if (reduce_.layout == ReduceLayout::ValueIndex)
          write_bits(type_, memory.pointer_to(to), 1, result.index);
        result.index += repeat * lanes.width;
        total = total ? combine(*total, result) : result;
      }
    }
    if (!total || reduce_.group != ReduceGroup::Repeat) return;
    const bool sums = reduce_.op == ReduceOp::Sum;
    write_bits(DType::UInt64, memory.pointer_to((sums ? kRepeatSum : kExtremeValue).address), 0, total->bits);
    if (!sums) write_bits(DType::Int64, memory.pointer_to(kExtremeIndex.address), 0, total->index);
  }

 private:
  struct Lane {
    uint64_t bits = 0;
    int64_t index = 0;
    bool is_on = false;
  };

  [[nodiscard]] Lane tree(std::span<const Lane> lanes) const {
    const size_t half = lanes.size() / 2;
    return half == 0 ? lanes[0] : combine(tree(lanes.first(half)), tree(lanes.last(half)));
  }

  [[nodiscard]] Lane combine(const Lane& left, const Lane& right) const {
    const double a = to_double(type_, left.bits);
    const double b = to_double(type_, right.bits);
    if (reduce_.op == ReduceOp::Sum)
      return {is_floating(type_) ? from_double(type_, a + b, overflow_) : left.bits + right.bits, 0,
              left.is_on || right.is_on};
    const bool right_wins =
        !std::isnan(a) && (std::isnan(b) || (reduce_.op == ReduceOp::Max ? b > a : b < a));
    return !left.is_on || (right.is_on && right_wins) ? right : left;
  }

  const ReduceLanes& reduce_;
  DType type_ = reduce_.dst_type;
  Overflow overflow_ = reduce_.saturate && type_ == DType::Half ? Overflow::Saturate : Overflow::Native;
};

constexpr int64_t kReducedBytes = 12288;

// The results often overwrite the source.
ReduceLanes any_reduction(DType type, std::mt19937_64& random) {
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  const int32_t width = lanes_per_repeat(type);
  ReduceLanes reduce{.op = static_cast<ReduceOp>(below(3)),
                     .group = static_cast<ReduceGroup>(below(3)),
                     .saturate = below(2) == 0,
                     .dst_type = type,
                     .dst = {.space = Space::Ub, .offset = below(2) == 0 ? 8192 : 32 * below(24)},
                     .dst_stride = below(2),
                     .src = {{.space = Space::Ub, .offset = 256}, type},
                     .lanes = Lanes::counted(1 + below(20 * int64_t{width}), width)};
  if (reduce.group == ReduceGroup::Repeat && reduce.op != ReduceOp::Sum)
    reduce.layout = ReduceLayout::ValueIndex;
  if (reduce.group == ReduceGroup::Repeat && reduce.op == ReduceOp::Sum && type == DType::Int16)
    reduce.dst_type = DType::Int32;
  if (below(2) == 0) return reduce;
  const int64_t odds = 1 + below(12);
  for (int32_t lane = 0; lane < width; ++lane) reduce.lanes.mask[lane] = below(odds) == 0;
  reduce.src.block_stride = blocks(below(3));
  reduce.src.repeat_stride = blocks(below(11));
  return reduce;
}

TEST_CASE("every SIMD target reduces as a plain tree does, in any shape") {
  const DType type = GENERATE(DType::Half, DType::Float, DType::Int16, DType::UInt32);
  VectorCore core;
  std::byte* const ub = core.memory.pointer_to({Space::Ub});
  std::byte* const registers = core.memory.pointer_to({Space::Spr});
  std::mt19937_64 random(1);
  std::vector<std::byte> before(kReducedBytes);
  const auto after = [&](auto run) {
    std::ranges::copy(before, ub);
    std::fill_n(registers, kSprBytes.count, std::byte{0});
    run();
    std::vector<std::byte> bytes(ub, ub + kReducedBytes);
    bytes.insert(bytes.end(), registers, registers + kSprBytes.count);
    return bytes;
  };
  for (int round = 0; round < 120; ++round) {
    // Most rounds need ordinary numbers, as one NaN decides a whole group. They take turns to tie and to
    // round.
    if (round == 0) fill_with_edges(type, before.data(), kReducedBytes, random);
    for (int64_t i = 0; round % 40 == 0 && round > 0 && i < kReducedBytes / bytes_of(type); ++i) {
      const double sign = random() % 2 == 0 ? 1 : -1;
      write_double(type, before.data(), i,
                   sign * (round == 40 ? static_cast<double>(random() % 3)
                                       : static_cast<double>(random() % 99991) / 7));
    }
    const ReduceLanes reduce = any_reduction(type, random);
    const auto expected = after([&] { PlainReduction(reduce).execute(core.memory); });
    on_every_target([&](const char* target) {
      CAPTURE(target, reduce.mnemonic(), reduce.operands(), round);
      const auto actual = after([&] { execute(reduce, core.memory); });
      CHECK((actual == expected));
    });
  }
}

}  // namespace
}  // namespace aicsim
