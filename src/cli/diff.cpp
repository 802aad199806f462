// `aicsim diff`: shows what changed between two targets, reports or sweeps, and can fail on a slowdown.
#include <charconv>
#include <cmath>
#include <ostream>

#include "batch/point_values.h"
#include "batch/stored_points.h"
#include "cli/commands.h"
#include "cli/report_output.h"
#include "cli/shared_options.h"
#include "io/files.h"
#include "report/diff/diff_json.h"
#include "report/diff/diff_text.h"
#include "report/page/html_page.h"

namespace aicsim::cli {
namespace {

constexpr Option kMaxSlowdown{"--max-slowdown", "PERCENT",
                              "Exit with status 1 if a launch's cycles grew by more, or it is no longer ok"};

Options diff_run_options() {
  Options options = batch_options();
  std::erase_if(
      options, [](const Option& option) { return option.name == "--strict" || option.name == "--best-per"; });
  return options;
}

std::optional<double> max_slowdown_of(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value(kMaxSlowdown.name);
  if (!text) return std::nullopt;
  double limit = 0;
  const char* const end = text->data() + text->size() - (text->ends_with('%') ? 1 : 0);
  const auto [stop, error] = std::from_chars(text->data(), end, limit);
  if (error != std::errc() || stop != end || !std::isfinite(limit) || limit < 0)
    refuse_value(kMaxSlowdown.name, "a percentage of 0 or more", *text);
  return limit;
}

// An option such as -p cannot change a stored result, though the user may think that it selects from one.
void refuse_run_options(const Arguments& arguments) {
  for (const Option& option : diff_run_options()) {
    const bool is_for_runs =
        option.name != "--report" && option.name != "--html" && option.name != "--log-level";
    if (is_for_runs && arguments.has(option.name))
      throw Fault(FindingKind::BadInput, "{} has no effect, since both files hold stored results",
                  option.name);
  }
}

// Reads each side that is stored, and runs the others in one batch.
OldAndNew<std::vector<BatchPoint>> points_to_diff(const Arguments& arguments) {
  Batch batch = batch_request(arguments, kMostPoints);
  const OldAndNew<std::filesystem::path> files{batch.targets.front(), batch.targets.back()};
  OldAndNew<std::vector<BatchPoint>> points;
  batch.targets.clear();
  for (const Side side : {Side::Old, Side::New}) {
    if (auto stored = read_stored_points(files[side])) {
      points[side] = std::move(*stored);
    } else {
      batch.targets.push_back(files[side]);
    }
  }
  if (batch.targets.empty()) {
    refuse_run_options(arguments);
    return points;
  }
  std::vector<BatchPoint> ran = run_batch(batch);
  const size_t for_each_target = ran.size() / batch.targets.size();
  const size_t old_count = points.before.empty() ? for_each_target : 0;
  for (size_t i = 0; i < ran.size(); ++i)
    points[i < old_count ? Side::Old : Side::New].push_back(std::move(ran[i]));
  return points;
}

Status diff(const Arguments& arguments) {
  const std::optional<double> limit = max_slowdown_of(arguments);
  ReportOutput report(arguments);
  const OldAndNew<std::vector<BatchPoint>> points = points_to_diff(arguments);
  const std::vector<RunDiff> runs = diff_runs(points.before, points.after);
  const std::optional<Gate> gate = limit ? std::optional(judge_slowdown(runs, *limit)) : std::nullopt;
  if (const auto file = arguments.value("--html")) write_file(*file, diff_page(runs, gate));
  print(diff_text(runs, gate));
  if (report.is_wanted()) report.write([&](std::ostream& out) { out << diff_document(runs, gate); });
  return gate && !gate->passes() ? Status::Fault : Status::Ok;
}

}  // namespace

Command describe_diff() {
  return {.name = "diff",
          .operands = "OLD NEW",
          .summary = "Show what changed between two targets, reports or sweeps",
          .least_operands = 2,
          .most_operands = 2,
          .passes_arguments = true,
          .options = Options{kMaxSlowdown} + diff_run_options(),
          .execute = diff};
}

}  // namespace aicsim::cli
