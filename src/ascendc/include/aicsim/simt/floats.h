// The functions on floats that SIMT code has beyond the C library's, which supplies the rest, such as expf.
// All are at least as exact as the chip's, so the last bit may differ from it.
#pragma once

#include <cmath>
#include <limits>

#include "aicsim/simt/vectors.h"

// The C library declares these two, but does not define them.
extern "C" inline float __expf(float x) noexcept { return expf(x); }
extern "C" inline float __logf(float x) noexcept { return logf(x); }

namespace aicsim::simt {

using std::isfinite, std::isinf, std::isnan, std::signbit;

// A newer C library has some of these too. They are templates so that its own then win.
#define AICSIM_FLOAT_FUNCTION(signature, ...) \
  template <class = void>                     \
  float signature {                           \
    return static_cast<float>(__VA_ARGS__);   \
  }

namespace detail {

// Whole and half turns come out exact, as they would not from sin(pi * x).
inline double sine_of_half_turns(double x) {
  const double turn = std::remainder(x, 2.0);
  const double folded = std::fabs(turn) > 0.5 ? std::copysign(1.0, turn) - turn : turn;
  return folded == 0 ? std::copysign(0.0, x) : std::sin(M_PI * folded);
}
inline double cosine_of_half_turns(double x) {
  return std::sin(M_PI * (0.5 - std::fabs(std::remainder(x, 2.0))));
}

inline double norm_of(int count, const float* values) {
  double norm = 0;
  for (int i = 0; i < count; ++i) norm = std::hypot(norm, double{values[i]});
  return norm;
}

}  // namespace detail

AICSIM_FLOAT_FUNCTION(fdividef(float x, float y), x / y)
AICSIM_FLOAT_FUNCTION(__fdividef(float x, float y), x / y)
AICSIM_FLOAT_FUNCTION(__saturatef(float x), x > 0 ? std::fmin(x, 1.0F) : 0)
AICSIM_FLOAT_FUNCTION(rsqrtf(float x), 1 / std::sqrt(double{x}))
AICSIM_FLOAT_FUNCTION(rcbrtf(float x), 1 / std::cbrt(double{x}))
AICSIM_FLOAT_FUNCTION(sinpif(float x), detail::sine_of_half_turns(x))
AICSIM_FLOAT_FUNCTION(cospif(float x), detail::cosine_of_half_turns(x))
AICSIM_FLOAT_FUNCTION(tanpif(float x), detail::sine_of_half_turns(x) / detail::cosine_of_half_turns(x))
AICSIM_FLOAT_FUNCTION(erfcinvf(float x), api::inverse_erfc(x))
AICSIM_FLOAT_FUNCTION(erfinvf(float x),
                      std::fabs(x) < 1e-4F ? x * (1 / M_2_SQRTPI) : api::inverse_erfc(1.0 - x))
AICSIM_FLOAT_FUNCTION(erfcxf(float x), api::scaled_erfc(x))
AICSIM_FLOAT_FUNCTION(normcdff(float x), std::erfc(-x* M_SQRT1_2) / 2)
AICSIM_FLOAT_FUNCTION(normcdfinvf(float x), 0 - M_SQRT2 * api::inverse_erfc(2.0 * x))
AICSIM_FLOAT_FUNCTION(cyl_bessel_i0f(float x), api::modified_bessel(0, x))
AICSIM_FLOAT_FUNCTION(cyl_bessel_i1f(float x), api::modified_bessel(1, x))
AICSIM_FLOAT_FUNCTION(rhypotf(float x, float y), 1 / std::hypot(double{x}, double{y}))
AICSIM_FLOAT_FUNCTION(norm3df(float a, float b, float c),
                      std::hypot(std::hypot(double{a}, double{b}), double{c}))
AICSIM_FLOAT_FUNCTION(norm4df(float a, float b, float c, float d),
                      std::hypot(std::hypot(double{a}, double{b}), std::hypot(double{c}, double{d})))
AICSIM_FLOAT_FUNCTION(rnorm3df(float a, float b, float c), 1.0 / norm3df(a, b, c))
AICSIM_FLOAT_FUNCTION(rnorm4df(float a, float b, float c, float d), 1.0 / norm4df(a, b, c, d))
AICSIM_FLOAT_FUNCTION(normf(int n, const float* a), detail::norm_of(n, a))
AICSIM_FLOAT_FUNCTION(rnormf(int n, const float* a), 1 / detail::norm_of(n, a))
#undef AICSIM_FLOAT_FUNCTION

inline void sincospif(float x, float* s, float* c) {
  *s = sinpif(x);
  *c = cospif(x);
}

inline float max(float x, float y) { return std::fmax(x, y); }
inline float min(float x, float y) { return std::fmin(x, y); }

inline constexpr float ASCRT_INF_F = std::numeric_limits<float>::infinity();
inline constexpr float ASCRT_NAN_F = std::numeric_limits<float>::quiet_NaN();
inline constexpr float ASCRT_MIN_DENORM_F = std::numeric_limits<float>::denorm_min();
inline constexpr float ASCRT_MAX_NORMAL_F = std::numeric_limits<float>::max();
inline constexpr float ASCRT_NORM_HUGE_F = ASCRT_MAX_NORMAL_F;
inline constexpr float ASCRT_ZERO_F = 0, ASCRT_NEG_ZERO_F = -0.0F, ASCRT_ONE_F = 1, ASCRT_THIRD_F = 1.0 / 3;
inline constexpr float ASCRT_SQRT_TWO_F = M_SQRT2, ASCRT_SQRT_HALF_F = M_SQRT1_2;
inline constexpr float ASCRT_SQRT_HALF_HI_F = M_SQRT1_2,
                       ASCRT_SQRT_HALF_LO_F = M_SQRT1_2 - ASCRT_SQRT_HALF_HI_F;
inline constexpr float ASCRT_PI_F = M_PI, ASCRT_PIO2_F = M_PI_2, ASCRT_PIO4_F = M_PI_4,
                       ASCRT_3PIO4_F = 3 * M_PI_4;
inline constexpr float ASCRT_2_OVER_PI_F = M_2_PI, ASCRT_SQRT_2_OVER_PI_F = M_2_SQRTPI * M_SQRT1_2;
inline constexpr float ASCRT_L2E_F = M_LOG2E, ASCRT_L2T_F = M_LN10 / M_LN2, ASCRT_LG2_F = M_LN2 / M_LN10;
inline constexpr float ASCRT_LGE_F = M_LOG10E, ASCRT_LN2_F = M_LN2, ASCRT_LNT_F = M_LN10;
inline constexpr float ASCRT_LNPI_F = 1.1447298858494002;
inline constexpr float ASCRT_TWO_TO_M126_F = 0x1p-126F, ASCRT_TWO_TO_126_F = 0x1p126F;
inline constexpr float ASCRT_TWO_TO_23_F = 0x1p23F, ASCRT_TWO_TO_24_F = 0x1p24F;
inline constexpr float ASCRT_TWO_TO_31_F = 0x1p31F, ASCRT_TWO_TO_32_F = 0x1p32F;
inline constexpr float ASCRT_TRIG_PLOSS_F = 105615;
inline constexpr unsigned ASCRT_REMQUO_BITS_F = 3, ASCRT_REMQUO_MASK_F = 7;
inline constexpr int32_t ASCRT_MIN_VAL_S = INT32_MIN, ASCRT_MAX_VAL_S = INT32_MAX;

}  // namespace aicsim::simt
