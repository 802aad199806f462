#include "analysis/scalar_trail.h"

#include <algorithm>

namespace aicsim {

// A loop of scalar code comes back to its sites, and their order matters only to a path that keeps it.
void ScalarTrail::add_other_work(SiteId site, Cycles cycles) {
  const uint32_t size = steps_.size();
  for (uint32_t same = size - since_issue_; same < size && !trails_.keeps_order(); ++same) {
    if (steps_[same].site != site || steps_[same].is_joined) continue;
    for (uint32_t i = same; i < size; ++i) steps_[i].trail.end += cycles;
    return;
  }
  if (since_issue_ == kBatch) fold_latest();
  ++since_issue_;
  add_step(site, steps_.back().trail.end + cycles);
}

// Of the last step that has ended by then, or the first.
uint32_t ScalarTrail::index_at(Cycles time) const {
  if (steps_.back().trail.end <= time) return steps_.size() - 1;
  const auto later = std::views::iota(1U, steps_.size());
  return std::ranges::partition_point(later, [&](uint32_t i) { return steps_[i].trail.end <= time; }) -
         later.begin();
}

// The last step up to this one that is joined.
inline uint32_t ScalarTrail::joined_by(uint32_t index) const {
  while (!steps_[index].is_joined) --index;
  return index;
}

[[gnu::noinline]] const Trail& ScalarTrail::join(uint32_t index) {
  for (uint32_t i = joined_by(index); i < index; ++i) {
    const Trail& before = steps_[i].trail;
    Step& step = steps_[i + 1];
    trails_.extend(before, core_, Pipe::Scalar, step.site, step.trail.end - before.end, step.trail.end,
                   step.trail);
    step.is_joined = true;
  }
  return steps_[index].trail;
}

// No instruction starts from the middle of a stretch of scalar code.
[[gnu::noinline]] void ScalarTrail::fold_latest() {
  const Step last{join(steps_.size() - 1)};
  steps_.pop_back(std::exchange(since_issue_, 1) - 1);
  steps_.back() = last;
}

[[gnu::noinline]] void ScalarTrail::forget_before(Cycles earliest) {
  const uint32_t needed = std::min(index_at(earliest), steps_.size() - 1 - since_issue_);
  uint32_t first = joined_by(needed);
  if (needed - first >= kPatience) join(first = needed);
  steps_.pop_front(first);
  forget_at_ = steps_.size() + kBatch;
}

void ScalarTrail::add_held(std::vector<Trail*>& held, Cycles earliest) {
  forget_before(earliest);
  for (uint32_t i = 0; i < steps_.size(); ++i) {
    if (steps_[i].is_joined) held.push_back(&steps_[i].trail);
  }
}

}  // namespace aicsim
