// Executes ReduceLanes, which gives the sum, maximum or minimum of each group of neighbouring lanes.
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <span>

#include "compute/execute.h"
#include "compute/vector/lane_order.h"
#include "isa/special_registers.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// Elements are handled as their bits, at the low end of a word.
using RepeatBits = std::array<uint64_t, kRepeatBytes>;

struct Result {
  uint64_t value = 0;
  int64_t index = 0;
};

uint64_t add_floats(uint64_t left, uint64_t right) {
  const float sum =
      std::bit_cast<float>(static_cast<uint32_t>(left)) + std::bit_cast<float>(static_cast<uint32_t>(right));
  return std::isnan(sum) ? encoding::format_of(DType::Float).nan : raw_bits(sum);
}

class Reducer {
 public:
  explicit Reducer(const ReduceLanes& reduce)
      : reduce_(reduce),
        order_(reduce.src.type),
        overflow_(reduce.saturate && reduce.src.type == DType::Half ? Overflow::Saturate : Overflow::Native) {
  }

  // Reads one repeat of the source. Disabled lanes read as zero.
  void load(int64_t repeat, const CoreMemory& memory) {
    mask_ = reduce_.lanes.mask_of(repeat);
    const VectorOperand& src = reduce_.src;
    const int32_t per_block = kBlockBytes / bytes_of(src.type);
    for (int32_t first = 0; first < reduce_.lanes.width; first += per_block) {
      const std::byte* block = memory.pointer_to(src.address + src.position(repeat, first));
      for (int32_t lane = 0; lane < per_block; ++lane) {
        uint64_t bits = mask_[first + lane] ? read_bits(src.type, block, lane) : 0;
        if (reduce_.dst_type != src.type) bits = convert_bits(reduce_.dst_type, src.type, bits);
        bits_[first + lane] = bits;
      }
    }
  }

  // Reduces `count` lanes of the loaded repeat. Returns nothing if that group writes no result.
  std::optional<Result> reduce_group(int32_t first, int32_t count) {
    int32_t lane = first;
    while (lane < first + count && !mask_[lane]) ++lane;
    if (lane == first + count) return identity();
    if (reduce_.op == ReduceOp::Sum) return Result{sum_tree({&bits_[first], static_cast<size_t>(count)})};
    Result best{bits_[lane], lane};
    for (++lane; lane < first + count; ++lane) {
      if (mask_[lane] && beats(bits_[lane], best.value)) best = {bits_[lane], lane};
    }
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
  [[nodiscard]] uint64_t add(uint64_t left, uint64_t right) const {
    if (reduce_.dst_type == DType::Float) return add_floats(left, right);
    if (reduce_.dst_type != DType::Half) return left + right;
    const auto widened = [](uint64_t bits) { return convert_bits(DType::Float, DType::Half, bits); };
    return convert_bits(DType::Half, DType::Float, add_floats(widened(left), widened(right)),
                        Rounding::NearestEven, overflow_);
  }

  [[nodiscard]] uint64_t sum_tree(std::span<uint64_t> nodes) const {
    for (size_t count = nodes.size() / 2; count > 0; count /= 2) {
      for (size_t node = 0; node < count; ++node) nodes[node] = add(nodes[2 * node], nodes[2 * node + 1]);
    }
    return nodes[0];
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
  LaneMask mask_;
  RepeatBits bits_;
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
  const int32_t width = reduce.lanes.width;
  const int32_t step = reduce.group_lanes();
  const Bytes size = reduce.result_bytes();
  const Bytes stride = reduce.repeat_results_bytes() * reduce.dst_stride;
  Reducer reducer(reduce);
  std::optional<Result> total;
  for (int64_t repeat = 0; repeat < reduce.lanes.repeats; ++repeat) {
    reducer.load(repeat, memory);
    for (int32_t first = 0; first < width; first += step) {
      std::optional<Result> result = reducer.reduce_group(first, step);
      if (!result) continue;
      store(reduce, *result, memory.pointer_to(reduce.dst + stride * repeat + size * (first / step)));
      if (reduce.group != ReduceGroup::Repeat) continue;
      result->index += repeat * width;
      total = total ? reducer.combine(*total, *result) : *result;
    }
  }
  if (total) store_total(reduce.op, *total, memory);
}

}  // namespace aicsim
