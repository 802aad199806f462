#include "report/text/stall_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analysis/summary/stall_totals.h"
#include "report/text/table.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

constexpr EnumNames<StallCause, kStallCauseNames.names.size()> kMeanings{
    "a barrier held the pipe until earlier instructions had ended",
    "the pipe waited for another pipe's flag, as DeQue and AllocTensor do",
    "the pipe waited for another core",
    "the scalar unit could not issue into a full queue",
    "the compiler's auto-sync ordered two instructions",
    "the hardware ordered two dependent instructions",
    "Mmad and Fixpipe waited for each other by unit flag"};

struct Subtotal {
  std::string_view name;
  std::string_view remark;
  Cycles cycles;
  int64_t count = 0;
};

// Gives a table of the stalls, summed by the group that `group_of` names for each. `all` is their total.
std::string subtotals_text(std::string heading, const std::vector<StallTotal>& stalls, Cycles all,
                           Subtotal (*group_of)(const StallTotal&)) {
  std::vector<Subtotal> groups;
  for (const StallTotal& stall : stalls) {
    const Subtotal own = group_of(stall);
    auto group = std::ranges::find(groups, own.name, &Subtotal::name);
    if (group == groups.end()) group = groups.insert(group, own);
    group->cycles += stall.cycles;
    group->count += stall.count;
  }
  std::ranges::stable_sort(groups, std::greater{}, &Subtotal::cycles);

  Table table(
      {{"cycles", Align::Right}, {"share", Align::Right}, {"count", Align::Right}, {std::move(heading)}, {}});
  for (const Subtotal& group : groups) {
    table.add_row({group.cycles, percent(share(group.cycles, all)), group.count, group.name, group.remark});
  }
  return table.text(2);
}

std::string lines_text(const StallListing& stalls, Cycles all) {
  Table table({{"cycles", Align::Right},
               {"share", Align::Right},
               {"count", Align::Right},
               {"cause"},
               {"pipe"},
               {"line"},
               {"waited for"},
               {stalls.knows_critical ? "critical" : "", Align::Right}});
  SourceLines source;
  for (const StallTotal& stall : most_critical_first(stalls.totals)) {
    table.add_row({stall.cycles, percent(share(stall.cycles, all)), stall.count,
                   kStallCauseNames[stall.cause], name_of(stall.waiter.pipe), to_string(stall.waiter.where),
                   awaited_text(stall), stalls.knows_critical ? critical_text(stall) : ""});
    const std::string quote = quoted_line(source, stall.waiter.where);
    if (!quote.empty()) table.add_row({"", "", "", "| " + quote});
  }
  return table.text(2);
}

std::string critical_rows(std::span<const StallTotal> stalls) {
  if (stalls.empty()) return "  None.\n";
  Table table(
      {{"critical", Align::Right}, {"cycles", Align::Right}, {"cause"}, {"pipe"}, {"line"}, {"waited for"}});
  for (const StallTotal& stall : stalls) {
    table.add_row({critical_text(stall), stall.cycles, kStallCauseNames[stall.cause],
                   name_of(stall.waiter.pipe), to_string(stall.waiter.where), awaited_text(stall)});
  }
  return table.text(2);
}

std::string partial_text(const StallListing& stalls) {
  return stalls.partial.empty() ? "" : fmt::format("This is part of a run: {}.\n", printable(stalls.partial));
}

}  // namespace

std::string critical_text(const StallTotal& stall) {
  if (!stall.waited_for) return "never ended";
  return stall.critical.count > 0 ? std::to_string(stall.critical.count) : "hidden";
}

std::string critical_stalls_text(const StallListing& stalls) {
  if (!stalls.knows_critical) {
    return "This trace does not say which stalls lengthen the run: it was cut off during a launch, or an "
           "earlier aicsim wrote it.\n";
  }
  const std::vector<StallTotal> sorted = most_critical_first(stalls.totals);
  const auto hidden = std::ranges::find_if(
      sorted, [](const StallTotal& stall) { return stall.waited_for && stall.critical.count == 0; });
  return fmt::format("{}Stalls that lengthen the run\n{}\nStalls hidden behind other work\n{}",
                     partial_text(stalls), critical_rows({sorted.begin(), hidden}),
                     critical_rows({hidden, sorted.end()}));
}

std::string awaited_text(const StallTotal& stall) {
  if (!stall.waited_for) return "nothing came";
  const auto& [pipe, where] = *stall.waited_for;
  if (where.file.empty()) return std::string(name_of(pipe));
  if (where.file == stall.waiter.where.file) return fmt::format("{} at line {}", name_of(pipe), where.line);
  return fmt::format("{} at {}", name_of(pipe), to_string(where));
}

std::string stalls_text(const StallListing& stalls) {
  const std::string caveat = partial_text(stalls);
  if (stalls.totals.empty()) return "No stalls.\n" + caveat;

  Cycles all;
  int64_t count = 0;
  for (const StallTotal& stall : stalls.totals) {
    all += stall.cycles;
    count += stall.count;
  }
  const auto by_cause = [](const StallTotal& stall) {
    return Subtotal{kStallCauseNames[stall.cause], kMeanings[stall.cause]};
  };
  const auto by_pipe = [](const StallTotal& stall) { return Subtotal{name_of(stall.waiter.pipe)}; };
  return fmt::format(
      "{} in {}, summed over pipes, cores and launches.\n{}\nBy cause\n{}\nBy pipe\n{}\nBy line\n{}",
      counted(all.count, "cycle"), counted(count, "stall"), caveat,
      subtotals_text("cause", stalls.totals, all, by_cause),
      subtotals_text("pipe", stalls.totals, all, by_pipe), lines_text(stalls, all));
}

}  // namespace aicsim
