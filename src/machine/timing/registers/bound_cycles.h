// Cycles of a vector function's longest chain of waits, by what each was spent on.
#pragma once

#include <algorithm>
#include <numeric>

#include "isa/address.h"

namespace aicsim {

enum class FunctionBound : uint8_t {
  Issue,       // An instruction used or waited for an issue port or an arithmetic unit.
  Dependence,  // A result or a barrier was on its way.
  Ub,          // A load or store used or waited for UB's ports and banks.
  Overhead,    // The function or a loop was starting.
};
inline constexpr EnumNames<FunctionBound, 4> kFunctionBoundNames{"issue", "dependence", "ub", "overhead"};
inline constexpr std::array kFunctionBounds{FunctionBound::Issue, FunctionBound::Dependence,
                                            FunctionBound::Ub, FunctionBound::Overhead};

struct BoundCycles {
  std::array<Cycles, kFunctionBounds.size()> parts{};

  bool operator==(const BoundCycles&) const = default;

  Cycles& operator[](FunctionBound bound) { return parts[static_cast<size_t>(bound)]; }
  const Cycles& operator[](FunctionBound bound) const { return parts[static_cast<size_t>(bound)]; }
  BoundCycles& operator+=(const BoundCycles& other) {
    for (const FunctionBound bound : kFunctionBounds) (*this)[bound] += other[bound];
    return *this;
  }

  [[nodiscard]] Cycles total() const { return std::accumulate(parts.begin(), parts.end(), Cycles{}); }
  [[nodiscard]] FunctionBound largest() const {
    return static_cast<FunctionBound>(std::ranges::max_element(parts) - parts.begin());
  }
};

}  // namespace aicsim
