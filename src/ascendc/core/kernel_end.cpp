#include "ascendc/core/kernel_end.h"

#include "ascendc/core/registers.h"
#include "ascendc/matmul/engine.h"
#include "ascendc/sync/cross_core.h"

namespace aicsim::api {

void end_kernel() {
  core().state<mm::Engine>().end();
  check_block_order_pairs();
  check_registers_restored();
}

}  // namespace aicsim::api
