// Says in one sentence what limits a launch's speed:
//
//   Bound by MTE3, which is busy 69.2% of the time and makes up 67.0% of the critical path.
//
// The first of these that applies is the bound: launch overhead, the bandwidth of GM or L2, imbalance between
// cores, one pipe that makes up most of the critical path, and otherwise synchronisation.
#pragma once

#include <span>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

// Judges the launches as one. They must have finished. The text quotes the figures of their PipeTotals.
Verdict verdict_of(std::span<const LaunchSummary* const> launches, double clock_mhz);

// Returns the mean time of the cores that are of the same kind, cube or vector, as the slowest core.
Cycles mean_core_cycles(const LaunchSummary& launch);

}  // namespace aicsim
