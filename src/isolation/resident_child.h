// A child process that does many jobs, each in a new Session. It gives the same reports as an
// IsolatedSession, but saves that one's fork and the page faults after it, which cost a small launch about 6
// ms. A job that crashes or runs out of time ends the child, and the parent then reports on that job.
#pragma once

#include "isolation/child_process.h"
#include "isolation/isolated_session.h"
#include "isolation/journal.h"
#include "isolation/stop_record.h"

namespace aicsim {

class ResidentChild final : SessionListener {
 public:
  // Runs `body` in a child process, until that ends or `lifeline`, a socket, is closed at its other end.
  // Returns the report of the job that ended the child, if one did.
  std::optional<Report> supervise(const std::function<void()>& body, int lifeline);

  // Is called by `body`. Does the job in the current folder, and adds its launches and findings to `report`.
  void run(const IsolatedSession& setup, std::unique_ptr<SessionJob> job, Report& report);
  // Frees the last job's Session. That takes a while, so `body` does it once it has passed the report on.
  void tidy_up() { session_.reset(); }

 private:
  // What the parent needs to know about the child's current job, apart from `subject_`.
  struct Progress {
    bool is_in_job = false;
    CoreCounts cores;
    std::chrono::steady_clock::time_point deadline;
    StopRecord stop;
  };

  void begin_job(const IsolatedSession& setup, const Report& report);
  // Returns the job's exit status, or nothing after a fault.
  std::optional<int> run_user_code(const IsolatedSession& setup, SessionJob& job);
  [[noreturn]] void leave_job_to_parent();
  [[nodiscard]] Report report_of_last_job(ChildEnd end) const;

  void on_finding(const Finding& finding, size_t index) override { journal_.add(finding, index); }
  void on_launch(const LaunchSummary& launch) override { launches_.push_back(launch); }
  void on_clue(const Finding& /*clue*/) override {}
  void on_stray_exit(int /*status*/) override {}

  SharedValue<Progress> progress_;
  MemoryFile subject_;  // The job's plugin, and its report as it stood before the job, as JSON.
  Journal journal_;
  std::optional<Session> session_;
  std::vector<LaunchSummary> launches_;
};

}  // namespace aicsim
