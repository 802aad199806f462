#include "launch/comparison.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "launch/values.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// Returns how far the error exceeds the tolerance, which is positive only for a mismatch.
long double excess_error(long double actual, long double expected, Tolerance tolerance) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return 0;
  if (!std::isfinite(actual) || !std::isfinite(expected)) return std::numeric_limits<long double>::infinity();
  return std::abs(actual - expected) - (tolerance.absolute + tolerance.relative * std::abs(expected));
}

std::string element_text(DType dtype, uint64_t bits) {
  if (dtype == DType::Double) return fmt::format("{}", to_double(dtype, bits));
  if (is_floating(dtype)) return fmt::format("{}", static_cast<float>(to_double(dtype, bits)));
  return dtype == DType::UInt64 ? std::to_string(bits) : std::to_string(to_integer(dtype, bits));
}

}  // namespace

Tolerance default_tolerance(DType dtype) {
  switch (dtype) {
    case DType::Half: return {1e-3, 1e-5};
    case DType::BFloat16: return {1.6e-2, 1e-5};
    case DType::Float: return {1e-5, 1e-5};
    case DType::Double: return {1e-7, 1e-7};
    default: return {};
  }
}

std::optional<Mismatch> describe_mismatch(const TensorType& type, std::span<const std::byte> actual,
                                          std::span<const std::byte> expected, Tolerance tolerance) {
  const DType dtype = type.dtype;
  int64_t mismatches = 0;
  int64_t first = 0;
  int64_t worst = 0;
  long double worst_excess = 0;
  for (int64_t index = 0, count = type.elements(); index < count; ++index) {
    const uint64_t actual_bits = read_bits(dtype, actual.data(), index);
    const uint64_t expected_bits = read_bits(dtype, expected.data(), index);
    if (actual_bits == expected_bits) continue;
    const long double excess =
        excess_error(value_of(dtype, actual_bits), value_of(dtype, expected_bits), tolerance);
    if (excess <= 0) continue;
    if (mismatches++ == 0) first = index;
    if (excess > worst_excess) {
      worst = index;
      worst_excess = excess;
    }
  }
  if (mismatches == 0) return std::nullopt;

  const auto describe = [&](int64_t index) {
    return fmt::format("{} is {}, expected {}", to_string(type.index_of(index)),
                       element_text(dtype, read_bits(dtype, actual.data(), index)),
                       element_text(dtype, read_bits(dtype, expected.data(), index)));
  };
  return Mismatch{
      fmt::format("{} of {} elements (rtol {}, atol {}); first: {}; worst: {}", mismatches, type.elements(),
                  tolerance.relative, tolerance.absolute, describe(first), describe(worst)),
      first};
}

}  // namespace aicsim
