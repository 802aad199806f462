// Tells AddressSanitizer or ThreadSanitizer of a fiber's switches, which they cannot see for themselves. In
// any other build this is empty.
#pragma once

#include <boost/context/stack_context.hpp>

#if defined(AICSIM_SANITIZE_ADDRESS)
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#elif defined(AICSIM_SANITIZE_THREAD)
#include <sanitizer/tsan_interface.h>
#endif

namespace aicsim {

// The resumer calls `entering` and `left` around a switch, and the fiber `entered` and `leaving`. They are
// always inlined into fiber.cpp, which is not instrumented, as a sanitizer's frame must not span a switch.
#if defined(AICSIM_SANITIZE_ADDRESS)

class FiberAnnotations {
 public:
  explicit FiberAnnotations(const boost::context::stack_context& stack)
      : fiber_{static_cast<const char*>(stack.sp) - stack.size, stack.size} {}

  // Only a fiber's last switch frees its locals, so one is acted out.
  [[gnu::always_inline]] ~FiberAnnotations() {
    entering();
    entered();
    __sanitizer_start_switch_fiber(nullptr, resumer_.bottom, resumer_.size);
    left();
    __asan_unpoison_memory_region(fiber_.bottom, fiber_.size);  // the guards of abandoned frames
  }

  // What a fiber allocates is no leak, since it may be abandoned.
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
    void* locals = nullptr;  // the sanitizer keeps them off the stack, to see a use after return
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
