// Reduces groups of halves or floats on the host's SIMD vectors. Each level of the tree is one pass over all
// the groups. Without SIMD, the `rms-norm` row of tools/bench takes 1.4 times as long.
#pragma once

#include "compute/vector/repeat_buffer.h"
#include "numeric/convert.h"

namespace aicsim {

// Whole repeats whose lanes lie side by side, at most kRepeatsAtOnce of them.
struct LaneGroups {
  DType type = DType::None;
  const std::byte* lanes = nullptr;
  int64_t count = 0;
  int32_t width = 0;                 // The lanes in a repeat.
  int32_t group = 0;                 // The lanes in a group, which is a power of two above 1.
  const int32_t* enabled = nullptr;  // For each lane of a repeat, -1 if it is enabled and otherwise 0.
};

// Writes each group's sum as an element of the groups' type. `sums` must have room for one for each lane.
void sum_with_simd(const LaneGroups& groups, Overflow overflow, std::byte* sums);

// Writes the place among all the lanes of each group's first NaN, or else of its first largest or least
// value. `places` must have room for one for each lane.
void find_extremes_with_simd(const LaneGroups& groups, bool finds_largest, int32_t* places);

}  // namespace aicsim
