// Long copies between GM, which is rarely in the host's caches, and an on-chip memory, which usually is.
#pragma once

#include <cstddef>

#include "isa/units.h"

namespace aicsim {

inline constexpr Bytes kWorthStreaming{4096};

// Copies from GM. It reads four quarters of the source side by side, so that more cache misses overlap.
// With memcpy instead, the `add-no-check` row of tools/bench takes 1.07 times as long.
void stream_in(std::byte* dst, const std::byte* src, Bytes size);

// Copies to GM. Its stores bypass the host's caches, which then need not fetch the lines to overwrite.
// With memcpy instead, the `add` row of tools/bench takes 1.2 times as long.
void stream_out(std::byte* dst, const std::byte* src, Bytes size);

}  // namespace aicsim
