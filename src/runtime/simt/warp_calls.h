// What the steps other than loads and stores give to their lanes. Each function sets the lanes' results.
#pragma once

#include "runtime/simt/lane.h"

namespace aicsim {

// Makes a shuffle, a vote or a reduction. Returns the lanes that took a value from a lane that is not active.
LaneSet exchange_values(WarpLanes& lanes, LaneSet active);

// Makes the lanes' atomics, from the lowest lane up.
void apply_atomics(WarpLanes& lanes, LaneSet active);

// Returns the same operation as a copy's atomic mode, if a copy has it.
AtomicOp copy_mode_of(api::ThreadAtomic op);

}  // namespace aicsim
