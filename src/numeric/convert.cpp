#include "numeric/convert.h"

namespace aicsim {
namespace {

// A fast path between float and a 16-bit float, since a kernel's scalar code converts for every operation on
// a half. For zero and for values that are normal in both types, converting only changes the exponent's bias
// and rounds the mantissa. The functions return nothing for any other value.
// Without this path, the `scalar` row of tools/bench takes 1.8 times as long.
template <DType Narrow>
struct FastConversion {
  static constexpr encoding::FloatFormat kNarrow = encoding::format_of(Narrow);
  static constexpr encoding::FloatFormat kFloat = encoding::format_of(DType::Float);
  static constexpr int kShift = kFloat.mantissa_bits - kNarrow.mantissa_bits;
  static constexpr uint64_t kRebias = uint64_t{kFloat.bias - kNarrow.bias} << kFloat.mantissa_bits;
  static constexpr uint64_t kLeastNormal = uint64_t{1} << kNarrow.mantissa_bits;
  static constexpr uint64_t kSign = 0x8000;
  static constexpr int kSignShift = 16;

  // Whether the magnitude is zero or in the range. Subtracting 1 wraps zero around, which saves a branch.
  static bool is_common(uint64_t magnitude, uint64_t least, uint64_t most) {
    return magnitude - 1 >= least - 1 && magnitude <= most;
  }

  static std::optional<uint64_t> widen(uint64_t bits) {
    const uint64_t magnitude = bits & (kSign - 1);
    if (!is_common(magnitude, kLeastNormal, kNarrow.largest)) return std::nullopt;
    return (bits & kSign) << kSignShift | ((magnitude << kShift) + kRebias * (magnitude != 0));
  }

  static std::optional<uint64_t> narrow_to_even(uint64_t bits) {
    const uint64_t magnitude = bits & ((kSign << kSignShift) - 1);
    if (!is_common(magnitude, (kLeastNormal << kShift) + kRebias, (kNarrow.largest << kShift) + kRebias))
      return std::nullopt;
    const uint64_t rebiased = magnitude - kRebias * (magnitude != 0);
    return (bits >> kSignShift & kSign) |
           (rebiased + encoding::low_bits(kShift - 1) + (rebiased >> kShift & 1)) >> kShift;
  }
};

[[gnu::noinline]] uint64_t convert_exactly(DType to, DType from, uint64_t bits, Rounding rounding,
                                           Overflow overflow) {
  return encoding::pack(to, encoding::unpack(from, bits), rounding, overflow);
}

}  // namespace

uint64_t convert_bits(DType to, DType from, uint64_t bits, Rounding rounding, Overflow overflow) {
  std::optional<uint64_t> quick;
  if (to == DType::Float) {
    if (from == DType::Half) quick = FastConversion<DType::Half>::widen(bits);
    if (from == DType::BFloat16) quick = FastConversion<DType::BFloat16>::widen(bits);
  } else if (from == DType::Float && rounding == Rounding::NearestEven) {
    if (to == DType::Half) quick = FastConversion<DType::Half>::narrow_to_even(bits);
    if (to == DType::BFloat16) quick = FastConversion<DType::BFloat16>::narrow_to_even(bits);
  }
  return quick ? *quick : convert_exactly(to, from, bits, rounding, overflow);
}

}  // namespace aicsim
