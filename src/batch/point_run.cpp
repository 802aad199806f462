#include "batch/point_run.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "batch/point_values.h"
#include "io/log.h"
#include "isolation/mirror/file_tracer.h"
#include "isolation/mirror/folder_mirror.h"
#include "isolation/mirror/private_paths.h"
#include "report/json/report_file.h"
#include "report/text/text.h"
#include "run/simulate.h"
#include "session/exceptions.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr off_t kOutputKept = 16 << 20;
constexpr size_t kSetupOutputShown = 2000;
constexpr int kCannotExecute = 127;  // the shell's exit status for a command that cannot be run

void redirect(int output, int errors) {
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
}

void run_setup(const std::string& command, const PointValues& values, const RunRequest& request) {
  const MemoryFile output;
  const auto run_shell = [&] {
    for (auto [name, value] : values) {
      std::ranges::replace(name, '.', '_');  // A shell drops variables that have a dot in their name.
      setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
    }
    redirect(output.descriptor(), output.descriptor());
    if (chdir(request.folder.c_str()) == 0) execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(kCannotExecute);
  };
  const ChildEnd end = ChildProcess({.body = run_shell, .timeout_seconds = request.timeout_seconds}).wait();
  if (end.timed_out) throw Fault(FindingKind::Timeout, "--setup was still running at the time limit");
  std::string text = output.text();
  std::fputs(text.c_str(), stdout);
  if (end.exit_status == 0) return;
  text.erase(text.find_last_not_of('\n') + 1);
  text.erase(0, text.size() - std::min(text.size(), kSetupOutputShown));
  throw Fault(FindingKind::BadInput, "--setup ended with {}{}{}", to_string(end), text.empty() ? "" : ":\n",
              text);
}

// Makes a path inside the current folder relative, so that the compiler's messages and the report name the
// sources as the user would.
fs::path relative_if_inside(const fs::path& target) {
  const fs::path relative = target.lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? target : relative;
}

Report run_point(const Batch& batch, const BatchPoint& point, const fs::path& folder) {
  try {
    if (point.is_saved) return StoredReports::read(point.target).report();
    RunRequest request = batch.common;
    request.program.inputs = {relative_if_inside(point.target)};
    request.program.product = point.product.empty() ? std::nullopt : std::optional(point.product);
    apply_values(point.values, request.program);
    request.folder = folder;
    if (batch.setup) run_setup(*batch.setup, point.values, request);
    return simulate(request);
  } catch (...) {
    return {.findings = {current_finding()}};
  }
}

Report report_of_lost_point(const ChildEnd& end) {
  if (!end.exit_status && end.signal == kCompileTimeoutSignal) {
    return {.findings = {{.kind = FindingKind::Timeout,
                          .message = "compiling was still under way at --compile-timeout"}}};
  }
  return {.findings = {{.kind = FindingKind::Incomplete,
                        .message = fmt::format("the point's process ended with {}", to_string(end))}}};
}

// Runs a point, which is one simulation of a sweep or comparison, with its file system calls traced. The
// calls are redirected to a private mirror of the user's files, and the files used are logged, so that a
// later sweep can tell whether the result still holds.
class MirroredRun : FileCallListener {
 public:
  MirroredRun(const fs::path& scratch, const OwnFiles& own)
      : mirror_(scratch, fs::current_path(), own),
        log_(fs::current_path(), own),
        guests_log_(fs::current_path(), own, DependencyLog::Listing::AnyName),
        tools_log_(fs::current_path(), own) {}

  // Returns the report without its launches, which go to `launches`.
  Report run(const Batch& batch, const BatchPoint& point, const LaunchChannel& launches) {
    const MemoryFile document;
    const MemoryFile saves;
    const auto work = [&] {
      use_private_paths(mirror_.root(), saves);
      setenv("PWD", mirror_.folder().c_str(), /*overwrite=*/1);
      Report whole = run_point(batch, point, mirror_.folder());
      for (const LaunchSummary& launch : std::exchange(whole.launches, {})) {
        if (!launches.send(launch, mirror_.root().native())) _exit(EXIT_FAILURE);
      }
      if (!document.append(json_line(json_of(whole)))) _exit(EXIT_FAILURE);
    };
    const ChildEnd end = trace_file_calls(work, *this);
    // The mirror's path differs from run to run, so it is removed from the report to name the original files.
    const std::string text = boost::erase_all_copy(document.text(), mirror_.root().string());
    Report report =
        end.exit_status == 0 ? parse_report(JsonNode::parse(text, point.target)) : report_of_lost_point(end);

    log_.add(guests_log_);
    // Saving a tensor replaces the file, so the result does not depend on whether that file existed.
    std::istringstream saved(saves.text());
    for (std::string path; std::getline(saved, path, '\0');)
      log_.forget_search(boost::erase_first_copy(path, mirror_.root().string()));
    // A failed build depends on the files that the compiler looked for and did not find. For a good build
    // those searches are left out, so that the dependencies are the same whether or not the build came from
    // the cache.
    const bool has_run = report.program_exit || launches.has_carried_any();
    if (end.exit_status != 0 || (has_tool_failed_ && !has_run)) log_.add(tools_log_);
    log_.add_other_reads(tools_log_);
    return report;
  }

