// Copies one repeat of a vector operand to and from a buffer in which its lanes lie side by side, so that the
// arithmetic need not know about block strides. Only enabled lanes are copied, as others may lie outside UB.
#pragma once

#include <boost/container/static_vector.hpp>
#include <cstring>

#include "isa/vector_shape.h"

namespace aicsim {

// A range of enabled lanes.
struct LaneSpan {
  int64_t first;
  int64_t end;
};
using LaneSpans = boost::container::static_vector<LaneSpan, kRepeatBytes / 2>;

inline LaneSpans spans_of(const LaneMask& mask) {
  const auto on = static_cast<int64_t>(mask.count());
  if (on > 0 && mask == first_lanes(on)) return {LaneSpan{0, on}};
  LaneSpans spans;
  for (int64_t lane = 0; lane < kRepeatBytes; ++lane) {
    if (!mask[lane]) continue;
    if (spans.empty() || spans.back().end != lane) spans.push_back({lane, lane});
    ++spans.back().end;
  }
  return spans;
}

// Calls visit(repeat, spans) for each repeat from `first` on.
template <class Visit>
void for_each_repeat(const Lanes& lanes, int64_t first, Visit visit) {
  LaneSpans spans;
  for (int64_t repeat = first; repeat < lanes.repeats; ++repeat) {
    if (repeat == first || repeat + 1 == lanes.repeats) spans = spans_of(lanes.mask_of(repeat));
    visit(repeat, spans);
  }
}

struct alignas(uint64_t) RepeatBuffer : std::array<std::byte, kRepeatBytes> {
  void load(const VectorOperand& operand, const std::byte* ub, int64_t repeat, const LaneSpans& spans) {
    for_each_piece(operand, repeat, spans, [&](int64_t here, int64_t in_ub, size_t size) {
      std::memcpy(data() + here, ub + in_ub, size);
    });
  }
  void store(const VectorOperand& operand, std::byte* ub, int64_t repeat, const LaneSpans& spans) const {
    for_each_piece(operand, repeat, spans, [&](int64_t here, int64_t in_ub, size_t size) {
      std::memcpy(ub + in_ub, data() + here, size);
    });
  }

 private:
  template <class Copy>
  static void for_each_piece(const VectorOperand& operand, int64_t repeat, const LaneSpans& spans,
                             Copy copy) {
    const int64_t start = (operand.address + operand.repeat_stride * repeat).offset;
    for (const LaneSpan& span : spans) {
      const int64_t end = span.end * bits_of(operand.type) / 8;
      for (int64_t from = span.first * bits_of(operand.type) / 8, to = 0; from < end; from = to) {
        to = operand.block_stride == blocks(1) ? end : std::min(end, round_up(from + 1, kBlockBytes));
        copy(from, start + (operand.block_stride * (from / kBlockBytes)).count + from % kBlockBytes,
             to - from);
      }
    }
  }
};

}  // namespace aicsim
