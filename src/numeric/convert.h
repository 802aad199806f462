// Conversion between any two element types, on their bits. A value is unpacked exactly and rounded once, so
// no pair of types needs code of its own. Kernels include this header, so it stays within C++17.
#pragma once

#include <cstdint>

#include "numeric/dtype.h"

namespace aicsim {

enum class Rounding : uint8_t { NearestEven, NearestAway, Floor, Ceil, Trunc, Odd };

// What becomes of a value that the destination cannot hold.
enum class Overflow : uint8_t {
  Native,    // A float becomes infinite, or NaN if its format has no infinity. An integer wraps.
  Saturate,  // The value becomes the nearest finite one, and NaN becomes zero.
};

constexpr bool is_signed_integer(DType type) {
  return type == DType::Int4 || type == DType::Int8 || type == DType::Int16 || type == DType::Int32 ||
         type == DType::Int64;
}

namespace encoding {

constexpr uint64_t low_bits(int count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// A number of any type, held without rounding. A finite magnitude is significand * 2^exponent.
struct Exact {
  enum class Kind : uint8_t { Finite, Infinite, NaN };
  Kind kind = Kind::Finite;
  bool negative = false;
  uint64_t significand = 0;
  int exponent = 0;

  // Gives floor(log2 |value|). The value must not be zero.
  [[nodiscard]] constexpr int binade() const { return exponent + 63 - __builtin_clzll(significand); }

  // Gives the magnitude rounded to a whole number of units of 2^unit, modulo 2^64.
  [[nodiscard]] constexpr uint64_t rounded(int unit, Rounding rounding) const {
    const int shift = unit - exponent;
    if (shift <= 0) return shift <= -64 ? 0 : significand << -shift;
    const uint64_t kept = shift >= 64 ? 0 : significand >> shift;
    if ((significand & low_bits(shift)) == 0) return kept;
    const bool reaches_half = shift <= 64 && ((significand >> (shift - 1)) & 1) != 0;
    const bool is_tie = (significand & low_bits(shift - 1)) == 0;
    switch (rounding) {
      case Rounding::NearestEven: return kept + (reaches_half && (!is_tie || (kept & 1) != 0) ? 1 : 0);
      case Rounding::NearestAway: return kept + (reaches_half ? 1 : 0);
      case Rounding::Floor: return kept + (negative ? 1 : 0);
      case Rounding::Ceil: return kept + (negative ? 0 : 1);
      case Rounding::Trunc: return kept;
      case Rounding::Odd: return kept | 1;
    }
    return kept;
  }
};

// A floating-point format. `largest`, `infinity` and `nan` are bit patterns without the sign.
struct FloatFormat {
  int mantissa_bits = 0;
  int bias = 0;
  uint64_t largest = 0;
  uint64_t infinity = 0;  // A format with no infinity has its NaN here.
  uint64_t nan = 0;       // Conversions produce only this NaN, so results do not depend on the host.
};

// The 4-bit floats have neither infinity nor NaN, so their formats give this code, which no element has.
inline constexpr uint64_t kNoCode = 0x10;

constexpr FloatFormat format_of(DType type) {
  switch (type) {
    case DType::Float4E2M1: return {1, 1, 0x7, kNoCode, kNoCode};
    case DType::Float4E1M2: return {2, 1, 0x7, kNoCode, kNoCode};
    case DType::Float8E8M0: return {0, 127, 0xFE, 0xFF, 0xFF};
    case DType::Float8E4M3: return {3, 7, 0x7E, 0x7F, 0x7F};
    case DType::Float8E5M2: return {2, 15, 0x7B, 0x7C, 0x7F};
    case DType::HiFloat8: return {3, 0, 0x6E, 0x6F, 0x80};
    case DType::Half: return {10, 15, 0x7BFF, 0x7C00, 0x7FFF};
    case DType::BFloat16: return {7, 127, 0x7F7F, 0x7F80, 0x7FFF};
    case DType::Float: return {23, 127, 0x7F7F'FFFF, 0x7F80'0000, 0x7FFF'FFFF};
    default: return {52, 1023, 0x7FEF'FFFF'FFFF'FFFF, 0x7FF0'0000'0000'0000, 0x7FFF'FFFF'FFFF'FFFF};
  }
}

// HiFloat8 has tapered precision: the further the exponent is from 0, the fewer bits the mantissa has. A
// prefix of the code gives the width of the exponent, which is a sign and a magnitude with a hidden leading
// one. Codes 1 to 7 are the powers of two from 2^-22 to 2^-16.
struct Taper {
  uint64_t prefix = 0;
  int exponent_bits = 0;
  int mantissa_bits = 0;
};
inline constexpr Taper kTapers[] = {{0x08, 0, 3}, {0x10, 1, 3}, {0x20, 2, 3}, {0x40, 3, 2}, {0x60, 4, 1}};

constexpr Exact unpack_tapered(bool negative, uint64_t code) {
  if (code < 8) return {Exact::Kind::Finite, negative, code == 0 ? 0U : 1U, static_cast<int>(code) - 23};
  Taper taper;
  for (const Taper& candidate : kTapers) {
    if (code >= candidate.prefix) taper = candidate;
  }
  const int field = static_cast<int>((code - taper.prefix) >> taper.mantissa_bits);
  const int top = (1 << taper.exponent_bits) / 2;
  const int binade = (field & top) != 0 ? -field : field + top;
  const uint64_t one = uint64_t{1} << taper.mantissa_bits;
  return {Exact::Kind::Finite, negative, one | (code & (one - 1)), binade - taper.mantissa_bits};
}

constexpr Taper taper_of(int binade) {
  const int magnitude = binade < 0 ? -binade : binade;
  if (magnitude > 15) return {};
  return kTapers[magnitude == 0 ? 0 : 32 - __builtin_clz(static_cast<unsigned>(magnitude))];
}

// The two functions below return this in place of a code when the value overflows the format.
inline constexpr uint64_t kTooLarge = ~uint64_t{0};

constexpr uint64_t pack_tapered(const Exact& value, Rounding rounding) {
  const int unit = (value.binade() < -22 ? -22 : value.binade()) - taper_of(value.binade()).mantissa_bits;
  const Exact near{Exact::Kind::Finite, false, value.rounded(unit, rounding), unit};
  if (near.significand == 0) return 0;
  const int binade = near.binade();
  if (binade < -15) return static_cast<uint64_t>(binade) + 23;
  const Taper taper = taper_of(binade);
  const uint64_t mantissa =
      near.rounded(binade - taper.mantissa_bits, Rounding::Trunc) & low_bits(taper.mantissa_bits);
  if (binade > 15 || (binade == 15 && mantissa != 0)) return kTooLarge;
  const int field = binade < 0 ? -binade : binade - (1 << taper.exponent_bits) / 2;
  return taper.prefix | static_cast<uint64_t>(field) << taper.mantissa_bits | mantissa;
}

constexpr uint64_t pack_binary(const FloatFormat& format, const Exact& value, Rounding rounding) {
  if (value.binade() > format.bias + 1) return kTooLarge;
  const int binade = value.binade() < 1 - format.bias ? 1 - format.bias : value.binade();
  // The leading one, and any carry out of the mantissa, add to the exponent field.
  const uint64_t code = (static_cast<uint64_t>(binade + format.bias - 1) << format.mantissa_bits) +
                        value.rounded(binade - format.mantissa_bits, rounding);
  return code > format.largest ? kTooLarge : code;
}

// An e8m0 is a bfloat16 without its sign and mantissa, so no rounding mode applies. Infinity becomes the
// largest scale, and zero the least.
constexpr uint64_t pack_scale(const Exact& value) {
  constexpr FloatFormat kFormat = format_of(DType::Float8E8M0);
  if (value.kind == Exact::Kind::NaN) return kFormat.nan;
  if (value.kind == Exact::Kind::Infinite) return kFormat.largest;
  if (value.significand == 0 || value.binade() < -kFormat.bias) return 0;
  const int code = value.binade() + kFormat.bias;
  return value.binade() > kFormat.bias ? kFormat.largest : static_cast<uint64_t>(code);
}

constexpr Exact unpack(DType type, uint64_t bits) {
  const int width = static_cast<int>(bits_of(type));
  const bool top_bit = width > 0 && ((bits >> (width - 1)) & 1) != 0;
  bits &= low_bits(width);
  if (type == DType::Bool) return {Exact::Kind::Finite, false, bits != 0 ? 1U : 0U, 0};
  if (!is_floating(type)) {
    const bool negative = is_signed_integer(type) && top_bit;
    return {Exact::Kind::Finite, negative, negative ? -bits & low_bits(width) : bits, 0};
  }
  const FloatFormat format = format_of(type);
  if (type == DType::Float8E8M0 && bits != format.nan)
    return {Exact::Kind::Finite, false, 1, static_cast<int>(bits) - format.bias};
  const uint64_t code = bits & low_bits(width - 1);
  if (bits == format.nan || code == format.nan) return {Exact::Kind::NaN};
  if (code == format.infinity) return {Exact::Kind::Infinite, top_bit};
  if (type == DType::HiFloat8) return unpack_tapered(top_bit, code);
  if (code > format.largest) return {Exact::Kind::NaN};
  const int field = static_cast<int>(code >> format.mantissa_bits);
  const uint64_t one = field == 0 ? 0 : uint64_t{1} << format.mantissa_bits;
  return {Exact::Kind::Finite, top_bit, one | (code & low_bits(format.mantissa_bits)),
          (field == 0 ? 1 : field) - format.bias - format.mantissa_bits};
}

constexpr uint64_t pack_float(DType type, const Exact& value, Rounding rounding, Overflow overflow) {
  if (type == DType::Float8E8M0) return pack_scale(value);
  const FloatFormat format = format_of(type);
  const bool saturates = overflow == Overflow::Saturate || is_float4(type);
  const uint64_t sign = value.negative ? uint64_t{1} << (bits_of(type) - 1) : 0;
  if (value.kind == Exact::Kind::NaN) return saturates ? 0 : format.nan;
  if (value.kind == Exact::Kind::Infinite) return sign | (saturates ? format.largest : format.infinity);
  const bool tapered = type == DType::HiFloat8;
  uint64_t code = 0;
  if (value.significand != 0) {
    code = tapered ? pack_tapered(value, rounding) : pack_binary(format, value, rounding);
  }
  if (code != kTooLarge) return tapered && code == 0 ? 0 : sign | code;  // HiFloat8 has no -0.
  const bool inwards = rounding == Rounding::Trunc || rounding == Rounding::Odd ||
                       rounding == (value.negative ? Rounding::Ceil : Rounding::Floor);
  return sign | (saturates || inwards ? format.largest : format.infinity);
}

constexpr uint64_t pack_integer(DType type, const Exact& value, Rounding rounding, Overflow overflow) {
  const bool infinite = value.kind == Exact::Kind::Infinite;
  if (!infinite && value.significand == 0) return 0;
  if (type == DType::Bool) return 1;
  const int width = static_cast<int>(bits_of(type));
  uint64_t limit = value.negative ? 0 : low_bits(width);
  if (is_signed_integer(type)) limit = low_bits(width - 1) + (value.negative ? 1 : 0);
  uint64_t magnitude = value.rounded(0, rounding);
  if (infinite || (overflow == Overflow::Saturate && (value.binade() >= 64 || magnitude > limit))) {
    magnitude = limit;
  }
  return (value.negative ? -magnitude : magnitude) & low_bits(width);
}

constexpr uint64_t pack(DType type, const Exact& value, Rounding rounding, Overflow overflow) {
  return is_floating(type) ? pack_float(type, value, rounding, overflow)
                           : pack_integer(type, value, rounding, overflow);
}

}  // namespace encoding

// Converts an element of type `from` to type `to`. The bits of both sit at the low end of the 64-bit word.
uint64_t convert_bits(DType to, DType from, uint64_t bits, Rounding rounding = Rounding::NearestEven,
                      Overflow overflow = Overflow::Native);

// The bits of a built-in number, or of a small type such as half.
template <class T>
constexpr uint64_t raw_bits(const T& value) {
  if constexpr (sizeof(T) == 1) return __builtin_bit_cast(uint8_t, value);
  if constexpr (sizeof(T) == 2) return __builtin_bit_cast(uint16_t, value);
  if constexpr (sizeof(T) == 4) return __builtin_bit_cast(uint32_t, value);
  if constexpr (sizeof(T) == 8) return __builtin_bit_cast(uint64_t, value);
  static_assert(sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0, "not the size of an element");
}

}  // namespace aicsim
