// Code that runs on a stack of its own and can be suspended.
#pragma once

#include <boost/context/fiber.hpp>
#include <exception>
#include <functional>
#include <optional>
#include <span>

#include "runtime/fiber_annotations.h"

namespace aicsim {

// A FiberStack ends in a guard page, so that an overflow is a crash rather than corruption.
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

// A fiber that passes control straight to the next of a series, as the lanes of a warp do. The code that sets
// the series going has a RelayFiber too, which is never started. A switch has two halves:
//
//   own.take_over(own.pass_to(next));
//
// They are apart so that pass_to can be a tail call. The processor expects each function to return to its
// latest caller, so it mispredicts every return from a call that was open during a switch. Lanes that were
// Fibers, with two switches and four such returns at each stop, took 2.5 times as long in a profile of the
// `simt-gather` row of tools/bench.
class RelayFiber {
 public:
  using Handover = boost::context::detail::transfer_t;

  // Abandons whatever the fiber was doing. When it next gets control, it calls `body`, which must begin with
  // take_over and must never return or throw.
  void start(std::span<std::byte> stack, void (*body)(Handover));

  // The running fiber calls these. pass_to returns when some fiber has passed control back.
  [[nodiscard]] Handover pass_to(RelayFiber& next);
  void take_over(Handover handover) {
    RelayFiber& previous = *static_cast<RelayFiber*>(handover.data);
    previous.context_ = handover.fctx;
    annotations_ ? annotations_->entered() : previous.annotations_->left();
  }

 private:
  boost::context::detail::fcontext_t context_ = nullptr;
  std::optional<FiberAnnotations> annotations_;
};

}  // namespace aicsim
