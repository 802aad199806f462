// The summary's table of SIMT accesses by source line, the costliest first:
//
//   SIMT accesses  kind   requests  active lanes  sectors per request  bank conflicts
//   gather.asc:21  load       2048          32.0                 31.2               0
#pragma once

#include <span>
#include <string>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

// Returns nothing for launches that ran no threads.
std::string warp_lines_text(std::span<const LaunchSummary* const> launches);

}  // namespace aicsim
