// Rehearsals of a vector function: runs on a copy of UB, which change no memory and never fault. The real run
// is execute(), in compute/execute.h.
#pragma once

#include <span>

#include "isa/reg/vector_function.h"
#include "memory/core_memory.h"

namespace aicsim {

// Returns the function with all that its data decides filled in: computed masks, indices and counts. Its
// accesses are then exact. The function must not have taken effect yet.
VectorFunction resolve(const VectorFunction& function, const CoreMemory& memory);

// Gives the bytes that UB will hold at `address` once the function has taken effect.
void foresee(const VectorFunction& function, const CoreMemory& memory, Address address,
             std::span<std::byte> into);

}  // namespace aicsim
