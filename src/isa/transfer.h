// The DMA copy in bursts, which DataCopy and DataCopyPad issue.
#pragma once

#include "isa/traits.h"

namespace aicsim {

// The atomic mode of a store to GM.
struct Atomic {
  AtomicOp op = AtomicOp::None;
  DType type = DType::None;
  bool saturates = false;  // A sum saturates instead of giving infinity or NaN.

  [[nodiscard]] AccessKind access_kind() const {
    return op == AtomicOp::None ? AccessKind::Write : AccessKind::Atomic;
  }
  bool operator==(const Atomic&) const = default;
};

// Bytes written on both sides of each burst at the destination. Padding is either the kernel's pad value or
// filler, which the hardware chooses and the kernel may not rely on.
struct Padding {
  Bytes left;
  Bytes right;
  uint64_t pattern = 0;  // The pad value, repeated to fill eight bytes.
  bool is_filler = false;
  bool drops_value = false;      // The kernel gave a pad value, but gets filler.
  Bytes first_element;           // Filler repeats this many leading bytes of the burst, or is junk if 0.
  bool after_last_only = false;  // The bursts are packed, and only the last is padded, on its right.

  bool operator==(const Padding&) const = default;
};

// A DMA copy of equal bursts. Strides run from the start of one burst, padding included, to the next.
// Empty bursts read nothing, and fill the destination with their padding.
struct Transfer {
  Address dst;
  Address src;
  Bytes burst;
  int64_t bursts = 1;
  Bytes dst_stride;
  Bytes src_stride;
  Padding padding;
  Atomic atomic;
  bool is_poll = false;        // Set where a call such as SyncAll polls GM that other cores are writing.
  DType widens = DType::None;  // If set, elements of this 16-bit type are stored as floats.

  bool operator==(const Transfer&) const = default;

  [[nodiscard]] Pipe pipe() const;
  [[nodiscard]] std::string_view mnemonic() const;
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const;
  void add_accesses(Accesses& out) const;

  [[nodiscard]] bool is_fill() const { return burst.count == 0 && padding.right.count > 0; }
  [[nodiscard]] Bytes stored_burst() const { return widens == DType::None ? burst : burst * 2; }
};

}  // namespace aicsim
