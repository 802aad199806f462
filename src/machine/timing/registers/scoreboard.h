// How long the instructions of a vector function take on a vector unit that issues out of order.
//
// Instructions enter a window in program order, a few in each cycle. Each issues once its sources are ready
// and its unit is free, the oldest first, and leaves the window when it issues. So the passes of a loop
// overlap only as far as the window reaches, and a loop with a long chain of dependences leaves the ports
// idle.
//
// For example, take a load, two Adds that follow from it and a store, with a latency of 6 for loads, 4 for
// arithmetic and 9 for stores. One pass takes 6 + 4 + 4 + 9 = 23 cycles. Each further pass adds about 1.5,
// since it writes three registers and two can be written in a cycle.
//
// The rates and the rules of dual issue are the manual's. The window and the latencies are fitted.
// Not modelled: a limit on physical registers, and bank conflicts between two instructions.
#pragma once

#include "machine/timing/registers/bound_cycles.h"
#include "machine/timing/registers/micro_op.h"
#include "product/product.h"

namespace aicsim {

struct FunctionTime {
  Cycles cycles;
  // These add up to `cycles`. The function's own start is under SiteId::Unknown.
  std::vector<std::pair<SiteId, BoundCycles>> by_site;

  bool operator==(const FunctionTime&) const = default;
};

FunctionTime run_on_scoreboard(const MicroOps& ops, const Product& product);

}  // namespace aicsim
