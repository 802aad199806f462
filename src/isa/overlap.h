// The exact bytes that two strided accesses have in common. An access covers `count` runs of `length` bytes,
// whose starts are `stride` bytes apart.
#pragma once

#include <algorithm>
#include <optional>

#include "isa/vector_shape.h"

namespace aicsim {

// The half-open range from `from` up to `to`.
struct ByteRange {
  int64_t from = 0;
  int64_t to = 0;
};

// The indices of the access's runs that have bytes in the range, as a half-open range.
inline ByteRange runs_meeting(const Access& access, ByteRange range) {
  const int64_t stride = std::max<int64_t>(access.stride.count, 1);
  const int64_t before = range.from - access.start.offset - access.length.count;
  return {before < 0 ? 0 : before / stride + 1,
          std::min(access.count, divide_up(std::max<int64_t>(range.to - access.start.offset, 0), stride))};
}

// Calls visit(shared, run_start) for each range of bytes that both accesses touch. `run_start` is the offset
// of the run of `first` that holds the range. Stops and returns false as soon as `visit` returns false.
template <class Visit>
bool all_overlaps(const Access& first, const Access& second, Visit visit) {
  const auto run_of = [](const Access& access, int64_t run) -> ByteRange {
    const int64_t from = access.start.offset + access.stride.count * run;
    return {from, from + access.length.count};
  };
  const ByteRange first_runs = runs_meeting(first, {second.start.offset, second.end()});
  for (int64_t i = first_runs.from; i < first_runs.to; ++i) {
    const ByteRange one = run_of(first, i);
    const ByteRange second_runs = runs_meeting(second, one);
    for (int64_t j = second_runs.from; j < second_runs.to; ++j) {
      const ByteRange other = run_of(second, j);
      const ByteRange shared{std::max(one.from, other.from), std::min(one.to, other.to)};
      if (shared.from < shared.to && !visit(shared, one.from)) return false;
    }
  }
  return true;
}

inline std::optional<ByteRange> first_overlap(const Access& first, const Access& second) {
  std::optional<ByteRange> found;
  if (const int64_t stride = first.stride.count; stride > 0 && second.stride == first.stride) {
    const int64_t lead = ((second.start.offset - first.start.offset) % stride + stride) % stride;
    // Accesses with equal strides often interleave: every run of `second` lies between runs of `first`.
    if (lead >= first.length.count && lead + second.length.count <= stride) return found;
  }
  all_overlaps(first, second, [&](ByteRange shared, int64_t /*run*/) {
    found = shared;
    return false;
  });
  return found;
}

inline bool share_bytes(const Accesses& some, const Accesses& others) {
  return std::ranges::any_of(some, [&](const Access& one) {
    return std::ranges::any_of(others,
                               [&](const Access& other) { return first_overlap(one, other).has_value(); });
  });
}

// The bytes of an operand's enabled lanes in `count` repeats, starting at repeat `first`.
inline Accesses lanes_in_repeats(VectorOperand operand, Lanes lanes, int64_t first, int64_t count) {
  operand.address = operand.address + operand.repeat_stride * first;
  if (first + count < lanes.repeats) lanes.last_width = lanes.width;
  lanes.repeats = count;
  Accesses accesses;
  add_lane_accesses(AccessKind::Read, operand, lanes, accesses);
  return accesses;
}

}  // namespace aicsim
