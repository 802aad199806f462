// Compares a tensor that a kernel wrote with its expected values.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "launch/tensor_type.h"

namespace aicsim {

// An element matches if |actual - expected| <= absolute + relative * |expected|. NaN matches NaN, and an
// infinity only itself.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

Tolerance default_tolerance(DType dtype);

struct Mismatch {
  std::string text;
  int64_t first = 0;  // the index of the first element that differs
};

// Says how many elements differ, and shows the first and the worst, which is the one furthest beyond its
// tolerance. Returns nothing if all match.
std::optional<Mismatch> describe_mismatch(const TensorType& type, std::span<const std::byte> actual,
                                          std::span<const std::byte> expected, Tolerance tolerance);

}  // namespace aicsim
