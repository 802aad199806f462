// Adds a launch's events up into its LaunchSummary. It keeps a few counters for each pipe and one for each
// pair of stalling sites, so its memory does not grow with the length of the run.
#pragma once

#include <functional>

#include <vector>

#include "analysis/critical_path.h"
#include "analysis/launch_summary.h"
#include "analysis/traffic_counter.h"

namespace aicsim {

class Summarizer : public Observer {
 public:
  using Listener = std::function<void(LaunchSummary)>;

  // `listener` hears each launch's summary at that launch's end. `product` and `sites` must outlive the
  // summarizer.
  Summarizer(const Product& product, const SiteTable& sites, Listener listener);

  void on_launch_begin(const LaunchBegin& launch) override;
  void on_block_begin(const BlockEvent& block) override;
  void on_started(const Started& started) override;
  void on_scheduled(const Scheduled& scheduled) override;
  void on_scalar_work(const ScalarWork& work) override;
  bool allows_run(const ScalarAccess& /*accesses*/) override { return true; }
  void on_stall(const Stall& stall) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  struct PipeCounters {
    Cycles busy;
    Cycles stalled;
    Cycles active;
    Cycles active_until;
  };
  struct CoreCounters {
    std::optional<Cycles> begin;  // empty until it gets a block
    Cycles end;
    PerPipe<PipeCounters> pipes{};
  };

  struct StallCounters {
    Cycles cycles;
    int64_t count = 0;
    Cycles critical;
  };

  PipeCounters& counters(CoreId core, Pipe pipe) { return cores_[index_of(core)].pipes[pipe]; }
  [[nodiscard]] std::vector<CoreSummary> core_summaries() const;
  [[nodiscard]] std::vector<StallTotal> stall_totals() const;
  [[nodiscard]] std::vector<PathTotal> path_totals(const std::vector<Step>& path) const;

  const Product& product_;
  Topology topology_;
  const SiteTable& sites_;
  Listener listener_;
  LaunchBegin launch_;
  int64_t instructions_ = 0;
  std::vector<CoreCounters> cores_;
  std::vector<StallCounters> stalls_;  // by the path's number for their kind
  CriticalPath path_;
  TrafficCounter traffic_;
};

}  // namespace aicsim
