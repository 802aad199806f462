// `aicsim compare`: runs several programs, on several products or with varied macros, and ranks them by time.
#include <algorithm>
#include <sstream>

#include "batch/point_values.h"
#include "cli/commands.h"
#include "cli/report_output.h"
#include "cli/shared_options.h"
#include "io/files.h"
#include "report/json/report_file.h"
#include "report/page/html_page.h"
#include "report/text/ranking_text.h"

namespace aicsim::cli {
namespace {

Status compare(const Arguments& arguments) {
  const Batch batch = batch_request(arguments, kMostPoints);
  const BestPer best_per = best_per_of(arguments, batch);
  ReportOutput report(arguments);
  const std::vector<BatchPoint> points = run_batch(batch);
  if (const auto file = arguments.value("--html")) write_file(*file, comparison_page(points, best_per));
  print(comparison_text(points, best_per));
  if (report.is_wanted()) report.write([&](std::ostream& out) { write_comparison(out, points); });
  const auto failed = [](const BatchPoint& point) { return point.report.status() != Status::Ok; };
  return arguments.has("--strict") && std::ranges::any_of(points, failed) ? Status::Fault : Status::Ok;
}

std::string refusal_document(const Report& report) {
  std::ostringstream text;
  write_comparison(text, {{.report = report}});
  return std::move(text).str();
}

}  // namespace

Command describe_compare() {
  return {.name = "compare",
          .operands = "TARGET...",
          .summary = "Run each target, or read its saved report, and rank them",
          .least_operands = 1,
          .passes_arguments = true,
          .options = batch_options(),
          .execute = compare,
          .refusal_document = refusal_document};
}

}  // namespace aicsim::cli
