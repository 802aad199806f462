// Records where a child process stood when it crashed or ran out of time. The child's heap may be ruined by
// then, so it only copies raw addresses into memory that it shares with its parent, and the parent turns
// those into lines. The child then tries to wind down the launch, so that the checkers hear of every
// instruction that was issued.
#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <optional>

#include "session/session.h"

namespace aicsim {

inline constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

enum class StopCause : uint8_t { None, Signal, Exception, OutOfMemory };

struct StopRecord {
  StopCause cause = StopCause::None;
  int signal = 0;
  std::optional<uintptr_t> fault_address;
  uintptr_t program_counter = 0;
  uintptr_t stack_pointer = 0;             // The stack pointer when the signal came.
  std::array<char, 256> exception_type{};  // The mangled name, or empty if there was no exception.
  std::array<char, 1024> exception_text{};

  CodePlacement plugin;
  std::optional<StopPoint> launch;  // Empty outside a launch.
  int launches = 0;                 // How many launches have begun.

  // Return addresses, innermost first and padded with zeros. The first few are in the code that records them.
  std::array<uintptr_t, 128> frames{};
  size_t depth = 0;
  bool on_host_stack = false;  // The frames reach the process's entry point, so this is no fiber's stack.
};

// Installs handlers, so that a crash, an uncaught exception or the timeout signal fills in `record`. If a
// launch is running, it then ends with a Fault of kind Crash; otherwise the process ends. A Fault that
// nothing could catch, such as one thrown in a destructor, goes to `on_fault`, which must not return. The
// session must load only one module (compiled program).
void record_stops(StopRecord& record, Session& session, std::function<void(const Fault&)> on_fault);
// Lets the session go. From then on, those signals and exceptions end the process as they usually do.
void stop_recording();

}  // namespace aicsim
