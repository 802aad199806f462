// Delivers each event to the observers that listen to it, in the order in which they were attached. The bus
// keeps one list of listeners for each hook (a method of Observer, such as on_stall), so an observer costs
// nothing for the events that it ignores.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "machine/observer.h"

namespace aicsim {

class EventBus {
  template <class Event>
  static Event event_of(void (Observer::*hook)(const Event&));

 public:
  void attach(Observer& observer) {
    const Interests interests = observer.interests();
    for (size_t hook = 0; hook < listeners_.size(); ++hook) {
      if ((interests.hooks >> hook & 1) != 0) listeners_[hook].push_back(&observer);
    }
    if (interests.scalar == ScalarDelivery::Singly) need_single_accesses_.push_back(&observer);
  }

  void detach(Observer& observer) {
    for (Listeners& listeners : listeners_) std::erase(listeners, &observer);
    std::erase(need_single_accesses_, &observer);
  }

  template <auto Hook>
  void announce(const decltype(event_of(Hook))& event) const {
    for (Observer* observer : listeners_[kHookIndex<Hook>]) (observer->*Hook)(event);
  }

  // Lets the machine skip building an event that nobody would hear.
  template <auto Hook>
  [[nodiscard]] bool has_listeners() const {
    return !listeners_[kHookIndex<Hook>].empty();
  }

  // Whether every observer agrees to hear of these scalar accesses afterwards, as one event.
  [[nodiscard]] bool accepts_run(const ScalarAccess& accesses) const {
    return need_single_accesses_.empty() &&
           std::ranges::all_of(listeners_[kHookIndex<&Observer::accepts_run>],
                               [&](Observer* observer) { return observer->accepts_run(accesses); });
  }

 private:
  using Listeners = std::vector<Observer*>;

  std::array<Listeners, 8 * sizeof(Interests::hooks)> listeners_;  // indexed by `kHookIndex`
  Listeners need_single_accesses_;
};

}  // namespace aicsim
