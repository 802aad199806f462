#include "report/text/summary_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/summary/verdict.h"
#include "report/text/advice_text.h"
#include "report/text/finding_text.h"
#include "report/text/stall_text.h"
#include "report/text/table.h"
#include "report/text/text.h"
#include "report/text/warp_text.h"

namespace aicsim {
namespace {

constexpr size_t kKernelsListed = 10;
constexpr size_t kKernelsInDetail = 3;
constexpr size_t kPathLinesListed = 5;
constexpr size_t kCallsListed = 5;
constexpr size_t kFunctionLinesListed = 5;
constexpr size_t kStallsListed = 5;
constexpr size_t kCausesListed = 2;
constexpr size_t kTilingDataShown = 400;
constexpr int kBarWidth = 30;

// The sums over all launches of one kernel.
struct KernelTotals {
  void add(const LaunchSummary& launch) {
    if (totals.launches == 0) first_verdict = launch.verdict;
    totals.add(launch);
    evidence.add(launch);
    add_warp_lines(warp_lines, launch);
    blocks += launch.blocks;
    cores = std::max<int64_t>(cores, std::ssize(launch.cores));
    all_cores += std::ssize(launch.cores);
    idle_cores += std::ranges::count(launch.cores, true, &CoreSummary::is_idle);
    finished &= launch.finished;
    const Traffic own = launch.traffic.value_or(Traffic{});
    traffic.gm_read += own.gm_read;
    traffic.gm_written += own.gm_written;
    traffic.l2_missed += own.l2_missed;
    traffic.gm_busy += own.gm_busy;
    traffic.l2_busy += own.l2_busy;
    traffic.peak_gm_bytes = own.peak_gm_bytes;
    traffic.peak_l2_bytes = own.peak_l2_bytes;
  }

