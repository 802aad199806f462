#include "report/text/advice_text.h"

#include <algorithm>
#include <map>
#include <span>

#include "report/text/stall_text.h"
#include "report/text/table.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

constexpr size_t kPathLinesListed = 5;

void add_edit(std::vector<Advice>& edits, const Advice& advice) {
  const auto same = std::ranges::find_if(edits, [&](const Advice& each) {
    return each.kind == advice.kind && each.lines == advice.lines && each.narrow_to == advice.narrow_to;
  });
  if (same == edits.end()) return edits.push_back(advice);
  same->saves += advice.saves;
}

std::string stall_rows(std::span<const StallTotal> stalls) {
  if (stalls.empty()) return "  None.\n";
  Table table(
      {{"critical", Align::Right}, {"cycles", Align::Right}, {"cause"}, {"pipe"}, {"line"}, {"waited for"}});
  for (const StallTotal& stall : stalls) {
    table.add_row({stall.critical, stall.cycles, kStallCauseNames[stall.cause], name_of(stall.waiter.pipe),
                   to_string(stall.waiter.where), awaited_text(stall)});
  }
  return table.text(2);
}

}  // namespace

std::string critical_path_text(const LaunchTotals& totals) {
  std::vector<PathTotal> path = totals.critical_path.costliest_first();
  if (path.empty()) return "";
  const std::string part = path.size() > kPathLinesListed
                               ? fmt::format(", top {} of {} lines", kPathLinesListed, path.size())
                               : "";
  path.resize(std::min(path.size(), kPathLinesListed));
  Table table(
      {{"cycles", Align::Right}, {"share", Align::Right}, {"latency", Align::Right}, {"pipe"}, {"line"}});
  for (const auto& [place, cycles, latency] : path) {
    table.add_row({cycles, percent(share(cycles, totals.cycles)), latency, name_of(place.pipe),
                   place.where.file.empty() ? "outside the source" : to_string(place.where)});
  }
  return fmt::format("  Critical path{}:\n{}\n", part, table.text(2));
}

std::string critical_text(const StallTotal& stall) {
  if (!stall.waited_for) return "";
  return stall.critical.count > 0 ? std::to_string(stall.critical.count) : "hidden";
}

std::string critical_stalls_text(std::vector<StallTotal> stalls) {
  // A stall with no `waited_for` was cut off by a fault, so it belongs in neither table.
  std::erase_if(stalls, [](const StallTotal& stall) { return !stall.waited_for; });
  std::ranges::stable_sort(stalls, std::greater{}, &StallTotal::critical);
  const auto hidden = std::ranges::find(stalls, Cycles{}, &StallTotal::critical);
  if (hidden == stalls.begin()) {
    return "None of these stalls is known to lengthen the run. Only a report records which do.\n";
  }
  return fmt::format("Stalls that lengthen the run\n{}\nStalls hidden behind other work\n{}",
                     stall_rows({stalls.begin(), hidden}), stall_rows({hidden, stalls.end()}));
}

std::string advice_text(const Report& report) {
  if (std::ranges::none_of(report.launches,
                           [](const LaunchSummary& each) { return each.advice.has_value(); })) {
    return "";
  }
  std::vector<Advice> edits;
  std::map<SourceLine, std::string> needed;
  for (const LaunchSummary& launch : report.launches) {
    if (!launch.advice) continue;
    for (const Advice& advice : launch.advice->edits) add_edit(edits, advice);
    for (const auto& [where, message] : launch.advice->needed) needed.emplace(where, message);
  }
  std::ranges::stable_sort(edits, std::greater{}, &Advice::saves);

  const std::string_view why_none = report.status() == Status::Ok
                                        ? "no edit that was tried saves time"
                                        : "edits to the source are advised only for a run with no error";
  std::string text = edits.empty() ? fmt::format("No advice: {}.\n", why_none)
                                   : "Advice. Each saving is for that edit alone, with this run's shapes, "
                                     "data and auto-sync setting.\n";
  const Cycles all = totals_of(report).cycles;
  SourceLines source;
  for (const Advice& advice : edits) {
    const SourceLine& where = advice.lines.front();
    text += fmt::format("{}: saves {} ({}): {} [{}]\n", printable(to_string(where)),
                        counted(advice.saves.count, "cycle"), percent(share(advice.saves, all)),
                        printable(advice.message), kAdviceKindNames[advice.kind]);
    if (const std::string quote = quoted_line(source, where); !quote.empty()) {
      text += fmt::format("{:5} | {}\n", where.line, quote);
    }
  }
  for (const auto& [where, message] : needed) {
    text += printable(fmt::format("{}: needed: {}", to_string(where), message)) + '\n';
  }
  return text;
}

}  // namespace aicsim
