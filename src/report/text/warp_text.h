// The summary's table of SIMT accesses by source line, the costliest first:
//
//   SIMT accesses  kind   requests  active lanes  sectors per request  bank conflicts
//   gather.asc:21  load       2048          32.0                 31.2               0
#pragma once

#include <string>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

// Adds the launch's accesses to the sums of earlier launches.
void add_warp_lines(std::vector<WarpLine>& lines, const LaunchSummary& launch);

// Returns nothing if there are no lines, as for launches that ran no threads.
std::string warp_lines_text(std::vector<WarpLine> lines);

}  // namespace aicsim
