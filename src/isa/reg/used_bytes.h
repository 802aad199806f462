// Finds which bytes of each register can reach a store, by going through a tape backwards. Where data
// decides, as with a Select under a computed mask, every byte that might be chosen counts as used.
#pragma once

#include "isa/reg/tape.h"

namespace aicsim {

// Fills in the tape's slots, runs and flags, and its steps' facts. The known masks must be there already.
void find_used_bytes(Tape& tape, const Choices* choices);

}  // namespace aicsim
