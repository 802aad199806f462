#include "isolation/resident_child.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <nlohmann/json.hpp>

#include "isolation/stop_finding.h"
#include "report/json/report_json.h"
#include "runtime/host_thread.h"

namespace aicsim {
namespace {

// Sends this process a signal after a delay, and then at an interval, for as long as the timer lives.
class SignalTimer {
 public:
  SignalTimer(int signal, std::chrono::nanoseconds delay, std::chrono::nanoseconds interval = {}) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = signal;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
      throw Fault(FindingKind::Incomplete, "cannot start a timer: {}", std::strerror(errno));
    const itimerspec times{.it_interval = as_timespec(interval), .it_value = as_timespec(delay)};
    timer_settime(timer_, 0, &times, nullptr);
  }
  ~SignalTimer() { timer_delete(timer_); }
  SignalTimer(const SignalTimer&) = delete;
  SignalTimer& operator=(const SignalTimer&) = delete;

 private:
  static timespec as_timespec(std::chrono::nanoseconds time) {
    return {.tv_sec = time.count() / std::nano::den, .tv_nsec = time.count() % std::nano::den};
  }

  timer_t timer_{};
};

}  // namespace

std::optional<Report> ResidentChild::supervise(const std::function<void()>& body, int lifeline) {
  *progress_ = {};
  ChildProcess child({.body = [&] {
    journal_.take_over();
    // What a kernel printed before a crash is often the best clue, so it must not sit in a buffer.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    body();
  }});
  std::array watched{pollfd{.fd = child.descriptor()}, pollfd{.fd = lifeline, .events = POLLRDHUP}};
  TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1));
  if (watched.back().revents != 0) return std::nullopt;
  const ChildEnd end = child.wait();
  return progress_->is_in_job ? std::optional(report_of_last_job(end)) : std::nullopt;
}

void ResidentChild::run(const IsolatedSession& setup, std::unique_ptr<SessionJob> job, Report& report) {
  SessionOptions options = setup.options;
  options.listener = this;
  job->prepare(session_.emplace(setup.product, options));
  begin_job(setup, report);
  report.program_exit = run_user_code(setup, *job);
  if (progress_->stop.cause != StopCause::None) leave_job_to_parent();

  Findings& findings = session_->device().findings();
  std::vector<std::optional<LaunchAdvice>> advice = job->finish(findings);
  for (size_t i = 0; i < std::min(advice.size(), launches_.size()); ++i)
    launches_[i].advice = std::move(advice[i]);
  for (const LaunchSummary& launch : launches_) report.launches.push_back(launch);
  std::ranges::copy(findings.all(), std::back_inserter(report.findings));
  stop_recording();
  progress_->is_in_job = false;
}

void ResidentChild::begin_job(const IsolatedSession& setup, const Report& report) {
  launches_.clear();
  journal_.clear();
  subject_.clear();
  const Json subject{
      {"plugin", setup.plugin.file}, {"user_files", setup.plugin.user_files}, {"report", json_of(report)}};
  if (!subject_.append(json_line(subject))) throw std::bad_alloc();
  *progress_ = {.is_in_job = true,
                .cores = setup.product.cores,
                .deadline = std::chrono::steady_clock::time_point::max()};
  record_stops(progress_->stop, *session_, [this](const Fault& fault) {
    session_->device().findings().add(fault.finding());
    leave_job_to_parent();
  });
}

std::optional<int> ResidentChild::run_user_code(const IsolatedSession& setup, SessionJob& job) {
  std::optional<SignalTimer> stopping;
  std::optional<SignalTimer> killing;
  try {
    if (setup.timeout_seconds) {
      const auto limit =
          std::chrono::ceil<std::chrono::nanoseconds>(std::chrono::duration<double>(*setup.timeout_seconds));
      progress_->deadline = std::chrono::steady_clock::now() + limit;
      stopping.emplace(kTimeoutSignal, limit, kTimeoutRepeat);
      killing.emplace(SIGKILL, limit + kGraceAfterTimeout);
    }
    Module& module = session_->load(setup.plugin);
    const HostThread thread(module);
    const int status = job.run(module);
    run_host_code([&] { return module.run_exit_handlers(), 0; });
    return status;
  } catch (const Fault& fault) {
    // The parent describes a crash from the record, which holds the signal and the stack, unlike this Fault.
    const bool is_recorded =
        progress_->stop.cause != StopCause::None && fault.finding().kind == FindingKind::Crash;
    if (!is_recorded) session_->device().findings().add(fault.finding());
  } catch (...) {
    std::terminate();  // Its handler records the exception as a crash.
  }
  return std::nullopt;
}

// The heap may be ruined, so the process cannot serve another job.
void ResidentChild::leave_job_to_parent() {
  for (const LaunchSummary& launch : launches_) journal_.add(launch);
  journal_.close({.findings = session_->device().findings().all()});
  std::fflush(nullptr);
  _exit(EXIT_FAILURE);
}

Report ResidentChild::report_of_last_job(ChildEnd end) const {
  const JsonNode subject = JsonNode::parse(subject_.text(), "the job's record");
  Report report = parse_report(subject.at("report"));
  const std::vector<Finding> earlier = std::exchange(report.findings, {});
  const bool is_closed = journal_.read_into(report).is_closed;
  report.findings.insert(report.findings.begin(), earlier.begin(), earlier.end());
  if (is_closed && progress_->stop.cause == StopCause::None) return report;

  BuiltPlugin plugin{.file = subject.at("plugin").string()};
  for (const JsonNode& file : subject.at("user_files").list()) plugin.user_files.push_back(file.string());
  end.timed_out = std::chrono::steady_clock::now() >= progress_->deadline;
  report.findings.push_back(stop_finding(progress_->stop, end, plugin, progress_->cores));
  return report;
}

}  // namespace aicsim
