#include "support/workspace.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "report/json/report_json.h"

namespace aicsim::test {
namespace fs = std::filesystem;
namespace {

constexpr const char* kReportFile = "report.json";

// All tests share one cache, and so one precompiled header.
CommandResult run_in(const fs::path& folder, Words words) {
  return run_command(
      {.arguments = std::move(words),
       .folder = folder,
       .environment = {fmt::format("AICSIM_CACHE={}", (build_folder() / "cache").string()),
                       fmt::format("PATH={}:{}", (build_folder() / "bin").string(), std::getenv("PATH"))}});
}

CommandResult run_with_report(const Workspace& workspace, const char* command, Words words) {
  fs::remove(workspace / kReportFile);
  words.insert(words.begin(), {command, "--report", kReportFile});
  CommandResult result = workspace.aicsim(std::move(words));
  if (!fs::exists(workspace / kReportFile)) {
    throw std::runtime_error(fmt::format("no report; exit status {}: {}", result.status, result.errors));
  }
  return result;
}

}  // namespace

const Finding& Outcome::error() const {
  const auto found = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
  if (found == report.findings.end()) throw std::runtime_error("the run found no error: " + errors);
  return *found;
}

CommandResult Workspace::aicsim(Words words) const {
  words.insert(words.begin(), build_folder() / "bin/aicsim");
  return run_in(path(), std::move(words));
}

Outcome Workspace::run(Words words) const {
  return {run_with_report(*this, "run", std::move(words)),
          parse_report(JsonNode::read(path() / kReportFile))};
}

Comparison Workspace::compare(Words words) const {
  Comparison comparison{run_with_report(*this, "compare", std::move(words))};
  for (const JsonNode& node : JsonNode::read(path() / kReportFile).list())
    comparison.points.push_back(parse_batch_point(node));
  return comparison;
}

CommandResult Workspace::shell(const std::string& script) const {
  return run_in(path(), {"sh", "-c", script});
}

std::string Workspace::read(const fs::path& name) const { return read_file(path() / name); }

int line_of(std::string_view source, std::string_view marker) {
  const size_t found = source.find(marker);
  if (found == std::string_view::npos) throw std::invalid_argument(fmt::format("no line holds {}", marker));
  return 1 + static_cast<int>(std::ranges::count(source.substr(0, found), '\n'));
}

}  // namespace aicsim::test
