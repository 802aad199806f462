#include "report/diff/diff_text.h"

#include <algorithm>
#include <cmath>

#include "report/text/summary_text.h"
#include "report/text/table.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

constexpr size_t kChangesListed = 10;

std::string growth_text(double growth) {
  return growth == 0 || std::isinf(growth) ? "" : fmt::format("{:+.1f}%", 100 * growth);
}

std::string change_text(const OldAndNew<Cycles>& cycles) {
  return cycles.before == cycles.after ? "" : fmt::format("{:+}", (cycles.after - cycles.before).count);
}

Column figure_column(std::string heading) { return {std::move(heading), Align::Right}; }

// Lays out the first few of `items` with `add`, and counts the rest.
template <class T>
std::string first_changes(Table table, const std::vector<T>& items, auto add) {
  for (size_t i = 0; i < std::min(items.size(), kChangesListed); ++i) table.add_row(add(items[i]));
  const std::string rest =
      items.size() > kChangesListed ? fmt::format("  and {} more\n", items.size() - kChangesListed) : "";
  return table.text(2) + rest;
}

std::string total_diffs_text(const std::vector<TotalDiff>& totals) {
  Table table({{"total"}, figure_column("old"), figure_column("new"), figure_column("change")});
  for (const TotalDiff& total : totals) {
    const auto shown = [&](const std::optional<double>& value) -> std::string {
      if (!value) return "-";
      if (total.unit == TotalDiff::Unit::Count) return fmt::format("{:.0f}", *value);
      return total.unit == TotalDiff::Unit::Share ? percent(*value) : microseconds_text(*value);
    };
    const auto [before, after] = total.value;
    const bool has_growth = before && after && total.unit != TotalDiff::Unit::Share;
    table.add_row({total.label, shown(before), shown(after),
                   has_growth ? growth_text(growth_of(*before, *after)) : ""});
  }
  return table.text(2);
}

std::string pipe_diffs_text(const std::vector<PipeDiff>& pipes) {
  Table table({{"pipe"},
               figure_column("old path"),
               figure_column("new path"),
               figure_column("change"),
               figure_column("old busy"),
               figure_column("new busy"),
               figure_column("change")});
  for (const auto& [pipe, on_path, busy] : pipes) {
    table.add_row({name_of(pipe), on_path.before, on_path.after, change_text(on_path), busy.before,
                   busy.after, change_text(busy)});
  }
  return table.text(2);
}

std::string launch_diffs_text(const RunDiff& run) {
  if (run.launches.size() == 1) return "";
  const auto growth = [&](const Positions& pair) {
    const LaunchBrief* was = run.launch(pair, Side::Old);
    const LaunchBrief* now = run.launch(pair, Side::New);
    return was != nullptr && now != nullptr ? growth_of({was->cycles, now->cycles}) : HUGE_VAL;
  };
  std::vector<Positions> changed = run.launches;
  std::erase_if(changed, [&](const Positions& pair) { return growth(pair) == 0; });
  if (changed.empty()) return "";
  std::ranges::stable_sort(changed, std::greater{},
                           [&](const Positions& pair) { return std::abs(growth(pair)); });
  const auto row = [&](const Positions& pair) -> std::vector<Table::Cell> {
    const LaunchBrief* was = run.launch(pair, Side::Old);
    const LaunchBrief* now = run.launch(pair, Side::New);
    if (was == nullptr) return {pair.after.value_or(0), now->kernel, "-", now->cycles, "added"};
    if (now == nullptr) return {"-", was->kernel, was->cycles, "-", "removed"};
    return {pair.after.value_or(0), now->kernel, was->cycles, now->cycles, growth_text(growth(pair))};
  };
  const Table table({figure_column("launch"),
                     {"kernel"},
                     figure_column("old"),
                     figure_column("new"),
                     figure_column("change")});
  return '\n' + first_changes(table, changed, row);
}

std::string line_diffs_text(std::vector<LineDiff> lines) {
  std::erase_if(lines, [](const LineDiff& line) { return line.growth() == Cycles{}; });
  if (lines.empty()) return "  No line's cycles on the critical path changed.\n";
  std::ranges::stable_sort(lines, std::greater{},
                           [](const LineDiff& line) { return std::abs(line.growth().count); });
  const auto row = [](const LineDiff& diff) -> std::vector<Table::Cell> {
    const auto& [before, after] = diff.line;
    const bool has_moved = before && after && before->where.line != after->where.line;
    return {diff.on_path.before, diff.on_path.after, change_text(diff.on_path),
            place_name(diff) + (has_moved ? fmt::format(" (was {})", before->where.line) : ""),
            diff.latest().text};
  };
  const Table table(
      {figure_column("old path"), figure_column("new path"), figure_column("change"), {"line"}, {}});
  return first_changes(table, lines, row);
}

