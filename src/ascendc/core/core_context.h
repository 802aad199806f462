// What the body of an Ascend C call knows about the core that it runs on.
#pragma once

#include <memory>
#include <vector>

#include "isa/core_port.h"
#include "product/product.h"

namespace aicsim::api {

class CallEditor;

// A CoreContext lives as long as one block runs on one core.
class CoreContext {
 public:
  CoreContext(CorePort& core_port, const Product& its_product, CallEditor* editor = nullptr)
      : port(core_port), role(core_port.role()), product(its_product), call_editor(editor) {}
  // The context of a kernel's SIMT threads shares the kernel's state, such as its arrays in UB.
  CoreContext(CorePort& thread_port, const CoreContext& kernel)
      : port(thread_port),
        role(kernel.role),
        product(kernel.product),
        call_editor(nullptr),
        prints(kernel.prints),
        states_(kernel.states_) {}

  // Returns the state that a family of calls keeps for this block, such as TPipe's buffers. The state is made
  // on first use.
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
  CallEditor* const call_editor;  // Null unless --advise is trying an edit.
  bool prints = true;             // False while a launch is only rehearsed.

 private:
  // Each type of state takes its index in `states_` before main() starts.
  static inline size_t slots = 0;
  template <class State>
  static inline const size_t kSlotOf = slots++;

  template <class State>
  [[gnu::noinline]] static void make(std::shared_ptr<void>& kept) {
    kept = std::make_shared<State>();
  }

  std::vector<std::shared_ptr<void>> states_{slots};
};

// Ascend C calls take no handle, so they find their core through this pointer. It is null in host code. Every
// core of a launch runs on the launching thread, and the runtime sets the pointer at each switch of cores.
inline constinit thread_local CoreContext* running_core = nullptr;

// Sets `running_core`, and with it the variables block_idx and block_num that kernels read.
void set_running_core(CoreContext* context);

[[noreturn]] void refuse_host_call();

// Returns the running core. Throws a Fault if the caller is host code.
inline CoreContext& core() {
  if (running_core == nullptr) refuse_host_call();
  return *running_core;
}
inline bool on_core() { return running_core != nullptr; }

// Returns the product being simulated. Host-side calls, such as tiling functions, may ask too.
const Product& current_product();

}  // namespace aicsim::api
