// The product of product.h in MX formats. A and B hold 4-bit floats, and C is bfloat16. Every 32 elements
// along the depth share a scale, and scales are stored in pairs.
//
//   SCALE_STEP    one load of scales into L1 serves this many loads of their matrix
//   B_BY_ROWS     B is stored as DEPTH by COLS, and its pairs of scales as DEPTH / 64 by COLS
#pragma once

#include "product.h"

using Element = fp4x2_e1m2_t;
using Scale = fp8_e8m0_t;

constexpr uint32_t kGroup = 32;
constexpr uint32_t kPairs = DEPTH / (2 * kGroup);  // of scales, for each row of A or column of B

#ifdef B_BY_ROWS
constexpr bool kBByRows = true;
#else
constexpr bool kBByRows = false;
#endif

// A matrix of `lines` rows of A or columns of B, and its scales, as their bytes.
struct MxFactor {
  MxFactor(Host& host, size_t count, bool lies_by_depth)
      : lines(count),
        by_depth(lies_by_depth),
        elements(host.codes(lines * DEPTH / 2, 0, 256)),
        scales(host.codes(lines * kPairs * 2, 126, 3)) {}

  // An element is a sign and a count of quarters, and a scale is a power of two.
  float at(size_t line, size_t k) const {
    const size_t index = by_depth ? k * lines + line : line * DEPTH + k;
    const size_t pair = by_depth ? k / (2 * kGroup) * lines + line : line * kPairs + k / (2 * kGroup);
    const int code = elements.values[index / 2] >> index % 2 * 4;
    const float magnitude = std::ldexp((code & 7) / 4.0F, scales.values[2 * pair + k / kGroup % 2] - 127);
    return (code & 8) != 0 ? -magnitude : magnitude;
  }

  size_t lines;
  bool by_depth;
  Array<uint8_t> elements;
  Array<uint8_t> scales;
};

// Runs a kernel that takes A, B, their scales and C.
template <class Launch>
void run_mx_product(Launch launch) {
  Host host;
  const MxFactor a(host, ROWS, false);
  const MxFactor b(host, COLS, kBByRows);
  const auto c = host.output<bfloat16_t>(ROWS * COLS);
  launch(host.stream, a.elements.address, b.elements.address, a.scales.address, b.scales.address, c.address);
  const auto product = [&](size_t at) {
    float sum = 0;
    for (size_t k = 0; k < DEPTH; ++k) sum += a.at(at / COLS, k) * b.at(at % COLS, k);
    return sum;
  };
  host.expect(c, product, 1.0 / 256);
}