std::string run_diff_text(const RunDiff& run) {
  std::string text;
  for (const Side side : {Side::Old, Side::New}) {
    const BatchPoint* point = run.point[side];
    if (point == nullptr) continue;
    const std::optional<ProductSummary>& product = point->report.product;
    text += fmt::format("{}: {}{}\n", side == Side::Old ? "old" : "new", printable(point->target),
                        product ? " on " + product_text(*product) : "");
    if (const auto& fault = run.fault[side]) text += "     " + printable(*fault) + '\n';
  }
  if (run.totals.empty()) return text;
  return fmt::format("{}\n{}\n{}{}\n{}", text, total_diffs_text(run.totals), pipe_diffs_text(run.pipes),
                     launch_diffs_text(run), line_diffs_text(run.lines));
}

// Says what became of a run, unless it is on both sides and as ok as it was.
std::optional<std::string> fate_of(const RunDiff& run) {
  if (run.point.before == nullptr) return "added";
  if (run.point.after == nullptr) return "removed";
  if (run.fault.before.has_value() == run.fault.after.has_value()) return std::nullopt;
  return run.fault.after ? "no longer ok" : "now ok";
}

std::string several_runs_text(const std::vector<RunDiff>& runs) {
  std::vector<const RunDiff*> changed;
  int64_t failing = 0;
  for (const RunDiff& run : runs) {
    if (run.fault.before && run.fault.after) {
      ++failing;
    } else if (fate_of(run) || run.cycles.before != run.cycles.after) {
      changed.push_back(&run);
    }
  }
  std::string text = fmt::format("{}: {} changed{}\n", counted(std::ssize(runs), "point"), changed.size(),
                                 failing == 0 ? "" : fmt::format(", {} not ok on either side", failing));
  if (changed.empty()) return text;
  std::ranges::stable_sort(changed, std::greater{}, [](const RunDiff* run) {
    return fate_of(*run) ? HUGE_VAL : std::abs(growth_of(run->cycles));
  });
  const auto row = [](const RunDiff* run) -> std::vector<Table::Cell> {
    if (const auto fate = fate_of(*run)) return {run->label, "", "", *fate};
    return {run->label, run->cycles.before, run->cycles.after, growth_text(growth_of(run->cycles))};
  };
  const Table table(
      {{"point"}, figure_column("old cycles"), figure_column("new cycles"), figure_column("change")});
  text += '\n' + first_changes(table, changed, row);
  const auto most = std::ranges::find_if(changed, [](const RunDiff* run) { return !fate_of(*run); });
  if (most == changed.end()) return text;
  return fmt::format("{}\nThe largest change, at {}:\n{}", text, printable((*most)->label),
                     run_diff_text(**most));
}

std::string listed_sentences(std::string_view prefix, const std::vector<std::string>& sentences) {
  std::string text;
  for (size_t i = 0; i < std::min(sentences.size(), kChangesListed); ++i)
    text += fmt::format("{}{}\n", prefix, printable(sentences[i]));
  if (sentences.size() > kChangesListed)
    text += fmt::format("{}and {} more\n", prefix, sentences.size() - kChangesListed);
  return text;
}

// A note that several runs have is given once.
std::string diff_notes_text(const std::vector<RunDiff>& runs) {
  std::vector<std::string> notes;
  for (const RunDiff& run : runs) notes.insert(notes.end(), run.notes.begin(), run.notes.end());
  std::ranges::sort(notes);
  notes.erase(std::unique(notes.begin(), notes.end()), notes.end());
  return notes.empty() ? "" : '\n' + listed_sentences("note: ", notes);
}

std::string gate_text(const Gate& gate) {
  if (!gate.passes())
    return fmt::format("\nfailed, with a limit of {}%:\n{}", gate.max_slowdown,
                       listed_sentences("  ", gate.failures));
  return fmt::format("\npassed: {} checked, and none grew by more than {}%\n",
                     counted(gate.launches_checked, "launch"), gate.max_slowdown);
}

}  // namespace

std::string diff_text(const std::vector<RunDiff>& runs, const std::optional<Gate>& gate) {
  return (runs.size() == 1 ? run_diff_text(runs.front()) : several_runs_text(runs)) + diff_notes_text(runs) +
         (gate ? gate_text(*gate) : "");
}

}  // namespace aicsim
