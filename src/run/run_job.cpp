#include "run/run_job.h"

#include <cerrno>

#include "analysis/results/nan_trail.h"

namespace aicsim {

IsolatedSession RunJob::isolated() const {
  using Form = DataPathOptions::Form;
  // Under a debugger, a kernel's code must not run ahead of its simulated core, nor memory lag behind it.
  const bool is_debugged = request_.trap != nullptr;
  const Form form = request_.timing_only ? Form::Skipping : is_debugged ? Form::Immediate : Form::Batched;
  SessionOptions options{.device = {{form, request_.threads}, is_debugged, request_.fresh_memory},
                         .check = request_.check};
  options.program = request_.program.inputs.front();
  // A launch file gets no search for the first NaN, since its expected outputs say whether a NaN matters.
  if (!target_.is_launch_file())
    options.nan_search_budget = request_.traces_nan ? Bytes{INT64_MAX} : NanTrail::kUsualBudget;
  return {target_.product(), options, built_, request_.folder, request_.timeout_seconds, request_.trap};
}

void RunJob::prepare(Session& session) {
  // This process runs the user's program, so glibc's variables for the program's name must not say aicsim.
  name_ = request_.program.inputs.front();
  program_invocation_name = name_.data();
  program_invocation_short_name = name_.data() + (name_.rfind('/') + 1);
  Device& device = session.device();
  if (request_.advise) advisor_.emplace(device, session.checkers());
  if (const std::optional<TraceRequest>& trace = request_.trace)
    device.attach(
        trace_.emplace(trace->file, device.product(), device.sites(), device.findings(), trace->selection));
  if (request_.make_observers) observers_ = request_.make_observers(device, built_);
  for (const std::unique_ptr<Observer>& observer : observers_) device.attach(*observer);
}

int RunJob::run(Module& module) {
  if (target_.is_launch_file()) {
    request_.launch ? request_.launch(module) : target_.run_launch_file(built_, module);
    return EXIT_SUCCESS;
  }
  std::vector<std::string> arguments = request_.arguments;
  arguments.insert(arguments.begin(), request_.program.inputs.front());
  return module.run_main(std::move(arguments));
}

std::vector<std::optional<LaunchAdvice>> RunJob::finish(Findings& findings) {
  try {
    if (trace_ && !std::exchange(is_trace_finished_, true)) trace_->finish();
  } catch (const Fault& fault) {
    findings.add(fault.finding());
  }
  return advisor_ ? advisor_->advice() : std::vector<std::optional<LaunchAdvice>>();
}

void RunJob::tidy_up() {
  if (request_.trace) end_cut_off_trace(request_.trace->file);
}

}  // namespace aicsim
