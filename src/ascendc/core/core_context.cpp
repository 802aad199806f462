#include "ascendc/core/core_context.h"

#include <stdexcept>

#include "aicsim/core/system.h"
#include "ascendc/core/host_context.h"

__thread int64_t block_idx = 0;
__thread int64_t block_num = 0;

namespace aicsim::api {

void refuse_host_call() {
  throw Fault(FindingKind::InvalidArgument,
              "a kernel-side Ascend C function was called from host code; launch kernels with <<<>>>");
}

HostContext& HostScope::current() {
  if (current_ == nullptr && adopt_thread != nullptr) adopt_thread();
  if (current_ == nullptr) throw std::logic_error("this thread runs no program");
  return *current_;
}

const Product& current_product() { return on_core() ? running_core->product : HostScope::current().product; }

void set_running_core(CoreContext* context) {
  running_core = context;
  if (context == nullptr) return;
  block_idx = context->role.block;
  block_num = context->role.blocks;
}

}  // namespace aicsim::api
