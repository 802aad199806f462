#pragma once

#include <cstddef>

namespace aicsim {

inline constexpr size_t kHostLineBytes = 64;

// Into the host's second-level cache, which can wait for more lines at a time than the first.
[[gnu::always_inline]] inline void prefetch_far(const std::byte* line) { __builtin_prefetch(line, 0, 2); }

}  // namespace aicsim
