// Code that runs on a stack of its own and can be suspended.
#pragma once

#include <boost/context/fiber.hpp>
#include <exception>
#include <functional>

#include "runtime/fiber_annotations.h"

namespace aicsim {

// Ends in a guard page, so that an overflow is a crash rather than corruption.
class FiberStack {
 public:
  FiberStack();
  ~FiberStack();
  FiberStack(const FiberStack&) = delete;
  FiberStack& operator=(const FiberStack&) = delete;

  [[nodiscard]] const boost::context::stack_context& context() const { return context_; }

 private:
  boost::context::stack_context context_;
};

// A fiber destroyed while suspended is abandoned, not unwound: the destructors of a kernel that met a fault
// would only issue more instructions.
class Fiber {
 public:
  Fiber(const FiberStack& stack, std::function<void()> body);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Returns whether the body has ended, and throws what it threw or gave up with.
  bool resume();

  // These two are called from within the body.
  void suspend();
  [[noreturn]] void give_up(std::exception_ptr reason);

 private:
  std::function<void()> body_;
  std::exception_ptr failure_;
  [[no_unique_address]] FiberAnnotations annotations_;
  union {
    boost::context::fiber other_side_;  // the body while it is suspended, and its resumer while it runs
  };
};

}  // namespace aicsim
