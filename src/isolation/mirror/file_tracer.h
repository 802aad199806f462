// Runs work in a child process, and hears of each file call of that process and of all that it starts, just
// before the kernel carries the call out. A seccomp filter picks the calls and ptrace stops at them, so other
// calls run at full speed. Neither needs a privilege, and static executables are covered too.
#pragma once

#include <functional>

#include "isolation/child_process.h"
#include "isolation/mirror/file_calls.h"

namespace aicsim {

enum class Caller : uint8_t {
  Work,   // the work's own process
  Tool,   // a program that the work runs with run_command, such as the compiler, and its descendants
  Guest,  // a process that the work forks, such as the user's program or --setup, and its descendants
};

class FileCallListener {
 public:
  virtual ~FileCallListener() = default;

  virtual CallPlan before_call(const FileCall& call, Caller caller) = 0;
  // If before_call() sets `runs_alone` in its result, other file calls wait until that system call has ended.
  // This is called at that moment.
  virtual void after_call() = 0;
  // Is called when a tool, such as the compiler, ends with a status other than 0.
  virtual void on_tool_failure() = 0;
};

// Runs `work` in a child process, and returns when that child has ended. Meanwhile it reaps any other child
// of the calling process too. The caller should exit afterwards, because its exit kills whatever the work
// left running. Throws if the system forbids tracing, and passes on the listener's exceptions.
ChildEnd trace_file_calls(const std::function<void()>& work, FileCallListener& listener);

}  // namespace aicsim
