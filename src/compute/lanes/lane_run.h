// The arithmetic of a Lanewise instruction on lanes that lie side by side. Masks and strides are dealt with
// before these functions are called.
#pragma once

#include <array>
#include <cstddef>

#include "isa/lanewise.h"

namespace aicsim {

// A run's length is a multiple of this many lanes, so that no SIMD loop has a remainder to handle.
inline constexpr int64_t kLaneGroup = 32;

// A run is a range of lanes that lie side by side in each operand.
struct LaneRun {
  std::byte* dst = nullptr;
  std::array<const std::byte*, 2> src{};  // A source that is a scalar, or absent, is null.
  int64_t count = 0;
  int64_t first_lane = 0;  // The number of the run's first lane, counted across repeats.
};

// Defines every operation: gives the bits of the result of one lane from the bits of its inputs.
uint64_t lane_result(const Lanewise& instr, uint64_t a, uint64_t b, uint64_t dst, int64_t lane);

// Computes a run with SIMD, giving the same bits as lane_result on every host. Returns false, having done
// nothing, for the rarer operations and types. Without SIMD, the `add` row of tools/bench is 75 times slower.
bool run_simd(const Lanewise& instr, const LaneRun& run);

// Computes a run, with SIMD if it can.
void run_lanes(const Lanewise& instr, const LaneRun& run);

// These convert between float and half or bfloat16, rounding to nearest even. `count` is a multiple of 16.
void widen_floats(DType type, const uint16_t* from, float* to, int64_t count);
void narrow_floats(DType type, const float* from, uint16_t* to, int64_t count, Overflow overflow);

// These are within one unit in the last place, and do not depend on the host's maths library.
float portable_exp(float x);
float portable_ln(float x);

// Executes the instruction on the UB that starts at `ub`.
void execute_lanewise(Lanewise instr, std::byte* ub);

}  // namespace aicsim
