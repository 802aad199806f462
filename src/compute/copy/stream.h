// Copies that are quicker than memcpy: long ones to GM, and those of many short rows. The two sides of a copy
// must not overlap.
#pragma once

#include <cstddef>

#include "isa/units.h"

namespace aicsim {

inline constexpr Bytes kWorthStreaming{4096};

// Copies to GM. Its stores bypass the host's caches, which then need not fetch the lines to overwrite.
// With memcpy instead, the `add` row of tools/bench takes 1.2 times as long.
void stream_out(std::byte* dst, const std::byte* src, Bytes size);

template <class Byte>
struct HostRows {
  Byte* first = nullptr;
  Bytes pitch;
};

// Copies `count` rows of `size` bytes, in order. With a memcpy for each, the `attention` row of tools/bench
// takes 1.05 times as long.
void copy_rows(HostRows<std::byte> dst, HostRows<const std::byte> src, Bytes size, int64_t count);

}  // namespace aicsim
