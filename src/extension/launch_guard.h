// Lets a process outlive a kernel that crashes, never ends or is interrupted with Ctrl-C. The process's
// signals are not ours, so a guard borrows them for one launch, and passes on each signal that is not about
// its kernel.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

#include "runtime/module.h"

namespace aicsim {

// Only one guard may live at a time, on the thread that launches.
class LaunchGuard {
 public:
  // A limit of 0 means none.
  LaunchGuard(Module& module, double limit_seconds);
  ~LaunchGuard();
  LaunchGuard(const LaunchGuard&) = delete;
  LaunchGuard& operator=(const LaunchGuard&) = delete;

  // Describes the signal that ended the launch, if one did.
  [[nodiscard]] std::optional<Finding> finding() const;

 private:
  static constexpr int kTimerSignal = SIGXCPU;
  static constexpr std::array kSignals{SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
                                       SIGABRT, SIGTRAP, SIGINT, kTimerSignal};

  // Where the launching thread stood when a signal came.
  struct Position {
    std::array<uintptr_t, 64> frames{};  // return addresses, innermost first
    size_t depth = 0;
    uintptr_t program_counter = 0;
    uintptr_t stack_pointer = 0;
  };

  static Position position_now();
  static void on_signal(int signal, siginfo_t* info, void* context);
  void stop_kernel(int signal, const siginfo_t& info, const sigset_t& mask);
  void pass_on(int signal, siginfo_t* info, void* context);
  void start_timer(double seconds);

  static inline constinit std::atomic<LaunchGuard*> active_ = nullptr;
  // A handler on another thread may still need these after the guard is gone.
  static inline constinit std::array<struct sigaction, NSIG> former_actions_{};

  Module& module_;
  double limit_seconds_;
  pthread_t thread_ = pthread_self();
  timer_t timer_{};
  stack_t former_stack_{};
  std::atomic<bool> is_cancelled_ = false;  // by Ctrl-C

  // These record the first signal that stopped the kernel.
  int signal_ = 0;
  std::optional<uintptr_t> fault_address_;
  Position position_;
  std::optional<StopPoint> stop_point_;
};

}  // namespace aicsim
