#include "ascendc/highlevel/math/approximations.h"

#include <array>
#include <numbers>

namespace aicsim::api::library {
namespace {

Term nearest_integer(const Term& x) { return rounded(x, Rounding::NearestEven); }

Term with_sign_of(const Term& x, const Term& size) { return where(is_below(x, 0), -size, size); }

// A number held as the sum of two floats: `low` is the rounding error of `high`.
struct DoubleFloat {
  Term high;
  Term low;
};

DoubleFloat exact_product(const Term& a, const Term& b) {
  const Term high = a * b;
  return {high, fused(a, filled(b, a), -high)};
}

// Adds without losing the rounding error. `larger` must be zero, or have at least the exponent of `smaller`.
DoubleFloat exact_sum(const Term& larger, const Term& smaller) {
  const Term high = larger + smaller;
  return {high, larger - high + smaller};
}

// Writes x as m * 2^k with m near 1, and computes ln(m) as 2 * atanh((m - 1) / (m + 1)).
DoubleFloat precise_logarithm(const Term& x) {
  using std::numbers::ln2;
  constexpr double kShortLn2 = 2839 * 0x1p-12;  // This has 12 bits, so its product with any k is exact.
  constexpr std::array kSeries{2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11};
  // Infinity has only its exponent bits set, so an And with it leaves the power of two.
  const Term scale = binary(LaneOp::And, x * std::numbers::sqrt2, filled(kInfinity, x));
  const Term k = nearest_integer(ln(scale) * (1 / ln2));
  const Term m = x / scale;
  const Term above = m - 1;
  const DoubleFloat below = exact_sum(1, m);
  const Term ratio = above / below.high;
  const Term ratio_low = (fused(-ratio, below.high, above) - ratio * below.low) / below.high;
  const Term squared = square(ratio);
  const Term rest = polynomial(squared, kSeries) * squared * ratio + ratio_low * 2 + k * (ln2 - kShortLn2);
  const DoubleFloat leading = exact_sum(k * kShortLn2, ratio * 2);
  return exact_sum(leading.high, leading.low + rest);
}

// Returns x less the nearest integer. The subtraction is exact.
Term offset_from_integer(const Term& x) { return x - nearest_integer(x); }

// Computes sin(pi * x) for |x| up to 0.5.
Term sine_of_half_turns(const Term& x) {
  constexpr std::array kSeries{1.0, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800};
  const Term angle = x * std::numbers::pi;
  return polynomial(square(angle), kSeries) * angle;
}

}  // namespace

// The polynomial fits erfc(x) * exp(x * x), so that small results keep their relative accuracy. Beyond 10.2,
// erfc is zero as a float.
Term complementary_erf(const Term& x) {
  constexpr std::array kFit{0.282058295, 0.282999776,  0.23726666,  0.232881305,  -0.122141306,
                            0.470328856, -0.734347693, 0.480932833, -0.146865316, 0.016886581};
  const Term size = lesser(abs(x), 10.2);
  const Term near = 2 / (size + 2);
  const Term tail = polynomial(near, kFit) * near * exp(-square(size));
  return where(is_below(x, 0), 2 - tail, tail);
}

// Stirling's formula with a fitted remainder gives lgamma(|x| + 1). The recurrence relation then gives
// lgamma(x) for a positive x, and the reflection formula for a negative one.
Term log_gamma(const Term& x) {
  constexpr std::array kRemainder{-0.0810614659, 0.0833332356,  1.52548292e-6, -0.00278338037,
                                  -2.1025061e-5, 0.00100043255, -5.9687981e-4, 1.27558852e-4};
  const Term size = abs(x);
  const Term next = size + 1;
  const Term at_next = (size + 0.5) * ln(next) - size + polynomial(1 / next, kRemainder);
  const Term reflected =
      -ln(abs(sine_of_half_turns(offset_from_integer(x))) * std::numbers::inv_pi) - at_next;
  // The result is made exactly zero at 1 and 2.
  const Term direct = where(equals(abs(x - 1.5), 0.5), 0, at_next - ln(size));
  return where(equals(size, kInfinity), size, where(is_below(x, 0), reflected, direct));
}

// Computes digamma(|x| + 1) by a fit, and reaches x by recurrence or reflection. The result is NaN at the
// negative integers, where the limits from the two sides differ.
Term digamma(const Term& x) {
  constexpr std::array kRemainder{-0.500000011,   -0.0833320089,  -2.51317149e-5, 0.00849734597,
                                  -3.78543367e-4, -0.00426193326, 0.00299806794,  -7.1346249e-4};
  const Term next = abs(x) + 1;
  const Term inverse = 1 / next;
  const Term at_next = polynomial(inverse, kRemainder) * inverse + ln(next);
  const Term offset = offset_from_integer(x);
  const Term cotangent = sine_of_half_turns(0.5 - abs(offset)) / sine_of_half_turns(offset);
  const Term reflection =
      where(equals(offset, 0), std::numeric_limits<double>::quiet_NaN(), cotangent * std::numbers::pi);
  return at_next - where(is_below(x, 0), reflection, 1 / x);
}

// Both sides of the triangle are divided by the longer one, so that no square overflows. An infinite side
// gives infinity even if the other is NaN.
Term hypotenuse(const Term& x, const Term& y) {
  const Term a = abs(x);
  const Term b = abs(y);
  const Term longer = greater(a, b);
  const Term length = where(equals(a + b, 0), 0, sqrt(square(a / longer) + square(b / longer)) * longer);
  return where(equals(a, kInfinity), a, where(equals(b, kInfinity), b, length));
}

// Computes x / (2 pi) as a sum of exact products, with 24 bits of the constant at a time, and drops the whole
// turns from each. x is scaled by 2^-64 and the constant by 2^64, to keep both in a float's range.
Term wrapped_angle(const Term& x) {
  constexpr std::array kInversePi{0x517cc1, 0xb72722, 0x0a94fe, 0x13abe8, 0xfa9a6e, 0xe06db1, 0x4acc9e};
  const auto part_turn = [](const Term& turns) { return turns - nearest_integer(turns); };
  const Term scaled = x * 0x1p-64;
  Term turns = 0.0;
  double weight = 0x1p63;
  for (const int digits : kInversePi) {
    weight *= 0x1p-24;
    const DoubleFloat product = exact_product(scaled, digits * weight);
    turns = part_turn(turns + part_turn(product.high) + part_turn(product.low));
  }
  return where(is_below(abs(x), 65504), x, turns * (2 * std::numbers::pi));
}

// Applies a polynomial of degree 17 to the lesser of |x| and 1 / |x|.
Term polynomial_arc_tangent(const Term& x) {
  constexpr std::array kFit{1.0,           -0.333330668, 0.199924836,   -0.142025705, 0.106367541,
                            -0.0749544544, 0.0425876074, -0.0160050305, 0.00283406429};
  const Term size = abs(x);
  const Term small = lesser(size, 1 / size);
  const Term angle = polynomial(square(small), kFit) * small;
  return with_sign_of(x, where(is_below(size, 1), angle, std::numbers::pi / 2 - angle));
}

Term compensated_tanh(const Term& x, const Term& plain) {
  constexpr std::array kFit{1.0, -0.333328011, 0.133189761, -0.0525945402, 0.0163240409};
  return where(is_below(abs(x), 0.55), polynomial(square(x), kFit) * x, plain);
}

Term piecewise_erf(const Term& x) {
  constexpr std::array kFit{1.12837917,    -0.376126269,   0.112835975,  -0.0268543288,
                            0.00518931194, -8.01885499e-4, 7.88249711e-5};
  return where(is_below(abs(x), 1), polynomial(square(x), kFit) * x, 1 - complementary_erf(x));
}

// Where the base or the result is near the end of a float's range, this falls back to exp(ln(x) * y).
Term precise_power(const Term& x, const Term& y) {
  const DoubleFloat logarithm = precise_logarithm(x);
  const DoubleFloat product = exact_product(logarithm.high, y);
  const Term rough = exp(product.high);
  const Term precise = (logarithm.low * y + product.low) * rough + rough;
  const Term plain = ln(x);
  const Term exponent = plain * y;
  return where(is_below(greater(abs(plain), abs(exponent)), 87), precise, exp(exponent));
}

// Subtracting any multiple of y keeps the remainder. So a round whose quotient would overflow divides by y
// times a power of two instead.
Term exact_remainder(const Term& x, const Term& y, int rounds) {
  const Term divisor = abs(y);
  const Term size = abs(x);
  Term rest = size;
  for (int round = 0; round < rounds; ++round) {
    const Term limit = abs(rest) * 0x1p-100;
    Term multiple = divisor;
    for (int twice = 0; twice < 2; ++twice)
      multiple = where(is_below(multiple, limit), multiple * 0x1p100, multiple);
    rest = fused(-nearest_integer(rest / multiple), multiple, rest);
  }
  return where(is_below(size, divisor), x, with_sign_of(x, where(is_below(rest, 0), rest + divisor, rest)));
}

}  // namespace aicsim::api::library
