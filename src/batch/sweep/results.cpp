#include "batch/sweep/results.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "io/log.h"
#include "io/whole_file.h"

namespace aicsim {
namespace {

constexpr size_t kMostLaunchesStored = 100'000;

// Whether a line that is not JSON was cut off while it was written. A kill leaves the start of a line, and a
// power cut may leave zeros.
bool is_torn(const LineFile& file, LineFile::Extent line) {
  constexpr std::string_view kStart = R"({"target":)";
  const std::string start = file.text({line.offset, std::min(line.size, kStart.size())});
  return kStart.starts_with(start) || start.starts_with('\0');
}

// Shortens the report of a program that launches without end, which would fill the disk. The launches are
// dropped. The first finding of each kind is kept, so an earlier error still decides the status.
Report without_launches(const Report& report) {
  Report rest{.product = report.product, .program_exit = report.program_exit, .defines = report.defines};
  std::set<std::pair<Severity, FindingKind>> met;
  for (const Finding& finding : report.findings) {
    if (met.emplace(finding.severity, finding.kind).second) rest.findings.push_back(finding);
  }
  rest.findings.push_back(
      {.kind = FindingKind::Incomplete,
       .message = fmt::format("the point's {} launches are over the limit of {}, and are left out",
                              report.launches.size(), kMostLaunchesStored)});
  return rest;
}

}  // namespace

SweepResults::SweepResults(const std::filesystem::path& file, const SweepPlan& plan, InputDigests& inputs,
                           Lines lines)
    : plan_(plan),
      inputs_(inputs),
      lines_(lines),
      file_(file,
            [&] { log_warning(fmt::format("waiting for another sweep that is writing {}", file.string())); }),
      results_(plan.size()) {
  for (size_t position = 0; position < plan.size(); ++position) positions_[plan[position].id] = position;
  read_lines();
}

void SweepResults::read_lines() {
  std::optional<int64_t> torn_end;
  int number = 0;
  file_.for_each_line([&](LineFile::Extent extent) {
    ++number;
    if (extent.size == 0 || (extent.size == 1 && file_.text(extent) == "\r")) return;
    try {
      const std::string origin = fmt::format("{}:{}", path().string(), number);
      file_.read(extent, [&](std::istream& in) { take_line(StoredReports(in, origin), extent); });
      torn_end.reset();
    } catch (Fault& fault) {
      fault.finding().fix = "--out takes a new file, or one that `aicsim sweep` wrote";
      if (dynamic_cast<NotJson*>(&fault) == nullptr || !is_torn(file_, extent)) throw;
      torn_end = extent.offset;
    }
  });
  if (torn_end) file_.cut_at(*torn_end);
}

void SweepResults::take_line(const StoredReports& stored, LineFile::Extent extent) {
  const JsonNode& line = stored.outline();
  const std::string id = line.at("id").string();
  const std::string inputs = line.at("inputs").string();
  const auto position = positions_.find(id);
  if (position == positions_.end()) {
    foreign_[id] = extent;
    return;
  }
  // A line without "depends_on" is from another release of aicsim, and so is out of date in any case.
  const std::optional<JsonNode> dependencies = line.find("depends_on");
  if (dependencies &&
      (lines_ == Lines::Trusted || inputs_.of_stored(parse_dependencies(*dependencies)) == inputs))
    accept(position->second, stored.point(), extent);
}

// Takes only what a line holds, so that a new result gives the same summary as one read from an earlier
// sweep.
void SweepResults::accept(size_t position, BatchPoint stored, LineFile::Extent extent) {
  BatchPoint point = plan_[position].point;
  point.product = std::move(stored.product);
  point.report = std::move(stored.report);
  results_[position] = {extent, RankingRow(point)};
}

std::vector<size_t> SweepResults::missing() const {
  std::vector<size_t> positions;
  for (size_t position = 0; position < results_.size(); ++position) {
    if (!results_[position]) positions.push_back(position);
  }
  return positions;
}

std::vector<RankingRow> SweepResults::rows() const {
  std::vector<RankingRow> rows;
  for (const std::optional<Result>& result : results_) {
    if (result) rows.push_back(result->row);
  }
  return rows;
}

void SweepResults::forget_incomplete() {
  for (std::optional<Result>& result : results_) {
    if (result && result->row.status == Status::Incomplete) result.reset();
  }
}

void SweepResults::run_missing(const Batch& batch, const std::function<void(Status)>& on_end) {
  const std::vector<size_t> positions = missing();
  std::vector<BatchPoint> points;
  points.reserve(positions.size());
  for (const size_t position : positions) points.push_back(plan_[position].point);
  run_points(batch, points, [&](size_t index, const FinishedPoint& finished) {
    add(positions[index], finished);
    on_end(finished.point.report.status());
  });
}

void SweepResults::add(size_t position, const FinishedPoint& finished) {
  BatchPoint point = finished.point;
  if (point.report.launches.size() > kMostLaunchesStored) point.report = without_launches(point.report);
  const Json more{{"id", plan_[position].id},
                  {"inputs", inputs_.of_finished(finished.dependencies)},
                  {"depends_on", json_of(finished.dependencies)}};
  const LineFile::Extent extent =
      file_.append([&](std::ostream& out) { write_point_line(out, point, more); });
  accept(position, std::move(point), extent);
}

void SweepResults::add_from(const SweepResults& other, Shard shard) {
  for (const size_t position : missing()) {
    const std::optional<Result>& result = other.results_[position];
    if (!result || !shard.holds(position)) continue;
    const auto copy = [&](std::ostream& out) { other.file_.copy(result->line, out); };
    results_[position] = {file_.append(copy), result->row};
  }
}

void SweepResults::put_in_order() const {
  // write_whole_file() replaces a regular file, but writes straight through a symbolic link, which would
  // destroy the lines still to be read. So a link is resolved first.
  write_whole_file(std::filesystem::is_symlink(path()) ? std::filesystem::canonical(path()) : path(),
                   [&](std::ostream& out) {
                     const auto copy = [&](LineFile::Extent line) {
                       file_.copy(line, out);
                       out << '\n';
                     };
                     for (const std::optional<Result>& result : results_) {
                       if (result) copy(result->line);
                     }
                     for (const auto& [id, line] : foreign_) copy(line);
                   });
}

}  // namespace aicsim
