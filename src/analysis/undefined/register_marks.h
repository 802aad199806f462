// Follows undefined bytes through the registers of a vector function, from its loads to its stores. Every
// byte of a register, and every bit of a mask, has a mark like those of the shadow memory. A disabled lane is
// a defined zero, so the junk that a load fetches beyond a row's end goes no further than the first mask.
#pragma once

#include "analysis/undefined/origins.h"
#include "isa/reg/vector_function.h"

namespace aicsim {

// Where a function runs, and what the checker knows of its memory.
struct MarkedUb {
  CheckContext& context;
  Shadow& shadow;
  Origins& origins;
  InstrRef function;
  int64_t start = 0;  // The offset of the core's UB in the shadow.
};

// Updates the marks of all that the function stores, and reports an undefined index or scalar. No mask or
// index of the function may be left to data.
void follow_marks(const VectorFunction& function, const MarkedUb& ub);

}  // namespace aicsim
