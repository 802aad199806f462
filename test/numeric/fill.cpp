#include "numeric/fill.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "numeric/element.h"
#include "support/catch.h"

namespace aicsim {
namespace {

// The rule of numeric/fill.h, with the general conversions and a division.
uint64_t plain_element(DType type, Bounds bounds, uint64_t random) {
  if (type == DType::Float8E8M0) type = DType::UInt8;
  if (is_floating(type)) {
    const double low = to_double(type, bounds.low);
    const double high = to_double(type, bounds.high);
    const double fraction = std::ldexp(static_cast<double>(random >> 11), -53);
    return from_double(type, std::clamp(low * (1 - fraction) + high * fraction, low, high));
  }
  const uint64_t low = to_integer(type, bounds.low);
  const uint64_t choices = to_integer(type, bounds.high) - low + 1;
  return low + (choices == 0 ? random : random % choices);
}

// Any two finite elements in order. Half of them are small codes, such as subnormals and zeros.
Bounds any_bounds(DType type, std::mt19937_64& random) {
  const int width = type == DType::Bool ? 1 : static_cast<int>(bits_of(type));
  const auto any_element = [&] {
    for (;;) {
      const uint64_t kept = random() % 2 == 0 ? ~uint64_t{0} : uint64_t{1} << (width - 1) | 3;
      const uint64_t bits = random() & kept & encoding::low_bits(width);
      if (std::isfinite(to_double(type, bits))) return bits;
    }
  };
  const auto value_of = [&](uint64_t bits) -> long double {
    if (is_floating(type)) return to_double(type, bits);
    return is_signed_integer(type) ? static_cast<long double>(to_integer(type, bits)) : bits;
  };
  Bounds bounds{any_element(), any_element()};
  if (value_of(bounds.low) > value_of(bounds.high)) std::swap(bounds.low, bounds.high);
  return bounds;
}

TEST_CASE("filling gives the bytes of the plain rule, for every type and any bounds") {
  constexpr int64_t kCount = 301;
  const auto type = static_cast<DType>(GENERATE(range(1, kDTypeCount)));
  std::mt19937_64 random(1);
  for (int round = 0; round < 100; ++round) {
    const Bounds bounds = any_bounds(type, random);
    const uint64_t seed = random();
    CAPTURE(name_of(type), bounds.low, bounds.high, seed);
    // The full range gives the generator's own outputs, which test/launch/values.cpp checks.
    std::vector<uint64_t> outputs(kCount);
    fill_uniform({DType::UInt64, reinterpret_cast<std::byte*>(outputs.data()), kCount}, {0, UINT64_MAX},
                 seed);

    std::vector<std::byte> expected((kCount * bits_of(type) + 7) / 8);
    std::vector<std::byte> actual(expected.size(), std::byte{0xFF});
    for (int64_t i = 0; i < kCount; ++i)
      write_bits(type, expected.data(), i, plain_element(type, bounds, outputs[i]));
    fill_uniform({type, actual.data(), kCount}, bounds, seed);
    CHECK((actual == expected));

    for (int64_t i = 0; i < kCount; ++i) write_bits(type, expected.data(), i, bounds.high);
    fill_constant({type, actual.data(), kCount}, bounds.high);
    CHECK((actual == expected));
  }
}

}  // namespace
}  // namespace aicsim
