// Executes ReduceLanes, which gives the sum, maximum or minimum of each group of neighbouring lanes.
#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "compute/execute.h"
#include "compute/vector/lane_order.h"
#include "compute/vector/reduce_simd.h"
#include "isa/special_registers.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

struct Result {
  uint64_t value = 0;  // An element is handled as its bits, at the low end of a word.
  int64_t index = 0;
};

uint64_t add_floats(uint64_t left, uint64_t right) {
  const float sum =
      std::bit_cast<float>(static_cast<uint32_t>(left)) + std::bit_cast<float>(static_cast<uint32_t>(right));
  return std::isnan(sum) ? encoding::format_of(DType::Float).nan : raw_bits(sum);
}

// Reduces all the groups of a few repeats at a time. Halves and floats go to reduce_simd.cpp.
class Reducer {
 public:
  Reducer(const ReduceLanes& reduce, int64_t most_repeats)
      : reduce_(reduce),
        order_(reduce.src.type),
        overflow_(reduce.saturate && reduce.src.type == DType::Half ? Overflow::Saturate : Overflow::Native),
        buffer_(most_repeats),
        groups_{.type = reduce.src.type,
                .width = reduce.lanes.width,
                .group = reduce.group_lanes(),
                .enabled = enabled_.data()} {}

  void reduce_groups(const RepeatRange& range, const std::byte* ub) {
    if (range.first == 0 || range.first + 1 == reduce_.lanes.repeats) enable(range.spans);
    groups_.lanes = buffer_.view(reduce_.src, ub, range);
    groups_.count = range.count * groups_.width;
    if (reduce_.op == ReduceOp::Sum) {
      has_simd_ ? sum_with_simd(groups_, overflow_, values_.data()) : sum_plainly();
    } else {
      has_simd_ ? find_extremes_with_simd(groups_, reduce_.op == ReduceOp::Max, places_.data())
                : find_extremes_plainly();
      // The values are set aside now, since storing one result may overwrite the lanes of the next.
      for (int64_t group = 0; group < groups_.count / groups_.group; ++group)
        write_bits(value_type_, values_.data(), group, lane_at(places_[group]));
    }
  }

  // `group` counts across the repeats that were just reduced. Returns nothing if it writes no result.
  [[nodiscard]] std::optional<Result> result_of(int64_t group) const {
    if (!has_lanes_[in_repeat(group * groups_.group)]) return identity();
    Result best{read_bits(value_type_, values_.data(), group)};
    if (reduce_.op == ReduceOp::Sum) return best;
    best.index = in_repeat(places_[group]);
    if (overflow_ == Overflow::Saturate)
      best.value = convert_bits(DType::Half, DType::Half, best.value, Rounding::NearestEven, overflow_);
    return best;
  }

  // Combines the results of two repeats, for the total that goes to the special registers.
  [[nodiscard]] Result combine(const Result& earlier, const Result& later) const {
    if (reduce_.op == ReduceOp::Sum) return {add(earlier.value, later.value)};
    return beats(later.value, earlier.value) ? later : earlier;
  }

 private:
  [[nodiscard]] int64_t in_repeat(int64_t place) const { return place & (groups_.width - 1); }
  [[nodiscard]] bool is_enabled(int64_t place) const { return enabled_[in_repeat(place)] != 0; }
  [[nodiscard]] uint64_t lane_at(int64_t place) const {
    return read_bits(groups_.type, groups_.lanes, place);
  }

  void enable(const LaneSpans& spans) {
    std::fill_n(enabled_.begin(), groups_.width, 0);
    has_lanes_.reset();
    for (const LaneSpan& span : spans) {
      std::fill(enabled_.begin() + span.first, enabled_.begin() + span.end, -1);
      for (int64_t lane = span.first & -groups_.group; lane < span.end; lane += groups_.group)
        has_lanes_[lane] = true;
    }
  }

  [[nodiscard]] uint64_t add(uint64_t left, uint64_t right) const {
    if (reduce_.dst_type == DType::Float) return add_floats(left, right);
    if (reduce_.dst_type != DType::Half) return left + right;
    const auto widened = [](uint64_t bits) { return convert_bits(DType::Float, DType::Half, bits); };
    return convert_bits(DType::Half, DType::Float, add_floats(widened(left), widened(right)),
                        Rounding::NearestEven, overflow_);
  }

  // The remaining types are integers, whose sum does not depend on its order.
  void sum_plainly() {
    for (int64_t first = 0; first < groups_.count; first += groups_.group) {
      uint64_t sum = 0;
      for (int64_t place = first; place < first + groups_.group; ++place) {
        const uint64_t bits = is_enabled(place) ? lane_at(place) : 0;
        sum += reduce_.dst_type == groups_.type ? bits : convert_bits(reduce_.dst_type, groups_.type, bits);
      }
      write_bits(value_type_, values_.data(), first / groups_.group, sum);
    }
  }

