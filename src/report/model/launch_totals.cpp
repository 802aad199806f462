#include "report/model/launch_totals.h"

#include <algorithm>

namespace aicsim {

void LaunchTotals::add(const LaunchSummary& launch) {
  ++launches;
  cycles += launch.cycles;
  task_us += launch.task_us;
  cold_us += launch.cold_us.value_or(0);
  pipes.add(launch);
  for (const StallTotal& stall : launch.stalls) stalls.add(stall);
  for (const PathTotal& part : launch.critical_path) critical_path.add(part);
  for (const PathCall& call : launch.path_calls) path_calls.add(call);
  for (const FunctionLine& line : launch.function_lines) function_lines.add(line);
  for (const Unvalidated& part : launch.unvalidated.value_or(std::vector<Unvalidated>())) {
    auto total = std::ranges::find(unvalidated, part.cause, &Unvalidated::cause);
    if (total == unvalidated.end()) total = unvalidated.insert(total, {part.cause});
    total->cycles += part.cycles;
  }
  std::ranges::stable_sort(unvalidated, std::greater{}, &Unvalidated::cycles);
}

LaunchTotals totals_of(const Report& report) {
  LaunchTotals totals;
  for (const LaunchSummary& launch : report.launches) totals.add(launch);
  return totals;
}

}  // namespace aicsim
