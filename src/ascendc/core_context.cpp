#include "ascendc/core_context.h"

#include <stdexcept>

#include "aicsim/system.h"

int64_t block_idx = 0;
int64_t block_num = 0;

namespace aicsim::api {
namespace {

const Product* simulated_product = nullptr;

}  // namespace

size_t CoreContext::new_slot() {
  static size_t slots = 0;
  return slots++;
}

void CoreContext::keep(size_t slot, std::shared_ptr<void> state) {
  if (slot >= states_.size()) states_.resize(slot + 1);
  states_[slot] = std::move(state);
}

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
