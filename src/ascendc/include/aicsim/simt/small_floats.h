// Arithmetic, comparisons and maths functions on half and bfloat16_t, and on pairs of them. A name that ends
// in x2, or starts with h2, is for a pair.
#pragma once

#include "aicsim/simt/floats.h"

namespace aicsim::simt {

#define AICSIM_UNARY(T, single, pair, ...) \
  inline T single(T operand) {             \
    const float x = operand;               \
    return T(__VA_ARGS__);                 \
  }                                        \
  inline Pair<T> pair(Pair<T> x) { return {single(x.x), single(x.y)}; }
#define AICSIM_MATHS(T, name, ...) AICSIM_UNARY(T, h##name, h2##name, __VA_ARGS__)

#define AICSIM_BINARY(T, single, pair, ...) \
  inline T single(T first, T second) {      \
    const float x = first;                  \
    const float y = second;                 \
    return T(__VA_ARGS__);                  \
  }                                         \
  inline Pair<T> pair(Pair<T> x, Pair<T> y) { return {single(x.x, y.x), single(x.y, y.y)}; }

// On pairs, a comparison gives two numbers, two masks of 16 bits, or whether it holds for both.
#define AICSIM_COMPARISON(T, name, ...)                                                                     \
  inline bool __h##name(T first, T second) {                                                                \
    const float x = first;                                                                                  \
    const float y = second;                                                                                 \
    return __VA_ARGS__;                                                                                     \
  }                                                                                                         \
  inline Pair<T> __h##name##x2(Pair<T> x, Pair<T> y) { return {__h##name(x.x, y.x), __h##name(x.y, y.y)}; } \
  inline unsigned __h##name##x2_mask(Pair<T> x, Pair<T> y) {                                                \
    return (__h##name(x.x, y.x) ? 0xFFFFU : 0) | (__h##name(x.y, y.y) ? 0xFFFF0000U : 0);                   \
  }
// The form whose name ends in u also holds if an operand is NaN.
#define AICSIM_COMPARISONS(T, name, op)                                                          \
  AICSIM_COMPARISON(T, name, x op y)                                                             \
  AICSIM_COMPARISON(T, name##u, std::isunordered(x, y) || x op y)                                \
  inline bool __hb##name##ux2(Pair<T> x, Pair<T> y) { return __h##name##ux2_mask(x, y) == ~0U; } \
  inline bool __hb##name##x2(Pair<T> x, Pair<T> y) {                                             \
    return __h##name##x2_mask(x, y) == ~0U && (__heqx2_mask(x, x) & __heqx2_mask(y, y)) == ~0U;  \
  }

namespace detail {

// These two take -0 to be less than 0.
inline float larger(float x, float y) { return x == y && std::signbit(x) ? y : x == y ? x : std::fmax(x, y); }
inline float smaller(float x, float y) { return -larger(-x, -y); }

// The product is exact in a double. The sum is rounded to odd, so that rounding it again is rounding it once.
inline double fused(double x, double y, double z) {
  const double product = x * y;
  const double sum = product + z;
  const double part = sum - product;
  const double error = (product - (sum - part)) + (z - part);
  const bool is_final = !std::isfinite(sum) || error == 0 || (raw_bits(sum) & 1) != 0;
  return is_final ? sum : std::nextafter(sum, error * HUGE_VAL);
}

}  // namespace detail

