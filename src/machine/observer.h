// The base class of everything that watches a run: checkers, summaries and traces. An observer overrides the
// hooks for the events that it wants, and `interests` tells the EventBus which those are:
//
//   class StallCounter final : public Observer {
//     Interests interests() const override { return interests_of(this); }
//     void on_stall(const Stall& stall) override { ++stalls_; }
//     int64_t stalls_ = 0;
//   };
//
// Observers only listen. Attaching one never changes the simulated timing.
#pragma once

#include <concepts>

#include "machine/events.h"

namespace aicsim {

struct HostAction;
struct StaticAccess;
struct WarpStep;

// How an observer of `on_scalar_access` or `on_scalar_work` wants to hear of a loop of scalar code. For
// speed, the machine merges evenly spaced accesses to UB from one source line into a "run". It announces a
// run afterwards, as one `on_scalar_run` and one `on_scalar_work`, before the core does anything outside UB.
enum class ScalarDelivery : uint8_t {
  NotNeeded,  // The observer overrides neither of the two hooks.
  Singly,     // The observer needs each access and its work separately, so the machine forms no runs.
  InRuns,  // The observer takes runs. If it overrides `on_scalar_access`, it must override `on_scalar_run`.
  GmOnly,  // The observer ignores accesses outside GM, so runs do not concern it.
};

// The hooks that an observer listens to.
struct Interests {
  uint32_t hooks = 0;  // one bit for each hook, numbered by `kHookIndex`
  ScalarDelivery scalar = ScalarDelivery::NotNeeded;

  template <auto Hook>
  [[nodiscard]] constexpr bool has() const;
  // Whether `scalar` agrees with the hooks, by the rules beside the values of ScalarDelivery.
  [[nodiscard]] constexpr bool is_consistent() const;
};

class Observer {
 public:
  virtual ~Observer() = default;

  // Every observer returns `interests_of(this)`. The bus asks once, when the observer is attached.
  [[nodiscard]] virtual Interests interests() const = 0;

  virtual void on_launch_begin(const LaunchBegin& /*launch*/) {}
  virtual void on_launch_end(const LaunchEnd& /*launch*/) {}
  virtual void on_block_begin(const BlockEvent& /*block*/) {}
  virtual void on_block_end(const BlockEvent& /*block*/) {}

  virtual void on_issued(const Issued& /*issued*/) {}
  virtual void on_started(const Started& /*started*/) {}
  virtual void on_scheduled(const Scheduled& /*scheduled*/) {}
  // `on_ending` comes just before an instruction changes memory, and `on_executed` just after.
  virtual void on_ending(const Executed& /*executed*/) {}
  virtual void on_executed(const Executed& /*executed*/) {}
  virtual void on_stall(const Stall& /*stall*/) {}
  virtual void on_signals_met(const SignalsMet& /*signals*/) {}
  virtual void on_expected(const Expectation& /*expectation*/) {}

  virtual void on_scalar_work(const ScalarWork& /*work*/) {}
  virtual void on_scalar_access(const ScalarAccess& /*access*/) {}
  // The machine proposes each run before the kernel makes its accesses. A checker that may find a fault in
  // them returns false, and they are then announced singly. The kernel may end an accepted run early.
  virtual bool accepts_run(const ScalarAccess& /*accesses*/) { return true; }
  virtual void on_scalar_run(const ScalarAccess& /*accesses*/) {}
  virtual void on_cache_flush(const CacheFlush& /*flush*/) {}
  virtual void on_static_access(const StaticAccess& /*access*/) {}
  virtual void on_warp_step(const WarpStep& /*step*/) {}

  virtual void on_host_action(const HostAction& /*action*/) {}
  virtual void on_host_access(const HostAccess& /*access*/) {}
  virtual void on_freed(const Freed& /*freed*/) {}
};

template <auto Hook>
struct HookTag {};

// Calls `visit(HookTag<hook>(), T overrides the hook)` for every hook. `&T::hook` has the type of
// `&Observer::hook` only if T inherits the empty default, so the test also finds a private override.
// Announcing a hook that is missing from this list does not compile.
template <std::derived_from<Observer> T, class Visit>
constexpr void for_each_hook(Visit visit) {
#define AICSIM_INHERITS(hook) \
  requires { requires std::same_as<decltype(&T::hook), decltype(&Observer::hook)>; }
#define AICSIM_HOOK(hook) visit(HookTag<&Observer::hook>(), !AICSIM_INHERITS(hook))
  AICSIM_HOOK(on_launch_begin);
  AICSIM_HOOK(on_launch_end);
  AICSIM_HOOK(on_block_begin);
  AICSIM_HOOK(on_block_end);
  AICSIM_HOOK(on_issued);
  AICSIM_HOOK(on_started);
  AICSIM_HOOK(on_scheduled);
  AICSIM_HOOK(on_ending);
  AICSIM_HOOK(on_executed);
  AICSIM_HOOK(on_stall);
  AICSIM_HOOK(on_signals_met);
  AICSIM_HOOK(on_expected);
  AICSIM_HOOK(on_scalar_work);
  AICSIM_HOOK(on_scalar_access);
  AICSIM_HOOK(accepts_run);
  AICSIM_HOOK(on_scalar_run);
  AICSIM_HOOK(on_cache_flush);
  AICSIM_HOOK(on_static_access);
  AICSIM_HOOK(on_warp_step);
  AICSIM_HOOK(on_host_action);
  AICSIM_HOOK(on_host_access);
  AICSIM_HOOK(on_freed);
#undef AICSIM_HOOK
#undef AICSIM_INHERITS
}

// A hook's position in the list above.
template <auto Hook>
inline constexpr size_t kHookIndex = [] {
  std::optional<size_t> found;
  size_t index = 0;
  for_each_hook<Observer>([&]<class Tag>(Tag, bool /*is_overridden*/) {
    if (std::same_as<Tag, HookTag<Hook>>) found = index;
    ++index;
  });
  return found.value();
}();

template <auto Hook>
constexpr bool Interests::has() const {
  return (hooks >> kHookIndex<Hook> & 1) != 0;
}

constexpr bool Interests::is_consistent() const {
  const bool hears_accesses = has<&Observer::on_scalar_access>();
  const bool hears_work = has<&Observer::on_scalar_work>();
  const bool hears_runs = has<&Observer::on_scalar_run>();
  if (scalar == ScalarDelivery::InRuns) return hears_accesses ? hears_runs : hears_work;
  if (hears_runs || has<&Observer::accepts_run>()) return false;
  return (hears_accesses || hears_work) == (scalar != ScalarDelivery::NotNeeded);
}

template <class T>
constexpr uint32_t hooks_overridden_by() {
  uint32_t hooks = 0;
  uint32_t index = 0;
  for_each_hook<T>([&](auto /*tag*/, bool is_overridden) { hooks |= uint32_t{is_overridden} << index++; });
  return hooks;
}

// The interests of an observer of class T: exactly the hooks that T overrides, found at compile time. A
// subclass of T that overrides further hooks must override `interests` again.
template <ScalarDelivery Scalar = ScalarDelivery::NotNeeded, class T>
constexpr Interests interests_of(const T* /*observer*/) {
  constexpr Interests kInterests{hooks_overridden_by<T>(), Scalar};
  static_assert(kInterests.is_consistent(),
                "state the ScalarDelivery that fits this observer's scalar hooks");
  return kInterests;
}

}  // namespace aicsim
