// Hints that ask the host CPU to fetch memory before it is needed. They never change a result.
#pragma once

#include <cstddef>
#include <cstdint>

namespace aicsim {

inline constexpr size_t kHostLineBytes = 64;

// The bursts of a copy lie too far apart for the host's own prefetcher, so loops prefetch this many ahead.
inline constexpr int64_t kBurstsAhead = 8;

// Fetches into the host's second-level cache, which can have more misses outstanding than the first level.
[[gnu::always_inline]] inline void prefetch_far(const std::byte* line) { __builtin_prefetch(line, 0, 2); }

[[gnu::always_inline]] inline void prefetch_far(const void* start, size_t size) {
  for (size_t at = 0; at < size; at += kHostLineBytes)
    prefetch_far(static_cast<const std::byte*>(start) + at);
}

}  // namespace aicsim
