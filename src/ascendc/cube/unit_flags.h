// Tracks, in program order, which blocks of L0C have their unit flag set. An Mmad with unitFlag = 3 marks its
// blocks as full, and a Fixpipe with unitFlag = 3 marks them as empty again.
#pragma once

#include "isa/instr.h"

namespace aicsim::api {

// Issues an Mmad or a Fixpipe, and notes the flags that it flips.
void issue_noting_unit_flags(const Instr& instr);

// Marks as empty every block that is still full, so that the next Mmad can write there.
void clear_unit_flags();

}  // namespace aicsim::api
