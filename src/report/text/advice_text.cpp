#include "report/text/advice_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/text/text.h"

namespace aicsim {
namespace {

constexpr size_t kUntriedLinesListed = 4;

void add_edit(std::vector<Advice>& edits, const Advice& advice) {
  const auto same = std::ranges::find_if(edits, [&](const Advice& each) {
    return each.kind == advice.kind && each.lines == advice.lines && each.narrow_to == advice.narrow_to;
  });
  if (same == edits.end()) return edits.push_back(advice);
  same->saves += advice.saves;
  if (same->basis != SavingBasis::Unknown || advice.basis == SavingBasis::Unknown) return;
  same->basis = advice.basis;
  same->message = advice.message;
}

std::string saving_text(const Advice& advice, Cycles all) {
  if (advice.basis == SavingBasis::Unknown) return "saving not known";
  if (advice.saves.count == 0) return "saves no time";
  std::string_view hedge;
  if (advice.basis == SavingBasis::Estimate) hedge = "about ";
  if (advice.basis == SavingBasis::UpperBound) hedge = "at most ";
  return fmt::format("saves {}{} ({})", hedge, counted(advice.saves.count, "cycle"),
                     percent(share(advice.saves, all)));
}

// Adds up the launches' floors, and names the limit of the highest. The result is empty if a launch has none.
std::string floor_text(const Report& report, Cycles all) {
  Cycles sum;
  OverlapFloor highest;
  for (const LaunchSummary& launch : report.launches) {
    if (!launch.advice || !launch.advice->overlap_floor) return "";
    const OverlapFloor& floor = *launch.advice->overlap_floor;
    sum += floor.cycles;
    if (floor.cycles >= highest.cycles) highest = floor;
  }
  return fmt::format("With perfect overlap, the same work would take {} ({}), limited by {}.\n",
                     counted(sum.count, "cycle"), percent(share(sum, all)), printable(highest.limit));
}

std::string untried_text(const Report& report) {
  std::set<UntriedEdit> seen;
  std::vector<std::string> names;
  for (const LaunchSummary& launch : report.launches) {
    if (!launch.advice) continue;
    for (const UntriedEdit& edit : launch.advice->untried) {
      if (seen.insert(edit).second && names.size() < kUntriedLinesListed)
        names.push_back(
            fmt::format("{} [{}]", printable(to_string(edit.where)), kAdviceKindNames[edit.kind]));
    }
  }
  if (seen.empty()) return "";
  return fmt::format("Not tried: {} with less at stake, at {}{}.\n", counted(std::ssize(seen), "edit"),
                     fmt::join(names, ", "), seen.size() > names.size() ? " and elsewhere" : "");
}

}  // namespace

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
    text += fmt::format("{}: {}: {} [{}]\n", printable(to_string(where)), saving_text(advice, all),
                        printable(advice.message), kAdviceKindNames[advice.kind]);
    if (const std::string quote = quoted_line(source, where); !quote.empty()) {
      text += fmt::format("{:5} | {}\n", where.line, quote);
    }
  }
  for (const auto& [where, message] : needed) {
    text += printable(fmt::format("{}: needed: {}", to_string(where), message)) + '\n';
  }
  return text + untried_text(report) + floor_text(report, all);
}

}  // namespace aicsim
