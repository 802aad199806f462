// Finds the loads and requests that are worth issuing earlier. One alone often gains nothing, as when an Add
// needs two loads, or when a cube core and its vector cores must both run ahead. So the search replays the
// launch with all of them moved, and then puts back each that the gain does not need.
#pragma once

#include "advice/movables.h"
#include "analysis/summary/launch_summary.h"

namespace aicsim {

// Loads, or else requests, that gain by moving together.
struct LateIssue {
  std::vector<const Movable*> moved;  // the latest first
  Buffers buffers = Buffers::Same;
  Cycles saves;
};

OverlapFloor overlap_floor_of(const LaunchSummary& launch, const GmLoad& gm);

// Returns the advice of kind LateIssue, the movables that went untried, and the floor.
LaunchAdvice advice_on_overlap(const RecordedLaunch& recording, const SiteTable& sites,
                               const LibraryCalls& library, Cycles cycles, const OverlapFloor& floor);

}  // namespace aicsim
