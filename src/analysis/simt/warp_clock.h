// A vector clock over all the warps of a launch. Each step of a warp begins a new epoch,
// and the clock says how many epochs of each warp are known to be over.
//
// A launch may have millions of warps, and a counter that every block increments collects the knowledge of
// all of them. So a clock is an immutable tree whose branches are shared, and a join visits only those that
// differ.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "machine/simt/warp_step.h"

namespace aicsim {

// Numbers the warps of a launch: kMostWarps times the number of the thread block, plus the warp's index.
using WarpId = uint32_t;

class WarpClock {
 public:
  using Epochs = std::array<uint32_t, kMostWarps>;

  WarpClock() = default;
  // Knows only of the warps of one thread block.
  WarpClock(uint32_t block, const Epochs& epochs);

  [[nodiscard]] uint32_t epochs_of(WarpId warp) const;
  void join(const WarpClock& other) { root_ = joined(root_, other.root_, kLevels); }
  void advance(WarpId warp, uint32_t epochs);

 private:
  static constexpr int kLevels = 7;
  static constexpr int kLevelBits = 4;

  // A node is Epochs at level 0, and Branches above that.
  using Node = std::shared_ptr<const void>;
  using Branches = std::array<Node, 1 << kLevelBits>;

  static size_t branch_of(uint32_t block, int level) {
    return (block >> (kLevelBits * (level - 1))) % (1 << kLevelBits);
  }
  static Node joined(const Node& one, const Node& other, int level);

  Node root_;
};

}  // namespace aicsim
