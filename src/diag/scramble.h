// Fibonacci hashing: a cheap hash of an integer, for small caches on the simulator's hot paths.
#pragma once

#include <cstdint>

namespace aicsim {

inline constexpr uint64_t kGoldenRatio = 0x9E37'79B9'7F4A'7C15;

constexpr uint32_t scramble(uint64_t key) { return key * kGoldenRatio >> 32; }

}  // namespace aicsim
