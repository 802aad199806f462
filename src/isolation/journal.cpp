#include "isolation/journal.h"

#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

#include "report/json/report_json.h"

namespace aicsim {
namespace {

// Each entry is one line, made of one of these letters and then JSON.
constexpr char kFinding = 'F';
constexpr char kClue = 'C';
constexpr char kLaunch = 'L';
constexpr char kAdvice = 'A';
constexpr char kRest = 'R';

}  // namespace

void Journal::take_over() { writer_ = getpid(); }

void Journal::add(const Finding& finding, size_t index) const {
  Json entry = json_of(finding);
  entry["index"] = index;
  write(kFinding, json_line(entry));
}

void Journal::add_clue(const Finding& clue) const { write(kClue, json_line(json_of(clue))); }
void Journal::add(const LaunchSummary& launch) const { write(kLaunch, json_line(json_of(launch))); }
void Journal::close(const Report& rest) const { write(kRest, json_line(json_of(rest))); }

void Journal::add(const std::vector<std::optional<LaunchAdvice>>& advice) const {
  for (size_t launch = 0; launch < advice.size(); ++launch) {
    const std::optional<LaunchAdvice>& its_advice = advice[launch];
    if (!its_advice) continue;
    Json entry = json_of(*its_advice);
    entry["launch"] = launch;
    write(kAdvice, json_line(entry));
  }
}

void Journal::write(char tag, const std::string& json) const {
  // If the write fails, the child has no way left to report, so it dies of a signal to fail the run.
  if (getpid() == writer_ && !file_.append(tag + json + '\n')) std::raise(SIGPIPE);
}

Journal::Ending Journal::read_into(Report& report) const {
  Ending ending;
  std::istringstream lines(file_.text());
  // A last line with no newline was cut off by the child's death, and is left out.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    const JsonNode entry = JsonNode::parse(std::string_view(line).substr(1), "the run's journal");
    if (line.front() == kFinding) {
      const auto index = static_cast<size_t>(entry.at("index").integer());
      if (index == report.findings.size()) report.findings.emplace_back();
      report.findings.at(index) = parse_finding(entry);
    }
    if (line.front() == kClue) ending.clue = parse_finding(entry);
    if (line.front() == kLaunch) report.launches.push_back(parse_launch_summary(entry));
    if (line.front() == kAdvice) {
      report.launches.at(entry.at("launch").integer()).advice = parse_launch_advice(entry);
    }
    if (line.front() == kRest) {
      Report rest = parse_report(entry);
      report.findings = std::move(rest.findings);
      report.program_exit = rest.program_exit;
      ending.is_closed = true;
    }
  }
  return ending;
}

}  // namespace aicsim
