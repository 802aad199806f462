// The figures of several launches, summed over the launches and over their cores.
#pragma once

#include "analysis/summary/function_counter.h"
#include "analysis/summary/pipe_totals.h"
#include "analysis/summary/stall_totals.h"
#include "report/model/report.h"

namespace aicsim {

struct LaunchTotals {
  int64_t launches = 0;
  Cycles cycles;
  double task_us = 0;
  double cold_us = 0;
  PipeTotals pipes;
  StallTotals stalls;
  PathTotals critical_path;
  CallTotals path_calls;
  FunctionTotals function_lines;
  std::vector<Unvalidated> unvalidated;  // the costliest first

  void add(const LaunchSummary& launch);
};

LaunchTotals totals_of(const Report& report);

}  // namespace aicsim
