#include "ascendc/core/kernel_end.h"

#include "ascendc/c_api/wording.h"
#include "ascendc/core/registers.h"
#include "ascendc/matmul/engine.h"
#include "ascendc/sync/cross_core.h"

namespace aicsim::api {

void end_kernel() {
  core().state<mm::Engine>().end();
  check_block_order_pairs();
  c_api::reword_from_now_on_if_used();
  check_registers_restored();
}

}  // namespace aicsim::api
