#include "isolation/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <vector>

#include "diag/finding.h"

namespace aicsim {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kCallerGoneSignal = SIGUSR1;

[[noreturn]] void fail_to_start() {
  throw Fault(FindingKind::Incomplete, "cannot start a process: {}", std::strerror(errno));
}

// Waits for the child to end or the caller to go. Returns the signal that says so, or -1 at the deadline.
int await_signal(Clock::time_point deadline) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, kCallerGoneSignal);
  const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration::zero());
  const timespec limit{.tv_sec = left.count() / std::nano::den, .tv_nsec = left.count() % std::nano::den};
  return sigtimedwait(&awaited, nullptr, &limit);
}

ChildEnd supervise(pid_t child, std::optional<double> timeout_seconds) {
  Clock::time_point deadline = Clock::time_point::max();
  if (timeout_seconds) {
    deadline = Clock::now() +
               std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(*timeout_seconds));
  }
  ChildEnd end;
  const Clock::time_point time_limit = deadline;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    if (await_signal(deadline) == kCallerGoneSignal) return end;
    if (Clock::now() < deadline) continue;
    kill(child, end.timed_out && Clock::now() - time_limit > kGraceAfterTimeout ? SIGKILL : kTimeoutSignal);
    end.timed_out = true;
    deadline = Clock::now() + kTimeoutRepeat;
  }
  if (WIFEXITED(status)) end.exit_status = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) end.signal = WTERMSIG(status);
  return end;
}

// Runs in the keeper, the process between the caller and the child. The keeper is a subreaper, so it inherits
// the children of each process that it kills, and it goes on until it has none.
void kill_descendants() {
  while (true) {
    std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
    const std::vector<pid_t> children{std::istream_iterator<pid_t>(list), {}};
    if (children.empty()) return;
    for (const pid_t child : children) kill(child, SIGKILL);
    for (const pid_t child : children) waitpid(child, nullptr, 0);
  }
}

// This is the whole life of the keeper. It is noexcept so that no exception unwinds into the frames that the
// fork copied from the caller.
[[noreturn]] void run_keeper(const ChildWork& work, pid_t caller, int keeper_pipe, ChildEnd& end) noexcept {
  // The keeper blocks every signal, because it must outlive a caller and a child that Ctrl-C kills.
  sigset_t all;
  sigset_t callers_mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &callers_mask);
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, kCallerGoneSignal);

  const pid_t child = getppid() == caller ? fork() : -1;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(keeper_pipe);
    sigprocmask(SIG_SETMASK, &callers_mask, nullptr);
    work.body();
    std::fflush(nullptr);
    _exit(0);
  }
  if (child > 0) end = supervise(child, work.timeout_seconds);
  kill_descendants();
  if (work.tidy_up) work.tidy_up();
  _exit(0);
}

}  // namespace

std::string to_string(const ChildEnd& end) {
  if (end.exit_status) return fmt::format("exit status {}", *end.exit_status);
#if __GLIBC_PREREQ(2, 32)
  if (const char* name = sigabbrev_np(end.signal)) return fmt::format("signal SIG{}", name);
#endif
  return fmt::format("signal {}", end.signal);
}

ChildProcess::ChildProcess(const ChildWork& work) {
  std::fflush(nullptr);  // Otherwise the child would write the buffered output a second time.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start();
  const pid_t caller = getpid();
  keeper_ = fork();
  if (keeper_ == 0) run_keeper(work, caller, ends[1], *end_);
  close(ends[1]);
  keeper_pipe_ = ends[0];
  if (keeper_ < 0) {
    close(keeper_pipe_);
    fail_to_start();
  }
}

ChildProcess::~ChildProcess() {
  if (keeper_ != 0) kill(keeper_, kCallerGoneSignal);
  wait();
  close(keeper_pipe_);
}

ChildEnd ChildProcess::wait() {
  if (keeper_ != 0) TEMP_FAILURE_RETRY(waitpid(keeper_, nullptr, 0));
  keeper_ = 0;
  return *end_;
}

}  // namespace aicsim
