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

using Cycles =
    Quantity<struct CycleUnit>;  // of the core clock: a duration, or the time since the launch began
using Bytes = Quantity<struct ByteUnit>;

inline constexpr int64_t kBlockBytes = 32;    // the unit of on-chip addressing
inline constexpr int64_t kRepeatBytes = 256;  // what the vector unit takes in one step

constexpr Bytes blocks(int64_t count) { return {count * kBlockBytes}; }

// Most steps are powers of two, and on some hosts a division takes as long as a hundred shifts.
constexpr int64_t divide(int64_t value, int64_t step) {
  if (value < 0 || step <= 0 || (step & (step - 1)) != 0) return value / step;
  return value >> std::countr_zero(static_cast<uint64_t>(step));
}
constexpr int64_t divide_up(int64_t value, int64_t step) { return divide(value + step - 1, step); }
constexpr bool is_multiple(int64_t value, int64_t step) { return divide(value, step) * step == value; }
constexpr int64_t round_up(int64_t value, int64_t step) { return divide_up(value, step) * step; }

// Rounds up. std::ceil is a call into the library unless the build may assume SSE4.1.
constexpr Cycles whole_cycles(double cycles) {
  const auto whole = static_cast<int64_t>(cycles);
  return {static_cast<double>(whole) < cycles ? whole + 1 : whole};
}

}  // namespace aicsim
