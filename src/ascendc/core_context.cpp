#include "ascendc/core_context.h"

#include <stdexcept>

#include "aicsim/system.h"

int64_t block_idx = 0;
int64_t block_num = 0;

namespace aicsim::api {
namespace {

const Product* simulated_product = nullptr;

}  // namespace

void refuse_host_call() {
  throw Fault(FindingKind::InvalidArgument,
              "a kernel-side Ascend C function was called from host code; launch kernels with <<<>>>");
}

const Product& current_product() {
  if (simulated_product == nullptr) throw std::logic_error("no device is open");
  return *simulated_product;
}

void set_running_core(CoreContext* context) {
  running_core = context;
  if (context == nullptr) return;
  block_idx = context->role.block;
  block_num = context->role.blocks;
}

void set_current_product(const Product* product) { simulated_product = product; }

}  // namespace aicsim::api
