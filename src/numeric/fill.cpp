#include "numeric/fill.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "numeric/element.h"

namespace aicsim {
namespace {

template <class T>
void store_each(ElementArray array, auto bits_at) {
  for (int64_t index = 0; index < array.count; ++index) {
    const auto bits = static_cast<T>(bits_at(index));
    std::memcpy(array.bytes + index * sizeof(T), &bits, sizeof(T));
  }
}

// Sets element i to the low bits of bits_at(i).
void generate(ElementArray array, auto bits_at) {
  switch (bits_of(array.type)) {
    case 8: return store_each<uint8_t>(array, bits_at);
    case 16: return store_each<uint16_t>(array, bits_at);
    case 32: return store_each<uint32_t>(array, bits_at);
    case 64: return store_each<uint64_t>(array, bits_at);
    default:
      return store_each<uint8_t>({DType::UInt8, array.bytes, (array.count + 1) / 2}, [=](int64_t pair) {
        return (bits_at(2 * pair) & 0xF) | (2 * pair + 1 < array.count ? bits_at(2 * pair + 1) << 4 : 0);
      });
  }
}

inline uint64_t split_mix(uint64_t seed, int64_t index) {
  uint64_t bits = seed + static_cast<uint64_t>(index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Gives from_double() of a value that does not overflow the type, with no branch on the value. The type must
// be a narrow float whose mantissa has a fixed width.
class FloatRounder {
 public:
  explicit FloatRounder(DType type)
      : mantissa_bits_(encoding::format_of(type).mantissa_bits),
        least_field_(kDouble.bias + 1 - encoding::format_of(type).bias),
        sign_at_(bits_of(type) - 1) {}

  uint64_t operator()(double value) const {
    const double magnitude = std::fabs(value);
    const uint64_t field = std::max(raw_bits(magnitude) >> kDouble.mantissa_bits, least_field_);
    // Doubles as large as `offset` lie as far apart as the results do, so adding it does the rounding.
    const uint64_t offset = (field + kDouble.mantissa_bits - mantissa_bits_) << kDouble.mantissa_bits;
    const uint64_t steps = raw_bits(magnitude + std::bit_cast<double>(offset)) - offset;
    return raw_bits(value) >> 63 << sign_at_ | (((field - least_field_) << mantissa_bits_) + steps);
  }

 private:
  static constexpr encoding::FloatFormat kDouble = encoding::format_of(DType::Double);

  uint64_t mantissa_bits_;
  uint64_t least_field_;  // A double's exponent field for the type's least normal value.
  uint64_t sign_at_;
};

void fill_floats(ElementArray array, double low, double high, uint64_t seed) {
  const auto value_at = [=](int64_t index) {
    const double fraction = static_cast<double>(split_mix(seed, index) >> 11) * 0x1p-53;
    return std::clamp(low * (1 - fraction) + high * fraction, low, high);
  };
  switch (array.type) {
    case DType::Double: return store_each<double>(array, value_at);
    case DType::Float: return store_each<float>(array, value_at);
    case DType::HiFloat8:
      return store_each<uint8_t>(array, [=](int64_t i) { return from_double(array.type, value_at(i)); });
    default:
      return generate(array, [=, round = FloatRounder(array.type)](int64_t i) { return round(value_at(i)); });
  }
}

// `choices` is 0 if it is 2^64.
void fill_integers(ElementArray array, uint64_t low, uint64_t choices, uint64_t seed) {
  // A product with the reciprocal gives the quotient, or one less.
  const uint64_t reciprocal = choices == 0 ? 0 : UINT64_MAX / choices;
  generate(array, [=](int64_t index) {
    const uint64_t random = split_mix(seed, index);
    const uint64_t rest = random - static_cast<uint64_t>(__uint128_t{random} * reciprocal >> 64) * choices;
    return low + std::min(rest, rest - choices);
  });
}

}  // namespace

void fill_constant(ElementArray array, uint64_t bits) {
  generate(array, [=](int64_t /*index*/) { return bits; });
}

void fill_uniform(ElementArray array, Bounds bounds, uint64_t seed) {
  const DType type = array.type == DType::Float8E8M0 ? DType::UInt8 : array.type;
  if (is_floating(type))
    return fill_floats(array, to_double(type, bounds.low), to_double(type, bounds.high), seed);
  const uint64_t low = to_integer(type, bounds.low);
  fill_integers(array, low, to_integer(type, bounds.high) - low + 1, seed);
}

}  // namespace aicsim
