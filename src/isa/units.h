// Cycles and bytes as types of their own, and the integer arithmetic that goes with the hardware's sizes.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>

namespace aicsim {

// A count that only mixes with its own unit.
template <class Unit>
struct Quantity {
  int64_t count = 0;

  auto operator<=>(const Quantity&) const = default;
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity operator+(Quantity other) const { return {count + other.count}; }
  constexpr Quantity operator-(Quantity other) const { return {count - other.count}; }
  constexpr Quantity operator*(int64_t times) const { return {count * times}; }
  friend constexpr int64_t format_as(Quantity quantity) { return quantity.count; }
};

// Cycles of the core clock measure either a duration or the time since the launch began.
using Cycles = Quantity<struct CycleUnit>;
using Bytes = Quantity<struct ByteUnit>;

inline constexpr int64_t kBlockBytes = 32;    // A block is the unit of on-chip addressing.
inline constexpr int64_t kRepeatBytes = 256;  // The vector unit takes this much in one repeat.
inline constexpr int64_t kBlocksPerRepeat = kRepeatBytes / kBlockBytes;

constexpr Bytes blocks(int64_t count) { return {count * kBlockBytes}; }

// Gives value / step, by a shift if `step` is a power of two. On some hosts a division costs 100 shifts.
constexpr int64_t divide(int64_t value, int64_t step) {
  if (value < 0 || step <= 0 || (step & (step - 1)) != 0) return value / step;
  return value >> std::countr_zero(static_cast<uint64_t>(step));
}
constexpr int64_t divide_up(int64_t value, int64_t step) { return divide(value + step - 1, step); }
constexpr bool is_multiple(int64_t value, int64_t step) { return divide(value, step) * step == value; }
constexpr int64_t round_up(int64_t value, int64_t step) { return divide_up(value, step) * step; }

// Rounds up to whole cycles. std::ceil would be a library call, unless the build could assume SSE4.1.
constexpr Cycles whole_cycles(double cycles) {
  const auto whole = static_cast<int64_t>(cycles);
  return {static_cast<double>(whole) < cycles ? whole + 1 : whole};
}

}  // namespace aicsim
