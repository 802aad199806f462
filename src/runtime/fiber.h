// Code that runs on a stack of its own and can be suspended.
#pragma once

#include <boost/context/fiber.hpp>
#include <exception>
#include <functional>
#include <span>

#include "runtime/fiber_annotations.h"

namespace aicsim {

// A FiberStack ends in a guard page, so that an overflow is a crash rather than corruption.
class FiberStack {
 public:
  FiberStack();
  // Borrows the memory, and has no guard page.
  explicit FiberStack(std::span<std::byte> memory);
  ~FiberStack();
  FiberStack(const FiberStack&) = delete;
  FiberStack& operator=(const FiberStack&) = delete;

  [[nodiscard]] const boost::context::stack_context& context() const { return context_; }

 private:
  boost::context::stack_context context_;
  bool is_borrowed_ = false;
};

// A fiber destroyed while suspended is abandoned, not unwound: the destructors of a kernel that met a fault
// would only issue more instructions.
class Fiber {
 public:
  Fiber(const FiberStack& stack, std::function<void()> body);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Runs the body until it suspends or ends, and returns whether it has ended. Throws what the body threw or
  // passed to give_up.
  bool resume();

  // The body itself calls these two. Both return control to the caller of resume().
  void suspend();
  [[noreturn]] void give_up(std::exception_ptr reason);

 private:
  std::function<void()> body_;
  std::exception_ptr failure_;
  [[no_unique_address]] FiberAnnotations annotations_;
  // `other_side_` is the body while the body is suspended, and the caller of resume() while the body runs.
  // The union keeps its destructor from running, which would unwind the body.
  union {
    boost::context::fiber other_side_;
  };
};

}  // namespace aicsim