  std::string name;
  LaunchTotals totals;
  VerdictEvidence evidence;
  std::optional<Verdict> first_verdict;
  Traffic traffic;  // only the figures of GM's links
  std::vector<WarpLine> warp_lines;
  int64_t blocks = 0;
  int64_t cores = 0;      // the most that any one launch used
  int64_t all_cores = 0;  // Like `idle_cores`, it counts a core once for each launch.
  int64_t idle_cores = 0;
  bool finished = true;
};

std::vector<KernelTotals> slowest_first(const LaunchList& launches) {
  std::vector<KernelTotals> kernels;
  for (const LaunchSummary& launch : launches) {
    auto kernel = std::ranges::find(kernels, launch.kernel, &KernelTotals::name);
    if (kernel == kernels.end()) kernel = kernels.insert(kernel, {.name = launch.kernel});
    kernel->add(launch);
  }
  std::ranges::stable_sort(kernels, std::greater{},
                           [](const KernelTotals& kernel) { return kernel.totals.task_us; });
  return kernels;
}

std::string bar(double busy, double stalled) {
  const int64_t busy_end = std::lround(busy * kBarWidth);
  const int64_t stalled_end = std::lround((busy + stalled) * kBarWidth);
  std::string text;
  for (int at = 0; at < kBarWidth; ++at) text += at < busy_end ? '#' : at < stalled_end ? '-' : ' ';
  return '|' + text + '|';
}

std::string idle_cores_text(const KernelTotals& kernel) {
  if (kernel.idle_cores == 0) return "";
  return fmt::format("  Left out as idle: {} of the {} cores{}.\n", kernel.idle_cores, kernel.all_cores,
                     kernel.totals.launches > 1 ? " of all launches" : "");
}

std::string pipes_text(const KernelTotals& kernel) {
  const PipeTotals& pipes = kernel.totals.pipes;
  Table table({{"pipe"},
               {"busy", Align::Right},
               {"stalled", Align::Right},
               {"idle", Align::Right},
               {" # busy, - stalled"},
               {"on path", Align::Right}});
  for (const PipeRow& row : pipes.rows()) {
    const double stalled = share(row.stalled, row.cycles);
    table.add_row({pipes.name_of(row), percent(row.busy_share()), percent(stalled),
                   percent(share(row.cycles - row.busy - row.stalled, row.cycles)),
                   bar(row.busy_share(), stalled), percent(share(row.on_path, kernel.totals.cycles))});
  }
  return table.text(2) + idle_cores_text(kernel);
}

// Gives the traffic on GM's two links. Its rate is over the kernel's cycles, without the launch overhead.
std::string links_text(const KernelTotals& kernel, double clock_mhz) {
  const Traffic& all = kernel.traffic;
  const Cycles cycles = kernel.totals.cycles;
  if ((all.gm_read + all.gm_written).count == 0 || cycles.count == 0) return "";
  Table table({{"link"},
               {"bytes", Align::Right},
               {"GB/s", Align::Right},
               {"of peak", Align::Right},
               {"busy", Align::Right}});
  const auto add = [&](std::string_view name, Bytes bytes, double peak, Cycles busy) {
    const double per_cycle = static_cast<double>(bytes.count) / static_cast<double>(cycles.count);
    table.add_row({name, bytes.count, fmt::format("{:.1f}", per_cycle * clock_mhz / 1000),
                   peak > 0 ? percent(per_cycle / peak) : "", peak > 0 ? percent(share(busy, cycles)) : ""});
  };
  add("cores to L2", all.gm_read + all.gm_written, all.peak_l2_bytes, all.l2_busy);
  add("L2 to HBM", all.l2_missed, all.peak_gm_bytes, all.gm_busy);
  return table.text(2) + '\n';
}

// Cuts the list to its first `most` lines, and returns text such as ", top 5 of 28 lines" if that lost any.
template <class Line>
std::string keep_top_lines(std::vector<Line>& lines, size_t most) {
  const size_t all = lines.size();
  if (all <= most) return "";
  lines.resize(most);
  return fmt::format(", top {} of {} lines", most, all);
}

std::string critical_path_text(const LaunchTotals& totals) {
  std::vector<PathTotal> path = totals.critical_path.costliest_first();
  if (path.empty()) return "";
  const std::string part = keep_top_lines(path, kPathLinesListed);
  Table table(
      {{"cycles", Align::Right}, {"share", Align::Right}, {"latency", Align::Right}, {"pipe"}, {"line"}});
  for (const auto& [place, cycles, latency] : path) {
    table.add_row({cycles, percent(share(cycles, totals.cycles)), latency, name_of(place.pipe),
                   place.where.file.empty() ? "outside the source" : to_string(place.where)});
  }
  return fmt::format("  Critical path{}:\n{}\n", part, table.text(2));
}

std::string path_calls_text(const LaunchTotals& totals) {
  std::vector<PathCall> calls = totals.path_calls.costliest_first();
  if (calls.empty()) return "";
  const std::string part = keep_top_lines(calls, kCallsListed);
  Table table({{"cycles", Align::Right}, {"share", Align::Right}, {"line"}, {}});
  SourceLines source;
  for (const auto& [where, cycles] : calls) {
    table.add_row(
        {cycles, percent(share(cycles, totals.cycles)), to_string(where), quoted_line(source, where)});
  }
  return fmt::format("  The same path by calling line{}:\n{}\n", part, table.text(2));
}

std::string function_lines_text(const LaunchTotals& totals) {
  std::vector<FunctionLine> lines = totals.function_lines.costliest_first();
  if (lines.empty()) return "";
  BoundCycles all;
  for (const FunctionLine& line : lines) all += line.cycles;
  const std::string part = keep_top_lines(lines, kFunctionLinesListed);
  Table table({{"issue", Align::Right},
               {"dependence", Align::Right},
               {"UB", Align::Right},
               {"overhead", Align::Right},
               {"line"},
               {}});
  const auto add = [&](const BoundCycles& cycles, const std::string& line, const std::string& text) {
    using enum FunctionBound;
    const auto of_all = [&](FunctionBound bound) { return percent(share(cycles[bound], all.total())); };
    table.add_row({of_all(Issue), of_all(Dependence), of_all(Ub), of_all(Overhead), line, text});
  };
  SourceLines source;
  for (const auto& [where, cycles] : lines) add(cycles, to_string(where), quoted_line(source, where));
  add(all, "all lines", "");
  return fmt::format("  What bounds the vector functions, in shares of their time{}:\n{}\n", part,
                     table.text(2));
}

std::string top_stalls_text(const LaunchTotals& totals) {
  std::vector<StallTotal> stalls = most_critical_first(totals.stalls.costliest_first());
  if (stalls.empty()) return "  No stalls.\n";
  const std::string title = stalls.size() > kStallsListed
                                ? fmt::format("Top {} of {} stalls", kStallsListed, stalls.size())
                                : "Stalls";
  stalls.resize(std::min(stalls.size(), kStallsListed));
  Table table(
      {{"cycles", Align::Right}, {"cause"}, {"pipe"}, {"line"}, {"waited for"}, {"critical", Align::Right}});
  for (const StallTotal& stall : stalls) {
    table.add_row({stall.cycles, kStallCauseNames[stall.cause], name_of(stall.waiter.pipe),
                   to_string(stall.waiter.where), awaited_text(stall), critical_text(stall)});
  }
  return fmt::format("  {}, the most critical first, with cycles summed over cores:\n{}", title,
                     table.text(2));
}

std::string cold_text(const LaunchTotals& totals) {
  if (totals.cold_us == 0) return "";
  return fmt::format("Only a first launch pays {} of this time.\n", microseconds_text(totals.cold_us));
}

std::string unvalidated_text(const LaunchTotals& totals) {
  if (totals.unvalidated.empty()) return "";
  std::vector<std::string> causes;
  causes.reserve(totals.unvalidated.size());
  for (const auto& [cause, cycles] : totals.unvalidated)
    causes.push_back(fmt::format("{} {}", printable(cause), percent(share(cycles, totals.cycles))));
  if (causes.size() == 1) causes = {printable(totals.unvalidated.front().cause)};
  if (causes.size() > kCausesListed) {
    causes[kCausesListed] = fmt::format("{} more", causes.size() - kCausesListed);
    causes.resize(kCausesListed + 1);
  }
  return fmt::format("Unvalidated: {} of the critical path ({}).\n",
                     percent(share(sum_of(totals.unvalidated), totals.cycles)), fmt::join(causes, ", "));
}

// Several launches get one verdict on their sums, since those are what the tables show.
std::string verdict_text(const KernelTotals& kernel, double clock_mhz) {
  const std::optional<Verdict>& first = kernel.first_verdict;
  if (!kernel.finished || !first) return "";
  return printable(kernel.totals.launches == 1 ? first->text : verdict_of(kernel.evidence, clock_mhz).text) +
         '\n';
}

std::string kernel_text(const KernelTotals& kernel, double clock_mhz) {
  const LaunchTotals& totals = kernel.totals;
  const std::string launches = totals.launches > 1 ? counted(totals.launches, "launch") + ", in all " : "";
  return fmt::format(
      "{}: {}{}, {}, {} on {}{}\n{}{}{}\n{}\n{}{}{}{}{}", printable(kernel.name), launches,
      counted(totals.cycles.count, "cycle"), microseconds_text(totals.task_us),
      counted(kernel.blocks, "block"), counted(kernel.cores, "core"), kernel.finished ? "" : " (cut short)",
      verdict_text(kernel, clock_mhz), cold_text(totals), unvalidated_text(totals), pipes_text(kernel),
      links_text(kernel, clock_mhz), critical_path_text(totals), path_calls_text(totals),
      function_lines_text(totals), top_stalls_text(totals) + warp_lines_text(kernel.warp_lines));
}

std::string overview_text(const std::vector<KernelTotals>& kernels, const LaunchTotals& all) {
  Table table({{"kernel"},
               {"launches", Align::Right},
               {"cycles", Align::Right},
               {"time", Align::Right},
               {"busiest pipe"}});
  const auto add = [&](const std::string& name, const LaunchTotals& totals) {
    table.add_row(
        {name, totals.launches, totals.cycles, microseconds_text(totals.task_us), busiest_pipe_text(totals)});
  };
  const size_t listed = std::min(kernels.size(), kKernelsListed);
  for (size_t i = 0; i < listed; ++i) add(kernels[i].name, kernels[i].totals);
  if (listed < kernels.size()) table.add_row({fmt::format("and {} more", kernels.size() - listed)});
  add("in all", all);
  return table.text();
}

std::string tiling_text(const TilingSummary& tiling) {
  std::string data = tiling.data_json.empty() ? tiling.data_hex : tiling.data_type + ' ' + tiling.data_json;
  if (data.size() > kTilingDataShown)
    data = data.substr(0, kTilingDataShown) + "... (--report has all of it)";
  return fmt::format(
      "Tiling of {}: {}, key {}, {} of workspace, {} of data\n{}", printable(tiling.operator_type),
      counted(tiling.blocks, "block"), tiling.key, counted(tiling.workspace_bytes, "byte"),
      counted(std::ssize(tiling.data_hex) / 2, "byte"), data.empty() ? "" : "  " + printable(data) + '\n');
}

std::string status_text(const Report& report) {
  std::vector<std::string> parts{std::string(name_of(report.status()))};
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    const int64_t count = std::ranges::count(report.findings, severity, &Finding::severity);
    if (count > 0) parts.push_back(counted(count, name_of(severity)));
  }
  if (const int exit = report.program_exit.value_or(0); exit != 0) {
    parts.push_back(fmt::format("the program returned {}", exit));
  }
  return fmt::format("status: {}\n", fmt::join(parts, ", "));
}

}  // namespace

