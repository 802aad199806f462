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
    case Change::LeaveGap:
      return {AdviceKind::BankConflict,
              fmt::format("these operands collide in UB's banks{}; leave {} unused bytes before {}",
                          others(edit, "here and at"), edit.gap.size.count, edit.gap.buffer)};
    case Change::WaiveBankConflicts:
      return {
          AdviceKind::BankConflict,
          "these operands collide in UB's banks, and moving a buffer does not mend that; change a stride"};
    case Change::WaiveMisalignment:
      return {AdviceKind::Misaligned,
              "these bursts straddle GM's lines; start each at a multiple of 512 bytes"};
    default:
      return {AdviceKind::SmallBursts,
              "these bursts are too short for GM's full rate; move 512 bytes or more in each"};
  }
}

constexpr EnumNames<Obstacle, 6> kObstacleNames{"the scalar code",
                                                "a full queue of instructions",
                                                "the scalar unit's wait for a result",
                                                "the wait for a flag",
                                                "the barrier",
                                                "the wait for another core"};

// Returns the costliest obstacle, and up to two more that each cost a third as much.
std::vector<std::pair<Obstacle, SourceLine>> main_obstacles(const Movable& movable) {
  std::vector<std::pair<Cycles, std::pair<Obstacle, SourceLine>>> ranked;
  ranked.reserve(movable.obstacles.size());
  for (const auto& [obstacle, cycles] : movable.obstacles) ranked.emplace_back(cycles, obstacle);
  std::ranges::sort(ranked, std::greater{});
  std::vector<std::pair<Obstacle, SourceLine>> main;
  for (const auto& [cycles, obstacle] : ranked) {
    if (main.size() < 3 && cycles * 3 >= ranked.front().first) main.push_back(obstacle);
  }
  std::ranges::sort(main);
  return main;
}

// Returns text such as ", behind the barrier at line 20 and line 24".
std::string behind(const std::vector<std::pair<Obstacle, SourceLine>>& obstacles, const SourceLine& here) {
  std::map<Obstacle, std::vector<SourceLine>> by_kind;
  for (const auto& [obstacle, line] : obstacles) by_kind[obstacle].push_back(line);
  std::string text;
  for (const auto& [obstacle, lines] : by_kind) {
    text += fmt::format("{} {} at {}", text.empty() ? ", behind" : ", and", kObstacleNames[obstacle],
                        listed(lines, here));
  }
  return text;
}

// Returns the line after which all the loads' buffers are free, if one core's own work frees them.
std::optional<SourceLine> line_that_frees(const LateIssue& late, const RecordedLaunch& recording,
                                          const SiteTable& sites) {
  const Step* last = nullptr;
  for (const Movable* load : late.moved) {
    if (load->frees_buffer == kNoStep) continue;
    const Step& step = recording.steps[load->frees_buffer];
    if (step.core != recording.steps[load->strand.back().steps.back()].core) return std::nullopt;
    if (last == nullptr || step.end() > last->end()) last = &step;
  }
  return last != nullptr ? std::optional(sites.line(last->site)) : std::nullopt;
}

std::string remedy_for_loads(const LateIssue& late, const std::optional<SourceLine>& freed,
                             const SourceLine& here) {
  const bool are_several = late.moved.size() > 1;
  const std::string_view what = late.moved.front()->is_in_loop ? "load the next iteration's data"
                                : are_several                  ? "issue them"
                                                               : "issue it";
  if (late.buffers == Buffers::Spare)
    return fmt::format("{} before that, into {}", what, are_several ? "second buffers" : "a second buffer");
  if (!freed) return fmt::format("{} before that", what);
  return fmt::format("{} right after {}, which frees the buffer{}", what, listed(std::array{*freed}, here),
                     are_several ? "s" : "");
}

std::string remedy_for_requests(const LateIssue& late, const SiteTable& sites, const SourceLine& here) {
  const Movable& first = *late.moved.front();
  std::string text = first.is_in_loop ? "start the next iteration's before that" : "start it before that";
  if (first.kind == MovableKind::Request) text += ", with an asynchronous call";
  for (const Movable* other : std::span(late.moved).subspan(1)) {
    const std::string line = listed(std::array{sites.line(other->site)}, here);
    text += fmt::format(", and likewise {} {}",
                        other->kind == MovableKind::Request ? "the request at" : "the work that leads up to",
                        line);
  }
  if (late.buffers == Buffers::Spare) text += "; two iterations then need separate buffers and workspace";
  return text;
}

}  // namespace

Advice advice_to_issue_earlier(const LateIssue& late, const RecordedLaunch& recording,
                               const SiteTable& sites) {
  const Movable& latest = *late.moved.front();
  Advice advice{.kind = AdviceKind::LateIssue, .saves = late.saves, .basis = SavingBasis::Estimate};
  for (const Movable* each : late.moved) {
    if (std::ranges::count(advice.lines, sites.line(each->site)) == 0)
      advice.lines.push_back(sites.line(each->site));
  }
  if (latest.kind == MovableKind::Load) std::ranges::sort(advice.lines);
  const SourceLine& here = advice.lines.front();
  const std::vector<std::pair<Obstacle, SourceLine>> obstacles = main_obstacles(latest);
  for (const auto& [obstacle, line] : obstacles) advice.held_by.push_back(line);

  std::string subject =
      latest.kind == MovableKind::Request ? "this request is" : "the work that leads up to this call is";
  std::string remedy = remedy_for_requests(late, sites, here);
  if (latest.kind == MovableKind::Load) {
    const std::span rest = std::span(advice.lines).subspan(1);
    subject = rest.empty() ? "this load is" : fmt::format("the loads here and at {} are", listed(rest, here));
    remedy = remedy_for_loads(late, line_that_frees(late, recording, sites), here);
  }
  if (std::ranges::count(obstacles, Obstacle::Barrier, &std::pair<Obstacle, SourceLine>::first) > 0)
    remedy += "; a PIPE_ALL barrier that would then wait for it must give way to flags";
  advice.message = fmt::format("{} issued late{}; {}{}", subject, behind(obstacles, here), remedy,
                               recording.is_whole ? "" : " (judged from the start of this long launch)");
  return advice;
}

UntriedEdit untried(const Edit& edit) { return {kind_and_message(edit).first, *edit.lines.begin()}; }

Advice advice_to(const Edit& edit, Cycles saves) {
  auto [kind, message] = kind_and_message(edit);
  return {kind, {edit.lines.begin(), edit.lines.end()}, edit.narrow_to, saves, std::move(message)};
}

Advice advice_to_shrink_tiles(const Edit& added_buffers) {
  Advice advice = advice_to(added_buffers, Cycles{});
  advice.message += "; that needs smaller tiles to fit";
  advice.basis = SavingBasis::Unknown;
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
      .message = fmt::format("{} runs for {} cycles, most of all here, and the average core for {}; split "
                             "the work evenly",
                             slowest.name, slowest.cycles.count, mean.count),
      .basis = SavingBasis::UpperBound};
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
