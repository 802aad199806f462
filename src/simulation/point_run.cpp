#include "simulation/point_run.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "report/report_json.h"
#include "report/text.h"
#include "simulation/exceptions.h"
#include "simulation/log.h"
#include "simulation/point_values.h"
#include "simulation/simulate.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr off_t kOutputKept = 16 << 20;
constexpr size_t kSetupOutputShown = 2000;
constexpr int kCannotExecute = 127;  // as the shell has it

void redirect(int output, int errors) {
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
}

void run_setup(const std::string& command, const Point::Values& values, const RunRequest& request) {
  const MemoryFile output;
  const auto run_shell = [&] {
    for (auto [name, value] : values) {
      std::ranges::replace(name, '.', '_');  // a shell drops variables with a dot in their name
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

// A launch file's data lies beside it, so it is private only if the file is reached from the current folder.
fs::path relative_if_inside(const fs::path& target) {
  const fs::path relative = target.lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? target : relative;
}

Report run_point(const Batch& batch, const Point& point, const FolderMirror& mirror, const fs::path& root) {
  try {
    RunRequest request = batch.common;
    request.program.inputs = {relative_if_inside(point.target)};
    request.program.product = point.product.empty() ? std::nullopt : std::optional(point.product);
    apply_values(point.values, request.program);
    request.folder = mirror.create(root);
    if (batch.setup) run_setup(*batch.setup, point.values, request);
    return simulate(request);
  } catch (...) {
    return {.findings = {current_finding()}};
  }
}

}  // namespace

PointRun::PointRun(const Batch& batch, const FolderMirror& mirror, Point point)
    : point_(std::move(point)),
      process_({.body = [&] { work(batch, mirror); },
                .tidy_up =
                    [this] {
                      std::error_code ignored;
                      fs::remove_all(root_.path(), ignored);
                    }}) {}

void PointRun::work(const Batch& batch, const FolderMirror& mirror) const {
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  redirect(logs_info() ? output_.descriptor() : nothing, errors_.descriptor());
  if (!report_.append(report_document(run_point(batch, point_, mirror, root_.path())))) _exit(EXIT_FAILURE);
}

void PointRun::shed_output() const {
  output_.keep_last(kOutputKept);
  errors_.keep_last(kOutputKept);
}

Point PointRun::finish() {
  const ChildEnd end = process_.wait();
  const std::string errors = errors_.last(kOutputKept);
  point_.last_words = last_line(errors);
  if (const std::string output = output_.last(kOutputKept) + errors; !output.empty()) {
    std::string label = point_.target + (point_.product.empty() ? "" : " on " + point_.product);
    for (const auto& [name, value] : point_.values) label += fmt::format(" {}={}", name, value);
    log_info(fmt::format("output of {}:\n{}", label, output));
  }
  if (end.exit_status == 0) {
    point_.report = parse_report(JsonNode::parse(report_.text(), point_.target));
  } else if (!end.exit_status && end.signal == kCompileTimeoutSignal) {
    point_.report.findings.push_back(
        {.kind = FindingKind::Timeout, .message = "compiling was still under way at --compile-timeout"});
  } else {
    point_.report.findings.push_back(
        {.kind = FindingKind::Incomplete,
         .message = fmt::format("the point's process ended with {}", to_string(end))});
  }
  return point_;
}

}  // namespace aicsim
