#include "report/ranking/ranking_row.h"

#include <algorithm>

#include "report/text/finding_text.h"
#include "report/text/summary_text.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

std::optional<std::string> why_unranked(const BatchPoint& point) {
  const Report& report = point.report;
  const auto error = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
  if (error != report.findings.end())
    return fmt::format("{}: {}", name_of(error->kind), finding_reason(*error));
  if (report.status() != Status::Ok) {
    return fmt::format("{}: the program returned {}{}{}", name_of(report.status()), *report.program_exit,
                       point.last_error_line.empty() ? "" : ": ", point.last_error_line);
  }
  if (report.launches.empty()) return "no kernel was launched";
  return std::nullopt;
}

}  // namespace

RankingRow::RankingRow(const BatchPoint& point)
    : target(point.target),
      product(point.product),
      values(point.values),
      is_saved(point.is_saved),
      status(point.report.status()),
      reason(why_unranked(point)),
      clock_mhz(point.report.product ? point.report.product->clock_mhz : 0),
      busiest_pipe(busiest_pipe_text(totals_of(point.report))) {
  for (const Finding& finding : point.report.findings) {
    if (finding.severity != Severity::Warning ||
        std::ranges::count(warnings, finding.kind, &Warning::kind) > 0)
      continue;
    const SourceLine where = finding.sites.empty() ? SourceLine() : finding.sites.front().where;
    const std::string place = where.file.empty() ? "" : fmt::format("{}:{}: ", where.file, where.line);
    warnings.push_back({finding.kind, place + abridged(finding_reason(finding))});
  }
  for (const LaunchSummary& launch : point.report.launches) add(launch);
}

void RankingRow::add(const LaunchSummary& launch) {
  ++launches;
  cores = std::max<int64_t>(cores, std::ssize(launch.cores));
  cycles += launch.cycles;
  task_us += launch.task_us;
  cold_us = cold_us && launch.cold_us ? std::optional(*cold_us + *launch.cold_us) : std::nullopt;
  instructions += launch.instructions;
  if (copies && launch.copies) {
    copies->load_bursts += launch.copies->load_bursts;
    copies->store_bursts += launch.copies->store_bursts;
    copies->moved += launch.copies->moved;
    copies->padding += launch.copies->padding;
  } else {
    copies.reset();
  }
  for (const StallTotal& stall : launch.stalls) {
    if (stall.cause == StallCause::PipeBarrier) barrier_cycles += stall.critical;
  }
  for (const PathTotal& part : launch.critical_path) on_path[part.place.pipe] += part.cycles;
  PerPipe<Cycles> most{};
  for (const CoreSummary& core : launch.cores) {
    for (const PipeUsage& usage : core.pipes) most[usage.pipe] = std::max(most[usage.pipe], usage.busy);
  }
  for (const Pipe pipe : kPipes) busy[pipe] += most[pipe];
}

std::string RankingRow::warning_kinds() const {
  std::string text;
  for (const Warning& warning : warnings)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", name_of(warning.kind));
  return text;
}

bool RankingRow::is_in_doubt() const {
  return std::ranges::any_of(warnings, [](const Warning& warning) {
    // Cores that race through their data caches are reported as cache_coherence.
    return warning.kind == FindingKind::Race || warning.kind == FindingKind::CacheCoherence ||
           warning.kind == FindingKind::Uninitialized;
  });
}

std::optional<int64_t> RankingRow::bursts() const {
  if (!copies) return std::nullopt;
  return copies->load_bursts + copies->store_bursts;
}

std::optional<double> RankingRow::padding_share() const {
  if (!copies) return std::nullopt;
  return static_cast<double>(copies->padding.count) /
         static_cast<double>(std::max<int64_t>(copies->moved.count, 1));
}

std::string assignments(const PointValues& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

}  // namespace aicsim
