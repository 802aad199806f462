// The chain of work and latency that ends a launch last, across pipes and cores. An instruction starts after
// whatever ended its stall or, without one, after its issue or the instruction before it, whichever was
// later. Each pipe carries forward the trail that led to its present, so nothing is searched afterwards.
//
// The path does not cross from a core that polls GM to the one that it waits for. The time for which an
// instruction trails another under a unit flag, or shares a link to GM, counts as its own.
#pragma once

#include <boost/container/static_vector.hpp>

#include "analysis/trails.h"
#include "machine/ring.h"

namespace aicsim {

struct PathStep {
  CoreId core{};
  Pipe pipe = Pipe::Scalar;
  SiteId site = SiteId::Unknown;
  Cycles from;
  Cycles to;
};

class CriticalPath final : public Observer {
 public:
  using Keep = Trails::Keep;

  explicit CriticalPath(const Product& product, Keep keep = Keep::Totals);

  void on_launch_begin(const LaunchBegin& launch) override;
  void on_block_begin(const BlockEvent& block) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_issued(const Issued& issued) override;
  void on_stall(const Stall& stall) override;
  void on_started(const Started& started) override;
  void on_executed(const Executed& executed) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

  // The path of the launch that has just ended. Its steps' work and latency add up to the launch's cycles.
  [[nodiscard]] std::vector<Step> totals() const { return trails_.steps_of(latest_end_); }
  // The same as intervals in order of time, under Keep::Order.
  [[nodiscard]] std::vector<PathStep> steps() const;

  [[nodiscard]] size_t steps_in_memory() const { return trails_.size(); }

 private:
  struct Progress {
    Trail trail;  // to its issue, then its start; for a signal, to its end
    uint64_t sequence = 0;
    SiteId site = SiteId::Unknown;
    bool only_orders = false;
    bool leaves_core = false;  // a signal to other cores
  };

  struct alignas(64) PipeTrails {
    int64_t waiting = 0;
    Ring<Progress> prompt;  // those of the waiting that may start right after their issue
    Ring<Progress> running;
    Progress latest_started;
    Trail stalled;  // to the end of its head's stall; the start follows before any pruning
    Trail drained;
    Ring<Progress> signals;  // for as long as one may be on its way
  };

  struct SiteWork {
    SiteId site = SiteId::Unknown;
    Cycles cycles;
  };

  // The scalar unit's latest work is added up by site, and joins its trail only when that is needed. Mostly
  // it is not: a loop comes back to the same sites, or a stall starts the trail afresh.
  struct CoreTrails {
    Trail scalar;
    Cycles scalar_end;
    boost::container::static_vector<SiteWork, 8> latest_work;
    PerPipe<PipeTrails> pipes;

    void restart_scalar(const Trail& trail) {
      scalar.set(trail);
      scalar_end = trail.end;
      latest_work.clear();
    }
  };

  PipeTrails& pipe_trails(const InstrRef& ref) { return cores_[index_of(ref.core)].pipes[ref.pipe]; }
  const Trail& scalar_trail(CoreId id);
  void occupy(const InstrRef& on, const Progress& instruction, Cycles busy_until, Cycles end, Trail& longer);
  const Trail& trail_of_releaser(const InstrRef& releaser);
  Trail padded(Trail trail, CoreId core, Cycles until);
  void prune();

  Keep keep_;
  size_t core_count_;
  Cycles flag_latency_;
  Cycles longest_signal_;  // between cores
  Cycles latest_start_;
  Trails trails_;
  std::vector<CoreTrails> cores_;
  Trail latest_end_;  // of any block
};

}  // namespace aicsim
