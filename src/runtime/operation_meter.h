// Turns the operations that the compiler pass counts in a kernel's own code into the scalar unit's time.
//
// Calls, and loads and stores of variables, are free. The host's compiler makes many of them because it
// cannot see into our Ascend C calls, whereas the vendor's inlines everything and keeps the variables in
// registers. The core charges for what a call does, and for an access to UB or GM.
#pragma once

#include <cmath>

#include "product/product.h"
#include "runtime/hooks/scalar_counters.h"

namespace aicsim {

// All cores add to the same counters, so each core's meter runs only while that core's code does.
class OperationMeter {
 public:
  explicit OperationMeter(const ScalarFigures& figures)
      : per_operation_(std::llround(figures.operation_cycles * kTicksPerCycle)),
        per_division_(figures.divide.count * kTicksPerCycle) {}

  void resume() { charged_ += ticks_counted(); }
  void pause() { charged_ -= ticks_counted(); }

  // Returns the whole cycles of the operations since the last call. A fraction is kept for the next one.
  [[gnu::always_inline]] Cycles take() {
    const int64_t cycles = (ticks_counted() - charged_) >> kTickBits;
    charged_ += cycles << kTickBits;
    return {cycles};
  }

 private:
  // Fixed point makes the total independent of how often take() is called.
  static constexpr int kTickBits = 8;
  static constexpr int kTicksPerCycle = 1 << kTickBits;

  [[nodiscard, gnu::always_inline]] int64_t ticks_counted() const {
    using enum ScalarOp;
    const ScalarOps& ops = __aicsim_scalar_ops;
    return per_operation_ * (ops[Alu] + ops[Multiply] + ops[Float] + ops[Conversion] + ops[Branch]) +
           per_division_ * (ops[Divide] + ops[FloatDivide]);
  }

  int64_t per_operation_;
  int64_t per_division_;
  int64_t charged_ = 0;  // the part of ticks_counted() that is already charged, or is other cores'
};

}  // namespace aicsim
