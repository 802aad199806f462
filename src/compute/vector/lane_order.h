// Maps the bits of an element of any type to a signed integer key that sorts as the element does, so that one
// loop can compare all types.
#pragma once

#include "numeric/convert.h"

namespace aicsim {

struct LaneOrder {
  explicit constexpr LaneOrder(DType type)
      : sign(uint64_t{1} << (bits_of(type) - 1)),
        floating(is_floating(type)),
        bias(floating || is_signed_integer(type) ? 0 : sign),
        infinity(floating ? encoding::format_of(type).infinity : sign - 1) {}

  [[nodiscard]] constexpr bool is_nan(uint64_t bits) const { return (bits & (sign - 1)) > infinity; }

  // Both zeros have the same key. There is no branch on the sign, which the host could not predict.
  [[nodiscard]] constexpr int64_t key(uint64_t bits) const {
    const uint64_t magnitude = bits & (sign - 1);
    const uint64_t negative = -uint64_t{((bits ^ bias) & sign) != 0};
    return static_cast<int64_t>(floating ? (magnitude ^ negative) - negative : magnitude - (sign & negative));
  }

  uint64_t sign;
  bool floating;
  uint64_t bias;      // XOR with this makes an unsigned integer sort correctly as a signed one.
  uint64_t infinity;  // The largest magnitude that is not NaN.
};

}  // namespace aicsim
