// Says where a SIMT thread is in its code. A place is a path of words: one for each loop around it, one for
// each call that leads to it, and one for the step at which it has stopped. Each word holds, from the top:
//
//   order    the position in its function, in an order that puts each branch before the code where it rejoins
//   mirror   the same, but with the sides of each branch taken in reverse
//   pass     for a loop, how often the thread has gone round it
//
// So the smallest path is the earliest place, and running its lanes first makes diverged lanes meet again.
// Code that must come first does so in both orders. If they disagree, the places are on two sides of a
// branch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace aicsim {

using CodePlace = std::span<const uint64_t>;

inline constexpr int kPassBits = 32;
inline constexpr int kMirrorBits = 12;
inline constexpr uint64_t kLastMirror = (1 << kMirrorBits) - 1;

// In a function of more than kLastMirror blocks, the later ones are never found to be on two sides.
constexpr uint64_t place_word(uint64_t order, uint64_t mirror) {
  return (order << kMirrorBits | std::min(mirror, kLastMirror)) << kPassBits;
}

inline bool are_on_two_sides(CodePlace one, CodePlace other) {
  const auto [first, second] = std::ranges::mismatch(one, other);
  if (first == one.end() || second == other.end()) return false;
  const auto [earlier, later] = std::minmax(*first, *second);
  return (earlier >> kPassBits & kLastMirror) > (later >> kPassBits & kLastMirror);
}

}  // namespace aicsim
