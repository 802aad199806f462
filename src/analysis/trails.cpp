#include "analysis/trails.h"

#include <algorithm>

namespace aicsim {

// What is reserved takes no memory until it is used.
Trails::Trails(Keep keep) : keep_(keep) { nodes_.reserve(8 * kLeastPruned); }

inline void Trails::merge(const Node& node) {
  if (node.kind >= place_of_.size()) place_of_.resize(node.kind + 1);
  uint32_t& place = place_of_[node.kind];
  if (keep_ == Keep::Totals && place < stretch_.size() && stretch_[place].kind == node.kind) {
    stretch_[place].length += node.length;
    stretch_[place].share += node.share;
  } else {
    place = static_cast<uint32_t>(stretch_.size());
    stretch_.push_back(node);
  }
}

[[gnu::noinline]] void Trails::prune(std::span<Trail* const> held) {
  const auto size = static_cast<uint32_t>(nodes_.size());
  // A node is a fork if it has two uses, and being held counts as two.
  uses_.assign(size, 0);
  uses_[0] = 2;
  for (const Trail* trail : held) uses_[trail->last] += 2;
  for (uint32_t at = size - 1; at > 0; --at) uses_[nodes_[at].before] += uses_[at] > 0 ? 1 : 0;

  // Once a fork has been moved, its old node says where to.
  kept_.resize(1);
  for (uint32_t fork = 1; fork < size; ++fork) {
    if (uses_[fork] < 2) continue;
    uint32_t at = fork;
    do {
      merge(nodes_[at]);
      at = nodes_[at].before;
    } while (uses_[at] < 2);

    uint32_t last = nodes_[at].before;
    for (; !stretch_.empty(); stretch_.pop_back()) {
      kept_.emplace_back(stretch_.back()).before = last;
      last = static_cast<uint32_t>(kept_.size() - 1);
    }
    nodes_[fork].before = last;
  }
  for (Trail* trail : held) trail->last = nodes_[trail->last].before;
  nodes_.assign(kept_.begin(), kept_.end());
  prune_at_ = std::max(kLeastPruned, (keep_ == Keep::Totals ? 8 : 2) * nodes_.size());
}

std::vector<Step> Trails::steps_of(Trail trail, const StallKinds& stall_kinds) const {
  std::vector<Step> steps;
  for (uint32_t at = trail.last; at != 0; at = nodes_[at].before) {
    const Node& node = nodes_[at];
    const uint32_t number = node.kind / 2;
    if (node.kind % 2 == 1) {
      steps.push_back(
          {.kind = stall_kinds[number], .core = node.core, .latency = node.length, .stalled = node.share});
    } else {
      const StepKind kind{.site = static_cast<SiteId>(number / kPipeSlots),
                          .pipe = static_cast<Pipe>(number % kPipeSlots)};
      steps.push_back({kind, node.core, node.share, node.length - node.share});
    }
  }
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace aicsim
