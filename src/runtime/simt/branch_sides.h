// Tells which of a warp's earlier steps were on another side of a branch than the step that it is taking. A
// chip runs the sides one after another, but its manual forbids one lane to depend on another, and its
// compiler is free to put either side first. So nothing orders such steps.
//
//   if (lane == 0) flag = 1;    step 7, while the other lanes wait below
//   else seen = flag;           step 8, to which step 7 is on another side
//   out[lane] = seen;           step 9, after both
#pragma once

#include <vector>

#include "runtime/simt/lane.h"

namespace aicsim {

class BranchSides {
 public:
  // Takes each step of the warp. `waiting` is the lanes that have stopped at other places. The result is
  // valid until the next call.
  std::span<const StepRange> take(const WarpStep& step, const WarpLanes& lanes, LaneSet waiting) {
    return sides_.empty() && waiting == 0 ? std::span<const StepRange>()
                                          : take_diverged(step, lanes, waiting);
  }

 private:
  // Steps in a row that the warp took while the same lanes waited on other sides.
  struct Side {
    StepRange steps;
    std::vector<uint64_t> first_place;
    LaneSet apart = 0;  // Those of the lanes that have not yet been seen past the end of the branch.

    [[nodiscard]] bool is_continued_by(uint32_t step, LaneSet lanes_apart) const {
      return steps.last + 1 == step && apart == lanes_apart;
    }
  };

  std::span<const StepRange> take_diverged(const WarpStep& step, const WarpLanes& lanes, LaneSet waiting);
  void drop_rejoined_sides();

  std::vector<Side> sides_;
  std::vector<StepRange> other_sides_;
};

}  // namespace aicsim
