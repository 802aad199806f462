#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "numeric/element.h"
#include "numeric/numbers.h"
#include "support/catch.h"

namespace aicsim {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

static_assert(Half(2048) + Half(1) + Half(1) == 2048, "each sum of two halves is rounded");
static_assert(Half(2048) + 1 == 2049, "a mixed sum is a float");
static_assert(std::is_trivial_v<Half> && sizeof(Half) == 2 && sizeof(HiFloat8) == 1);
static_assert(Int4(-3) == -3 && Int4(9) == -7);

uint64_t encode(DType type, double value, Rounding rounding, Overflow overflow = Overflow::Native) {
  return convert_bits(type, DType::Double, raw_bits(value), rounding, overflow);
}

TEST_CASE("codes have the values that their formats define") {
  struct Row {
    DType type;
    uint64_t code;
    double value;
  };
  using enum DType;
  // clang-format off
  const std::vector<Row> rows{
      {Half, 0x3F00, 1.75}, {Half, 0x0001, 0x1p-24}, {Half, 0x03FF, 0x3FFp-24}, {Half, 0xFBFF, -65504},
      {Half, 0x7C00, kInfinity}, {BFloat16, 0x3FE0, 1.75}, {BFloat16, 0x0001, 0x1p-133},
      {BFloat16, 0x7F7F, 0x1p128 - 0x1p120}, {Float8E5M2, 0x7B, 57344}, {Float8E5M2, 0xFC, -kInfinity},
      {Float8E4M3, 0x81, -0x1p-9}, {Float8E4M3, 0x78, 256}, {Float8E4M3, 0x7E, 448},
      {HiFloat8, 0x01, 0x1p-22}, {HiFloat8, 0x07, 0x1p-16}, {HiFloat8, 0x7E, 0x1p-15}, {HiFloat8, 0x08, 1},
      {HiFloat8, 0x18, 0.5}, {HiFloat8, 0x2E, 14}, {HiFloat8, 0x41, 20}, {HiFloat8, 0x6E, 32768},
      {HiFloat8, 0xEF, -kInfinity}, {Int4, 0x8, -8}, {Int64, uint64_t{1} << 63, -0x1p63}, {UInt8, 0xFF, 255}};
  // clang-format on
  for (const Row& row : rows) {
    CAPTURE(name_of(row.type), row.code);
    CHECK(to_double(row.type, row.code) == row.value);
    CHECK(from_double(row.type, row.value) == row.code);
  }
  CHECK(std::isnan(to_double(HiFloat8, 0x80)));
  CHECK(std::isnan(to_double(Float8E4M3, 0xFF)));
  CHECK(std::isnan(to_double(Half, 0xFC01)));
}

// The neighbour that a mode picks for a positive value, or for its negative.
bool rounds_outwards(Rounding rounding, bool negative, double fraction, bool inner_is_odd) {
  if (fraction == 0) return false;
  switch (rounding) {
    case Rounding::NearestEven: return fraction > 0.5 || (fraction == 0.5 && inner_is_odd);
    case Rounding::NearestAway: return fraction >= 0.5;
    case Rounding::Floor: return negative;
    case Rounding::Ceil: return !negative;
    case Rounding::Trunc: return false;
    default: return !inner_is_odd;
  }
}

TEST_CASE("every mode picks its neighbour between every two values of every small type") {
  using enum DType;
  using enum Rounding;
  for (const DType type : {Half, BFloat16, Float8E4M3, Float8E5M2, HiFloat8, Int4, Int8}) {
    std::vector<double> values;
    for (uint64_t code = 0; code < uint64_t{1} << (bits_of(type) - 1); ++code) {
      if (std::isfinite(to_double(type, code))) values.push_back(to_double(type, code));
    }
    std::sort(values.begin(), values.end());
    int wrong = 0;
    for (size_t i = 0; i + 1 < values.size(); ++i) {
      const double gap = values[i + 1] - values[i];
      const bool odd = std::fmod(values[i] / gap, 2) == 1;
      for (const Rounding rounding : {NearestEven, NearestAway, Floor, Ceil, Trunc, Odd}) {
        for (const double fraction : {0.0, 0x1p-30, 0.5 - 0x1p-30, 0.5, 0.5 + 0x1p-30}) {
          for (const double sign : {1.0, -1.0}) {
            const double expected =
                sign * values[i + (rounds_outwards(rounding, sign < 0, fraction, odd) ? 1 : 0)];
            wrong += to_double(type, encode(type, sign * (values[i] + fraction * gap), rounding)) != expected;
          }
        }
      }
    }
    CAPTURE(name_of(type));
    CHECK(wrong == 0);
  }
}

TEST_CASE("a float converts to and from the 16-bit floats as a double of its value does") {
  for (const DType type : {DType::Half, DType::BFloat16}) {
    int wrong = 0;
    for (uint64_t code = 0; code <= UINT16_MAX; ++code) {
      const uint64_t wide = encode(DType::Float, to_double(type, code), Rounding::NearestEven);
      wrong += convert_bits(DType::Float, type, code) != wide;
      const uint64_t half_step = type == DType::Half ? 0x1000 : 0x8000;
      for (const uint64_t near : {wide, wide + half_step - 1, wide + half_step, wide + half_step + 1}) {
        const uint64_t bits = near & UINT32_MAX;
        for (const Overflow overflow : {Overflow::Native, Overflow::Saturate}) {
          wrong += convert_bits(type, DType::Float, bits, Rounding::NearestEven, overflow) !=
                   encode(type, to_double(DType::Float, bits), Rounding::NearestEven, overflow);
        }
      }
    }
    CAPTURE(name_of(type));
    CHECK(wrong == 0);
  }
}

TEST_CASE("wide conversions agree with the host's") {
  std::mt19937_64 random(1);
  int wrong = 0;
  for (int i = 0; i < 100'000; ++i) {
    const auto integer = static_cast<int64_t>(random()) >> (i % 64);
    const double real = std::ldexp(static_cast<double>(integer), i % 400 - 250);
    wrong += from_integer(DType::Float, integer) != raw_bits(static_cast<float>(integer));
    wrong += from_integer(DType::Double, integer) != raw_bits(static_cast<double>(integer));
    wrong += from_double(DType::Float, real) != raw_bits(static_cast<float>(real));
    if (std::fabs(real) < 0x1p63)
      wrong += to_integer(DType::Double, raw_bits(real)) != static_cast<int64_t>(real);
  }
  CHECK(wrong == 0);
}

TEST_CASE("a value out of range overflows or saturates") {
  using enum Rounding;
  const auto saturated = [](DType type, double value) {
    return to_double(type, from_double(type, value, Overflow::Saturate));
  };
  CHECK(encode(DType::Half, 65519, NearestEven) == 0x7BFF);
  CHECK(encode(DType::Half, 65520, NearestEven) == 0x7C00);
  CHECK(encode(DType::Half, 1e9, Trunc) == 0x7BFF);
  CHECK(encode(DType::Half, -1e9, Ceil) == 0xFBFF);
  CHECK(encode(DType::Half, -1e9, Floor) == 0xFC00);
  CHECK(encode(DType::HiFloat8, 40960, NearestAway) == 0x6F);
  CHECK(std::isnan(to_double(DType::Float8E4M3, encode(DType::Float8E4M3, 465, NearestEven))));
  CHECK(saturated(DType::Half, -kInfinity) == -65504);
  CHECK(saturated(DType::Half, std::nan("")) == 0);
  CHECK(saturated(DType::Int32, std::nan("")) == 0);
  CHECK(saturated(DType::Int64, -1e300) == -0x1p63);
  CHECK(saturated(DType::UInt8, -3) == 0);
  CHECK(saturated(DType::Int4, 7.5) == 7);
  CHECK(from_integer(DType::Int8, 200) == 200);
}

TEST_CASE("two int4 elements share a byte, the first in the low half") {
  std::array<uint8_t, 2> bytes{0xAB, 0xCD};
  write_integer(DType::Int4, bytes.data(), 1, -2);
  write_integer(DType::Int4, bytes.data(), 2, 3);
  CHECK(bytes == std::array<uint8_t, 2>{0xEB, 0xC3});
  CHECK(read_integer(DType::Int4, bytes.data(), 3) == -4);
}

}  // namespace
}  // namespace aicsim
