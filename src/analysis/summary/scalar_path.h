// Keeps one scalar unit's candidate for the critical path: the chain of work and stalls that led to each of
// its recent issues. An instruction that starts as soon as it is issued continues the chain from that issue.
//
// Once the pipes' queues are full, few instructions start that soon, and each stall of the scalar unit
// replaces its path anyway. So work is only noted here, and is added to the PathTree when somebody asks for
// the path. Without that, the `instructions-timing` row of tools/bench takes 1.07 times as long.
#pragma once

#include "analysis/summary/path_tree.h"
#include "machine/fast/ring.h"

namespace aicsim {

class ScalarPath {
 public:
  ScalarPath(PathTree& tree, CoreId core) : tree_(tree), core_(core) { resume_from({}); }

  // Starts again from the empty path, for a new launch.
  void reset() {
    points_.clear();
    forget_at_ = 0;
    resume_from({});
  }

  // Nobody will ask any more about a time before `earliest`.
  void add(const ScalarWork& work, Cycles earliest);

  // Replaces the path, as when a stall has ended.
  void resume_from(const CandidatePath& path) {
    points_.push_back({path});
    since_issue_ = 0;
  }

  // The time that the scalar unit has reached.
  [[nodiscard]] Cycles end() const { return points_.back().path.end; }

  // Returns the latest path that has ended by `time`, or else the oldest one that is kept.
  const CandidatePath& path_at(Cycles time) { return link(index_at(time)); }

  // Adds the paths that must survive a compaction of the tree.
  void add_live(std::vector<CandidatePath*>& live, Cycles earliest);

 private:
  struct Point {
    CandidatePath path;  // Only its end is set until the point is linked into the tree.
    SiteId site = SiteId::Unknown;
    bool is_linked = true;
  };

  [[nodiscard]] uint32_t index_at(Cycles time) const;
  [[nodiscard]] uint32_t last_linked(uint32_t index) const;
  const CandidatePath& link(uint32_t index);
  void forget_before(Cycles earliest);

  PathTree& tree_;
  CoreId core_;
  Ring<Point> points_;        // The oldest comes first, and is always linked.
  uint32_t since_issue_ = 0;  // How many of the newest points follow the latest issue or stall.
  uint32_t forget_at_ = 0;    // The number of points at which old ones are next dropped.
};

}  // namespace aicsim
