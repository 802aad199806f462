#pragma once

#include <csignal>
#include <initializer_list>

namespace aicsim {

// Blocks signals for as long as it lives. A signal that arrives meanwhile takes effect afterwards.
class HeldSignals {
 public:
  HeldSignals(std::initializer_list<int> signals) {
    sigemptyset(&held_);
    for (const int signal : signals) sigaddset(&held_, signal);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  // Sleeps until the time is up or a blocked signal arrives, and returns whether one did. It stays pending.
  [[nodiscard]] bool came_within(time_t seconds) const {
    const timespec limit{.tv_sec = seconds};
    const int signal = sigtimedwait(&held_, nullptr, &limit);
    return signal > 0 && raise(signal) == 0;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

}  // namespace aicsim
