#include "numeric/estimate.h"

#include <cmath>

namespace aicsim {

float reciprocal_estimate(float x) {
  if (x == 0 || !std::isfinite(x)) return 1 / x;
  int exponent = 0;
  const float fraction = std::frexp(std::fabs(x), &exponent);  // The fraction is from 0.5 up to 1.
  // All fractions in an interval 1/512 wide share the reciprocal of its middle, which is middle / 1024.
  const int middle = 2 * static_cast<int>(fraction * 512) + 1;
  const int estimate = ((1 << 19) / middle + 1) / 2;  // The unit is 1/256.
  return std::copysign(std::ldexp(static_cast<float>(estimate), -kEstimateBits - exponent), x);
}

float rsqrt_estimate(float x) {
  if (x <= 0 || !std::isfinite(x)) return 1 / std::sqrt(x);
  int exponent = 0;
  const float fraction = std::frexp(x, &exponent);
  // All fractions in an interval 1/256 wide share the result for its middle, which is middle / 512.
  int middle = 2 * static_cast<int>(fraction * 256) + 1;
  // Rescale so that x is near middle / 1024 * 2^exponent with an even exponent, which the root can halve.
  if (exponent % 2 == 0) {
    middle *= 2;
  } else {
    ++exponent;
  }
  int root = 512;  // The loop finds 1 / sqrt(middle / 1024) in units of 1/512, rounded down.
  while (middle * (root + 1) * (root + 1) < 1 << 28) ++root;
  const int estimate = (root + 1) / 2;
  return std::ldexp(static_cast<float>(estimate), -kEstimateBits - exponent / 2);
}

}  // namespace aicsim
