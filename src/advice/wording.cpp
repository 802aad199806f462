#include "advice/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace aicsim {
namespace {

// Returns text such as "line 12 and tiles.h:40". The file's name is left out if `here` is in that file.
template <class Lines>
std::string listed(const Lines& lines, const SourceLine& here) {
  std::vector<std::string> names;
  names.reserve(lines.size());
  for (const SourceLine& each : lines) {
    names.push_back(each.file == here.file ? fmt::format("line {}", each.line) : to_string(each));
  }
  return fmt::format("{}", fmt::join(names, " and "));
}

// Advice is shown at the first source line that an edit changes. This returns the edit's other lines, as in
// ", here and at line 14", or "" if there are none.
std::string others(const Edit& edit, std::string_view lead) {
  const std::vector rest(std::next(edit.lines.begin()), edit.lines.end());
  return rest.empty() ? "" : fmt::format(", {} {}", lead, listed(rest, *edit.lines.begin()));
}

std::pair<AdviceKind, std::string> kind_and_message(const Edit& edit) {
  constexpr std::string_view kProof = "this run has no race and the same results";
  switch (edit.change) {
    case Change::RemoveBarrier:
      return {AdviceKind::RedundantSync, fmt::format("remove this barrier; without it {}", kProof)};
    case Change::RemoveSyncAll:
      return {AdviceKind::RedundantSync, fmt::format("remove this SyncAll; without it {}", kProof)};
    case Change::RemoveFlags:
      return {AdviceKind::RedundantSync, fmt::format("remove this flag's sets and waits{}; without them {}",
                                                     others(edit, "here and at"), kProof)};
    case Change::NarrowBarrier:
      return {AdviceKind::NarrowerSync,
              fmt::format("use PIPE_{} for PIPE_ALL; with it {}",
                          kPipeLetters[edit.narrow_to.value_or(Pipe::Scalar)], kProof)};
    case Change::AddBuffer:
      return {AdviceKind::SingleBuffer,
              fmt::format("give the queue two buffers{}, so that the pipes can work on different tiles",
                          others(edit, "here and at"))};
    case Change::WaiveBankConflicts:
      return {AdviceKind::BankConflict,
              "these operands collide in UB's banks; offset a buffer, or change a stride"};
    case Change::WaiveMisalignment:
      return {AdviceKind::Misaligned,
              "these bursts straddle GM's lines; start each at a multiple of 512 bytes"};
    default:
      return {AdviceKind::SmallBursts,
              "these bursts are too short for GM's full rate; move 512 bytes or more in each"};
  }
}

}  // namespace

Advice advice_to(const Edit& edit, Cycles saves) {
  auto [kind, message] = kind_and_message(edit);
  return {kind, {edit.lines.begin(), edit.lines.end()}, edit.narrow_to, saves, std::move(message)};
}

Advice advice_to_shrink_tiles(const Edit& added_buffers) {
  Advice advice = advice_to(added_buffers, Cycles{});
  advice.message += "; that needs smaller tiles to fit, so its saving is not known";
  return advice;
}

Advice advice_to_balance(const LaunchSummary& launch, Cycles mean) {
  const CoreSummary& slowest = *std::ranges::max_element(launch.cores, {}, &CoreSummary::cycles);
  const auto line = std::ranges::find_if(launch.critical_path,
                                         [](const PathTotal& total) { return total.place.where.line > 0; });
  return {
      .kind = AdviceKind::Imbalance,
      .lines = {line != launch.critical_path.end() ? line->place.where : SourceLine{}},
      .saves = launch.cycles - mean,
      .message = fmt::format("{} runs for {} cycles, most of all here, and the average core for {}; an even "
                             "split would save at most the difference",
                             slowest.name, slowest.cycles.count, mean.count)};
}

NeededSync need_for(const Edit& removal, const Finding& finding) {
  const SourceLine& here = *removal.lines.begin();
  std::set<SourceLine> lines;
  for (const Place& place : finding.sites) lines.insert(place.where);
  return {
      here,
      fmt::format(
          "removing it{} gives {} [{}]{}{}", removal.lines.size() > 1 ? others(removal, "with") + "," : "",
          finding.severity == Severity::Error ? "an error" : "a " + std::string(name_of(finding.severity)),
          name_of(finding.kind), lines.empty() ? "" : " at ", listed(lines, here))};
}

}  // namespace aicsim
