// What the compiler pass knows about a place at which the lanes of a warp act together, such as a load.
// Compiled kernels hold these values, so they must not change.
#pragma once

#include <cstdint>

namespace aicsim {

enum StepFlag : uint32_t {
  kAwaitsLoads = 1 << 0,  // The code since the previous step uses a value that was loaded.
  kUsesResult = 1 << 1,   // The thread uses the value that its atomic returns.
  kVolatile = 1 << 2,     // The access goes around the data cache.
  kPolls = 1 << 3,        // The value loaded decides whether the loop that re-reads this place goes on.
  kKnowsValue = 1 << 4,   // The store is small enough to pass its value to the runtime.
  kContinues = 1 << 5,    // With the previous access it makes up one vector, such as a float4.
  kAddsToOld = 1 << 7,    // The store is the end of `*p += x`.
};

// The bits above the flags hold log2 of the alignment that the access needs.
inline constexpr int kAlignmentShift = 8;

}  // namespace aicsim
