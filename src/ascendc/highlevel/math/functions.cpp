// Where the vendor's manual names a method but not its coefficients, the coefficients here are our own.
#include "ascendc/highlevel/math/functions.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <string>

#include "ascendc/highlevel/math/approximations.h"

namespace aicsim::api::library {
namespace {

using std::numbers::ln10;
using std::numbers::ln2;
using std::numbers::pi;

Term round_down(const Term& x) { return rounded(x, Rounding::Floor); }
Term round_nearest(const Term& x) { return rounded(x, Rounding::NearestEven); }
Term fraction(const Term& x) { return x - rounded(x, Rounding::Trunc); }
Term is_negative(const Term& x) { return is_below(x, 0); }

Term sign(const Term& x) {
  return where(compared(x, Comparison::Greater, 0), 1, where(is_negative(x), -1, 0));
}

// Returns -1 for an odd integer and 1 for an even one.
Term parity(const Term& whole) {
  const Term half_of = whole * 0.5;
  return (half_of - round_down(half_of)) * -4 + 1;
}

Term swish(const Term& x, const Term& minus_beta) { return x / (exp(x * minus_beta) + 1); }

Term negated(const Term& scalar) {
  return -std::bit_cast<double>(
      convert_bits(DType::Double, scalar->type, std::get<Constant>(scalar->action).bits));
}

// Computes GELU by its usual tanh approximation, rearranged as a sigmoid.
Term gelu(const Term& x) {
  constexpr double kCubic = 0.044715;
  constexpr double kScale = -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x / (exp((square(x) * (kCubic * kScale) + kScale) * x) + 1);
}

// Computes GELU with a parabola in place of erf.
Term faster_gelu_v2(const Term& x) {
  constexpr double kVertex = 1.769;
  const Term size = abs(x);
  return size * (square(lesser(size * 0.7071, kVertex) - kVertex) * -0.1444 + 0.5) + x * 0.5;
}

// Beyond 10, tanh is 1 as a float, so clamping there loses nothing and keeps exp from overflowing.
Term hyperbolic_tangent(const Term& x) {
  const Term grown = exp(clamped(x, -10, 10) * 2);
  return (grown - 1) / (grown + 1);
}

// This rational fit is off by less than 2e-8 up to 3.92, beyond which erf is 1 as a float.
Term error_function(const Term& unbounded) {
  constexpr std::array kAbove{1.12837915,    0.190403127,   0.0527482816,
                              0.00376547252, 2.84879258e-4, 2.05011077e-6};
  constexpr std::array kBelow{1.0, 0.50207312, 0.11410773, 0.0149689294, 0.00116249997, 3.80917756e-5};
  const Term x = clamped(unbounded, -3.92, 3.92);
  const Term squared = square(x);
  return clamped(polynomial(squared, kAbove) * x / polynomial(squared, kBelow), -1, 1);
}

// The Exp instruction takes the integer part of x, and a Taylor series of degree `level` takes the fraction.
Term exponential(const Term& x, int level) {
  if (level == 0) return exp(x);
  std::vector<double> series{1};
  for (int power = 1; power <= level; ++power) series.push_back(series.back() / power);
  const Term finite = clamped(x, -128, 128);
  const Term whole = round_down(finite);
  return polynomial(finite - whole, series) * exp(whole);
}

// Computes sin(x - turns * pi), for a difference of at most about pi / 2. pi is subtracted in parts of eight
// bits, whose products are exact for any x up to 65504. The last coefficient is adjusted for the omitted
// terms, so that the peak reaches 1.
Term reduced_sine(Term x, const Term& turns) {
  constexpr std::array kLeading{201 * 0x1p-6, 253 * 0x1p-18, 170 * 0x1p-26};
  constexpr std::array kSeries{1.0, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -2.42e-8};
  double rest = pi;
  for (const double part : kLeading) {
    x = x - turns * part;
    rest -= part;
  }
  x = x - turns * rest;
  return clamped(polynomial(square(x), kSeries) * x, -1, 1);
}

Term sine(const Term& x) {
  const Term turns = round_nearest(x * (1 / pi));
  return reduced_sine(x, turns) * parity(turns);
}

Term cosine(const Term& x) {
  const Term turns = round_nearest(x * (1 / pi) + 0.5);
  return reduced_sine(x, turns - 0.5) * parity(turns);
}

// Halves the angle three times, after which six terms of the series are enough.
Term arc_tangent(const Term& unbounded) {
  constexpr std::array kSeries{8.0, -8.0 / 3, 8.0 / 5, -8.0 / 7, 8.0 / 9, -8.0 / 11};
  Term x = clamped(unbounded, -1e9, 1e9);
  for (int halving = 0; halving < 3; ++halving) x = x / (sqrt(square(x) + 1) + 1);
  return polynomial(square(x), kSeries) * x;
}

Term arc_sine(const Term& x) { return arc_tangent(x / sqrt((1 - x) * (x + 1))); }

Term arc_cosine(const Term& x) { return arc_tangent(sqrt((1 - x) / (x + 1))) * 2; }

Term area_sine(const Term& x) {
  const Term size = ln(sqrt(square(x) + 1) + abs(x));
  return where(is_negative(x), -size, size);
}

// Computes (exp(x) + side * exp(-x)) / 2. Halving inside the exponent keeps it from overflowing too early.
Term hyperbolic(const Term& x, double side) { return exp(x - ln2) + exp(-ln2 - x) * side; }

// Raises an integer to a power by squaring it once for each bit of the exponent. A negative exponent gives
// the integer part of the fraction, which is 0 unless the base is 1 or -1.
Term integer_power(const Term& x, Term exponent) {
  Term base = x;
  const int bits = bits_of(base->type) - (is_signed_integer(base->type) ? 1 : 0);
  const Term zero = filled(0, base);
  Term product = zero + 1;
  for (int bit = 0; bit < bits; ++bit) {
    const Term higher = shifted_right(exponent, 1);
    product = product * ((exponent - higher - higher) * (base - (zero + 1)) + 1);
    base = square(base);
    exponent = higher;
  }
  if (!is_signed_integer(x->type)) return product;
  const Term is_not_unit = lesser(square(square(clamped(x, -2, 2)) - 1), 1);
  // All that is left of the exponent by now is its sign, -1 or 0.
  return product * (exponent * is_not_unit + 1);
}

Term plain_power(const Term& x, const Term& y) { return exp(ln(x) * y); }

// Extends `of_positive` with the special cases of C's pow. An infinite exponent acts as a huge even one.
Term power(const Term& base, const Term& exponent, Term (*of_positive)(const Term&, const Term&)) {
  const Term x = filled(base, exponent);
  if (!is_floating(x->type)) return integer_power(x, filled(exponent, base));
  const Term y = clamped(filled(exponent, base), -1e30, 1e30);
  const Term size = where(equals(y, 0), 1, of_positive(abs(x), y));
  const Term if_negative = where(equals(fraction(y), 0), parity(y), std::numeric_limits<double>::quiet_NaN());
  return where(is_negative(x), size * if_negative, size);
}

Term exclusive_or(const Term& x, const Term& y) {
  return binary(LaneOp::And, binary(LaneOp::Or, x, y), unary(LaneOp::Not, binary(LaneOp::And, x, y)));
}

Results sine_and_cosine(const Term& x) { return {sine(x), cosine(x)}; }

// Returns 0 for zero, and 1 for anything else, including NaN.
Term truth(const Term& x) { return where(equals(x, 0), 0, 1, DType::UInt8); }

Term logical(LaneOp op, const Arguments& in) {
  return binary(op, truth(filled(in.x, in.y)), truth(filled(in.y, in.x)));
}

constexpr Precision kOwn = Precision::OfOperands;
constexpr Precision kFloat = Precision::AtLeastFloat;

#define AICSIM_FORMULA(...) [](const Arguments& in) -> Results { return __VA_ARGS__; }
constexpr std::array kFunctions = std::to_array<ElementFunction>({
    {"Sigmoid", kOwn, AICSIM_FORMULA(1 / (exp(-in.x) + 1))},
    {"Silu", kOwn, AICSIM_FORMULA(swish(in.x, -1))},
    {"Swish", kOwn, AICSIM_FORMULA(swish(in.x, negated(in.y)))},
    {"Gelu", kOwn, AICSIM_FORMULA(gelu(in.x))},
    {"FasterGelu", kOwn, AICSIM_FORMULA(swish(in.x, -1.702))},
    {"FasterGeluV2", kOwn, AICSIM_FORMULA(faster_gelu_v2(in.x))},
    {"SwiGLU", kFloat, AICSIM_FORMULA(swish(in.y, negated(in.z)) * in.x)},
    {"GeGLU", kFloat, AICSIM_FORMULA(gelu(in.y) * in.x)},
    {"ReGlu", kFloat, AICSIM_FORMULA(greater(in.y, 0) * in.x)},

    {"Exp.series", kFloat, AICSIM_FORMULA(exponential(in.x, in.level))},
    {"Log", kOwn, AICSIM_FORMULA(ln(in.x))},
    {"Log2", kFloat, AICSIM_FORMULA(ln(in.x) * (1 / ln2))},
    {"Log10", kOwn, AICSIM_FORMULA(ln(in.x) * (1 / ln10))},
    {"Power", kFloat, AICSIM_FORMULA(power(in.x, in.y, plain_power))},
    {"Power.DOUBLE_FLOAT_TECH", kFloat, AICSIM_FORMULA(power(in.x, in.y, precise_power))},
    {"Erf", kFloat, AICSIM_FORMULA(error_function(in.x))},
    {"Erf.SUBSECTION_POLYNOMIAL_APPROXIMATION", kFloat, AICSIM_FORMULA(piecewise_erf(in.x))},
    {"Erfc", kFloat, AICSIM_FORMULA(complementary_erf(in.x))},
    {"Lgamma", kFloat, AICSIM_FORMULA(log_gamma(in.x))},
    {"Digamma", kFloat, AICSIM_FORMULA(digamma(in.x))},
    {"Hypot", kFloat, AICSIM_FORMULA(hypotenuse(in.x, in.y))},

    {"Sin", kFloat, AICSIM_FORMULA(sine(in.x))},
    {"Cos", kFloat, AICSIM_FORMULA(cosine(in.x))},
    {"Sin.RADIAN_REDUCTION", kFloat, AICSIM_FORMULA(sine(wrapped_angle(in.x)))},
    {"Cos.RADIAN_REDUCTION", kFloat, AICSIM_FORMULA(cosine(wrapped_angle(in.x)))},
    {"SinCos", kFloat, AICSIM_FORMULA(sine_and_cosine(wrapped_angle(in.x)))},
    {"Tan", kFloat, AICSIM_FORMULA(sine(in.x) / cosine(in.x))},
    {"Asin", kFloat, AICSIM_FORMULA(arc_sine(in.x))},
    {"Acos", kFloat, AICSIM_FORMULA(arc_cosine(in.x))},
    {"Atan", kFloat, AICSIM_FORMULA(arc_tangent(in.x))},
    {"Atan.POLYNOMIAL_APPROXIMATION", kFloat, AICSIM_FORMULA(polynomial_arc_tangent(in.x))},
    {"Sinh", kFloat, AICSIM_FORMULA(hyperbolic(in.x, -1))},
    {"Cosh", kFloat, AICSIM_FORMULA(hyperbolic(in.x, 1))},
    {"Tanh", kFloat, AICSIM_FORMULA(hyperbolic_tangent(in.x))},
    {"Tanh.SUBSECTION_COMPENSATION", kFloat,
     AICSIM_FORMULA(compensated_tanh(in.x, hyperbolic_tangent(in.x)))},
    {"Asinh", kFloat, AICSIM_FORMULA(area_sine(in.x))},
    {"Acosh", kFloat, AICSIM_FORMULA(ln(sqrt((in.x - 1) * (in.x + 1)) + in.x))},
    {"Atanh", kFloat, AICSIM_FORMULA(ln((in.x + 1) / (1 - in.x)) * 0.5)},

    {"Floor", kFloat, AICSIM_FORMULA(round_down(in.x))},
    {"Ceil", kFloat, AICSIM_FORMULA(rounded(in.x, Rounding::Ceil))},
    {"Round", kFloat, AICSIM_FORMULA(round_nearest(in.x))},
    {"Rint", kFloat, AICSIM_FORMULA(round_nearest(in.x))},
    {"Trunc", kFloat, AICSIM_FORMULA(rounded(in.x, Rounding::Trunc))},
    {"Frac", kFloat, AICSIM_FORMULA(fraction(in.x))},
    {"Fmod", kFloat, AICSIM_FORMULA(in.x - rounded(in.x / in.y, Rounding::Trunc) * in.y)},
    {"Fmod.ITERATION_COMPENSATION", kFloat, AICSIM_FORMULA(exact_remainder(in.x, in.y, in.level))},
    {"Sign", kOwn, AICSIM_FORMULA(sign(in.x))},
    {"Clamp", kOwn, AICSIM_FORMULA(clamped(in.x, in.y, in.z))},
    {"ClampMax", kOwn, AICSIM_FORMULA(lesser(in.x, in.y))},
    {"ClampMin", kOwn, AICSIM_FORMULA(greater(in.x, in.y))},
    {"Xor", kOwn, AICSIM_FORMULA(exclusive_or(in.x, in.y))},
    {"Axpy.composite", kFloat, AICSIM_FORMULA(in.x* in.y + in.z)},
    {"Fma", kFloat, AICSIM_FORMULA(fused(in.x, in.y, in.z))},

    {"IsNan", kOwn, AICSIM_FORMULA(where(equals(in.x, in.x), 0, 1, in.result))},
    {"IsInf", kFloat, AICSIM_FORMULA(where(equals(abs(in.x), kInfinity), 1, 0, in.result))},
    {"IsFinite", kFloat, AICSIM_FORMULA(where(is_below(abs(in.x), kInfinity), 1, 0, in.result))},
    {"Where", kOwn, AICSIM_FORMULA(where(compared(in.z, Comparison::NotEqual, 0), in.x, in.y, in.result))},
    {"BitwiseNot", kOwn, AICSIM_FORMULA(unary(LaneOp::Not, in.x))},
    {"BitwiseAnd", kOwn, AICSIM_FORMULA(binary(LaneOp::And, in.x, in.y))},
    {"BitwiseOr", kOwn, AICSIM_FORMULA(binary(LaneOp::Or, in.x, in.y))},
    {"BitwiseXor", kOwn, AICSIM_FORMULA(exclusive_or(in.x, in.y))},
    {"LogicalNot", kOwn, AICSIM_FORMULA(where(equals(in.x, 0), 1, 0, in.result))},
    {"LogicalAnd", kOwn, AICSIM_FORMULA(logical(LaneOp::And, in))},
    {"LogicalAnds", kOwn, AICSIM_FORMULA(logical(LaneOp::And, in))},
    {"LogicalOr", kOwn, AICSIM_FORMULA(logical(LaneOp::Or, in))},
    {"LogicalOrs", kOwn, AICSIM_FORMULA(logical(LaneOp::Or, in))},
    {"LogicalXor", kOwn, AICSIM_FORMULA(exclusive_or(truth(in.x), truth(in.y)))},
});
#undef AICSIM_FORMULA

}  // namespace

const ElementFunction& function_named(std::string_view name) {
  const auto* found = std::ranges::find(kFunctions, name, &ElementFunction::name);
  if (found == kFunctions.end()) throw std::logic_error("no such high-level function");
  return *found;
}

const ElementFunction* alternative_to(std::string_view name) {
  const std::string prefix = std::string(name) + '.';
  const auto* found = std::ranges::find_if(
      kFunctions, [&](const ElementFunction& each) { return each.name.starts_with(prefix); });
  return found == kFunctions.end() ? nullptr : found;
}

}  // namespace aicsim::api::library
