#include "analysis/summary/pipe_totals.h"

#include <fmt/format.h>

#include <algorithm>

namespace aicsim {

void PipeTotals::add(const LaunchSummary& launch) {
  for (const CoreSummary& core : launch.cores) {
    if (core.is_idle) continue;
    const CoreKind kind = core.kind();
    for (const PipeUsage& usage : core.pipes) {
      PipeRow& row = row_of(kind, usage.pipe);
      row.cycles += core.cycles;
      row.busy += usage.busy;
      row.stalled += usage.stalled;
    }
  }
  for (const auto& [kind, pipe, work] : launch.path_pipes) row_of(kind, pipe).on_path += work;
}

std::vector<PipeRow> PipeTotals::rows() const {
  std::vector<PipeRow> used = rows_;
  std::erase_if(used, [](const PipeRow& row) { return (row.busy + row.stalled).count == 0; });
  std::ranges::sort(used, {}, [](const PipeRow& row) {
    return std::tuple(row.kind != CoreKind::Cube, row.kind, row.pipe);
  });
  return used;
}

PipeRow PipeTotals::busiest() const {
  const std::vector<PipeRow> used = rows();
  return used.empty() ? PipeRow{} : std::ranges::max(used, {}, &PipeRow::busy_share);
}

PipeRow PipeTotals::most_critical() const {
  const std::vector<PipeRow> used = rows();
  return used.empty() ? PipeRow{} : std::ranges::max(used, {}, &PipeRow::on_path);
}

bool PipeTotals::is_mixed() const {
  const std::vector<PipeRow> used = rows();
  return !used.empty() && used.front().kind != used.back().kind;
}

std::string PipeTotals::name_of(const PipeRow& row) const {
  if (!is_mixed()) return std::string(kPipeNames[row.pipe]);
  return fmt::format("{} {}", kCoreKindNames[row.kind], kPipeNames[row.pipe]);
}

PipeRow& PipeTotals::row_of(CoreKind kind, Pipe pipe) {
  const auto found =
      std::ranges::find_if(rows_, [&](const PipeRow& row) { return row.kind == kind && row.pipe == pipe; });
  return found != rows_.end() ? *found : rows_.emplace_back(PipeRow{kind, pipe});
}

}  // namespace aicsim
