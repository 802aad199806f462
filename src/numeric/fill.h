// Fills an array of any element type with one value, or with uniform random values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "numeric/dtype.h"

namespace aicsim {

struct ElementArray {
  DType type = DType::None;
  std::byte* bytes = nullptr;  // It need not be aligned.
  int64_t count = 0;           // An odd count of 4-bit elements leaves 0 in the high half of the last byte.
};

// The bits of the least and the greatest element. Both must be finite.
struct Bounds {
  uint64_t low = 0;
  uint64_t high = 0;
};

void fill_constant(ElementArray array, uint64_t bits);

// Element i is made from r, which is output i of the SplitMix64 generator:
//
//   integers, and the exponents of float8_e8m0   low + r % (high - low + 1)
//   other floats                                 low * (1 - f) + high * f, where f = floor(r / 2^11) / 2^53
//
// The floats are computed as doubles, kept within the bounds, and rounded to nearest even. With the general
// conversion for each element, the `random-float16` row of tools/bench takes 10 times as long.
void fill_uniform(ElementArray array, Bounds bounds, uint64_t seed);

}  // namespace aicsim
