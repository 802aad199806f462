#include "report/text/advice_text.h"

#include <algorithm>
#include <map>
#include <span>

#include "report/text/stall_text.h"
#include "report/text/table.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

void add_edit(std::vector<Advice>& edits, const Advice& advice) {
  const auto same = std::ranges::find_if(edits, [&](const Advice& each) {
    return each.kind == advice.kind && each.lines == advice.lines && each.narrow_to == advice.narrow_to;
  });
  if (same == edits.end()) return edits.push_back(advice);
  same->saves += advice.saves;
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
