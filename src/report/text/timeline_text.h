// Draws a launch as rows of characters, one for each pipe of each core:
//
//   core0.veccore0                                     busy  stalled
//     MTE2    |..####.....####.....####...........|   34.4%     0.0%
//     VECTOR  |..fffff#...fffff#...fffff#.........|    4.0%    37.5%
#pragma once

#include "report/model/stall_listing.h"

namespace aicsim {

struct TerminalStyle {
  static constexpr int kLeastWidth = 40;

  int width = 100;  // of a whole line, in characters
  bool coloured = false;
};

// Draws the longest launch. Unless the filter names cores, only the first three cores and the last one to end
// are shown.
std::string timeline_text(const PipeTimeline& timeline, const StallFilter& filter,
                          const TerminalStyle& style);

}  // namespace aicsim
