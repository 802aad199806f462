// On some products the cube cannot read or write UB. Matmul then stages the data in an area of GM that the
// simulator owns.
#pragma once

#include "ascendc/matmul/object.h"

namespace aicsim::api::mm {

// Copies an input from UB to the staging area, and returns the copy.
GlobalView stage_input(const Object& object, InputName name, const LocalView& tensor);

// Returns a destination in the staging area in which each tile has the same offset as in `ub`.
Target staged_copy_of(const Object& object, const Target& ub);

// Copies a tile between UB and GM, in either direction.
void copy_tile(Region dst, Region src);

// Copies a tile from GM to GM, by way of the free UB.
void relay_tile(const Region& dst, const Region& src, const Atomic& atomic);

}  // namespace aicsim::api::mm
