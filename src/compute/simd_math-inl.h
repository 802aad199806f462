// Float operations that give the same bits on every instruction set ("target") that Highway compiles for.
// Highway's own operations do not: below AVX2 its half conversions mishandle infinities and ties, its
// bfloat16 narrowing truncates, and Min, Max and the maths library vary with the target. This header is
// included once for each target, which the unusual include guard allows.
#if defined(AICSIM_COMPUTE_SIMD_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AICSIM_COMPUTE_SIMD_MATH_INL_H
#undef AICSIM_COMPUTE_SIMD_MATH_INL_H
#else
#define AICSIM_COMPUTE_SIMD_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <array>

#include "numeric/convert.h"
#include "numeric/estimate.h"

HWY_BEFORE_NAMESPACE();
namespace aicsim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
template <class T>
using TagOf = hn::Rebind<T, FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;

template <class Body>
HWY_INLINE void for_each_vector(int64_t count, Body body) {
  const auto step = static_cast<int64_t>(hn::Lanes(FloatTag()));
  for (int64_t i = 0; i < count; i += step) body(i);
}

HWY_INLINE Floats floats(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Ints ints(int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Ints as_ints(Floats x) { return hn::BitCast(IntTag(), x); }
HWY_INLINE Floats as_floats(Ints x) { return hn::BitCast(FloatTag(), x); }
HWY_INLINE auto for_ints(hn::Mask<FloatTag> mask) { return hn::RebindMask(IntTag(), mask); }
HWY_INLINE auto for_floats(hn::Mask<IntTag> mask) { return hn::RebindMask(FloatTag(), mask); }

HWY_INLINE Floats infinities() { return as_floats(ints(0x7F80'0000)); }
// The only NaN that the simulator stores. It narrows to the only NaN that is stored as half or bfloat16.
HWY_INLINE Floats nans() { return as_floats(ints(0x7FFF'FFFF)); }
HWY_INLINE auto is_number(Floats x) { return hn::Eq(x, x); }
HWY_INLINE Floats with_one_nan(Floats x) { return hn::IfThenElse(is_number(x), x, nans()); }
HWY_INLINE Floats with_sign(Floats magnitude, Floats of) { return hn::CopySignToAbs(magnitude, of); }

// Clamps to the range, and turns NaN into 0.
HWY_INLINE Floats clamped(Floats x, float least, float most) {
  return hn::IfThenElseZero(is_number(x), hn::Min(hn::Max(x, floats(least)), floats(most)));
}

template <class T>
HWY_INLINE Ints load_ints(const T* from) {
  if constexpr (sizeof(T) == 4) {
    return hn::LoadU(IntTag(), from);
  } else {
    return hn::PromoteTo(IntTag(), hn::LoadU(TagOf<T>(), from));
  }
}

// Every value must fit in a T.
template <class T>
HWY_INLINE void store_ints(Ints x, T* to) {
  if constexpr (sizeof(T) == 4) {
    hn::StoreU(x, IntTag(), to);
  } else {
    hn::StoreU(hn::DemoteTo(TagOf<T>(), x), TagOf<T>(), to);
  }
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)

HWY_INLINE Floats load_halves(const uint16_t* from) {
  return hn::PromoteTo(FloatTag(), hn::BitCast(TagOf<hwy::float16_t>(), hn::LoadU(TagOf<uint16_t>(), from)));
}

HWY_INLINE void store_halves(Floats x, uint16_t* to) {
  hn::StoreU(hn::BitCast(TagOf<uint16_t>(), hn::DemoteTo(TagOf<hwy::float16_t>(), x)), TagOf<uint16_t>(), to);
}

#else

HWY_INLINE Floats load_halves(const uint16_t* from) {
  const Ints bits = load_ints(from);
  const Ints code = hn::And(bits, ints(0x7FFF));
  const Ints rebias =
      hn::IfThenElse(hn::Gt(code, ints(0x7BFF)), ints((255 - 31) << 23), ints((127 - 15) << 23));
  const Floats normal = as_floats(hn::Add(hn::ShiftLeft<13>(code), rebias));
  const Floats subnormal = hn::Mul(hn::ConvertTo(FloatTag(), code), floats(0x1p-24F));
  return with_sign(hn::IfThenElse(for_floats(hn::Lt(code, ints(0x400))), subnormal, normal),
                   as_floats(hn::ShiftLeft<16>(bits)));
}

HWY_INLINE void store_halves(Floats x, uint16_t* to) {
  const Floats magnitude = clamped(hn::Abs(x), 0, 0x1p16F);
  const Ints bits = as_ints(magnitude);
  const Ints nudge = hn::Add(ints(0xFFF - ((127 - 15) << 23)), hn::And(hn::ShiftRight<13>(bits), ints(1)));
  const Ints normal = hn::ShiftRight<13>(hn::Add(bits, nudge));
  // Floats near 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the rounding.
  const Ints subnormal = hn::Sub(as_ints(hn::Add(magnitude, floats(0.5F))), as_ints(floats(0.5F)));
  const Ints code = hn::IfThenElse(for_ints(hn::Lt(magnitude, floats(0x1p-14F))), subnormal, normal);
  const Ints sign = hn::And(hn::ShiftRight<16>(as_ints(x)), ints(0x8000));
  store_ints(hn::IfThenElse(for_ints(is_number(x)), hn::Or(sign, code), ints(0x7FFF)), to);
}

#endif

HWY_INLINE Floats load_bfloats(const uint16_t* from) { return as_floats(hn::ShiftLeft<16>(load_ints(from))); }

HWY_INLINE void store_bfloats(Floats x, uint16_t* to, bool ties_away) {
  const Ints bits = as_ints(hn::IfThenElseZero(is_number(x), x));
  const Ints rounds_tie_up = hn::Or(hn::And(hn::ShiftRight<16>(bits), ints(1)), ints(ties_away ? 1 : 0));
  const Ints code = hn::ShiftRight<16>(hn::Add(bits, hn::Add(ints(0x7FFF), rounds_tie_up)));
  store_ints(hn::IfThenElse(for_ints(is_number(x)), hn::And(code, ints(0xFFFF)), ints(0x7FFF)), to);
}

// Prepares a value for storing as a float of `type`, by saturating it or by giving every NaN the same bits.
HWY_INLINE Floats storable(Floats x, DType type, Overflow overflow) {
  if (overflow == Overflow::Native) return with_one_nan(x);
  const float largest = type == DType::Half ? 65504 : type == DType::BFloat16 ? 0x1.fep127F : 0x1.fffffep127F;
  return clamped(x, -largest, largest);
}

// The nearest value of `type`, which is half, bfloat16 or float.
HWY_INLINE Floats rounded_to(DType type, Overflow overflow, Floats x) {
  if (type == DType::Float) return x;
  std::array<uint16_t, hn::MaxLanes(FloatTag())> codes;
  x = storable(x, type, overflow);
  type == DType::Half ? store_halves(x, codes.data()) : store_bfloats(x, codes.data(), /*ties_away=*/false);
  return type == DType::Half ? load_halves(codes.data()) : load_bfloats(codes.data());
}

// Rounds to a whole number, giving +0 for any zero. Rounding::Odd is not supported.
HWY_INLINE Floats rounded_to_integer(Floats x, Rounding rounding) {
  const auto one_if = [](hn::Mask<FloatTag> mask) HWY_ATTR { return hn::IfThenElseZero(mask, floats(1)); };
  const Floats whole = floats(0x1p23F);  // every float from here up is an integer
  const Floats magnitude = hn::Abs(x);
  Floats result = hn::Sub(hn::Add(magnitude, whole), whole);
  if (rounding == Rounding::Trunc) result = hn::Sub(result, one_if(hn::Gt(result, magnitude)));
  if (rounding == Rounding::NearestAway)
    result = hn::Add(result, one_if(hn::Eq(hn::Sub(magnitude, result), floats(0.5F))));
  result = with_sign(result, x);
  if (rounding == Rounding::Floor) result = hn::Sub(result, one_if(hn::Gt(result, x)));
  if (rounding == Rounding::Ceil) result = hn::Add(result, one_if(hn::Lt(result, x)));
  return hn::IfThenElse(hn::Lt(magnitude, whole), hn::Add(result, floats(0)), x);
}

// The middle of the interval of floats that share x's first `kept` fraction bits. Zeros, infinities and NaN
// stay as they are.
HWY_INLINE Floats interval_middle(Floats x, int kept) {
  const int32_t step = 1 << (23 - kept);
  const Floats middle = as_floats(hn::Or(hn::And(as_ints(x), ints(-step)), ints(step / 2)));
  return hn::IfThenElse(hn::And(hn::Gt(hn::Abs(x), floats(0)), hn::Lt(hn::Abs(x), infinities())), middle, x);
}

// The nearest value with kEstimateBits fraction bits.
HWY_INLINE Floats rounded_to_estimate(Floats x) {
  constexpr int32_t kStep = 1 << (23 - kEstimateBits);
  const Ints bits = as_ints(hn::IfThenElseZero(is_number(x), x));
  return hn::IfThenElse(is_number(x), as_floats(hn::And(hn::Add(bits, ints(kStep / 2)), ints(-kStep))), x);
}

// The next two functions give the same bits as the scalar functions of the same names: an estimate is the
// rounded result for the interval_middle() of the input. Scaling by a power of two first makes a subnormal
// input normal.
HWY_INLINE Floats reciprocal_estimate(Floats x) {
  const Floats scale = hn::IfThenElse(hn::Lt(hn::Abs(x), floats(1)), floats(0x1p32F), floats(0x1p-32F));
  const Floats middle = interval_middle(hn::Mul(x, scale), kEstimateBits);
  return hn::Mul(rounded_to_estimate(hn::Div(floats(1), middle)), scale);
}

HWY_INLINE Floats rsqrt_estimate(Floats x) {
  const Floats scale = hn::IfThenElse(hn::Lt(x, floats(1)), floats(0x1p16F), floats(1));
  const Floats middle = interval_middle(hn::Mul(x, hn::Mul(scale, scale)), kEstimateBits - 1);
  return hn::Mul(rounded_to_estimate(hn::Div(floats(1), hn::Sqrt(middle))), scale);
}

// ln 2 is split in two parts. The first has so few bits that its product with any exponent is exact.
inline constexpr float kLn2High = 0x1.62e4p-1F;
inline constexpr float kLn2Low = 0x1.7f7d1cp-20F;

// The coefficients run from the constant term up.
template <class... Rest>
HWY_INLINE Floats polynomial(Floats x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return (static_cast<void>(x), floats(first));
  } else {
    return hn::Add(floats(first), hn::Mul(x, polynomial(x, rest...)));
  }
}

// e^x = 2^n * e^r, with |r| <= ln(2) / 2 and a Taylor series for e^r.
HWY_INLINE Floats exponential(Floats x) {
  const Floats bounded = clamped(x, -104, 89);
  const Floats n = rounded_to_integer(hn::Mul(bounded, floats(1.44269504F)), Rounding::NearestEven);
  const Floats high = hn::Sub(bounded, hn::Mul(n, floats(kLn2High)));
  const Floats low = hn::Mul(n, floats(kLn2Low));
  const Floats r = hn::Sub(high, low);
  const Floats rest = hn::Mul(hn::Mul(r, r), polynomial(r, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720,
                                                        1.F / 5040, 1.F / 40320));
  const Floats series = hn::Add(floats(1), hn::Add(high, hn::Sub(rest, low)));
  // 2^n itself may be out of range, so it is applied in halves.
  const auto power = [](Ints exponent)
                         HWY_ATTR { return as_floats(hn::ShiftLeft<23>(hn::Add(exponent, ints(127)))); };
  const Ints exponent = hn::ConvertTo(IntTag(), n);
  const Ints first = hn::ShiftRight<1>(exponent);
  return hn::IfThenElse(is_number(x), hn::Mul(hn::Mul(series, power(first)), power(hn::Sub(exponent, first))),
                        x);
}

// x = 2^n * (1 + f), with 1 + f within a factor of sqrt(2) of 1, and ln(1 + f) = 2 atanh(f / (2 + f)).
HWY_INLINE Floats logarithm(Floats x) {
  const auto tiny = hn::Lt(x, floats(0x1p-126F));
  const Ints bits = as_ints(hn::Abs(hn::IfThenElse(tiny, hn::Mul(x, floats(0x1p24F)), x)));
  const Ints exponent = hn::ShiftRight<23>(hn::Sub(bits, as_ints(floats(0.70710678F))));
  const Floats f = hn::Sub(as_floats(hn::Sub(bits, hn::ShiftLeft<23>(exponent))), floats(1));
  const Floats n = hn::Sub(hn::ConvertTo(FloatTag(), exponent), hn::IfThenElseZero(tiny, floats(24)));
  const Floats s = hn::Div(f, hn::Add(floats(2), f));
  const Floats s2 = hn::Mul(s, s);
  const Floats rest = hn::Mul(s2, polynomial(s2, 2.F / 3, 2.F / 5, 2.F / 7, 2.F / 9, 2.F / 11));
  const Floats half_f2 = hn::Mul(floats(0.5F), hn::Mul(f, f));
  const Floats small = hn::Add(hn::Mul(s, hn::Add(half_f2, rest)), hn::Mul(n, floats(kLn2Low)));
  Floats result = hn::Add(hn::Mul(n, floats(kLn2High)), hn::Sub(f, hn::Sub(half_f2, small)));
  result = hn::IfThenElse(hn::Eq(x, infinities()), x, result);
  result = hn::IfThenElse(hn::Gt(x, floats(0)), result, nans());
  return hn::IfThenElse(hn::Eq(x, floats(0)), hn::Neg(infinities()), result);
}

}  // namespace aicsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
