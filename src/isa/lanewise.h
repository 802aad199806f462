// The vector instructions in which each lane of the result depends only on that lane of the operands.
//
// Arithmetic is done in the type of the sources, or of the destination if that is a wider float, and the
// result is then converted to the destination's type. Integers wrap in arithmetic and saturate in conversion.
#pragma once

#include <array>

#include "isa/lane_ops.h"
#include "numeric/convert.h"

namespace aicsim {

// FastSqrt and FastRsqrt are correctly rounded, but treat a source above this limit as 0.
inline constexpr float kFastInverseLimit = 0x1p126F;

enum class SourceKind : uint8_t {
  None,
  Vector,
  Element,    // Every lane gets the one element at the operand's address.
  Immediate,  // Every lane gets the instruction's scalar.
};

struct Lanewise {
  Lanes lanes;
  VectorOperand dst;
  std::array<VectorOperand, 2> src;  // src[0].type is set whatever the kind of that source.
  std::array<SourceKind, 2> kinds{};
  LaneOp op = LaneOp::Move;
  Rounding rounding = Rounding::NearestEven;  // How the conversion to the destination's type rounds.
  bool saturates_floats = false;              // Floats narrower than 32 bits saturate.
  bool wraps_integers = false;                // Integers wrap in the conversion too.
  bool fused = false;                         // A multiply-add does not round its product.
  bool flushes_subnormals = false;            // Subnormal sources and results become zero.
  uint64_t scalar = 0;

  bool operator==(const Lanewise&) const = default;

  [[nodiscard]] static Pipe pipe() { return Pipe::Vector; }
  [[nodiscard]] std::string_view mnemonic() const;
  [[nodiscard]] std::string operands() const;
  [[nodiscard]] InstrTraits traits() const;
  void add_accesses(Accesses& out) const;
  [[nodiscard]] VectorWork work() const;

  [[nodiscard]] bool reads_dst() const { return facts_of(op).inputs == LaneInputs::ABD; }

  [[nodiscard]] DType arithmetic_type() const {
    return is_floating(src[0].type) && dst.type == DType::Float ? DType::Float : src[0].type;
  }

  // What becomes of a value that is too large for a result of this type.
  [[nodiscard]] Overflow overflow_of(DType type) const {
    const bool saturates = is_floating(type) ? saturates_floats && bits_of(type) < 32 : !wraps_integers;
    return saturates ? Overflow::Saturate : Overflow::Native;
  }
};

}  // namespace aicsim
