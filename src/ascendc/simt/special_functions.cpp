// The maths functions of SIMT code that the C library lacks.
#include <cmath>
#include <limits>
#include <numbers>

#include "aicsim/simt/calls.h"

namespace aicsim::api {

// Newton's method on log(erfc), which is concave, so it closes in from above.
double inverse_erfc(double x) {
  if (x > 1) return -inverse_erfc(2 - x);
  if (!(x > 0)) return x == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  double root = std::sqrt(std::fabs(std::log(x)));
  for (int step = 0; step < 8 && x != 1; ++step)
    root += std::log(std::erfc(root) / x) * scaled_erfc(root) / (2 * std::numbers::inv_sqrtpi);
  return root;
}

double scaled_erfc(double x) {
  if (!(x > 25)) return std::exp(x * x) * std::erfc(x);
  const double term = 1 / (2 * x * x);  // erfc itself would soon underflow, so this is its asymptotic series.
  return std::numbers::inv_sqrtpi / x * (1 - term * (1 - 3 * term * (1 - 5 * term)));
}

double modified_bessel(int order, double x) {
  constexpr double kBeyondFloats = 100;
  if (std::isnan(x)) return x;
  const double value = std::fabs(x) > kBeyondFloats ? HUGE_VAL : std::cyl_bessel_i(order, std::fabs(x));
  return order % 2 == 0 ? value : std::copysign(value, x);
}

}  // namespace aicsim::api
