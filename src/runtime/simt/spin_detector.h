// Notices that a warp is polling, however its loop is spelt: it comes back to a read of memory that another
// thread may change, and finds the same value there. It is Brent's search for a cycle, so a loop that looks
// at many flags in turn is found too.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "diag/scramble.h"

namespace aicsim {

class SpinDetector {
 public:
  // Takes a hash of any step other than such a read.
  void add_step(uint64_t step) { since_look_ = scramble(since_look_ + step); }

  // Takes a hash of the read and its value. Returns whether it closes a round of a loop.
  bool add_look(uint64_t look) {
    const uint64_t signature = scramble(std::exchange(since_look_, 0) + look);
    round_ = scramble(round_ + signature);
    if (signature == anchor_) {
      repeats_round_ = std::exchange(previous_round_, round_) == round_;
      // A value that changes then costs a round or two, however long the warp has waited before.
      patience_ = std::min(2 * (looks_ + 1), kLongestRound);
      round_ = looks_ = 0;
      return true;
    }
    if (++looks_ < patience_) return false;
    anchor_ = signature;
    looks_ = 0;
    patience_ = std::min(2 * patience_, kLongestRound);
    return false;
  }

  // Whether the round that has just closed did exactly what the one before it did.
  [[nodiscard]] bool repeats_round() const { return repeats_round_; }

 private:
  static constexpr uint64_t kLongestRound = 1024;

  uint64_t since_look_ = 0;
  uint64_t anchor_ = 0;
  uint64_t looks_ = 0;
  uint64_t patience_ = 1;
  uint64_t round_ = 0;
  uint64_t previous_round_ = 0;
  bool repeats_round_ = false;
};

}  // namespace aicsim
