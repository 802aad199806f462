#include "advice/late_issue.h"

#include <algorithm>

#include "advice/wording.h"

namespace aicsim {
namespace {

constexpr size_t kMostMovables = 12;  // of the loads, and again of the requests
// Restructuring a loop is real work, and its saving is an estimate, so it must promise this share of the
// launch.
constexpr int64_t kLeastLateSavingPercent = 10;
// A smaller edit is preferred if it keeps this share of the saving.
constexpr int64_t kKeptWithoutBuffersPercent = 80;
constexpr int64_t kKeptWithoutOnePercent = 95;

class LateIssueSearch {
 public:
  LateIssueSearch(const RecordedLaunch& recording, Cycles cycles, Cycles floor)
      : recording_(recording), cycles_(cycles), most_(cycles - floor) {}

  std::optional<LateIssue> among(const std::vector<const Movable*>& movables) {
    if (movables.empty() || !is_worth_advising(most_)) return std::nullopt;
    LateIssue best = tried(movables, Buffers::Spare);
    if (!is_worth_advising(best.saves)) return std::nullopt;
    if (LateIssue same = tried(movables, Buffers::Same);
        same.saves * 100 >= best.saves * kKeptWithoutBuffersPercent && is_worth_advising(same.saves)) {
      best = std::move(same);
    }
    Cycles highest = best.saves;
    for (auto each = movables.rbegin(); each != movables.rend() && best.moved.size() > 1; ++each) {
      std::vector<const Movable*> others = best.moved;
      std::erase(others, *each);
      LateIssue fewer = tried(std::move(others), best.buffers);
      highest = std::max(highest, fewer.saves);
      if (fewer.saves * 100 >= highest * kKeptWithoutOnePercent) best = std::move(fewer);
    }
    return is_worth_advising(best.saves) ? std::optional(best) : std::nullopt;
  }

 private:
  [[nodiscard]] bool is_worth_advising(Cycles saves) const {
    return saves * 100 >= cycles_ * kLeastLateSavingPercent && saves.count > 0;
  }

  // A recording may hold only the launch's start, so the saving is scaled. The floor stands in for the links
  // to GM, which a replay lacks.
  LateIssue tried(std::vector<const Movable*> moved, Buffers buffers) {
    if (!unmoved_) unmoved_ = replay(recording_);
    std::vector<const Strand*> strands;
    strands.reserve(moved.size());
    for (const Movable* each : moved) strands.push_back(&each->strand);
    const std::optional<Cycles> moved_time = replay(recording_, strands, buffers);
    const double saved = unmoved_ && moved_time ? share(*unmoved_ - *moved_time, recording_.cycles) : 0;
    const Cycles saves{static_cast<int64_t>(saved * static_cast<double>(cycles_.count))};
    return {std::move(moved), buffers, std::min(saves, most_)};
  }

  const RecordedLaunch& recording_;
  Cycles cycles_;
  Cycles most_;
  std::optional<Cycles> unmoved_;
};

}  // namespace

OverlapFloor overlap_floor_of(const LaunchSummary& launch, const GmLoad& gm) {
  OverlapFloor floor;
  const auto consider = [&](Cycles busy, std::string_view limit) {
    if (busy > floor.cycles) floor = {std::min(busy, launch.cycles), std::string(limit)};
  };
  consider(gm.memory_busy, "the link to HBM");
  consider(gm.l2_busy, "the link to L2");
  for (const CoreSummary& core : launch.cores) {
    for (const PipeUsage& usage : core.pipes) consider(usage.busy, name_of(usage.pipe));
  }
  return floor;
}

LaunchAdvice advice_on_overlap(const RecordedLaunch& recording, const SiteTable& sites,
                               const LibraryCalls& library, Cycles cycles, const OverlapFloor& floor) {
  LaunchAdvice advice{.overlap_floor = floor};
  const std::vector<Movable> movables = movables_in(recording, sites, library);
  LateIssueSearch search(recording, cycles, floor.cycles);
  // A stage holds loads of its own, so the two cannot move in one replay.
  for (const bool are_loads : {true, false}) {
    std::vector<const Movable*> chosen;
    for (const Movable& each : movables) {
      if ((each.kind == MovableKind::Load) != are_loads) continue;
      if (chosen.size() < kMostMovables) {
        chosen.push_back(&each);
      } else {
        advice.untried.push_back({AdviceKind::LateIssue, sites.line(each.site)});
      }
    }
    if (const std::optional<LateIssue> late = search.among(chosen))
      advice.edits.push_back(advice_to_issue_earlier(*late, recording, sites));
  }
  return advice;
}

}  // namespace aicsim
