// Says in one sentence what limits a launch's speed:
//
//   Bound by MTE3, which is busy 69% of the time and makes up 67% of the critical path.
//
// The first of these that applies is the bound: launch overhead, the bandwidth of GM or L2, imbalance between
// cores, one pipe that makes up most of the critical path, and otherwise synchronisation.
#pragma once

#include "analysis/summary/launch_summary.h"

namespace aicsim {

// The launch must have finished.
Verdict verdict_of(const LaunchSummary& launch, const GmLoad& gm, const Product& product);

// Returns the mean time of the cores that are of the same kind, cube or vector, as the slowest core.
Cycles mean_core_cycles(const LaunchSummary& launch);

}  // namespace aicsim
