// Tells AddressSanitizer or ThreadSanitizer of a fiber's switches, which they cannot see for themselves. In
// any other build, FiberAnnotations does nothing.
#pragma once

#include <boost/context/stack_context.hpp>

#if defined(AICSIM_SANITIZE_ADDRESS)
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#elif defined(AICSIM_SANITIZE_THREAD)
#include <sanitizer/tsan_interface.h>
#endif

namespace aicsim {

// The code that resumes a fiber calls `entering` before the switch and `left` after it. The fiber calls
// `entered` when it gets control and `leaving` before it gives control up. All four are inlined into
// fiber.cpp, which is not instrumented, because an instrumented function must not be running across a switch.
#if defined(AICSIM_SANITIZE_ADDRESS)

class FiberAnnotations {
 public:
  explicit FiberAnnotations(const boost::context::stack_context& stack)
      : fiber_{static_cast<const char*>(stack.sp) - stack.size, stack.size} {}

  // The sanitizer frees a fiber's local variables only at the fiber's last switch, so the destructor fakes
  // one.
  [[gnu::always_inline]] ~FiberAnnotations() {
    entering();
    entered();
    __sanitizer_start_switch_fiber(nullptr, resumer_.bottom, resumer_.size);
    left();
    // Frames that never returned leave their red zones poisoned on the stack.
    __asan_unpoison_memory_region(fiber_.bottom, fiber_.size);
  }

  // Leak checks are off inside a fiber, because an abandoned fiber never frees what it allocated.
  [[gnu::always_inline]] void entering() {
    __lsan_disable();
    __sanitizer_start_switch_fiber(&resumer_.locals, fiber_.bottom, fiber_.size);
  }
  [[gnu::always_inline]] void entered() {
    __sanitizer_finish_switch_fiber(fiber_.locals, &resumer_.bottom, &resumer_.size);
  }
  [[gnu::always_inline]] void leaving() {
    __sanitizer_start_switch_fiber(&fiber_.locals, resumer_.bottom, resumer_.size);
  }
  [[gnu::always_inline]] void left() const {
    __sanitizer_finish_switch_fiber(resumer_.locals, nullptr, nullptr);
    __lsan_enable();
  }

 private:
  struct Stack {
    const void* bottom = nullptr;
    size_t size = 0;
    void* locals = nullptr;  // The sanitizer keeps local variables here, to catch a use after return.
  };

  Stack fiber_;
  Stack resumer_;
};

#elif defined(AICSIM_SANITIZE_THREAD)

class FiberAnnotations {
 public:
  explicit FiberAnnotations(const boost::context::stack_context& /*stack*/) {}
  ~FiberAnnotations() { __tsan_destroy_fiber(fiber_); }

  [[gnu::always_inline]] void entering() {
    resumer_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(fiber_, 0);
  }
  void entered() {}
  [[gnu::always_inline]] void leaving() { __tsan_switch_to_fiber(resumer_, 0); }
  void left() {}

 private:
  void* fiber_ = __tsan_create_fiber(0);
  void* resumer_ = nullptr;
};

#else

struct FiberAnnotations {
  explicit FiberAnnotations(const boost::context::stack_context& /*stack*/) {}

  void entering() {}
  void entered() {}
  void leaving() {}
  void left() {}
};

#endif

}  // namespace aicsim
