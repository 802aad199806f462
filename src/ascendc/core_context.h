// What API bodies know about the core they run on.
#pragma once

#include <memory>
#include <vector>

#include "isa/core_port.h"
#include "product/product.h"

namespace aicsim::api {

// Lives as long as one block runs on one core.
class CoreContext {
 public:
  CoreContext(CorePort& core_port, const Product& its_product)
      : port(core_port), role(core_port.role()), product(its_product) {}

  // The state that a family of calls keeps per core, such as the vector mask; made on first use.
  template <class State>
  State& state() {
    static const size_t slot = new_slot();
    if (slot >= states_.size() || !states_[slot]) [[unlikely]]
      keep(slot, std::make_shared<State>());
    return *static_cast<State*>(states_[slot].get());
  }

  CorePort& port;
  const CoreRole& role;
  const Product& product;

 private:
  static size_t new_slot();
  void keep(size_t slot, std::shared_ptr<void> state);

  std::vector<std::shared_ptr<void>> states_;
};

// Null in host code.
inline CoreContext* running_core = nullptr;

[[noreturn]] void refuse_host_call();

// The running core. In host code it throws a Fault.
inline CoreContext& core() {
  if (running_core == nullptr) refuse_host_call();
  return *running_core;
}
inline bool on_core() { return running_core != nullptr; }

// The product being simulated, for host-side calls such as tiling functions too.
const Product& current_product();

// The runtime sets these as it opens a device and switches between cores.
void set_running_core(CoreContext* context);
void set_current_product(const Product* product);

}  // namespace aicsim::api
