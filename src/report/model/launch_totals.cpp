#include "report/model/launch_totals.h"

#include <algorithm>

namespace aicsim {

void LaunchTotals::add(const LaunchSummary& launch) {
  ++launches;
  cycles += launch.cycles;
  task_us += launch.task_us;
  cold_us += launch.cold_us.value_or(0);
  for (const CoreSummary& core : launch.cores) {
    for (const PipeUsage& usage : core.pipes) {
      PipeUsage& total = pipes[usage.pipe];
      total.busy += usage.busy;
      total.stalled += usage.stalled;
      total.idle += usage.idle;
    }
  }
  for (const StallTotal& stall : launch.stalls) stalls.add(stall);
  for (const PathTotal& part : launch.critical_path) critical_path.add(part);
  for (const Unvalidated& part : launch.unvalidated.value_or(std::vector<Unvalidated>())) {
    auto total = std::ranges::find(unvalidated, part.cause, &Unvalidated::cause);
    if (total == unvalidated.end()) total = unvalidated.insert(total, {part.cause});
    total->cycles += part.cycles;
  }
  std::ranges::stable_sort(unvalidated, std::greater{}, &Unvalidated::cycles);
}

Cycles LaunchTotals::available(Pipe pipe) const {
  return pipes[pipe].busy + pipes[pipe].stalled + pipes[pipe].idle;
}

double LaunchTotals::busy_share(Pipe pipe) const { return share(pipes[pipe].busy, available(pipe)); }

Pipe LaunchTotals::busiest_pipe() const {
  return std::ranges::max(kPipes, {}, [&](Pipe pipe) { return busy_share(pipe); });
}

LaunchTotals totals_of(const Report& report) {
  LaunchTotals totals;
  for (const LaunchSummary& launch : report.launches) totals.add(launch);
  return totals;
}

}  // namespace aicsim
