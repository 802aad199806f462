// Copies repeats of a vector operand to and from a buffer in which their lanes lie side by side, so that the
// arithmetic need not know about strides. Only enabled lanes are copied, as others may lie outside UB.
#pragma once

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <utility>

#include "isa/vector_shape.h"

namespace aicsim {

// Repeats that do not depend on each other are computed this many at a time. With one at a time, the
// `attention` row of tools/bench takes 1.1 times as long.
inline constexpr int64_t kRepeatsAtOnce = 16;

// A range of enabled lanes.
struct LaneSpan {
  int64_t first;
  int64_t end;
};
using LaneSpans = boost::container::static_vector<LaneSpan, kRepeatBytes / 2>;

LaneSpans spans_of(const LaneMask& mask);

// Consecutive repeats that have the same enabled lanes.
struct RepeatRange {
  int64_t first = 0;
  int64_t count = 0;
  int64_t pitch = 0;  // The lanes from one repeat to the next in a buffer.
  LaneSpans spans;
};

// Calls visit(range) for the repeats from `first` on, at most `most` of them at a time.
template <class Visit>
void for_each_repeat_range(const Lanes& lanes, int64_t first, int64_t most, int64_t pitch, Visit visit) {
  const int64_t whole = lanes.last_width == lanes.width ? lanes.repeats : lanes.repeats - 1;
  RepeatRange range;
  range.pitch = pitch;
  for (range.first = first; range.first < lanes.repeats; range.first += range.count) {
    if (range.first == first || range.first == whole) range.spans = spans_of(lanes.mask_of(range.first));
    range.count = range.first < whole ? std::min(most, whole - range.first) : 1;
    visit(std::as_const(range));
  }
}

// Calls visit(range) for each repeat alone.
template <class Visit>
void for_each_repeat(const Lanes& lanes, Visit visit) {
  for_each_repeat_range(lanes, 0, 1, lanes.width, visit);
}

// Where the repeats of an instruction lie in UB. Repeat r is within `extent` bytes from start + r * stride.
struct RepeatExtents {
  int64_t start = 0;
  int64_t stride = 0;
  int64_t extent = 0;

  // Covers the blocks of the first `lanes` lanes of each repeat.
  static RepeatExtents of(const VectorOperand& operand, int64_t lanes);

  // Returns false only if none of these repeats shares a byte with a later repeat of the other.
  [[nodiscard]] bool may_overtake(const RepeatExtents& other, int64_t repeats) const;
};

class RepeatBuffer {
 public:
  // The buffer will hold at most this many repeats. Lanes that are never loaded hold zero.
  explicit RepeatBuffer(int64_t repeats);

  [[nodiscard]] std::byte* data() { return bytes_.data(); }

  void load(const VectorOperand& operand, const std::byte* ub, const RepeatRange& range);
  // Returns the lanes side by side: in UB if they lie so already, or else loaded into this buffer.
  const std::byte* view(const VectorOperand& operand, const std::byte* ub, const RepeatRange& range);
  // The repeats of the range must not overlap each other in UB.
  void store(const VectorOperand& operand, std::byte* ub, const RepeatRange& range) const;

 private:
  alignas(64) std::array<std::byte, kRepeatsAtOnce * kRepeatBytes> bytes_;
};

}  // namespace aicsim
