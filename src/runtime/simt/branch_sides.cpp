#include "runtime/simt/branch_sides.h"

namespace aicsim {

std::span<const StepRange> BranchSides::take_diverged(const WarpStep& step, const WarpLanes& lanes,
                                                      LaneSet waiting) {
  const CodePlace place = lanes.first_of(step.lanes).place();
  other_sides_.clear();
  for (Side& side : sides_) {
    side.apart &= step.lanes | waiting;
    if ((side.apart & step.lanes) == 0) continue;
    if (are_on_two_sides(side.first_place, place)) {
      other_sides_.push_back(side.steps);
    } else {
      side.apart &= ~step.lanes;
    }
  }
  drop_rejoined_sides();

  LaneSet apart = 0;
  for_each_lane(waiting, [&](int index) {
    if (are_on_two_sides(place, lanes[index].place())) apart |= LaneSet{1} << index;
  });
  if (!sides_.empty() && sides_.back().is_continued_by(step.number, apart)) {
    sides_.back().steps.last = step.number;
  } else if (apart != 0) {
    sides_.push_back({{step.number, step.number}, {place.begin(), place.end()}, apart});
  }
  return other_sides_;
}

// An inner branch that has rejoined becomes part of the side that holds it, so a loop adds no more sides.
void BranchSides::drop_rejoined_sides() {
  Side* previous = nullptr;
  for (Side& side : sides_) {
    if (previous == nullptr || !previous->is_continued_by(side.steps.first, side.apart)) {
      previous = &side;
      continue;
    }
    previous->steps.last = side.steps.last;
    side.apart = 0;
  }
  std::erase_if(sides_, [](const Side& side) { return side.apart == 0; });
}

}  // namespace aicsim
