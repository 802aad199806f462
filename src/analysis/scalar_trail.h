// The scalar unit's trail, and its recent past: an instruction that starts as soon as it is issued continues
// the trail from there. Few do once the queues are full, and a stall then starts the trail afresh. So steps
// are only noted, and join the trail when it is asked for.
#pragma once

#include "analysis/trails.h"
#include "machine/ring.h"

namespace aicsim {

class ScalarTrail {
 public:
  ScalarTrail(Trails& trails, CoreId core) : trails_(trails), core_(core) { steps_.extend() = {}; }

  // Nobody will ask any more about a time before `earliest`.
  void add_issue(SiteId site, Cycles until, Cycles earliest) {
    add_step(site, until);
    since_issue_ = 0;
    if (steps_.size() >= forget_at_) forget_before(earliest);
  }

  void add_other_work(SiteId site, Cycles cycles);

  void restart(const Trail& trail) {
    Step& step = steps_.extend();
    step.trail.set(trail);
    step.is_joined = true;
    since_issue_ = 0;
  }

  // `time` is that of an issue, or the present.
  const Trail& until(Cycles time) { return join(index_at(time)); }

  void add_held(std::vector<Trail*>& held, Cycles earliest);

 private:
  static constexpr uint32_t kBatch = 16;
  static constexpr uint32_t kPatience = 48;  // for a stall that makes the steps before it needless

  struct Step {
    Trail trail;  // only its end, until it is joined
    SiteId site = SiteId::Unknown;
    bool is_joined = true;
  };

  void add_step(SiteId site, Cycles until) {
    Step& step = steps_.extend();
    step.trail.end = until;
    step.site = site;
    step.is_joined = false;
  }

  [[nodiscard]] uint32_t index_at(Cycles time) const;
  [[nodiscard]] uint32_t joined_by(uint32_t index) const;
  const Trail& join(uint32_t index);
  void fold_latest();
  void forget_before(Cycles earliest);

  Ring<Step> steps_;  // the first is joined
  uint32_t since_issue_ = 0;
  uint32_t forget_at_ = kBatch;
  Trails& trails_;
  CoreId core_;
};

}  // namespace aicsim
