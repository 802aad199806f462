// Evaluates the formulas of isa/lane_ops.h on one lane. This is the definition of every lane operation. Each
// struct below supplies the functions that one column of formulas calls.
#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "compute/lanes/lane_run.h"
#include "numeric/element.h"
#include "numeric/estimate.h"

namespace aicsim {
namespace {

using encoding::low_bits;

// Stands for the formula `none`, which means that the hardware lacks the operation for floats or for
// integers. It should never be evaluated, because the Ascend C call refuses that element type first.
struct NoFormula {
  template <class T>
  operator T() const {
    throw std::logic_error("the lane operation has no formula for this type");
  }
};

float as_float(DType type, uint64_t bits) {
  return std::bit_cast<float>(static_cast<uint32_t>(convert_bits(DType::Float, type, bits)));
}

// The functions for floats. result() rounds each value to the type in which the instruction computes, such as
// half. Some functions return a double, because returning a float would round the value twice.
struct FloatLane {
  static constexpr NoFormula none{};
  const Lanewise& instr;

  static float abs(float x) { return std::fabs(x); }
  static float neg(float x) { return -x; }
  static float exp(float x) { return portable_exp(x); }
  static float ln(float x) { return portable_ln(x); }
  static double log2(double x) { return std::log2(x); }
  static double log10(double x) { return std::log10(x); }
  static float sqrt(float x) { return std::sqrt(x); }
  static float reciprocal(float x) { return 1 / x; }
  static double exact_rsqrt(double x) { return 1 / std::sqrt(x); }
  static float huge_to_0(float x) { return x > kFastInverseLimit ? 0 : x; }
  static float if_negative(float x, float yes, float no) { return std::signbit(x) ? yes : no; }

  // The maximum is NaN if either input is, and -0 is less than +0.
  static float max(float x, float y) {
    if (std::isnan(x) || std::isnan(y)) return NAN;
    return x > y || (x == y && std::signbit(y)) ? x : y;
  }

  // NaN stays NaN, unless the instruction also converts to another type.
  [[nodiscard]] double relu(double x) const {
    return x <= 0 || (std::isnan(x) && instr.dst.type != instr.src[0].type) ? 0 : x;
  }

  // Going through an integer loses the sign of a zero, as the chip does.
  [[nodiscard]] float round_to_integer(float x) const {
    if (!(std::fabs(x) < 0x1p23F)) return x;
    return as_float(DType::Int32, convert_bits(DType::Int32, DType::Float, raw_bits(x), instr.rounding));
  }

  [[nodiscard]] double mul_add(float x, float y, float z) const {
    const DType type = instr.arithmetic_type();
    if (!instr.fused) return as_float(type, from_double(type, x * y, instr.overflow_of(type))) + z;
    return type == DType::Float ? std::fma(x, y, z) : double{x} * y + z;
  }

  [[nodiscard]] double evaluate(float a, float b, float d) const {
#define AICSIM_CASE(name, text, with_scalar, inputs, cost, on_floats, on_integers) \
  case LaneOp::name: return on_floats;
    switch (instr.op) {
      AICSIM_ARITHMETIC_OPS(AICSIM_CASE)  // NOLINT(bugprone-branch-clone)
      default: return none;
    }
#undef AICSIM_CASE
  }

  [[nodiscard]] uint64_t result(uint64_t a, uint64_t b, uint64_t d) const {
    const DType type = instr.arithmetic_type();
    const auto flushed = [&](double x) {
      if (!instr.flushes_subnormals) return x;
      return std::fabs(x) < std::ldexp(1.0, 1 - encoding::format_of(type).bias) ? std::copysign(0.0, x) : x;
    };
    const auto source = [&](uint64_t bits) {
      return static_cast<float>(flushed(to_double(instr.src[0].type, bits)));
    };
    const double value = flushed(evaluate(source(a), source(b), as_float(instr.dst.type, d)));
    const uint64_t bits = from_double(type, value, instr.overflow_of(type));
    return convert_bits(instr.dst.type, type, bits, instr.rounding, instr.overflow_of(instr.dst.type));
  }
};

// Integers are computed in 128 bits, which hold any int64_t or uint64_t, and then wrap to their own type.
struct IntegerLane {
  using Wide = __int128;
  using UnsignedWide = unsigned __int128;
  static constexpr NoFormula none{};
  const Lanewise& instr;
  DType type = instr.src[0].type;
  int width = static_cast<int>(bits_of(type));

