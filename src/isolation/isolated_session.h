// A Session in a child process, so that the user's code can crash or hang and aicsim still reports. The child
// sends each finding and launch to its parent as it arises, and records where it stood if a signal stops it.
#pragma once

#include "isolation/error_trap.h"
#include "session/session.h"

namespace aicsim {

// What to do with the child's Session.
class SessionJob {
 public:
  virtual ~SessionJob() = default;

  // Attaches observers. It is called before the child loads the user's code or changes folder.
  virtual void prepare(Session& session) = 0;
  // Runs the user's code and returns its exit status. Throws the Fault that ends it.
  virtual int run(Module& module) = 0;
  // Is called after run(), even after a Fault. Returns the advice for each launch, if there is any.
  virtual std::vector<std::optional<LaunchAdvice>> finish(Findings& findings) = 0;
  // Is called in another process once the child is gone, however it ended.
  virtual void tidy_up() = 0;
};

struct IsolatedSession {
  const Product& product;
  SessionOptions options;  // The child sets the listener.
  const BuiltPlugin& plugin;
  std::filesystem::path folder;  // The current folder of the user's code.
  std::optional<double> timeout_seconds;
  ErrorTrap* trap = nullptr;

  // Does the job in a child process, and adds its launches, findings and exit status to `report`.
  void run(SessionJob& job, Report& report) const;
  // Does the child's part in this process and exits, for a debugger that would not follow a fork.
  [[noreturn]] void run_in_this_process(SessionJob& job) const;
};

}  // namespace aicsim
