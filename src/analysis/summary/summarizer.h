// Adds up a launch's events into a LaunchSummary: each pipe's usage, the stalls, the critical path and the
// traffic. It keeps a few counters for each pipe, and for each pair of a waiting and an awaited source line,
// so its memory does not grow with the length of the run.
#pragma once

#include <functional>

#include "analysis/simt/warp_lines.h"
#include "analysis/summary/copy_counter.h"
#include "analysis/summary/critical_path.h"
#include "analysis/summary/function_counter.h"
#include "analysis/summary/traffic_counter.h"
#include "analysis/summary/unvalidated.h"

namespace aicsim {

class Summarizer final : public Observer {
 public:
  using Listener = std::function<void(LaunchSummary)>;

  // `listener` is given each launch's summary when that launch ends. `product` and `sites` must outlive the
  // summarizer.
  Summarizer(const Product& product, const SiteTable& sites, Listener listener);

  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  void on_launch_begin(const LaunchBegin& launch) override;
  void on_block_begin(const BlockEvent& block) override;
  void on_started(const Started& started) override { path_.on_started(started); }
  void on_scheduled(const Scheduled& scheduled) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_scalar_access(const ScalarAccess& scalar) override;
  void on_scalar_run(const ScalarAccess& accesses) override { path_.on_scalar_run(accesses); }
  void on_stall(const Stall& stall) override;
  void on_warp_step(const WarpStep& step) override {
    warp_lines_.add(step);
    traffic_.add(step);
  }
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  struct PipeCounters {
    Cycles busy;
    Cycles stalled;
    Cycles active;
    Cycles active_until;  // the end of the pipe's latest instruction
  };
  struct CoreCounters {
    std::optional<Cycles> begin;  // empty until the core gets a block
    Cycles end;
    PerPipe<PipeCounters> pipes{};
    bool has_moved_data = false;  // Reading its arguments and tiling data does not count.
  };

  struct StallCounters {
    Cycles cycles;
    int64_t count = 0;
    Cycles critical;
  };

  PipeCounters& counters(CoreId core, Pipe pipe) { return cores_[index_of(core)].pipes[pipe]; }
  [[nodiscard]] std::vector<CoreSummary> core_summaries() const;
  [[nodiscard]] std::vector<StallTotal> stall_totals() const;
  [[nodiscard]] std::vector<PathPipe> path_pipes(const std::vector<PathSegment>& path) const;
  [[nodiscard]] std::vector<PathCall> path_calls(const std::vector<PathSegment>& path) const;

  const Product& product_;
  Topology topology_;
  std::vector<std::string> core_names_;
  const SiteTable& sites_;
  Listener listener_;
  LaunchBegin launch_;
  int64_t instructions_ = 0;
  std::vector<CoreCounters> cores_;
  std::map<StallKey, StallCounters> stalls_;
  CriticalPath path_;
  TrafficCounter traffic_;
  CopyCounter copies_;
  FunctionCounter functions_{product_};
  WarpLineCounter warp_lines_;
  UnvalidatedFinder unvalidated_{product_, sites_};
};

}  // namespace aicsim