  static Wide abs(Wide x) { return x < 0 ? -x : x; }
  static Wide neg(Wide x) { return -x; }
  static Wide max(Wide x, Wide y) { return std::max(x, y); }
  static Wide min(Wide x, Wide y) { return std::min(x, y); }
  static Wide quotient(Wide x, Wide y) { return y == 0 ? -1 : x / y; }
  static Wide product(Wide x, Wide y) { return static_cast<Wide>(static_cast<UnsignedWide>(x) * y); }
  [[nodiscard]] Wide high_product(Wide x, Wide y) const { return product(x, y) >> width; }
  [[nodiscard]] Wide mul_add(Wide x, Wide y, Wide z) const { return wrapped(product(x, y)) + z; }

  [[nodiscard]] Wide wrapped(Wide x) const {
    const UnsignedWide top = static_cast<UnsignedWide>(x) << (128 - width);
    return is_signed_integer(type) ? static_cast<Wide>(top) >> (128 - width)
                                   : static_cast<Wide>(top >> (128 - width));
  }

  // If the instruction also converts to another type, a sum saturates instead of wrapping.
  [[nodiscard]] Wide relu(Wide x) const {
    return max(instr.dst.type == type ? wrapped(x) : min(x, low_bits(width - 1)), 0);
  }

  // A shift by a negative distance, or by more than the type's width, moves every bit out.
  [[nodiscard]] int distance(Wide by) const {
    return by < 0 || by > width ? width + 1 : static_cast<int>(by);
  }
  [[nodiscard]] Wide shift_right(Wide x, Wide by) const { return x >> distance(by); }
  // Shifts right, and adds the last bit that was shifted out.
  [[nodiscard]] Wide round_right(Wide x, Wide by) const {
    return shift_right(x, by) + (by != 0 ? (x >> (distance(by) - 1)) & 1 : 0);
  }
  // A signed value keeps its sign bit.
  [[nodiscard]] Wide shift_left(Wide x, Wide by) const {
    if (distance(by) > width) return 0;
    const Wide moving = is_signed_integer(type) ? low_bits(width - 1) : low_bits(width);
    return ((x << distance(by)) & moving) | (x & ~moving);
  }

  [[nodiscard]] Wide evaluate(Wide a, Wide b, Wide d) const {
#define AICSIM_CASE(name, text, with_scalar, inputs, cost, on_floats, on_integers) \
  case LaneOp::name: return on_integers;
    switch (instr.op) {
      AICSIM_ARITHMETIC_OPS(AICSIM_CASE)  // NOLINT(bugprone-branch-clone)
      default: return none;
    }
#undef AICSIM_CASE
  }

  [[nodiscard]] uint64_t result(uint64_t a, uint64_t b, uint64_t d) const {
    const auto bits = static_cast<uint64_t>(evaluate(wrapped(a), wrapped(b), wrapped(d)));
    return convert_bits(instr.dst.type, type, bits, instr.rounding, instr.overflow_of(instr.dst.type));
  }
};

// The bitwise and the converting formulas, which work on the bits of the elements.
struct BitsLane {
  const Lanewise& instr;
  int64_t lane;
  DType type = instr.src[0].type;
  Overflow overflow = instr.overflow_of(instr.dst.type);

  static double relu(double x) { return x <= 0 ? 0 : x; }
  [[nodiscard]] uint64_t invert(uint64_t x) const { return ~x & low_bits(static_cast<int>(bits_of(type))); }
  [[nodiscard]] uint64_t convert(uint64_t x) const {
    return convert_bits(instr.dst.type, type, x, instr.rounding, overflow);
  }
  [[nodiscard]] double scaled(uint64_t x) const {
    return to_double(type, x) * to_double(DType::Half, instr.scalar);
  }
  [[nodiscard]] uint64_t to_result(double x) const { return from_double(instr.dst.type, x, overflow); }
  [[nodiscard]] uint64_t plus_lane_number(uint64_t x) const {
    if (is_floating(type)) return from_double(type, to_double(type, x) + static_cast<double>(lane), overflow);
    return convert_bits(type, DType::UInt64, x + lane);
  }

  [[nodiscard]] uint64_t result(uint64_t a, uint64_t b, uint64_t d) const {
#define AICSIM_CASE(name, text, with_scalar, inputs, formula) \
  case LaneOp::name: return formula;
    switch (instr.op) {
      AICSIM_BITWISE_OPS(AICSIM_CASE)
      AICSIM_CONVERTING_OPS(AICSIM_CASE)
      default:
        return is_floating(type) ? FloatLane{instr}.result(a, b, d) : IntegerLane{instr}.result(a, b, d);
    }
#undef AICSIM_CASE
  }
};

}  // namespace

uint64_t lane_result(const Lanewise& instr, uint64_t a, uint64_t b, uint64_t dst, int64_t lane) {
  return BitsLane{instr, lane}.result(a, b, dst);
}

}  // namespace aicsim
