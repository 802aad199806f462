// The extreme values of each element type, as scalars or to fill a tensor with.
#pragma once

#include <type_traits>

#include "aicsim/vector/duplicate.h"

namespace aicsim::api {

void require_limits(DType type);

}  // namespace aicsim::api

namespace AscendC {

template <class T>
struct NumericLimits {
  static constexpr T Max() { return of(kIsFloat ? kFormat.largest : ~kLeastInteger); }
  static constexpr T Lowest() { return of(kIsFloat ? kSign | kFormat.largest : kLeastInteger); }
  static constexpr T Min() { return of(kIsFloat ? kLeastNormal : kLeastInteger); }
  static constexpr T Infinity() { return of_float(kFormat.infinity); }
  static constexpr T NegativeInfinity() { return of_float(kSign | kFormat.infinity); }
  static constexpr T QuietNaN() { return of_float(kFormat.infinity | kLeastNormal / 2); }
  static constexpr T SignalingNaN() { return of_float(kFormat.infinity | kLeastNormal / 4); }
  static constexpr T DeNormMin() { return of_float(1); }

#define AICSIM_FILL_WITH(Limit)                                             \
  AICSIM_API static void Limit(const LocalTensor<T>& dst, uint32_t count) { \
    aicsim::api::require_limits(kType);                                     \
    Duplicate(dst, Limit(), static_cast<int32_t>(count));                   \
  }
  AICSIM_FILL_WITH(Max)
  AICSIM_FILL_WITH(Lowest)
  AICSIM_FILL_WITH(Min)
  AICSIM_FILL_WITH(Infinity)
  AICSIM_FILL_WITH(NegativeInfinity)
  AICSIM_FILL_WITH(QuietNaN)
  AICSIM_FILL_WITH(SignalingNaN)
  AICSIM_FILL_WITH(DeNormMin)
#undef AICSIM_FILL_WITH

 private:
  static constexpr aicsim::DType kType = aicsim::kDTypeOf<T>;
  static constexpr bool kIsFloat = aicsim::is_floating(kType);
  static_assert(sizeof(T) <= 4 && (std::is_integral_v<T> || (kIsFloat && sizeof(T) > 1)),
                "NumericLimits takes integers of up to 32 bits, half, bfloat16_t and float");

  static constexpr aicsim::encoding::FloatFormat kFormat = aicsim::encoding::format_of(kType);
  static constexpr uint64_t kSign = uint64_t{1} << (8 * sizeof(T) - 1);
  static constexpr uint64_t kLeastInteger = aicsim::is_signed_integer(kType) ? kSign : 0;
  static constexpr uint64_t kLeastNormal = uint64_t{1} << kFormat.mantissa_bits;

  static constexpr T of(uint64_t bits) {
    using Bits =
        std::conditional_t<sizeof(T) == 1, uint8_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>;
    return __builtin_bit_cast(T, static_cast<Bits>(bits));
  }
  static constexpr T of_float(uint64_t bits) {
    static_assert(kIsFloat, "only floating-point types have this limit");
    return of(bits);
  }
};

}  // namespace AscendC
