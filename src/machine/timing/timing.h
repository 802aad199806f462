// How long an instruction takes when nothing is in its way. It occupies its pipe for some cycles, and takes
// effect a latency later. The next instruction may start during that latency, unless a barrier makes it wait.
//
// Not modelled: any extra cost of padding.
#pragma once

#include "isa/instr.h"
#include "machine/timing/bank_conflicts.h"
#include "product/product.h"

namespace aicsim {

struct Timing {
  Cycles occupancy{1};
  Cycles latency;
  Bytes gm_traffic;            // The caller adds the time that these bytes wait for L2 and HBM.
  bool cuts_fractals = false;  // They arrive through the unit that turns ND into NZ.
};

// Everything besides the instruction itself that its timing depends on.
struct Surroundings {
  const Product& product;
  Banks& banks;
  bool shares_l1 = false;  // MTE1 is reading L1 while MTE2 is writing it.
  bool is_fused = false;   // A vector source comes from the instruction before, in a register.
};

// The cube's multiply-accumulates per cycle for the instruction's operand type.
int macs_per_cycle(const CubeMultiply& instr, const CubeFigures::Rates& rates);

// `accesses` must be the accesses of `instr`.
Timing timing_of(const Instr& instr, const Accesses& accesses, const Surroundings& around);

}  // namespace aicsim
