// The scalar unit's load, store or atomic on one element of GM, bypassing the data cache. The scalar unit
// waits for the access to end.
#pragma once

#include "isa/traits.h"

namespace aicsim {

// Increment and Decrement count round the range from 0 to the instruction's value.
// clang-format off
enum class UncachedOp : uint8_t {
  Load, Store, Add, Max, Min, Exchange, CompareAndSwap, And, Or, Xor, Increment, Decrement
};
// clang-format on

struct UncachedAccess {
  UncachedOp op = UncachedOp::Load;
  DType type = DType::None;
  Address address;
  uint64_t value = 0;
  uint64_t expected = 0;         // CompareAndSwap stores only if the element equals this.
  uint64_t* previous = nullptr;  // Receives the element's old value.
  bool is_poll = false;          // Set when a library call polls other cores' flag, so a race is intended.

  [[nodiscard]] static Pipe pipe() { return Pipe::Scalar; }
  [[nodiscard]] std::string_view mnemonic() const;
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const;
  void add_accesses(Accesses& out) const;
};

}  // namespace aicsim
