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
constexpr char kAdvice = 'A';
constexpr char kRest = 'R';

// If a write fails, the child has no way left to report, so it dies of a signal to fail the run.
void give_up_reporting() { std::raise(SIGPIPE); }

}  // namespace

void Journal::take_over() { writer_ = getpid(); }

void Journal::clear() const {
  file_.clear();
  launches_.clear();
}

void Journal::add(const LaunchSummary& launch) const {
  if (getpid() == writer_ && !launches_.send(launch)) give_up_reporting();
}

void Journal::add(const Finding& finding, size_t index) const {
  Json entry = json_of(finding);
  entry["index"] = index;
  write(kFinding, json_line(entry));
}

void Journal::add_clue(const Finding& clue) const { write(kClue, json_line(json_of(clue))); }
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
  if (getpid() == writer_ && !file_.append(tag + json + '\n')) give_up_reporting();
}

Journal::Ending Journal::read_into(Report& report) const {
  take_launches(report);
  Ending ending;
  std::map<size_t, LaunchAdvice> advice;  // by launch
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
    if (line.front() == kAdvice) advice[entry.at("launch").integer()] = parse_launch_advice(entry);
    if (line.front() == kRest) {
      Report rest = parse_report(entry);
      report.findings = std::move(rest.findings);
      report.program_exit = rest.program_exit;
      ending.is_closed = true;
    }
  }
  if (advice.empty()) return ending;
  report.launches.edit([&](size_t index, LaunchSummary& launch) {
    if (auto its_advice = advice.extract(index)) launch.advice = std::move(its_advice.mapped());
  });
  return ending;
}

}  // namespace aicsim
