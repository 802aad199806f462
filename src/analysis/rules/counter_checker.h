// Finds cross-core flags whose counter could overflow. A flag counts at most 15 signals that have not been
// waited for, and the machine stops a run in which it gets more. This checker finds the runs in which the
// waiter only happened to keep up: signal number n is safe only if it is ordered after wait number n - 15.
#pragma once

#include <deque>

#include "analysis/check_context.h"
#include "analysis/races/order/happens_before.h"
#include "machine/sync/cross_core_flags.h"

namespace aicsim {

class CounterChecker final : public Observer {
 public:
  // This checker must hear each event before `order`, which forgets a signal once it has been waited for.
  CounterChecker(CheckContext& context, const HappensBefore& order)
      : context_(context), order_(order), waits_(context.topology.size()) {}

  Interests interests() const override { return interests_of(this); }
  void on_block_begin(const BlockEvent& block) override { waits_[index_of(block.core)].clear(); }

  void on_ending(const Executed& executed) override {
    const auto* wait = std::get_if<CrossCoreWait>(&executed.instr);
    if (wait == nullptr) return;
    constexpr size_t kLimit = CrossCoreFlags::kCounterLimit;
    const CoreId core = executed.ref.core;
    std::deque<InstrRef>& waits = waits_[index_of(core)][CrossCoreFlags::counter_key(core, wait->flag)];
    waits.push_back(executed.ref);
    if (waits.size() <= kLimit) return;
    const InstrRef makes_room = waits.front();
    waits.pop_front();

    // A wait on the scalar unit blocks that unit as a load does, so it uses the loads' vector clock slot.
    const ClockSlot slot = makes_room.pipe == Pipe::Scalar ? kScalarLoads : slot_of(makes_room.pipe);
    const InstrRef& set = executed.signal->set;
    if (order_.rendezvous_of(executed).clock->at(core, slot) >= makes_room.sequence) return;
    context_.findings.add(
        {.severity = Severity::Warning,
         .kind = FindingKind::SyncMisuse,
         .message =
             fmt::format("nothing stops cross-core flag {} from being set more than {} times ahead of its "
                         "waits, which overflows its counter; in this run the waiter happened to keep up",
                         wait->flag.id, kLimit),
         .fix =
             fmt::format("make the sender wait for a signal back at least once in {0} sets, or use another "
                         "flag id for each {0}",
                         kLimit),
         .sites = {context_.place_of(set), context_.place_of(executed.ref, "the wait")}});
  }

 private:
  CheckContext& context_;
  const HappensBefore& order_;
  // Each core has a list of its latest 15 waits for each counter.
  std::vector<std::map<CrossCoreFlags::CounterKey, std::deque<InstrRef>>> waits_;
};

}  // namespace aicsim
