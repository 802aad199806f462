#include "extension/launch_guard.h"

#include <unistd.h>
#include <unwind.h>

#include <cmath>
#include <cstring>

#include "ascendc/core/core_context.h"
#include "session/exceptions.h"

namespace aicsim {
namespace {

// Once the time is up, the timer repeats until its signal lands in the user's code.
constexpr timespec kTimerRepeat{.tv_nsec = 1'000'000};

// The handler runs on this stack, because one that has overflowed has no room for it.
std::array<std::byte, size_t{256} << 10> guard_stack;

}  // namespace

LaunchGuard::LaunchGuard(Module& module, double limit_seconds)
    : module_(module), limit_seconds_(limit_seconds) {
  position_now();  // The unwinder sets itself up on first use, which would not be safe in a handler.
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kTimerSignal;
  event._sigev_un._tid = gettid();
  if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
    throw Fault(FindingKind::Incomplete, "cannot create a timer for the launch: {}", std::strerror(errno));

  const stack_t stack{.ss_sp = guard_stack.data(), .ss_size = guard_stack.size()};
  sigaltstack(&stack, &former_stack_);
  active_ = this;
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (const int signal : kSignals) sigaction(signal, &action, &former_actions_.at(signal));
  if (limit_seconds > 0) start_timer(limit_seconds);
}

LaunchGuard::~LaunchGuard() {
  timer_delete(timer_);
  for (const int signal : kSignals) sigaction(signal, &former_actions_.at(signal), nullptr);
  active_ = nullptr;
  sigaltstack(&former_stack_, nullptr);
  module_.host.device.clear_interrupt();
}

void LaunchGuard::start_timer(double seconds) {
  const double whole = std::floor(seconds);
  const itimerspec times{kTimerRepeat,
                         {static_cast<time_t>(whole), static_cast<long>((seconds - whole) * 1e9) | 1}};
  timer_settime(timer_, 0, &times, nullptr);
}

LaunchGuard::Position LaunchGuard::position_now() {
  const auto note_frame = [](_Unwind_Context* frame, void* into) {
    Position& position = *static_cast<Position*>(into);
    int interrupted = 0;
    const uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    position.frames[position.depth++] = address + interrupted;  // as if it were a return address
    if (interrupted != 0) {
      position.program_counter = address;
      position.stack_pointer = _Unwind_GetCFA(frame);
    }
    return position.depth < position.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  Position position;
  _Unwind_Backtrace(note_frame, &position);
  return position;
}

void LaunchGuard::on_signal(int signal, siginfo_t* info, void* context) {
  LaunchGuard* const guard = active_;
  if (guard == nullptr) return static_cast<void>(std::raise(signal));  // The former handler is back.
  const bool is_launching_thread = pthread_equal(pthread_self(), guard->thread_) != 0;
  const bool is_about_kernel =
      signal == kTimerSignal ? info->si_code == SI_TIMER : signal != SIGINT && api::on_core();
  if (is_launching_thread && is_about_kernel)
    return guard->stop_kernel(signal, *info, static_cast<ucontext_t*>(context)->uc_sigmask);
  if (signal == SIGINT && former_actions_[SIGINT].sa_handler != SIG_IGN) {
    guard->is_cancelled_ = true;
    guard->start_timer(0);
  }
  guard->pass_on(signal, info, context);
}

void LaunchGuard::pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& former = former_actions_.at(signal);
  if (former.sa_handler == SIG_IGN) return;
  if (former.sa_handler == SIG_DFL) {
    sigaction(signal, &former, nullptr);
    std::raise(signal);
  } else if ((former.sa_flags & SA_SIGINFO) != 0) {
    former.sa_sigaction(signal, info, context);
  } else {
    former.sa_handler(signal);
  }
}

void LaunchGuard::stop_kernel(int signal, const siginfo_t& info, const sigset_t& mask) {
  Device& device = module_.host.device;
  const Position position = position_now();
  if (signal_ == 0) {
    signal_ = signal;
    if (info.si_code > 0 && info.si_code != SI_KERNEL)
      fault_address_ = reinterpret_cast<uintptr_t>(info.si_addr);
    position_ = position;
    stop_point_ = device.stop_point();
  }
  if (signal == kTimerSignal) {
    device.interrupt();
    // The simulator's own code must not be left halfway. It stops the kernel when that next waits.
    if (!api::on_core() || !module_.placement.code.contains(position.program_counter)) return;
  }
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  device.abandon_kernel();
}

std::optional<Finding> LaunchGuard::finding() const {
  if (signal_ == 0) return std::nullopt;
  Finding finding;
  if (signal_ != kTimerSignal) {
    finding = crash_finding("kernel", crash_cause(signal_, fault_address_, position_.stack_pointer));
  } else if (is_cancelled_) {
    finding = {.kind = FindingKind::Incomplete, .message = "the launch was ended by signal SIGINT"};
  } else {
    finding = {
        .kind = FindingKind::Timeout,
        .message = fmt::format("the kernel was still running at the time limit of {:g} s", limit_seconds_),
        .fix = "look for an endless loop, or raise --timeout"};
  }
  if (!stop_point_) return finding;

  // Outside a kernel's own code, the user's only line on the stack is the launch, which says little.
  const bool was_in_kernel =
      signal_ != kTimerSignal || module_.placement.code.contains(position_.program_counter);
  std::vector<SourceLine> lines;
  if (was_in_kernel) lines = module_.symbolizer->user_lines(position_.frames, module_.placement);
  if (lines.empty()) lines = module_.symbolizer->user_lines(stop_point_->last_call, module_.placement);
  Place& place = finding.sites.emplace_back();
  place.core = Topology(module_.host.device.product().cores).name_of(stop_point_->core);
  if (!lines.empty()) {
    place.where = lines.front();
    place.callers.assign(lines.begin() + 1, lines.end());
  }
  return finding;
}

}  // namespace aicsim
