// Describes, in the parent process, why a child that ran the user's code stopped short.
#pragma once

#include "isolation/child_process.h"
#include "isolation/stop_record.h"
#include "toolchain/toolchain.h"

namespace aicsim {

// Returns a finding with the cause (a crash, the time limit, a bug of aicsim's) and the user's line.
Finding stop_finding(const StopRecord& record, const ChildEnd& end, const BuiltPlugin& plugin,
                     const CoreCounts& cores);

}  // namespace aicsim
