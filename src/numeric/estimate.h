// The coarse results of Reciprocal and Rsqrt on the products before the Ascend 950. They are the estimates
// that Arm defines for its FRECPE and FRSQRTE instructions, which match every sample and boundary value in
// the vendor's manual. The relative error is up to 0.3% for half and float alike. For example, both functions
// give 0.998 for an input of 1.
#pragma once

namespace aicsim {

// The fraction bits of an estimate.
inline constexpr int kEstimateBits = 8;

// Zeros, infinities and NaN give what exact arithmetic gives. Subnormal inputs and results are kept.
float reciprocal_estimate(float x);
float rsqrt_estimate(float x);

}  // namespace aicsim
