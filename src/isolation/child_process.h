// Runs a function in a child process that leaves no process behind. A third process, the keeper, stands
// between the caller and the child:
//
//   caller ── keeper ── child ── whatever the child starts
//
// The keeper enforces the time limit and adopts orphans. When the child ends, or the caller dies in any way,
// the keeper kills every process that remains and tidies up.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <optional>
#include <string>

#include "isolation/shared_value.h"

namespace aicsim {

// This signal tells a child that its time is up. It is repeated until the grace is over, and then the child
// is killed.
inline constexpr int kTimeoutSignal = SIGXCPU;
inline constexpr auto kTimeoutRepeat = std::chrono::milliseconds(5);
inline constexpr auto kGraceAfterTimeout = std::chrono::seconds(1);

struct ChildWork {
  std::function<void()> body;  // If it returns, the exit status is 0. If it throws, the child aborts.
  std::optional<double> timeout_seconds;
  std::function<void()> tidy_up;  // Runs in the keeper, once the child and its descendants are gone.
};

struct ChildEnd {
  std::optional<int> exit_status;  // Empty if a signal ended the child.
  int signal = SIGKILL;
  bool timed_out = false;
};

// Returns text such as "exit status 3" or "signal SIGKILL".
std::string to_string(const ChildEnd& end);

class ChildProcess {
 public:
  explicit ChildProcess(const ChildWork& work);
  // Ends the child if it is still running.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  ChildEnd wait();

  // Returns a descriptor on which poll() reports an event once wait() would not block.
  [[nodiscard]] int descriptor() const { return keeper_pipe_; }

 private:
  SharedValue<ChildEnd> end_;
  pid_t keeper_ = 0;
  int keeper_pipe_ = -1;  // A pipe's read end. Only the keeper holds the write end.
};

}  // namespace aicsim
