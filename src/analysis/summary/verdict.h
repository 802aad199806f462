// Says in one sentence what limits a launch's speed:
//
//   Bound by MTE3, which is busy 69.2% of the time and makes up 67.0% of the critical path.
//
// The first of these that applies is the bound: launch overhead, the bandwidth of GM or L2, imbalance between
// cores, one pipe that makes up most of the critical path, and otherwise synchronisation.
#pragma once

#include "analysis/summary/pipe_totals.h"

namespace aicsim {

// The figures that decide a verdict, summed over launches, which must have finished.
struct VerdictEvidence {
  void add(const LaunchSummary& launch);

  Cycles cycles;
  double task_us = 0;
  Cycles mean_core;
  Cycles gm_busy;
  Cycles l2_busy;
  PipeTotals pipes;
  PerPipe<Cycles> most_busy{};  // each pipe's busy time on the core where it is busiest
};

// Judges the launches as one. The text quotes the figures of their PipeTotals.
Verdict verdict_of(const VerdictEvidence& all, double clock_mhz);

// Returns the mean time of the cores that are of the same kind, cube or vector, as the slowest core.
Cycles mean_core_cycles(const LaunchSummary& launch);

}  // namespace aicsim