  void find_extremes_plainly() {
    for (int32_t first = 0; first < groups_.count; first += groups_.group) {
      int32_t best = first;
      for (int32_t place = first + 1; place < first + groups_.group; ++place) {
        if (is_enabled(place) && (!is_enabled(best) || beats(lane_at(place), lane_at(best)))) best = place;
      }
      places_[first / groups_.group] = best;
    }
  }

  [[nodiscard]] bool beats(uint64_t challenger, uint64_t holder) const {
    if (order_.is_nan(holder)) return false;
    if (order_.is_nan(challenger)) return true;
    return reduce_.op == ReduceOp::Max ? order_.key(challenger) > order_.key(holder)
                                       : order_.key(challenger) < order_.key(holder);
  }

  [[nodiscard]] std::optional<Result> identity() const {
    if (reduce_.empty == EmptyGroup::Skipped) return std::nullopt;
    if (reduce_.op == ReduceOp::Sum) return Result{};
    const bool finite = reduce_.empty == EmptyGroup::FiniteIdentity && reduce_.dst_type == DType::Half;
    return Result{from_double(reduce_.dst_type, reduce_.op == ReduceOp::Max ? -HUGE_VAL : HUGE_VAL,
                              finite ? Overflow::Saturate : Overflow::Native)};
  }

  const ReduceLanes& reduce_;
  LaneOrder order_;
  Overflow overflow_;
  bool has_simd_ = reduce_.dst_type == reduce_.src.type &&
                   (reduce_.dst_type == DType::Half || reduce_.dst_type == DType::Float);
  // An integer sum keeps 64 bits until it is stored.
  DType value_type_ = has_simd_ ? reduce_.dst_type : DType::UInt64;
  RepeatBuffer buffer_;
  std::array<int32_t, kRepeatBytes> enabled_;
  LaneMask has_lanes_;  // The bit of a group's first lane says whether any of its lanes is enabled.
  LaneGroups groups_;
  // The most groups come from pairs of bytes. There are as many halves, so the SIMD functions have room too.
  static constexpr int64_t kMostGroups = kRepeatsAtOnce * kRepeatBytes / 2;
  alignas(64) std::array<std::byte, kMostGroups * sizeof(uint64_t)> values_;
  alignas(64) std::array<int32_t, kMostGroups> places_;
};

void store(const ReduceLanes& reduce, const Result& result, std::byte* to) {
  if (reduce.layout == ReduceLayout::Index) return write_bits(DType::UInt32, to, 0, result.index);
  const int64_t value_slot = reduce.layout == ReduceLayout::IndexValue ? 1 : 0;
  write_bits(reduce.dst_type, to, value_slot, result.value);
  if (reduce.layout != ReduceLayout::Value) write_bits(reduce.dst_type, to, 1 - value_slot, result.index);
}

void store_total(ReduceOp op, const Result& total, CoreMemory& memory) {
  const auto set = [&](const SpecialRegister& which, uint64_t bits) {
    write_bits(DType::UInt64, memory.pointer_to(which.address), 0, bits);
  };
  if (op == ReduceOp::Sum) return set(kRepeatSum, total.value);
  set(kExtremeValue, total.value);
  set(kExtremeIndex, total.index);
}

}  // namespace

void execute(const ReduceLanes& reduce, CoreMemory& memory) {
  const Lanes& lanes = reduce.lanes;
  const int64_t groups = lanes.width / reduce.group_lanes();
  const Bytes size = reduce.result_bytes();
  const Bytes stride = size * groups * reduce.dst_stride;
  const RepeatExtents writes{reduce.dst.offset, stride.count, (size * groups).count};
  const int64_t most = writes.may_overtake(RepeatExtents::of(reduce.src, lanes.width), lanes.repeats)
                           ? 1
                           : std::min(lanes.repeats, kRepeatsAtOnce);
  Reducer reducer(reduce, most);
  std::optional<Result> total;
  for_each_repeat_range(lanes, 0, most, lanes.width, [&](const RepeatRange& range) {
    reducer.reduce_groups(range, memory.pointer_to({Space::Ub}));
    for (int64_t repeat = range.first; repeat < range.first + range.count; ++repeat) {
      for (int64_t group = 0; group < groups; ++group) {
        std::optional<Result> result = reducer.result_of((repeat - range.first) * groups + group);
        if (!result) continue;
        store(reduce, *result, memory.pointer_to(reduce.dst + stride * repeat + size * group));
        if (reduce.group != ReduceGroup::Repeat) continue;
        result->index += repeat * lanes.width;
        total = total ? reducer.combine(*total, *result) : *result;
      }
    }
  });
  if (total) store_total(reduce.op, *total, memory);
}

}  // namespace aicsim
