#include "report/diff/run_diff.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>

namespace aicsim {
namespace {

std::vector<LaunchBrief> briefs_of(const LaunchList& launches) {
  std::vector<LaunchBrief> briefs;
  briefs.reserve(launches.size());
  for (const LaunchSummary& launch : launches) {
    const Traffic traffic = launch.traffic.value_or(Traffic());
    briefs.push_back({launch.kernel, launch.cycles,
                      fmt::format("{} {} {} {}", launch.blocks, traffic.gm_read.count,
                                  traffic.gm_written.count, launch.kernel)});
  }
  return briefs;
}

// Launches of the same kernel are paired. If one side has all the workloads of the other, the launches were
// only reordered, added or removed, and they pair by workload. Otherwise the kernel has changed what it
// moves, and they pair in order. Kernels that only one side has were renamed, if both sides have as many such
// launches.
std::vector<Positions> pair_launches(const OldAndNew<std::vector<LaunchBrief>>& launches) {
  std::map<std::string, OldAndNew<std::multiset<std::string>>> workloads;
  for (const Side side : {Side::Old, Side::New}) {
    for (const LaunchBrief& launch : launches[side]) workloads[launch.kernel][side].insert(launch.workload);
  }
  std::set<std::string> with_kept_workloads;
  std::set<std::string> on_one_side;
  OldAndNew<size_t> unmatched;
  for (const auto& [kernel, both] : workloads) {
    if (both.before.empty() || both.after.empty()) {
      on_one_side.insert(kernel);
      unmatched.before += both.before.size();
      unmatched.after += both.after.size();
    } else if (std::ranges::includes(both.before, both.after) ||
               std::ranges::includes(both.after, both.before)) {
      with_kept_workloads.insert(kernel);
    }
  }
  Pairing pairing(launches.before.size(), launches.after.size());
  pairing.pair_by([&](Side side, size_t i) -> std::optional<std::string> {
    const LaunchBrief& launch = launches[side][i];
    if (with_kept_workloads.contains(launch.kernel)) return launch.workload;
    return on_one_side.contains(launch.kernel) && unmatched.before == unmatched.after ? "" : launch.kernel;
  });
  return pairing.result();
}

std::vector<TotalDiff> total_diffs(const RankingRow& before, const RankingRow& after) {
  using Unit = TotalDiff::Unit;
  const bool knows_cold = before.cold_us && after.cold_us;
  const auto total = [&](std::string_view key, std::string_view label, Unit unit, auto of) {
    return TotalDiff{key, label, unit, {std::optional<double>(of(before)), std::optional<double>(of(after))}};
  };
  using Row = const RankingRow&;
  return {
      total("cycles", "cycles", Unit::Count, [](Row row) { return row.cycles.count; }),
      total("time_us", knows_cold ? "time" : "time, with the cold cost", Unit::Microseconds,
            [&](Row row) { return row.task_us - (knows_cold ? row.cold_us.value_or(0) : 0); }),
      total("instructions", "instructions", Unit::Count, [](Row row) { return row.instructions; }),
      total("bursts", "bursts", Unit::Count, [](Row row) { return row.bursts(); }),
      total("padding_share", "padding", Unit::Share, [](Row row) { return row.padding_share(); }),
      total("barrier_cycles", "barriers", Unit::Count, [](Row row) { return row.barrier_cycles.count; }),
  };
}

void note_settings(std::string_view what, const Settings& before, const Settings& after,
                   std::vector<std::string>& notes) {
  std::map<std::string, OldAndNew<std::string>> both;
  for (const auto& [name, value] : before) both[name] = {value, "unset"};
  for (const auto& [name, value] : after)
    both.try_emplace(name, OldAndNew<std::string>{"unset"}).first->second.after = value;
  for (const auto& [name, value] : both) {
    if (value.before != value.after)
      notes.push_back(fmt::format("the {} {} was {} and is {}", what, name, value.before, value.after));
  }
}

std::vector<std::string> notes_on(const Report& before, const Report& after, const RankingRow& old_row,
                                  const RankingRow& new_row) {
  std::vector<std::string> notes;
  if (before.version != after.version) {
    const auto name = [](const Report& report) {
      return report.version.empty() ? "an early aicsim" : "aicsim " + report.version;
    };
    notes.push_back(fmt::format("the old run is from {} and the new one from {}, whose timing may differ",
                                name(before), name(after)));
  }
  // Early reports do not say what made them.
  if (!before.version.empty() && !after.version.empty() && before.product && after.product) {
    note_settings("define", before.defines, after.defines, notes);
    note_settings("figure", before.product->overrides, after.product->overrides, notes);
  }
  if (!before.launches.empty() && !after.launches.empty()) {
    if (before.source.empty() || after.source.empty())
      notes.emplace_back("a report quotes no source, so lines are matched by their numbers");
    if (old_row.product == new_row.product && old_row.cold_us && new_row.cold_us &&
        (old_row.cold_us == 0) != (new_row.cold_us == 0))
      notes.emplace_back("only one of the runs is warm");
  }
  for (const auto& [kind, text] : new_row.warnings) {
    if (std::ranges::count(old_row.warnings, kind, &RankingRow::Warning::kind) == 0)
      notes.push_back(fmt::format("new warning: {} [{}]", text, name_of(kind)));
  }
  return notes;
}

RunDiff diff_of(const BatchPoint* old_point, const BatchPoint* new_point) {
  RunDiff diff{.point = {old_point, new_point}};
  if (old_point == nullptr || new_point == nullptr) {
    const Side side = old_point == nullptr ? Side::New : Side::Old;
    diff.fault[side] = RankingRow(*diff.point[side]).reason;
    return diff;
  }
  const Report& before = old_point->report;
  const Report& after = new_point->report;
  const RankingRow old_row(*old_point);
  const RankingRow new_row(*new_point);
  diff.fault = {old_row.reason, new_row.reason};
  diff.notes = notes_on(before, after, old_row, new_row);
  if (before.launches.empty() || after.launches.empty()) return diff;

  diff.cycles = {old_row.cycles, new_row.cycles};
  diff.totals = total_diffs(old_row, new_row);
  for (const Pipe pipe : kPipes) {
    const PipeDiff usage{
        pipe, {old_row.on_path[pipe], new_row.on_path[pipe]}, {old_row.busy[pipe], new_row.busy[pipe]}};
    if (usage.busy != OldAndNew<Cycles>() || usage.on_path != OldAndNew<Cycles>())
      diff.pipes.push_back(usage);
  }
  diff.briefs = {briefs_of(before.launches), briefs_of(after.launches)};
  diff.launches = pair_launches(diff.briefs);
  diff.lines = LineMatcher(before, after).lines(before.launches, after.launches);
  return diff;
}

bool has_several(const std::vector<BatchPoint>& points, std::string BatchPoint::*member) {
  return std::ranges::any_of(
      points, [&](const BatchPoint& point) { return point.*member != points.front().*member; });
}

// Returns the point's chip and values, however the command line spelt and ordered them.
std::string setting_of(const BatchPoint& point) {
  PointValues values = point.values;
  std::ranges::sort(values);
  return fmt::format("{}\n{}", point.report.product ? point.report.product->soc : point.product,
                     assignments(values));
}

}  // namespace

const LaunchBrief* RunDiff::launch(const Positions& positions, Side side) const {
  const std::optional<size_t> position = positions[side];
  return position ? &briefs[side][*position] : nullptr;
}

std::vector<RunDiff> diff_runs(const std::vector<BatchPoint>& before, const std::vector<BatchPoint>& after) {
  if (before.size() == 1 && after.size() == 1) return {diff_of(&before.front(), &after.front())};

  const OldAndNew<std::span<const BatchPoint>> points{before, after};
  const bool names_targets =
      has_several(before, &BatchPoint::target) || has_several(after, &BatchPoint::target);
  Pairing pairing(before.size(), after.size());
  pairing.pair_by(
      [&](Side side, size_t i) { return points[side][i].target + '\n' + setting_of(points[side][i]); });
  // The two versions may lie in different folders, and a single target may have any name.
  pairing.pair_by([&](Side side, size_t i) {
    const BatchPoint& point = points[side][i];
    return (names_targets ? std::filesystem::path(point.target).filename().string() : "") + '\n' +
           setting_of(point);
  });

  std::vector<RunDiff> diffs;
  for (const Positions& pair : pairing.result()) {
    RunDiff diff =
        diff_of(pair.before ? &before[*pair.before] : nullptr, pair.after ? &after[*pair.after] : nullptr);
    const BatchPoint& point = *diff.point[pair.after ? Side::New : Side::Old];
    std::vector<std::string> parts{names_targets ? point.target : "", point.product,
                                   assignments(point.values)};
    std::erase(parts, "");
    diff.label = fmt::to_string(fmt::join(parts, " "));
    diffs.push_back(std::move(diff));
  }
  return diffs;
}

double growth_of(double before, double after) {
  if (before == after) return 0;
  return before == 0 ? std::numeric_limits<double>::infinity() : (after - before) / before;
}

double growth_of(const OldAndNew<Cycles>& cycles) {
  return growth_of(static_cast<double>(cycles.before.count), static_cast<double>(cycles.after.count));
}

}  // namespace aicsim