#define AICSIM_SMALL_FLOAT(T, SUFFIX, infinity)                                                              \
  AICSIM_MATHS(T, ceil, std::ceil(x))                                                                        \
  AICSIM_MATHS(T, floor, std::floor(x))                                                                      \
  AICSIM_MATHS(T, trunc, std::trunc(x))                                                                      \
  AICSIM_MATHS(T, rint, std::rint(x))                                                                        \
  AICSIM_MATHS(T, sin, std::sin(x))                                                                          \
  AICSIM_MATHS(T, cos, std::cos(x))                                                                          \
  AICSIM_MATHS(T, tanh, std::tanh(x))                                                                        \
  AICSIM_MATHS(T, exp, std::exp(x))                                                                          \
  AICSIM_MATHS(T, exp2, std::exp2(x))                                                                        \
  AICSIM_MATHS(T, exp10, exp10f(x))                                                                          \
  AICSIM_MATHS(T, log, std::log(x))                                                                          \
  AICSIM_MATHS(T, log2, std::log2(x))                                                                        \
  AICSIM_MATHS(T, log10, std::log10(x))                                                                      \
  AICSIM_MATHS(T, rcp, 1 / x)                                                                                \
  AICSIM_MATHS(T, sqrt, std::sqrt(x))                                                                        \
  AICSIM_MATHS(T, rsqrt, rsqrtf(x))                                                                          \
  AICSIM_UNARY(T, __habs, __habsx2, std::fabs(x))                                                            \
  AICSIM_UNARY(T, __hneg, __hnegx2, -x)                                                                      \
  AICSIM_BINARY(T, __hadd, __haddx2, x + y)                                                                  \
  AICSIM_BINARY(T, __hsub, __hsubx2, x - y)                                                                  \
  AICSIM_BINARY(T, __hmul, __hmulx2, x* y)                                                                   \
  AICSIM_BINARY(T, __hdiv, __hdivx2, x / y)                                                                  \
  AICSIM_BINARY(T, __hmax, __hmaxx2, detail::larger(x, y))                                                   \
  AICSIM_BINARY(T, __hmin, __hminx2, detail::smaller(x, y))                                                  \
  AICSIM_BINARY(T, __hmax_nan, __hmaxx2_nan, std::isunordered(x, y) ? x + y : detail::larger(x, y))          \
  AICSIM_BINARY(T, __hmin_nan, __hminx2_nan, std::isunordered(x, y) ? x + y : detail::smaller(x, y))         \
  AICSIM_COMPARISONS(T, eq, ==)                                                                              \
  AICSIM_COMPARISONS(T, ne, !=)                                                                              \
  AICSIM_COMPARISONS(T, lt, <)                                                                               \
  AICSIM_COMPARISONS(T, le, <=)                                                                              \
  AICSIM_COMPARISONS(T, gt, >)                                                                               \
  AICSIM_COMPARISONS(T, ge, >=)                                                                              \
  inline bool __hisnan(T x) { return std::isnan(float{x}); }                                                 \
  inline bool __hisinf(T x) { return std::isinf(float{x}); }                                                 \
  inline Pair<T> __isnanx2(Pair<T> x) { return {__hisnan(x.x), __hisnan(x.y)}; }                             \
  inline T __hfma(T x, T y, T z) { return T(detail::fused(float{x}, float{y}, float{z})); }                  \
  inline T __hfma_relu(T x, T y, T z) { return __hmax_nan(__hfma(x, y, z), T(0)); }                          \
  inline Pair<T> __hfmax2(Pair<T> x, Pair<T> y, Pair<T> z) {                                                 \
    return {__hfma(x.x, y.x, z.x), __hfma(x.y, y.y, z.y)};                                                   \
  }                                                                                                          \
  inline Pair<T> __hfmax2_relu(Pair<T> x, Pair<T> y, Pair<T> z) {                                            \
    return {__hfma_relu(x.x, y.x, z.x), __hfma_relu(x.y, y.y, z.y)};                                         \
  }                                                                                                          \
  inline Pair<T> __hcmadd(Pair<T> x, Pair<T> y, Pair<T> z) {                                                 \
    return {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};              \
  }                                                                                                          \
  inline constexpr T ASCRT_INF_##SUFFIX = T::from_bits(infinity), ASCRT_NAN_##SUFFIX = T::from_bits(0x7FFF); \
  inline constexpr T ASCRT_MAX_NORMAL_##SUFFIX = T::from_bits(infinity - 1);                                 \
  inline constexpr T ASCRT_MIN_DENORM_##SUFFIX = T::from_bits(1),                                            \
                     ASCRT_NEG_ZERO_##SUFFIX = T::from_bits(0x8000);                                         \
  inline constexpr T ASCRT_ZERO_##SUFFIX = 0, ASCRT_ONE_##SUFFIX = 1;
AICSIM_SMALL_FLOAT(half, FP16, 0x7C00)
AICSIM_SMALL_FLOAT(bfloat16_t, BF16, 0x7F80)

#undef AICSIM_SMALL_FLOAT
#undef AICSIM_COMPARISONS
#undef AICSIM_COMPARISON
#undef AICSIM_BINARY
#undef AICSIM_MATHS
#undef AICSIM_UNARY

}  // namespace aicsim::simt