std::string summary_text(const Report& report) {
  if (report.launches.empty() && !report.program_exit) return findings_text(report.findings);

  std::vector<std::string> sections;
  if (report.product) sections.push_back(product_text(*report.product) + '\n');
  if (report.tiling) sections.push_back(tiling_text(*report.tiling));
  const std::vector<KernelTotals> kernels = slowest_first(report.launches);
  if (kernels.size() > 1) sections.push_back(overview_text(kernels, totals_of(report)));
  for (size_t i = 0; i < std::min(kernels.size(), kKernelsInDetail); ++i) {
    sections.push_back(kernel_text(kernels[i], report.product.value_or(ProductSummary{}).clock_mhz));
  }
  if (std::string advice = advice_text(report); !advice.empty()) sections.push_back(std::move(advice));
  if (!report.findings.empty()) sections.push_back(findings_text(report.findings));
  sections.push_back(status_text(report));
  return fmt::format("{}", fmt::join(sections, "\n"));
}

std::string busiest_pipe_text(const LaunchTotals& totals) {
  const PipeRow busiest = totals.pipes.busiest();
  return fmt::format("{} {:.0f}%", totals.pipes.name_of(busiest), 100 * busiest.busy_share());
}

std::string product_text(const ProductSummary& product) {
  return printable(fmt::format("{} ({}, {} MHz), {} timing{}{}", product.name, product.soc, product.clock_mhz,
                               product.timing(), product.timing_note.empty() ? "" : ": ",
                               product.timing_note));
}

}  // namespace aicsim
