// Tells a core that polls GM for ever from a core that is working. The watch is off while the launch makes
// progress, which means a store to GM, a cross-core signal or the end of a block. After half of the product's
// setting `sync.spin_limit_cycles` with no progress, it follows the polling loops for the other half.
//
// A loop is stuck if it keeps coming back to states that it has been in. `while (flag.GetValue(0) == 0)` has
// one state, whereas a loop that gives up after a million tries has a new one on each pass.
#pragma once

#include <map>
#include <set>

#include "diag/site.h"
#include "isa/core_port.h"
#include "memory/topology.h"

namespace aicsim {

// The latest read of a loop that is stuck.
struct Poll {
  Address address;
  SiteId site = SiteId::Unknown;
};

class SpinWatch {
 public:
  explicit SpinWatch(Cycles limit) : period_{limit.count / 2}, next_review_(period_) {}

  void on_progress(Cycles now) {
    next_review_ = now + period_;
    watching_ = false;
    latest_progress_ = now;
  }

  void on_access(CoreId core, const Access& access, SiteId site, Cycles now) {
    if (access.start.space != Space::Gm) return;
    if (access.kind != AccessKind::Read) return on_progress(now);
    if (watching_) record(core, {access.start, site});
  }

  void on_pass(CoreId core, const PollPass& pass) {
    if (watching_) record(core, pass);
  }

  [[nodiscard]] Cycles latest_progress() const { return latest_progress_; }
  [[nodiscard]] Cycles next_review() const { return next_review_; }

  // Returns the cores that were stuck in the period that ends now, and starts the next period.
  std::map<CoreId, Poll> review(Cycles now);

 private:
  struct Loop {
    std::set<uint64_t> states;
    int64_t repeats = 0;  // passes since the latest new state

    [[nodiscard]] bool is_stuck() const;
  };

  struct Activity {
    std::map<uintptr_t, Loop> loops;
    std::optional<Poll> latest_read;
  };

  void record(CoreId core, const Poll& read);
  void record(CoreId core, const PollPass& pass);

  Cycles period_;
  Cycles next_review_;
  Cycles latest_progress_;
  bool watching_ = false;
  std::map<CoreId, Activity> cores_;
};

}  // namespace aicsim
