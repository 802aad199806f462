// The longer formulas of the element-wise calls, all on floats. The vendor's manual names some of their
// methods, but the steps are our own, and so are the coefficients, which are least-squares fits at Chebyshev
// nodes.
#pragma once

#include "ascendc/highlevel/formula/term.h"

namespace aicsim::api::library {

Term complementary_erf(const Term& x);
Term log_gamma(const Term& x);
Term digamma(const Term& x);
Term hypotenuse(const Term& x, const Term& y);

// The functions below are the slower, more precise algorithms that a call's config may choose.

// Subtracts whole turns from any finite angle, to bring it within the range of the default sine and cosine.
Term wrapped_angle(const Term& x);
Term polynomial_arc_tangent(const Term& x);
// Replaces `plain`, the default formula for tanh, by a polynomial near zero, where `plain` loses digits.
Term compensated_tanh(const Term& x, const Term& plain);
Term piecewise_erf(const Term& x);
// Computes x to the power y, for an x that is not negative.
Term precise_power(const Term& x, const Term& y);
// Computes fmod(x, y). Each round removes 24 bits from the quotient.
Term exact_remainder(const Term& x, const Term& y, int rounds);

}  // namespace aicsim::api::library
