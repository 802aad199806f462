#include "batch/sweep/results.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "io/files.h"
#include "io/log.h"
#include "io/whole_file.h"
#include "report/json/report_json.h"

namespace aicsim {
namespace {

// Whether a line was cut off while it was written. A kill leaves the start of a line, and a power cut may
// leave zeros.
bool is_torn(std::string_view line) {
  constexpr std::string_view kStart = R"({"target":)";
  return (line.starts_with(kStart) || kStart.starts_with(line) || line.starts_with('\0')) &&
         !Json::accept(line);
}

// Shortens a report that is too large for one line, as from a program that launches without end. The launches
// are dropped. The first finding of each kind is kept, so an earlier error still decides the status.
Report without_launches(const Report& report) {
  Report rest{.product = report.product, .program_exit = report.program_exit, .defines = report.defines};
  std::set<std::pair<Severity, FindingKind>> met;
  for (const Finding& finding : report.findings) {
    if (met.emplace(finding.severity, finding.kind).second) rest.findings.push_back(finding);
  }
  rest.findings.push_back(
      {.kind = FindingKind::Incomplete,
       .message = fmt::format("the report of {} launches is over the limit of {} bytes, and is left out",
                              report.launches.size(), kLargestTextFile)});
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
  file_.for_each_line([&](std::string_view line, LineFile::Extent extent) {
    ++number;
    if (line.empty() || line == "\r") return;
    try {
      take_line(JsonNode::parse(line, fmt::format("{}:{}", path().string(), number)), extent);
      torn_end.reset();
    } catch (Fault& fault) {
      fault.finding().fix = "--out takes a new file, or one that `aicsim sweep` wrote";
      if (!is_torn(line)) throw;
      torn_end = extent.offset;
    }
  });
  if (torn_end) file_.cut_at(*torn_end);
}

void SweepResults::take_line(const JsonNode& line, LineFile::Extent extent) {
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
    accept_line(position->second, line, extent);
}

void SweepResults::accept_line(size_t position, const JsonNode& line, LineFile::Extent extent) {
  BatchPoint point = plan_[position].point;
  point.product = line.at("product").string();
  point.report = parse_report(line.at("report"));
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
  const BatchPoint& point = finished.point;
  Json line = json_of(point);
  line["id"] = plan_[position].id;
  line["inputs"] = inputs_.of_finished(finished.dependencies);
  line["depends_on"] = json_of(finished.dependencies);
  std::string text = json_line(line);
  if (text.size() > kLargestTextFile) {
    line["report"] = json_of(without_launches(point.report));
    text = json_line(line);
  }
  // The line is parsed again, so that a new result gives the same summary as one read from an earlier sweep.
  accept_line(position, JsonNode::parse(text, path().string()), file_.append(text));
}

void SweepResults::add_from(const SweepResults& other, Shard shard) {
  for (const size_t position : missing()) {
    const std::optional<Result>& result = other.results_[position];
    if (!result || !shard.holds(position)) continue;
    results_[position] = {file_.append(other.file_.read(result->line)), result->row};
  }
}

void SweepResults::put_in_order() const {
  // write_whole_file() replaces a regular file, but writes straight through a symbolic link, which would
  // destroy the lines still to be read. So a link is resolved first.
  write_whole_file(std::filesystem::is_symlink(path()) ? std::filesystem::canonical(path()) : path(),
                   [&](std::ostream& out) {
                     for (const std::optional<Result>& result : results_) {
                       if (result) out << file_.read(result->line) << '\n';
                     }
                     for (const auto& [id, line] : foreign_) out << file_.read(line) << '\n';
                   });
}

}  // namespace aicsim
