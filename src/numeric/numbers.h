// The element types that C++ lacks. They are structs because compilers disagree about _Float16 and __bf16.
// Arithmetic between two of one type rounds to that type; any other mix is computed in the built-in type.
#pragma once

#include <type_traits>

#include "numeric/convert.h"

namespace aicsim {

template <class Self, DType kType>
struct SmallFloat {
  using Bits = std::conditional_t<bits_of(kType) <= 8, uint8_t, uint16_t>;

  SmallFloat() = default;

  template <class T, std::enable_if_t<kDTypeOf<T> != DType::None && kDTypeOf<T> != kType, int> = 0>
  constexpr SmallFloat(T value) : bits(static_cast<Bits>(converted(kType, kDTypeOf<T>, raw_bits(value)))) {}

  template <class T, std::enable_if_t<std::is_enum_v<T> || std::is_same_v<T, long double>, int> = 0>
  constexpr SmallFloat(T value) : SmallFloat(static_cast<double>(value)) {}

  static constexpr Self from_bits(Bits code) { return __builtin_bit_cast(Self, code); }

  constexpr operator float() const {
    return __builtin_bit_cast(float, static_cast<uint32_t>(converted(DType::Float, kType, bits)));
  }

  operator float() const volatile { return from_bits(bits); }
  // This is the spelling of an operator's host code.
  [[nodiscard]] constexpr float toFloat() const { return *this; }  // NOLINT(readability-identifier-naming)

  constexpr Self operator-() const { return Self(-static_cast<float>(*this)); }
  constexpr Self& operator++() { return *this += 1; }
  constexpr Self& operator--() { return *this -= 1; }
  constexpr Self operator++(int) {
    const Self old = from_bits(bits);
    ++*this;
    return old;
  }
  constexpr Self operator--(int) {
    const Self old = from_bits(bits);
    --*this;
    return old;
  }

  // The operators are templates so that an operand of another type is not converted to this one. A float has
  // more than twice the precision of these types, so rounding through it gives the correctly rounded result.
#define AICSIM_ARITHMETIC(op)                                                    \
  template <class T, std::enable_if_t<std::is_same_v<T, Self>, int> = 0>         \
  constexpr Self operator op(T other) const {                                    \
    return Self(static_cast<float>(*this) op static_cast<float>(other));         \
  }                                                                              \
  template <class T>                                                             \
  constexpr Self& operator op##=(T other) {                                      \
    return static_cast<Self&>(*this) = Self(static_cast<float>(*this) op other); \
  }                                                                              \
  template <class T>                                                             \
  void operator op##=(T other) volatile {                                        \
    bits = Self(static_cast<float>(*this) op other).bits;                        \
  }
  AICSIM_ARITHMETIC(+)
  AICSIM_ARITHMETIC(-)
  AICSIM_ARITHMETIC(*)
  AICSIM_ARITHMETIC(/)
#undef AICSIM_ARITHMETIC

  Bits bits;

 private:
  // At run time this calls into the simulator, so kernels neither compile nor instrument the conversion.
  static constexpr uint64_t converted(DType to, DType from, uint64_t code) {
    if (!__builtin_is_constant_evaluated()) return convert_bits(to, from, code);
    return encoding::pack(to, encoding::unpack(from, code), Rounding::NearestEven, Overflow::Native);
  }
};

struct Half;
struct BFloat16;
struct Float8E4M3;
struct Float8E5M2;
struct HiFloat8;
struct Float8E8M0;
struct Float4E2M1;
struct Float4E1M2;
struct Int4;

// clang-format off
template <> inline constexpr DType kDTypeOf<Half> = DType::Half;
template <> inline constexpr DType kDTypeOf<BFloat16> = DType::BFloat16;
template <> inline constexpr DType kDTypeOf<Float8E4M3> = DType::Float8E4M3;
template <> inline constexpr DType kDTypeOf<Float8E5M2> = DType::Float8E5M2;
template <> inline constexpr DType kDTypeOf<HiFloat8> = DType::HiFloat8;
template <> inline constexpr DType kDTypeOf<Float8E8M0> = DType::Float8E8M0;
template <> inline constexpr DType kDTypeOf<Float4E2M1> = DType::Float4E2M1;
template <> inline constexpr DType kDTypeOf<Float4E1M2> = DType::Float4E1M2;
template <> inline constexpr DType kDTypeOf<Int4> = DType::Int4;

// A built-in number may be volatile, as GM that SIMT threads share often is. The copies for that are templates,
// so that the types stay trivially copyable.
// NOLINTBEGIN(misc-unconventional-assign-operator)
#define AICSIM_COPIES(Name)                                                           \
  using SmallFloat::SmallFloat;                                                       \
  Name() = default;                                                                   \
  template <class = void> Name(const volatile Name& other) { bits = other.bits; }     \
  template <class = void> void operator=(Name other) volatile { bits = other.bits; }

struct Half : SmallFloat<Half, DType::Half> { AICSIM_COPIES(Half) };
struct BFloat16 : SmallFloat<BFloat16, DType::BFloat16> { AICSIM_COPIES(BFloat16) };
struct Float8E4M3 : SmallFloat<Float8E4M3, DType::Float8E4M3> { AICSIM_COPIES(Float8E4M3) };
struct Float8E5M2 : SmallFloat<Float8E5M2, DType::Float8E5M2> { AICSIM_COPIES(Float8E5M2) };
struct HiFloat8 : SmallFloat<HiFloat8, DType::HiFloat8> { AICSIM_COPIES(HiFloat8) };
struct Float8E8M0 : SmallFloat<Float8E8M0, DType::Float8E8M0> { AICSIM_COPIES(Float8E8M0) };
// On its own, a 4-bit float takes a byte, which may hold a pair. Its value is that of the low half.
struct Float4E2M1 : SmallFloat<Float4E2M1, DType::Float4E2M1> { AICSIM_COPIES(Float4E2M1) };
struct Float4E1M2 : SmallFloat<Float4E1M2, DType::Float4E1M2> { AICSIM_COPIES(Float4E1M2) };
#undef AICSIM_COPIES
// NOLINTEND(misc-unconventional-assign-operator)
// clang-format on

// An Int4 on its own takes a byte. In a tensor two share a byte, and the first is in the low half.
struct Int4 {
  Int4() = default;
  constexpr Int4(int value) : bits(static_cast<uint8_t>(value & 0xF)) {}
  constexpr operator int() const { return ((bits & 0xF) ^ 8) - 8; }

  uint8_t bits;
};

}  // namespace aicsim
