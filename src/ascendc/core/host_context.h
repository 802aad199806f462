// What the Ascend C calls remember about one loaded program, apart from what each core remembers
// (CoreContext). Host-side calls, such as PlatformAscendC's, take no handle, so they find it through a
// thread-local pointer.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "product/product.h"

namespace platform_ascendc {
class PlatformAscendC;
}

namespace aicsim::api {

struct OperatorRegistry;

struct HostContext {
  const Product& product;
  // These two are made on first use, by operator_registry() and PlatformAscendCManager::GetInstance().
  std::shared_ptr<OperatorRegistry> operators;
  std::shared_ptr<platform_ascendc::PlatformAscendC> platform;
  uint8_t* operator_workspace = nullptr;  // Null unless an operator project is being run.
  std::optional<uint64_t> tiling_key;     // The key that ICPU_SET_TILING_KEY has set.
};

// Makes a HostContext the calling thread's own for as long as the scope lives.
class HostScope {
 public:
  explicit HostScope(HostContext& context) : outer_(std::exchange(current_, &context)) {}
  ~HostScope() { current_ = outer_; }
  HostScope(const HostScope&) = delete;
  HostScope& operator=(const HostScope&) = delete;

  // Returns the context of the thread's innermost scope. Throws std::logic_error if the thread has none.
  static HostContext& current();

  // If this is set, a thread with no scope calls it to get one. Only libaicsim.so sets it.
  static inline void (*adopt_thread)() = nullptr;

 private:
  static inline constinit thread_local HostContext* current_ = nullptr;
  HostContext* outer_;
};

}  // namespace aicsim::api
