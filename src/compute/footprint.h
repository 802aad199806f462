// The bytes that an instruction really touches, when values in memory decide them.
#pragma once

#include <optional>

#include "isa/instr.h"
#include "memory/core_memory.h"

namespace aicsim {

// The selection bits that a Select reads. An indirect Select finds their address in memory.
Access selection_bits(const SelectLanes& select, const CoreMemory& memory);

// Gives the exact accesses of an instruction whose addresses depend on data, and nothing for any other. For
// example, it replaces a gather's estimate of its source by the elements that the offsets pick. `listed`
// holds the accesses known at issue. The instruction must not have taken effect yet.
std::optional<Accesses> resolve_footprint(const Instr& instr, const Accesses& listed,
                                          const CoreMemory& memory);

}  // namespace aicsim
