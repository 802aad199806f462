// The chain of work and latency that ends a launch last, across pipes and cores. An instruction starts after
// whatever ended its stall or, without one, after its issue or the instruction before it, whichever was
// later. Each pipe carries forward the trail that led to its present, so nothing is searched afterwards.
//
// The path does not cross from a core that polls GM to the one that it waits for. The time for which an
// instruction trails another under a unit flag, or shares a link to GM, counts as its own.
#pragma once

#include "analysis/scalar_trail.h"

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
  void on_stall(const Stall& stall) override { add(stall); }
  void on_started(const Started& started) override;
  void on_scheduled(const Scheduled& scheduled) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

  // Returns the number of the stall's kind.
  uint32_t add(const Stall& stall);
  [[nodiscard]] StallKinds& stall_kinds() { return stall_kinds_; }
  [[nodiscard]] const StallKinds& stall_kinds() const { return stall_kinds_; }

  // The path of the launch that has just ended. Its steps' work and latency add up to the launch's cycles.
  [[nodiscard]] std::vector<Step> totals() const { return trails_.steps_of(latest_end_, stall_kinds_); }
  // The same as intervals in order of time, under Keep::Order.
  [[nodiscard]] std::vector<PathStep> steps() const;

  [[nodiscard]] size_t steps_in_memory() const { return trails_.size(); }

 private:
  struct Progress {
    Trail trail;  // to its start
    uint64_t sequence = 0;
    Cycles work;
    Cycles end;
    SiteId site = SiteId::Unknown;
  };

  struct alignas(64) PipeTrails {
    Ring<Progress> recent;  // the latest instruction, and those that may yet release another
    Trail stalled;          // to the end of its head's stall; the start follows before any pruning
    Cycles longest_signal;  // that it has sent
  };

  struct CoreTrails {
    ScalarTrail scalar;
    PerPipe<PipeTrails> pipes;
  };

  Progress& start(const InstrRef& ref, Cycles issued, Cycles at);
  void forget_past(PipeTrails& pipe) const;
  Trail trail_of_releaser(const Stall& stall);
  Trail trail_to_end(CoreId core, Pipe pipe, uint32_t index);
  void resume_scalar(CoreId id);
  Trail padded(Trail trail, CoreId core, Cycles until);
  void prune();

  Keep keep_;
  size_t core_count_;
  Cycles flag_latency_;
  Cycles longest_signal_;  // between cores
  Cycles horizon_;
  StallKinds stall_kinds_;
  Trails trails_;
  std::vector<CoreTrails> cores_;
  Trail latest_end_;  // of any block
};

}  // namespace aicsim
