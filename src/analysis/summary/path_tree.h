// Stores the candidates for a launch's critical path. A candidate is a chain of segments that fills the time
// from cycle 0 to some later cycle. Candidates share their beginnings, so together they form a tree, and
// extending one adds a single node.
//
// From time to time the tree is compacted: branches that no candidate uses any more are dropped, and between
// two forks all segments of the same source line and pipe are merged into one. Memory therefore follows the
// number of live candidates and source lines, not the length of the run.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "machine/events.h"

namespace aicsim {

// Stalls with equal keys are added up together.
struct StallKey {
  explicit StallKey(const Stall& stall, uint32_t its_tag = 0)
      : site(stall.waiter.site), pipe(stall.waiter.pipe), cause(stall.cause), tag(its_tag) {
    if (stall.released_by) released_by = {stall.released_by->pipe, stall.released_by->site};
  }

  SiteId site;
  Pipe pipe;
  StallCause cause;
  std::optional<std::pair<Pipe, SiteId>> released_by;
  uint32_t tag;  // A stall with a tag of its own stays apart from the others.

  auto operator<=>(const StallKey&) const = default;
};

// One link of a path. It lasts `work + latency` cycles, and is either an instruction (or scalar work) or the
// end of a stall, from the release until the waiter starts.
struct PathSegment {
  CoreId core{};
  Pipe pipe = Pipe::Scalar;
  SiteId site = SiteId::Unknown;
  Cycles work;
  Cycles latency;
  std::optional<StallKey> stall;  // empty unless the segment ends a stall
  Cycles stalled;                 // how long that stall lasted while the path's earlier segments ran
};

// A handle to one candidate. The default is the empty path at cycle 0.
struct CandidatePath {
  uint32_t last_node = 0;
  Cycles end;
  Cycles stalled_until;  // the end of the path's latest stall, so that no cycle counts as stalled twice
};

class PathTree {
 public:
  // Under Keep::Order segments are never merged, so memory grows with the length of the live candidates.
  enum class Keep : uint8_t { Totals, Order };

  explicit PathTree(Keep keep) : keep_(keep) {}

  // Returns `path` with one more segment, which lasts until `end`. Whatever of it is not `work` is latency.
  CandidatePath extend(const CandidatePath& path, CoreId core, Pipe pipe, SiteId site, Cycles work,
                       Cycles end) {
    const uint32_t key = 2 * (static_cast<uint32_t>(site) * kPipeSlots + static_cast<uint32_t>(pipe));
    return {push(path.last_node, key, end - path.end, work, core), end, path.stalled_until};
  }
  // Returns `path`, which leads to the release of the stall, extended until the stall ends.
  CandidatePath extend(const CandidatePath& path, const Stall& stall, uint32_t tag);

  [[nodiscard]] size_t size() const { return nodes_.size(); }
  [[nodiscard]] bool needs_compacting() const { return nodes_.size() >= compact_at_; }
  // Updates the `live` handles. Every other handle becomes invalid.
  void compact(std::span<CandidatePath* const> live);

  // The earliest segment comes first.
  [[nodiscard]] std::vector<PathSegment> segments_of(const CandidatePath& path) const;

 private:
  static constexpr size_t kFewestNodesCompacted = 8192;
  static constexpr uint32_t kPipeSlots = 8;

  struct Node {
    uint32_t parent = 0;  // always a lower index than this node's
    // Nodes with equal keys can be merged. Work has an even key, made from its site and pipe. A stall has an
    // odd key, made from its index in `stalls_`.
    uint32_t key = 0;
    Cycles length;
    Cycles work_or_stalled;
    CoreId core{};
  };

  uint32_t push(uint32_t parent, uint32_t key, Cycles length, Cycles work_or_stalled, CoreId core) {
    nodes_.emplace_back(parent, key, length, work_or_stalled, core);
    return static_cast<uint32_t>(nodes_.size() - 1);
  }

  Keep keep_;
  std::vector<Node> nodes_{1};  // Node 0 is the root, and stands for the launch's start.
  size_t compact_at_ = kFewestNodesCompacted;
  std::vector<StallKey> stalls_;
  std::map<StallKey, uint32_t> stall_indices_;
};

}  // namespace aicsim
