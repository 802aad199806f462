#include "analysis/simt/warp_clock.h"

#include <algorithm>

namespace aicsim {

WarpClock::WarpClock(uint32_t block, const Epochs& epochs) : root_(std::make_shared<const Epochs>(epochs)) {
  for (int level = 1; level <= kLevels; ++level) {
    auto branches = std::make_shared<Branches>();
    (*branches)[branch_of(block, level)] = std::move(root_);
    root_ = std::move(branches);
  }
}

uint32_t WarpClock::epochs_of(WarpId warp) const {
  const void* node = root_.get();
  for (int level = kLevels; level > 0 && node != nullptr; --level)
    node = (*static_cast<const Branches*>(node))[branch_of(warp / kMostWarps, level)].get();
  return node != nullptr ? (*static_cast<const Epochs*>(node))[warp % kMostWarps] : 0;
}

void WarpClock::advance(WarpId warp, uint32_t epochs) {
  if (epochs_of(warp) >= epochs) return;
  Epochs own{};
  own[warp % kMostWarps] = epochs;
  join({warp / kMostWarps, own});
}

WarpClock::Node WarpClock::joined(const Node& one, const Node& other, int level) {
  if (one == other || !other) return one;
  if (!one) return other;
  const auto merge = [&]<class Content>(Content both, auto join_parts) -> Node {
    const auto& first = *static_cast<const Content*>(one.get());
    const auto& second = *static_cast<const Content*>(other.get());
    std::ranges::transform(first, second, both.begin(), join_parts);
    return both == first ? one : both == second ? other : std::make_shared<const Content>(std::move(both));
  };
  if (level == 0) return merge(Epochs{}, [](uint32_t a, uint32_t b) { return std::max(a, b); });
  return merge(Branches{}, [&](const Node& a, const Node& b) { return joined(a, b, level - 1); });
}

}  // namespace aicsim
