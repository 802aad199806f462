#pragma once

#include <cstddef>
#include <cstdint>

namespace aicsim {

inline constexpr size_t kHostLineBytes = 64;

// The rows of a matrix lie too far apart for the host to foresee, so loops over them ask this far ahead.
inline constexpr int64_t kBurstsAhead = 8;

// Into the host's second-level cache, which can wait for more lines at a time than the first.
[[gnu::always_inline]] inline void prefetch_far(const std::byte* line) { __builtin_prefetch(line, 0, 2); }

[[gnu::always_inline]] inline void prefetch_far(const void* start, size_t size) {
  for (size_t at = 0; at < size; at += kHostLineBytes)
    prefetch_far(static_cast<const std::byte*>(start) + at);
}

}  // namespace aicsim
