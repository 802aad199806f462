#include "isolation/stop_record.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdio>
#include <cstdlib>

#include "ascendc/core/core_context.h"
#include "isolation/child_process.h"

namespace aicsim {
namespace {

// The arguments of record_stops are kept here, because a signal handler can be given none.
struct {
  StopRecord* record = nullptr;
  Session* session = nullptr;
  std::function<void(const Fault&)> on_fault;
  pid_t process = 0;
  uintptr_t entry_frame = 0;  // The outermost return address of the main thread's stack.
} watched;

// Winding down after a crash may hang on a lock that the crash left held. After this long, SIGALRM ends the
// process.
constexpr unsigned kSecondsToWindDown = 10;

// The signal handler runs on this stack, because one that has overflowed has no room for it.
std::array<std::byte, size_t{256} << 10> handler_stack;

_Unwind_Reason_Code note_entry_frame(_Unwind_Context* frame, void* /*unused*/) {
  if (const uintptr_t address = _Unwind_GetIP(frame)) watched.entry_frame = address;
  return _URC_NO_REASON;
}

// Where this thread last threw an exception. A kernel's exception has left its fiber's stack by the time it
// turns out to be uncaught.
thread_local StopRecord last_throw;
thread_local const std::type_info* last_thrown_type = nullptr;

// Each frame is stored as it is found, because walking a ruined stack can kill the process.
_Unwind_Reason_Code note_frame(_Unwind_Context* frame, void* into) {
  StopRecord& record = *static_cast<StopRecord*>(into);
  int interrupted = 0;
  const uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
  // A return address lies past its call, so whoever reads `frames` subtracts 1. To make up for that, 1 is
  // added to the address of an instruction that a signal interrupted.
  record.frames[record.depth++] = address + interrupted;
  if (interrupted != 0) {
    record.program_counter = address;
    record.stack_pointer = _Unwind_GetCFA(frame);
  }
  if (address == watched.entry_frame) record.on_host_stack = true;
  return record.depth < record.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void note_position(StopRecord& record) {
  if (!watched.session->modules().empty()) record.plugin = watched.session->modules().front().placement;
  record.launch = watched.session->device().stop_point();
  record.launches = watched.session->device().launches();
  _Unwind_Backtrace(note_frame, &record);
}

// Returns false in a process that the program forked. How such a process ends is the program's business.
bool is_watched() { return getpid() == watched.process; }

// The first stop is the one reported, as other cores often crash in the same way.
void record_signal(int signal, const siginfo_t& info) {
  StopRecord& record = *watched.record;
  if (record.cause != StopCause::None) return;
  record = {.cause = StopCause::Signal, .signal = signal};
  const bool has_address = info.si_code > 0 && info.si_code != SI_KERNEL;
  if (has_address) record.fault_address = reinterpret_cast<uintptr_t>(info.si_addr);
  note_position(record);
  std::signal(SIGALRM, SIG_DFL);
  alarm(kSecondsToWindDown);
}

bool has_interrupted_user_code() {
  StopRecord here;
  note_position(here);
  return here.plugin.code.contains(here.program_counter);
}

void on_signal(int signal, siginfo_t* info, void* context) {
  if (!is_watched()) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  record_signal(signal, *info);
  Device& device = watched.session->device();
  if (signal == kTimeoutSignal && watched.record->launch) {
    device.interrupt();
    // The kernel is abandoned only if the signal interrupted the user's code, since the simulator's code must
    // not be left halfway. The timeout signal is sent again and again, so it soon lands in the user's code,
    // even in a kernel that never waits.
    if (!api::on_core() || !has_interrupted_user_code()) return;
  }
  if (!api::on_core()) _exit(EXIT_FAILURE);
  pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
  device.abandon_kernel();
}

void describe_current_exception(StopRecord& record) {
  try {
    throw;
  } catch (const Fault& fault) {
    watched.on_fault(fault);
  } catch (const std::bad_alloc&) {
    record.cause = StopCause::OutOfMemory;
  } catch (const std::exception& error) {
    std::snprintf(record.exception_text.data(), record.exception_text.size(), "%s", error.what());
  } catch (...) {
    record.exception_text = {};
  }
}

[[noreturn]] void on_terminate() {
  if (!is_watched()) std::abort();
  const std::type_info* type = abi::__cxa_current_exception_type();
  const bool throw_seen = type != nullptr && type == last_thrown_type;
  StopRecord record = throw_seen ? last_throw : StopRecord{};
  if (!throw_seen) note_position(record);
  record.cause = StopCause::Exception;
  if (type != nullptr) {
    std::snprintf(record.exception_type.data(), record.exception_type.size(), "%s", type->name());
    describe_current_exception(record);
  }
  if (watched.record->cause == StopCause::None) *watched.record = record;
  _exit(EXIT_FAILURE);
}

}  // namespace

// Every throw expression, the user's too, passes through here on its way to the C++ runtime.
void throw_exception(void* object, std::type_info* type, void (*destroy)(void*)) asm("__cxa_throw");

void throw_exception(void* object, std::type_info* type, void (*destroy)(void*)) {
  static const auto next = reinterpret_cast<decltype(&throw_exception)>(dlsym(RTLD_NEXT, "__cxa_throw"));
  // A kernel's exception is held until the other cores have reached its cycle, and those cores may throw
  // Faults meanwhile. Faults are not recorded, so that they cannot overwrite that exception's `last_throw`.
  if (watched.record != nullptr && *type != typeid(Fault)) {
    last_throw = {};
    last_thrown_type = type;
    note_position(last_throw);
  }
  next(object, type, destroy);
}

void record_stops(StopRecord& record, Session& session, std::function<void(const Fault&)> on_fault) {
  watched = {.record = &record, .session = &session, .on_fault = std::move(on_fault), .process = getpid()};
  // This first walk also makes the unwinder set itself up, which would not be safe in a signal handler.
  _Unwind_Backtrace(note_entry_frame, nullptr);

  const stack_t stack{.ss_sp = handler_stack.data(), .ss_size = handler_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (const int signal : kCrashSignals) sigaction(signal, &action, nullptr);
  sigaction(kTimeoutSignal, &action, nullptr);
  std::set_terminate(on_terminate);
}

void stop_recording() { watched = {}; }

}  // namespace aicsim
