// What the vendor's compiler adds to a function that has more live values than registers: it stores a value
// to UB, and loads it again behind a barrier. The value that is needed last is taken to be the one that goes.
#pragma once

#include "machine/timing/registers/micro_op.h"
#include "product/product.h"

namespace aicsim {

// The added instructions have the site of the one that needs their register or their value.
MicroOps with_spills(const MicroOps& ops, const RegisterFigures& figures);

}  // namespace aicsim
