#include "run/debugger.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "io/process.h"
#include "isolation/child_process.h"
#include "isolation/error_trap.h"
#include "run/simulate.h"

namespace aicsim {
namespace {

constexpr const char* kStopVariable = "AICSIM_GDB_STOP";

// Runs in the second aicsim, which gdb started. `stop_text`, from run_gdb, names the instruction to stop at.
[[noreturn]] void run_under_gdb(RunRequest request, const std::string& stop_text) {
  unsetenv(kStopVariable);
  ErrorTrap::Point point;
  std::istringstream(stop_text) >> point.launch >> point.core >> point.sequence >> point.line;
  ErrorTrap trap(ErrorTrap::Mode::Stop, point);
  request.trap = &trap;
  request.trace.reset();
  request.make_observers = nullptr;
  simulate_in_this_process(request);
}

// Starts gdb on this executable with this command line, and waits for it.
void run_gdb(const std::filesystem::path& gdb, const ErrorTrap::Point& point) {
  std::vector<std::string> words{gdb,      "-quiet",
                                 "-ex",    "run",
                                 "-ex",    "thread apply all backtrace",
                                 "--args", std::filesystem::read_symlink("/proc/self/exe")};
  std::ifstream own("/proc/self/cmdline");
  std::string word;
  for (std::getline(own, word, '\0'); std::getline(own, word, '\0');) words.push_back(word);
  const std::string stop_text =
      fmt::format("{} {} {} {}", point.launch, point.core, point.sequence, point.line);

  // While gdb runs, Ctrl-C must interrupt gdb's program and leave this process alone.
  const auto handler = std::signal(SIGINT, SIG_IGN);
  ChildProcess({.body = [&] {
    std::signal(SIGINT, SIG_DFL);
    setenv(kStopVariable, stop_text.c_str(), 1);
    execv(gdb.c_str(), c_strings(words).data());
    std::perror(gdb.c_str());
  }}).wait();
  std::signal(SIGINT, handler);
}

}  // namespace

Report debug(RunRequest request, const std::function<void(const Report&)>& show) {
  request.program.optimises = false;
  if (const char* stop_text = std::getenv(kStopVariable)) run_under_gdb(request, stop_text);

  const std::optional<std::filesystem::path> gdb = find_program("gdb");
  if (!gdb) {
    throw Fault(
        {.kind = FindingKind::Incomplete, .message = "--gdb cannot find gdb on PATH", .fix = "install gdb"});
  }
  const SharedValue<ErrorTrap::Point> point;
  ErrorTrap trap(ErrorTrap::Mode::Learn, *point);
  request.trap = &trap;
  Report report = simulate(request);
  show(report);
  const bool has_run =
      !report.launches.empty() || report.status() == Status::Ok || report.status() == Status::Fault;
  if (has_run) run_gdb(*gdb, *point);
  return report;
}

}  // namespace aicsim
