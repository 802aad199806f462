// Reads the stalls from a stored report or trace, for `aicsim stalls`.
#pragma once

#include <filesystem>

#include "report/model/stall_listing.h"

namespace aicsim {

// A trace is streamed, so it may be of any size. The trace's work and stalls that `filter` selects are also
// added to `timeline`. A report holds only sums over cores and time, so asking it for a timeline, or for
// chosen cores or cycles, throws a BadInput Fault. So does a file that is neither a report nor a trace.
StallListing read_stalls(const std::filesystem::path& file, const StallFilter& filter = {},
                         PipeTimeline* timeline = nullptr);

}  // namespace aicsim
