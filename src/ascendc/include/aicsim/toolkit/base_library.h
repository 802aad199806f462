// The helpers of the toolkit's base library that kernels may call. Host code shares the divisions.
#pragma once

#include <cstdint>

namespace Ops::Base {

// In these four, dividing by 0 gives x back, and aligning to 0 gives 0.
template <class T>
constexpr T FloorDiv(T x, T y) {
  return y == 0 ? x : x / y;
}
template <class T>
constexpr T CeilDiv(T x, T y) {
  return y == 0 ? x : x / y + (x % y != 0 && (x > 0) == (y > 0) ? 1 : 0);
}
template <class T>
constexpr T FloorAlign(T x, T unit) {
  return FloorDiv(x, unit) * unit;
}
template <class T>
constexpr T CeilAlign(T x, T unit) {
  return CeilDiv(x, unit) * unit;
}

constexpr uint32_t GetUbBlockSize() { return 32; }
constexpr uint32_t GetVRegSize() { return 256; }

}  // namespace Ops::Base
