#include "analysis/summary/path_tree.h"

#include <algorithm>

namespace aicsim {

CandidatePath PathTree::extend(const CandidatePath& path, const Stall& stall, uint32_t tag) {
  const auto [entry, is_new] = stall_indices_.try_emplace(StallKey(stall, tag), stalls_.size());
  if (is_new) stalls_.push_back(entry->first);
  const Cycles stalled = std::max(Cycles{1}, stall.to - std::max(stall.from, path.stalled_until));
  const uint32_t key = 2 * entry->second + 1;
  return {push(path.last_node, key, stall.to - path.end, stalled, stall.waiter.core), stall.to, stall.to};
}

void PathTree::compact(std::span<CandidatePath* const> live) {
  // Count each node's live children. A node with two or more is a fork, and must stay a separate node. So
  // must the root and the last node of each live path, which therefore start at two.
  const auto size = static_cast<uint32_t>(nodes_.size());
  std::vector<uint32_t> uses(size);
  uses[0] = 2;
  for (const CandidatePath* path : live) uses[path->last_node] += 2;
  for (uint32_t at = size - 1; at > 0; --at) uses[nodes_[at].parent] += uses[at] > 0 ? 1 : 0;

  std::vector<Node> kept(1);
  std::vector<Node> branch;        // the merged nodes from one fork back to the fork before it
  std::vector<uint32_t> position;  // by key: where in `branch` a node with that key was last put
  const auto add_to_branch = [&](const Node& node) {
    if (node.key >= position.size()) position.resize(node.key + 1);
    uint32_t& same = position[node.key];
    if (keep_ == Keep::Totals && same < branch.size() && branch[same].key == node.key) {
      branch[same].length += node.length;
      branch[same].work_or_stalled += node.work_or_stalled;
    } else {
      same = static_cast<uint32_t>(branch.size());
      branch.push_back(node);
    }
  };

  // Copy each fork's branch into `kept`. The old fork's `parent` is then reused to hold its new index.
  for (uint32_t fork = 1; fork < size; ++fork) {
    if (uses[fork] < 2) continue;
    uint32_t at = fork;
    do {
      add_to_branch(nodes_[at]);
      at = nodes_[at].parent;
    } while (uses[at] < 2);

    uint32_t last = nodes_[at].parent;
    for (; !branch.empty(); branch.pop_back()) {
      kept.emplace_back(branch.back()).parent = last;
      last = static_cast<uint32_t>(kept.size() - 1);
    }
    nodes_[fork].parent = last;
  }
  for (CandidatePath* path : live) path->last_node = nodes_[path->last_node].parent;
  nodes_.assign(kept.begin(), kept.end());
  compact_at_ = std::max(kFewestNodesCompacted, (keep_ == Keep::Totals ? 8 : 2) * nodes_.size());
}

std::vector<PathSegment> PathTree::segments_of(const CandidatePath& path) const {
  std::vector<PathSegment> segments;
  for (uint32_t at = path.last_node; at != 0; at = nodes_[at].parent) {
    const Node& node = nodes_[at];
    const uint32_t number = node.key / 2;
    if (node.key % 2 == 1) {
      const StallKey& stall = stalls_[number];
      segments.push_back({node.core, stall.pipe, stall.site, {}, node.length, stall, node.work_or_stalled});
    } else {
      segments.push_back({node.core, static_cast<Pipe>(number % kPipeSlots),
                          static_cast<SiteId>(number / kPipeSlots), node.work_or_stalled,
                          node.length - node.work_or_stalled});
    }
  }
  std::ranges::reverse(segments);
  return segments;
}

}  // namespace aicsim