  [[nodiscard]] Dependencies dependencies() const { return log_.dependencies(); }

 private:
  CallPlan before_call(const FileCall& call, Caller caller) override {
    if (caller == Caller::Guest) return mirror_.prepare(call, /*is_guest=*/true, guests_log_);
    if (caller == Caller::Tool) return mirror_.prepare(call, /*is_guest=*/false, tools_log_);
    CallPlan plan = mirror_.prepare(call, /*is_guest=*/false, log_);
    // The build cache may trust a source by its date without opening it, so a stat of a file counts as a
    // read.
    std::error_code missing;
    if (call.use == FileUse::Look && !plan.path && !is_within(call.path, mirror_.root()) &&
        fs::is_regular_file(call.path, missing))
      log_.note(Dependency::Kind::Read, call.path);
    return plan;
  }
  void after_call() override { mirror_.finish_call(); }
  void on_tool_failure() override { has_tool_failed_ = true; }

  FolderMirror mirror_;
  DependencyLog log_;         // the files that aicsim used; the two logs below are added to it at the end
  DependencyLog guests_log_;  // the files that the user's program and --setup used
  DependencyLog tools_log_;   // the files that the compiler used
  bool has_tool_failed_ = false;
};

}  // namespace

PointRun::PointRun(const Batch& batch, const OwnFiles& own, BatchPoint point)
    : point_(std::move(point)),
      process_({.body = [&] { work(batch, own); }, .tidy_up = [this] { remove_mirror(scratch_.path()); }}) {}

void PointRun::work(const Batch& batch, const OwnFiles& own) const {
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  redirect(logs_info() ? output_.descriptor() : nothing, errors_.descriptor());
  std::optional<MirroredRun> run;
  Report report;
  try {
    report = run.emplace(scratch_.path(), own).run(batch, point_, launches_);
  } catch (...) {
    report.findings = {current_finding()};
  }
  const Dependencies dependencies = run ? run->dependencies() : Dependencies();
  Json outcome{{"report", json_of(report)}, {"depends_on", json_of(dependencies)}, {"stamps", Json::array()}};
  for (const auto& [dependency, stamp] : dependencies) outcome["stamps"].push_back(stamp);
  if (!outcome_.append(json_line(outcome))) _exit(EXIT_FAILURE);
}

void PointRun::drain() {
  launches_.receive(point_.report.launches);
  output_.keep_last(kOutputKept);
  errors_.keep_last(kOutputKept);
}

FinishedPoint PointRun::finish() {
  const ChildEnd end = process_.wait();
  drain();
  const std::string errors = errors_.last(kOutputKept);
  point_.last_error_line = last_line(errors);
  if (const std::string output = output_.last(kOutputKept) + errors; !output.empty()) {
    std::string label = point_.target + (point_.product.empty() ? "" : " on " + point_.product);
    for (const auto& [name, value] : point_.values) label += fmt::format(" {}={}", name, value);
    log_info(fmt::format("output of {}:\n{}", label, output));
  }
  FinishedPoint finished{point_};
  if (end.exit_status != 0) {
    finished.point.report = report_of_lost_point(end);
    return finished;
  }
  const JsonNode outcome = JsonNode::parse(outcome_.text(), point_.target);
  finished.point.report = parse_report(outcome.at("report"));
  finished.point.report.launches = std::move(point_.report.launches);
  const std::vector<JsonNode> stamps = outcome.at("stamps").list();
  for (size_t i = 0; const Dependency& dependency : parse_dependencies(outcome.at("depends_on")))
    finished.dependencies[dependency] = stamps.at(i++).string();
  return finished;
}

}  // namespace aicsim
