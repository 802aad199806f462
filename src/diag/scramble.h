#pragma once

#include <cstdint>

namespace aicsim {

// Fibonacci hashing, for the small tables that remember what loops come back to.
constexpr uint32_t scramble(uint64_t key) { return key * 0x9E37'79B9'7F4A'7C15 >> 32; }

}  // namespace aicsim
