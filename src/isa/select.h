// Instructions that make and use selection bits: one per lane, packed from the low bit of the first byte.
#pragma once

#include <variant>

#include "isa/vector_shape.h"

namespace aicsim {

// A scalar source gives every lane the same value. It is part of the instruction, or an element in memory.
struct ImmediateSource {
  uint64_t bits = 0;

  bool operator==(const ImmediateSource&) const = default;
};
struct ElementSource {
  Address address;

  bool operator==(const ElementSource&) const = default;
};
using VectorOrScalar = std::variant<VectorOperand, ImmediateSource, ElementSource>;

// Every comparison, even NotEqual, is false when either side is NaN.
enum class Comparison : uint8_t { Less, Greater, Equal, LessEqual, GreaterEqual, NotEqual };

// Writes a selection bit for every lane of every repeat, back to back. A disabled lane gives 0.
struct CompareLanes {
  Comparison comparison = Comparison::Less;
  DType type = DType::None;
  Address dst;
  VectorOrScalar left;
  VectorOrScalar right;
  Lanes lanes;

  bool operator==(const CompareLanes&) const = default;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] std::string_view mnemonic() const;
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const;
};

enum class SelectorUse : uint8_t {
  Repeated,  // Every repeat uses the same bits.
  Consumed,  // Each repeat takes the next bits.
  Indirect,  // Like Consumed, but the selector holds the 32-bit offset in UB of the bits.
};

// Takes each lane from one of two sources, according to its selection bit.
struct SelectLanes {
  VectorOperand dst;
  VectorOrScalar if_set;
  VectorOrScalar if_clear;
  Address selector;
  SelectorUse use = SelectorUse::Consumed;
  Lanes lanes;

  bool operator==(const SelectLanes&) const = default;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "VSEL"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const;
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const;

  // How many bytes of selection bits the instruction reads.
  [[nodiscard]] Bytes selector_bytes() const;
};

// Copies the compare mask register to or from UB.
struct MoveCompareMask {
  Address dst;
  Address src;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] static std::string_view mnemonic() { return "MOVE_CMPMASK"; }
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] static InstrTraits traits() { return kPlainMove; }
  void add_accesses(Accesses& out) const;
  [[nodiscard]] static VectorWork work() { return {VectorCost::Simple, DType::UInt16, 1, kNoStreams}; }
};

}  // namespace aicsim
