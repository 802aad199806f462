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
    std::shared_ptr<void>& kept = states_[kSlotOf<State>];
    if (!kept) [[unlikely]]
      make<State>(kept);
    return *static_cast<State*>(kept.get());
  }

  CorePort& port;
  const CoreRole& role;
  const Product& product;

 private:
  // Each kind of state takes a slot before main() starts.
  static inline size_t slots = 0;
  template <class State>
  static inline const size_t kSlotOf = slots++;

  template <class State>
  [[gnu::noinline]] static void make(std::shared_ptr<void>& kept) {
    kept = std::make_shared<State>();
  }

  std::vector<std::shared_ptr<void>> states_{slots};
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
