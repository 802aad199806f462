// Conversions with a stated rounding. __float2half_rz_sat reads: from float to half, towards zero,
// saturating. A conversion to an integer always saturates, and one from a type to itself rounds to a whole
// number.
#pragma once

#include <cmath>

#include "aicsim/simt/vectors.h"

namespace aicsim::simt {
namespace detail {

inline float whole_number(float x, Rounding rounding) {
  if (rounding == Rounding::NearestEven) return std::rint(x);
  if (rounding == Rounding::NearestAway) return std::round(x);
  if (rounding == Rounding::Floor) return std::floor(x);
  return rounding == Rounding::Ceil ? std::ceil(x) : std::trunc(x);
}

template <class To, class From>
struct Conversion {
  static To of(From x, Rounding rounding, Overflow overflow) {
    if constexpr (std::is_same_v<To, From>) {
      return To(whole_number(x, rounding));
    } else {
      return made_of<To>(convert_bits(kDTypeOf<To>, kDTypeOf<From>, raw_bits(x), rounding,
                                      std::is_integral_v<To> ? Overflow::Saturate : overflow));
    }
  }
};

template <class To, class From>
struct Conversion<Pair<To>, From> {
  static Pair<To> of(From x, Rounding rounding, Overflow overflow) {
    using Element = Conversion<To, decltype(x.x)>;
    return {Element::of(x.x, rounding, overflow), Element::of(x.y, rounding, overflow)};
  }
};

}  // namespace detail

#define AICSIM_CONVERSION(name, From, To, rounding, overflow)                           \
  inline To name(From x) {                                                              \
    return detail::Conversion<To, From>::of(x, Rounding::rounding, Overflow::overflow); \
  }
#define AICSIM_ROUNDINGS(name, sat, From, To, overflow)               \
  AICSIM_CONVERSION(name##_rn##sat, From, To, NearestEven, overflow)  \
  AICSIM_CONVERSION(name##_rna##sat, From, To, NearestAway, overflow) \
  AICSIM_CONVERSION(name##_rd##sat, From, To, Floor, overflow)        \
  AICSIM_CONVERSION(name##_ru##sat, From, To, Ceil, overflow)         \
  AICSIM_CONVERSION(name##_rz##sat, From, To, Trunc, overflow)
#define AICSIM_PLAIN(name, From, To) AICSIM_ROUNDINGS(name, , From, To, Native)
#define AICSIM_SATURATING(name, From, To) \
  AICSIM_PLAIN(name, From, To) AICSIM_ROUNDINGS(name, _sat, From, To, Saturate)
#define AICSIM_WITH_INTEGER(name, T, integer, Integer) \
  AICSIM_PLAIN(__##name##2##integer, T, Integer) AICSIM_PLAIN(__##integer##2##name, Integer, T)
#define AICSIM_WITH_INTEGERS(name, T)          \
  AICSIM_PLAIN(__##name##2##name, T, T)        \
  AICSIM_WITH_INTEGER(name, T, int, int)       \
  AICSIM_WITH_INTEGER(name, T, uint, unsigned) \
  AICSIM_WITH_INTEGER(name, T, ll, long long)  \
  AICSIM_WITH_INTEGER(name, T, ull, unsigned long long)

AICSIM_WITH_INTEGERS(float, float)
AICSIM_WITH_INTEGERS(half, half)
AICSIM_WITH_INTEGERS(bfloat16, bfloat16_t)
AICSIM_ROUNDINGS(__int2half, _sat, int, half, Saturate)
AICSIM_ROUNDINGS(__uint2half, _sat, unsigned, half, Saturate)
AICSIM_SATURATING(__float2half, float, half)
AICSIM_SATURATING(__float2bfloat16, float, bfloat16_t)
AICSIM_SATURATING(__float22half2, float2, half2)
AICSIM_SATURATING(__float22bfloat162, float2, bfloat16x2_t)
AICSIM_SATURATING(__bfloat162half, bfloat16_t, half)
AICSIM_PLAIN(__half2bfloat16, half, bfloat16_t)
AICSIM_CONVERSION(__float2half_ro, float, half, Odd, Native)
AICSIM_CONVERSION(__float2half_ro_sat, float, half, Odd, Saturate)
AICSIM_CONVERSION(__float22half2_ro, float2, half2, Odd, Native)
AICSIM_CONVERSION(__float22half2_ro_sat, float2, half2, Odd, Saturate)
AICSIM_CONVERSION(__float22hif82_rna, float2, hifloat8x2_t, NearestAway, Native)
AICSIM_CONVERSION(__float22hif82_rna_sat, float2, hifloat8x2_t, NearestAway, Saturate)
AICSIM_CONVERSION(__half22hif82_rna, half2, hifloat8x2_t, NearestAway, Native)
AICSIM_CONVERSION(__half22hif82_rna_sat, half2, hifloat8x2_t, NearestAway, Saturate)
AICSIM_CONVERSION(__hif822half2, hifloat8x2_t, half2, NearestEven, Native)

#undef AICSIM_WITH_INTEGERS
#undef AICSIM_WITH_INTEGER
#undef AICSIM_SATURATING
#undef AICSIM_PLAIN
#undef AICSIM_ROUNDINGS
#undef AICSIM_CONVERSION

#define AICSIM_PAIR_CONVERSIONS(name, T)                                        \
  inline T __float2##name(float x) { return x; }                                \
  inline float __##name##2float(T x) { return x; }                              \
  inline float2 __##name##22float2(Pair<T> x) { return {x.x, x.y}; }            \
  inline Pair<T> __float2##name##2_rn(float x) { return {x, x}; }               \
  inline Pair<T> __floats2##name##2_rn(float x, float y) { return {x, y}; }     \
  inline Pair<T> __##name##2##name##2(T x) { return {x, x}; }                   \
  inline Pair<T> __halves2##name##2(T x, T y) { return {x, y}; }                \
  inline T __low2##name(Pair<T> x) { return x.x; }                              \
  inline T __high2##name(Pair<T> x) { return x.y; }                             \
  inline float __low2float(Pair<T> x) { return x.x; }                           \
  inline float __high2float(Pair<T> x) { return x.y; }                          \
  inline Pair<T> __low2##name##2(Pair<T> x) { return {x.x, x.x}; }              \
  inline Pair<T> __high2##name##2(Pair<T> x) { return {x.y, x.y}; }             \
  inline Pair<T> __lows2##name##2(Pair<T> x, Pair<T> y) { return {x.x, y.x}; }  \
  inline Pair<T> __highs2##name##2(Pair<T> x, Pair<T> y) { return {x.y, y.y}; } \
  inline Pair<T> __lowhigh2highlow(Pair<T> x) { return {x.y, x.x}; }            \
  inline T __ushort_as_##name(unsigned short x) { return T::from_bits(x); }
AICSIM_PAIR_CONVERSIONS(half, half)
AICSIM_PAIR_CONVERSIONS(bfloat16, bfloat16_t)
#undef AICSIM_PAIR_CONVERSIONS

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }

inline float2 __e4m3x22float2(float8_e4m3x2_t x) { return {x.x, x.y}; }
inline float2 __e5m2x22float2(float8_e5m2x2_t x) { return {x.x, x.y}; }
inline float2 __hif822float2(hifloat8x2_t x) { return {x.x, x.y}; }

using __asc_fp8x2_storage_t = unsigned short;
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };

inline __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturate,
                                                       __asc_fp8_interpretation_t fp8_interpretation) {
  const auto bits = [&](float value) {
    return convert_bits(fp8_interpretation == __ASC_E4M3 ? DType::Float8E4M3 : DType::Float8E5M2,
                        DType::Float, raw_bits(value), Rounding::NearestEven,
                        saturate == __ASC_SATFINITE ? Overflow::Saturate : Overflow::Native);
  };
  return static_cast<__asc_fp8x2_storage_t>(bits(x.x) | bits(x.y) << 8);
}

}  // namespace aicsim::simt
