// The figures of several launches, summed over the launches and over their cores.
#pragma once

#include "analysis/summary/stall_totals.h"
#include "report/model/report.h"

namespace aicsim {

struct LaunchTotals {
  int64_t launches = 0;
  Cycles cycles;
  double task_us = 0;
  double cold_us = 0;
  PerPipe<PipeUsage> pipes{};
  StallTotals stalls;
  PathTotals critical_path;
  std::vector<Unvalidated> unvalidated;  // the costliest first

  void add(const LaunchSummary& launch);

  // The summed cycles of the cores that have this pipe.
  [[nodiscard]] Cycles available(Pipe pipe) const;
  [[nodiscard]] double busy_share(Pipe pipe) const;
  [[nodiscard]] Pipe busiest_pipe() const;
};

LaunchTotals totals_of(const Report& report);

}  // namespace aicsim
