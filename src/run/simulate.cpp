#include "run/simulate.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "io/log.h"
#include "report/model/quoted_source.h"
#include "run/output_path.h"
#include "run/run_job.h"
#include "session/exceptions.h"

namespace aicsim {
namespace {

BuiltPlugin build_in_time(const RunTarget& target, const RunRequest& request) {
  if (!request.compile_timeout_seconds) return target.build();
  struct Alarm {
    ~Alarm() { alarm(0); }
  } const until_built;
  std::signal(kCompileTimeoutSignal, SIG_DFL);
  alarm(static_cast<unsigned>(std::ceil(*request.compile_timeout_seconds)));
  return target.build();
}

// If the target is an operator project, runs its tiling function, after which the target is the operator's
// kernel. Returns false if the tiling function failed.
bool run_tiling(RunRequest request, RunTarget& target, Report& report) {
  if (!target.awaits_tiling()) return true;
  request.trace.reset();
  request.make_observers = nullptr;
  request.trap = nullptr;
  const BuiltPlugin built = build_in_time(target, request);
  std::ranges::copy(built.warnings, std::back_inserter(report.findings));
  RunJob job(request, target, built);
  job.isolated().run(job, report);
  report.program_exit.reset();
  if (report.status() != Status::Ok) return false;
  target.adopt_tiling(report);
  return true;
}

void build_and_run(const RunRequest& request, Report& report) {
  if (request.trace) require_writable(request.trace->file, request.program.inputs);
  RunTarget target(request.program, request.folder);
  report.product = target.product_summary();
  report.defines = target.defines();
  if (target.is_launch_file() && !request.arguments.empty()) {
    throw Fault(FindingKind::BadInput, "{}: a launch file has no main to take the arguments after --",
                request.program.inputs.front().string());
  }
  if (!run_tiling(request, target, report)) return;
  const BuiltPlugin built = build_in_time(target, request);
  std::ranges::move(build_warnings(built), std::back_inserter(report.findings));
  log_info(fmt::format("running {} on {}", built.file.string(), target.product().soc));
  RunJob job(request, target, built);
  job.isolated().run(job, report);
  quote_compiled_lines(built, report);
}

}  // namespace

void quote_compiled_lines(const BuiltPlugin& built, Report& report) {
  SourceLines source;
  for (const auto& [file, text] : built.texts) source.provide(file, text);
  report.source = quote_source(report.launches, source);
}

Report simulate(const RunRequest& request) {
  Report report;
  try {
    build_and_run(request, report);
  } catch (...) {
    std::ranges::move(current_findings(), std::back_inserter(report.findings));
  }
  // With --timing-only no results are computed, so the program's own check of them says nothing.
  if (request.timing_only && report.program_exit && !report.launches.empty()) report.program_exit = 0;
  if (report.program_exit && report.launches.empty()) {
    report.findings.push_back({.severity = Severity::Warning,
                               .kind = FindingKind::InvalidArgument,
                               .message = "the program ended without launching a kernel"});
  }
  return report;
}

void simulate_in_this_process(const RunRequest& request) {
  RunTarget target(request.program, request.folder);
  Report unused;
  run_tiling(request, target,
             unused);  // If the tiling function fails, the debugger gets that function to run.
  RunJob job(request, target, target.build());
  job.isolated().run_in_this_process(job);
}

}  // namespace aicsim
