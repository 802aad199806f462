// Long copies between GM, which is rarely in any of the host's caches, and an on-chip memory, which is.
#pragma once

#include <cstddef>

#include "isa/units.h"

namespace aicsim {

inline constexpr Bytes kWorthStreaming{4096};

// Reads several stretches side by side, so that the host waits for more lines at a time.
void stream_in(std::byte* dst, const std::byte* src, Bytes size);

// Writes past the caches, which then need not read the lines that are overwritten.
void stream_out(std::byte* dst, const std::byte* src, Bytes size);

}  // namespace aicsim
