#include "isolation/isolated_session.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "isolation/journal.h"
#include "isolation/stop_finding.h"
#include "runtime/host_thread.h"
#include "session/exceptions.h"

namespace aicsim {
namespace {

[[noreturn]] void end_process(int status) {
  std::fflush(nullptr);
  _exit(status);
}

// The child's side of an IsolatedSession. It is made with `new` and never destroyed, so that an
// exception on its way to std::terminate cannot close the session and run the program's static destructors.
class SessionChild final : SessionListener {
 public:
  SessionChild(const IsolatedSession& setup, SessionJob& job, Journal& journal, StopRecord& stop)
      : setup_(setup), job_(job), journal_(journal), stop_(stop) {}

  [[noreturn]] void run() {
    journal_.take_over();
    // What the program printed before a crash is often the best clue, so it must not sit in a buffer.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    open_session();
    record_stops(stop_, *session_, [this](const Fault& fault) { fail(fault); });
    // The C library runs exit handlers newest first, and this handler ends the process. So the handlers
    // inherited from the parent never run in the child.
    on_exit(run_programs_exit_handlers, &*session_);
    // Only Faults are caught. Any other exception is a crash, and goes on to std::terminate.
    try {
      Module& module = session_->load(setup_.plugin);
      const HostThread thread(module);
      finish(job_.run(module));
      std::exit(EXIT_SUCCESS);
    } catch (const Fault& fault) {
      fail(fault);
    }
  }

 private:
  void open_session() {
    SessionOptions options = setup_.options;
    options.listener = this;
    try {
      session_.emplace(setup_.product, options);
      if (setup_.trap != nullptr) setup_.trap->watch(session_->device());
      job_.prepare(*session_);
      std::filesystem::current_path(setup_.folder);
    } catch (...) {
      journal_.close({.findings = {current_finding()}});
      end_process(EXIT_FAILURE);
    }
  }

  // Runs the user's exit handlers, which are still due if the program has no main, or if a library called the
  // C library's own exit().
  static void run_programs_exit_handlers(int status, void* session) {
    for (Module& module : static_cast<Session*>(session)->modules()) module.run_exit_handlers();
    end_process(status);
  }

  [[noreturn]] void fail(const Fault& fault) {
    // The parent describes a crash from `stop_`, which holds the signal and the stack, unlike this Fault.
    const bool is_recorded = stop_.cause != StopCause::None && fault.finding().kind == FindingKind::Crash;
    if (!is_recorded) session_->device().findings().add(fault.finding());
    finish(std::nullopt);
    end_process(EXIT_FAILURE);
  }

  void finish(std::optional<int> program_exit) {
    Findings& findings = session_->device().findings();
    journal_.add(job_.finish(findings));
    journal_.close({.program_exit = program_exit, .findings = findings.all()});
  }

  void on_finding(const Finding& finding, size_t index) override {
    journal_.add(finding, index);
    if (setup_.trap != nullptr) setup_.trap->on_finding(finding);
  }
  void on_launch(const LaunchSummary& launch) override { journal_.add(launch); }
  void on_clue(const Finding& clue) override { journal_.add_clue(clue); }
  void on_stray_exit(int status) override { std::exit(status); }

  const IsolatedSession& setup_;
  SessionJob& job_;
  Journal& journal_;
  StopRecord& stop_;
  std::optional<Session> session_;
};

// A program that finds wrong results usually returns a failure, asserts or aborts.
bool has_failed_own_check(const Report& report) {
  return report.program_exit.value_or(0) != 0 ||
         std::ranges::any_of(report.findings, [](const Finding& finding) {
           return finding.kind == FindingKind::Crash || finding.kind == FindingKind::Assertion;
         });
}

}  // namespace

void IsolatedSession::run(SessionJob& job, Report& report) const {
  Journal journal;
  const SharedValue<StopRecord> stop;
  ChildProcess child({.body = [&] { (new SessionChild(*this, job, journal, *stop))->run(); },
                      .timeout_seconds = timeout_seconds,
                      .tidy_up = [&] { job.tidy_up(); }});
  constexpr int kPatienceMilliseconds = 50;
  for (pollfd ended{.fd = child.descriptor()};
       TEMP_FAILURE_RETRY(poll(&ended, 1, kPatienceMilliseconds)) == 0;)
    journal.take_launches(report);
  const ChildEnd end = child.wait();

  const std::vector<Finding> earlier = std::exchange(report.findings, {});
  const auto [closed, clue] = journal.read_into(report);
  report.findings.insert(report.findings.begin(), earlier.begin(), earlier.end());
  if (stop->cause != StopCause::None || !end.exit_status) {
    report.findings.push_back(stop_finding(*stop, end, plugin, product.cores));
  } else if (!closed) {
    report.program_exit = end.exit_status;  // The program called _exit, or called exit on another thread.
  }
  if (clue && has_failed_own_check(report) &&
      std::ranges::count(report.findings, clue->message, &Finding::message) == 0)
    report.findings.push_back(*clue);
}

void IsolatedSession::run_in_this_process(SessionJob& job) const {
  Journal journal;
  StopRecord stop;
  (new SessionChild(*this, job, journal, stop))->run();
}

}  // namespace aicsim
