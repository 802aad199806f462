#include "advice/advisor.h"

#include <algorithm>

#include "advice/wording.h"
#include "analysis/summary/verdict.h"

namespace aicsim {
namespace {

constexpr size_t kMostCandidates = 10;
// An edit must save this much to be advised. Removing synchronisation is so easy that it need save nothing.
constexpr int64_t kLeastSavingPercent = 1;
constexpr int64_t kLeastImbalancePercent = 10;

bool changes_any_of(const Edit& edit, const std::set<SourceLine>& lines) {
  return std::ranges::any_of(edit.lines, [&](const SourceLine& line) { return lines.contains(line); });
}

bool is_worth_it(const Edit& edit, Cycles saves, Cycles of) {
  return edit.changes_sync() ? saves.count >= 0 : saves * 100 >= of * kLeastSavingPercent && saves.count > 0;
}

// Returns whether some pipe is busy for 80% of the launch, so that overlapping the pipes better could gain
// little.
bool is_saturated(const LaunchSummary& launch) {
  const auto is_full = [&](const PipeUsage& usage) { return usage.busy * 10 >= launch.cycles * 8; };
  return std::ranges::any_of(
      launch.cores, [&](const CoreSummary& core) { return std::ranges::any_of(core.pipes, is_full); });
}

// Returns whether an edit that was tried gains most of what issuing earlier would, by removing the same
// obstacle. It is then both the easier and the surer of the two.
bool makes_needless(const Edit& edit, Cycles saves, const Advice& late) {
  const bool frees_it =
      edit.change == Change::AddBuffer ||
      (edit.changes_sync() && changes_any_of(edit, {late.held_by.begin(), late.held_by.end()}));
  return frees_it && saves * 3 >= late.saves * 2;
}

}  // namespace

Advisor::Advisor(Device& device, std::span<const std::unique_ptr<Observer>> checkers)
    : device_(device), checkers_(checkers) {
  device.add_hook(*this);
  if (!checkers.empty()) return;
  device.findings().add({.severity = Severity::Note,
                         .kind = FindingKind::Unsupported,
                         .message = "without the checks, --advise cannot judge synchronisation or queues",
                         .fix = "leave out --no-check and --timing-only"});
}

std::optional<Advisor::Study> Advisor::study(const KernelLaunch& launch) const {
  const Trials trials(device_, checkers_, launch);
  std::optional<Baseline> baseline = trials.survey();
  if (!baseline) return std::nullopt;
  const LaunchSummary& summary = baseline->summary;
  std::vector<Candidate>& candidates = baseline->candidates;
  if (checkers_.empty())
    std::erase_if(candidates, [](const Candidate& each) { return each.edit.changes_source(); });
  const size_t tried = std::min(candidates.size(), kMostCandidates);

  Study found{.editable_lines = baseline->editable_lines, .other_advice = baseline->on_overlap};
  const auto attempt = [&](const Edit& edit) {
    const TrialOutcome outcome = trials.run(edit, *baseline);
    found.savings[edit] = outcome.cycles ? std::optional(summary.cycles - *outcome.cycles) : std::nullopt;
    return outcome.finding;
  };
  for (const auto& [edit, fallbacks, cost] : std::span(candidates).first(tried)) {
    const std::optional<Finding> new_finding = attempt(edit);
    const Edit* best = &edit;
    const bool works = found.savings.at(edit).has_value();
    for (const Edit& fallback : fallbacks) {
      // A PIPE_ALL barrier's fallbacks narrow it to one pipe. They are tried even if this launch can do
      // without the barrier, since a later launch may need it, and the edit advised must then suit both.
      if (works && !edit.changes_sync()) break;
      attempt(fallback);
      if (!works && found.savings.at(fallback) > found.savings.at(*best)) best = &fallback;
    }
    if (const std::optional<Cycles> saves = found.savings.at(*best);
        saves && is_worth_it(*best, *saves, summary.cycles)) {
      found.advised.emplace(*best, *saves);
    } else if (new_finding && edit.changes_sync()) {
      found.other_advice.needed.push_back(need_for(edit, *new_finding));
    } else if (new_finding && new_finding->kind == FindingKind::Capacity && !is_saturated(summary)) {
      found.other_advice.edits.push_back(advice_to_shrink_tiles(edit));
    }
  }
  // An edit that was advised for an earlier launch must be tried on this one too.
  for (const Edit& edit : source_edits_so_far()) {
    if (changes_any_of(edit, found.editable_lines) && !found.savings.contains(edit)) attempt(edit);
  }
  for (const Candidate& left : std::span(candidates).subspan(tried)) {
    if (!found.savings.contains(left.edit)) found.other_advice.untried.push_back(untried(left.edit));
  }

  const Cycles mean = mean_core_cycles(summary);
  if (mean * 100 < summary.cycles * (100 - kLeastImbalancePercent)) {
    found.other_advice.edits.push_back(advice_to_balance(summary, mean));
  }
  return found;
}

std::set<Edit> Advisor::source_edits_so_far() const {
  std::set<Edit> edits;
  for (const std::optional<Study>& launch : launches_) {
    if (!launch) continue;
    for (const auto& [edit, saves] : launch->advised) {
      if (edit.changes_source()) edits.insert(edit);
    }
  }
  return edits;
}

bool Advisor::suits_every_launch(const Edit& edit) const {
  return std::ranges::all_of(launches_, [&](const std::optional<Study>& launch) {
    if (!launch) return false;
    const auto tried = launch->savings.find(edit);
    return tried != launch->savings.end() ? tried->second.has_value()
                                          : !changes_any_of(edit, launch->editable_lines);
  });
}

std::vector<std::optional<LaunchAdvice>> Advisor::advice() const {
  std::set<Edit> safe_edits = source_edits_so_far();
  std::erase_if(safe_edits, [&](const Edit& edit) { return !suits_every_launch(edit); });

  std::vector<std::optional<LaunchAdvice>> all(launches_.size());
  for (size_t index = 0; index < all.size(); ++index) {
    const std::optional<Study>& launch = launches_[index];
    if (!launch) continue;
    LaunchAdvice& advice = all[index].emplace(launch->other_advice);
    for (const auto& [edit, saves] : launch->advised) {
      if (!edit.changes_source()) advice.edits.push_back(advice_to(edit, saves));
    }
    // An edit to the source changes every launch that reaches it, whichever launch it was chosen for.
    for (const auto& [edit, saves] : launch->savings) {
      if (!safe_edits.contains(edit)) continue;
      const Advice& added = advice.edits.emplace_back(advice_to(edit, *saves));
      std::erase_if(advice.edits, [tried = edit, gain = added.saves](const Advice& each) {
        return each.kind == AdviceKind::LateIssue && makes_needless(tried, gain, each);
      });
    }
    std::ranges::stable_sort(advice.edits, std::greater{}, &Advice::saves);
  }
  return all;
}

}  // namespace aicsim
