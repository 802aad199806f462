// How long an instruction takes when nothing is in its way. It occupies its pipe, and takes effect a latency
// later; the next instruction may start in that tail, unless a barrier makes it wait.
// Not modelled: any extra cost of padding.
#pragma once

#include "isa/instr.h"
#include "machine/bank_conflicts.h"
#include "product/product.h"

namespace aicsim {

struct Timing {
  Cycles occupancy{1};
  Cycles latency;
  Bytes gm_traffic;  // GmSystem adds what this meets on its way
};

struct Surroundings {
  const Product& product;
  Banks& banks;
  bool shares_l1 = false;     // MTE1 and MTE2 both have work in it
  bool in_registers = false;  // its operands are, so it neither loads nor stores
};

int macs_per_cycle(const CubeMultiply& instr, const CubeFigures::Rates& rates);

// `accesses` are the instruction's.
Timing timing_of(const Instr& instr, const Accesses& accesses, const Surroundings& around);

}  // namespace aicsim
