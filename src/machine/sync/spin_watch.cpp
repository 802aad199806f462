#include "machine/sync/spin_watch.h"

#include <algorithm>

namespace aicsim {
namespace {

// A loop's state is the values that decide whether it ends. A polling loop has several if it looks at each
// core's flag in turn. A loop with more states than this is taken to be working.
constexpr size_t kMostPollStates = 1024;
constexpr int64_t kLeastPassesPerState = 8;

}  // namespace

bool SpinWatch::Loop::is_stuck() const {
  return states.size() <= kMostPollStates && repeats > kLeastPassesPerState * std::ssize(states);
}

void SpinWatch::record(CoreId core, const Poll& read) { cores_[core].latest_read = read; }

void SpinWatch::record(CoreId core, const PollPass& pass) {
  Loop& loop = cores_[core].loops[pass.loop];
  if (pass.number == 0) loop = {};
  if (loop.states.size() <= kMostPollStates)
    loop.repeats = loop.states.insert(pass.state).second ? 0 : loop.repeats + 1;
}

std::map<CoreId, Poll> SpinWatch::review(Cycles now) {
  std::map<CoreId, Poll> polls;
  for (const auto& [core, activity] : cores_) {
    const bool is_stuck =
        std::ranges::any_of(activity.loops, [](const auto& loop) { return loop.second.is_stuck(); });
    if (watching_ && is_stuck && activity.latest_read) polls.emplace(core, *activity.latest_read);
  }
  cores_.clear();
  watching_ = true;
  next_review_ = now + period_;
  return polls;
}

}  // namespace aicsim
