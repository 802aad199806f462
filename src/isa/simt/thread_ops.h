// The operations of a thread's own code between two steps, as the compiler pass counts them. Compiled kernels
// hold this layout, so it must not change.
#pragma once

#include <algorithm>
#include <cstdint>

namespace aicsim {

struct ThreadOps {
  uint32_t simple = 0;
  uint32_t special = 0;     // Float divisions, square roots, exponentials and logarithms.
  uint32_t divisions = 0;   // Divisions of 32-bit integers by a variable.
  uint32_t reductions = 0;  // Long reductions, which sinf and its kin need for a large angle.

  ThreadOps& operator+=(const ThreadOps& other) {
    return *this = {simple + other.simple, special + other.special, divisions + other.divisions,
                    reductions + other.reductions};
  }

  // A warp runs each kind of operation as often as the lane that needs it most.
  static ThreadOps most(const ThreadOps& a, const ThreadOps& b) {
    return {std::max(a.simple, b.simple), std::max(a.special, b.special), std::max(a.divisions, b.divisions),
            std::max(a.reductions, b.reductions)};
  }
};

}  // namespace aicsim
