#include "isolation/stop_finding.h"

#include <algorithm>

#include "runtime/symbolizer.h"
#include "session/exceptions.h"

// The linker defines these as the bounds of aicsim's own code. A forked child has its code at the same
// addresses.
extern "C" const char __executable_start, etext;

namespace aicsim {
namespace {

bool is_our_code(uintptr_t address) {
  return AddressRange{reinterpret_cast<uintptr_t>(&__executable_start), reinterpret_cast<uintptr_t>(&etext)}
      .contains(address);
}

// During a launch, kernels run on fibers, so only the machine's event loop runs on the thread's own stack.
bool in_event_loop(const StopRecord& record) { return record.launch && record.on_host_stack; }

// Returns whether the innermost frame outside the system's libraries is aicsim's. The first frames belong to
// aicsim's code that recorded the stack when the child stopped, and do not count.
bool stopped_in_our_code(const StopRecord& record) {
  const auto past_recorder = std::ranges::find_if_not(record.frames, is_our_code);
  const auto innermost = std::find_if(past_recorder, record.frames.end(), [&](uintptr_t address) {
    return is_our_code(address) || record.plugin.code.contains(address);
  });
  return innermost != record.frames.end() && is_our_code(*innermost);
}

// A bad pointer or a ruined heap that the program hands to one of our calls is still the program's fault.
bool is_our_bug(const StopRecord& record) {
  if (!stopped_in_our_code(record)) return false;
  if (record.cause == StopCause::Exception || record.signal == SIGFPE || in_event_loop(record)) return true;
  const auto is_users = [&](uintptr_t address) { return record.plugin.code.contains(address); };
  return record.on_host_stack && std::ranges::none_of(record.frames, is_users);
}

std::string exception_text(const StopRecord& record) {
  if (record.exception_type.front() == '\0') return "std::terminate was called";
  return uncaught_exception_text(record.exception_type.data(), record.exception_text.data());
}

Finding cause_of(const StopRecord& record, const ChildEnd& end) {
  if (record.cause == StopCause::OutOfMemory) return out_of_memory();
  const int signal = record.cause == StopCause::None ? end.signal : record.signal;
  const bool crashed =
      record.cause == StopCause::Exception || std::ranges::find(kCrashSignals, signal) != kCrashSignals.end();
  if (crashed) {
    const CrashCause cause = record.cause == StopCause::Exception
                                 ? CrashCause{exception_text(record)}
                                 : crash_cause(signal, record.fault_address, record.stack_pointer);
    return is_our_bug(record) ? internal_error(cause.text)
                              : crash_finding(record.launch ? "kernel" : "program", cause);
  }
  if (end.timed_out) {
    return {.kind = FindingKind::Timeout,
            .message = fmt::format("the {} was still running at the time limit",
                                   record.launch ? "kernel" : "program"),
            .fix = "look for an endless loop, or raise --timeout"};
  }
  return {.kind = FindingKind::Incomplete,
          .message = fmt::format("the run was ended by {}", to_string(ChildEnd{.signal = signal})),
          .fix = signal == SIGKILL ? "the system may have run out of memory" : ""};
}

}  // namespace

Finding stop_finding(const StopRecord& record, const ChildEnd& end, const BuiltPlugin& plugin,
                     const CoreCounts& cores) {
  Finding finding = cause_of(record, end);
  const Symbolizer symbolizer(plugin.file, plugin.user_files);
  const auto lines_on = [&](std::span<const uintptr_t> frames) {
    return symbolizer.user_lines(frames, record.plugin);
  };
  // In the event loop, the user's only line on the stack is the <<<>>> launch, which says little.
  std::vector<SourceLine> lines = in_event_loop(record) ? std::vector<SourceLine>() : lines_on(record.frames);
  Place place;
  if (record.launch) {
    finding.launch = record.launches - 1;
    place.core = Topology(cores).name_of(record.launch->core);
    if (lines.empty()) lines = lines_on(record.launch->last_call);
  }
  if (!lines.empty()) {
    place.where = lines.front();
    place.callers.assign(lines.begin() + 1, lines.end());
  }
  if (place != Place{}) finding.sites.push_back(std::move(place));
  return finding;
}

}  // namespace aicsim
