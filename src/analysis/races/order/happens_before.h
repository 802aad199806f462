// Keeps a vector clock for each pipe, which says what has surely ended before the pipe's current instruction
// starts, whatever the timing. For example, with the instructions of one core numbered as they are issued:
//
//   1  MTE2  DataCopy(x, gm)     MTE2's clock is {}
//   2  MTE2  SetFlag<MTE2_V>     the flag carries {MTE2: 2}
//   3  MTE2  DataCopy(y, gm)     MTE2's clock is still {}: sharing a pipe orders nothing
//   4  V     WaitFlag<MTE2_V>    V's clock becomes {MTE2: 2}
//   5  V     Add(z, x, y)
//
// The Add's clock covers instruction 1, so its read of x is safe. The clock does not cover instruction 3, so
// its read of y is a race, even if the copy happened to end first in this run.
//
// A mutex or a cross-core flag carries a clock as the flag above does. A PipeBarrier adds a pipe's own past
// to its clock. Every instruction also knows what the scalar unit knew when it issued that instruction.
#pragma once

#include <map>

#include "analysis/races/order/clock.h"

namespace aicsim {

class HappensBefore {
 public:
  // A rendezvous is a group of cross-core sets that together release waits on other cores, as in SyncAll.
  struct Rendezvous {
    std::shared_ptr<const std::vector<InstrRef>> sets;
    std::shared_ptr<const ChipClock> clock;  // This is the join of the clocks of all the sets.
    size_t waiters = 0;
  };

  explicit HappensBefore(size_t cores) : cores_(cores) {}

  void begin_launch() { rendezvous_.clear(); }
  void begin_block(CoreId core);
  void on_issued(const InstrRef& ref);
  // Makes the instruction the current one of its pipe.
  void on_ending(const Executed& executed, InstrRole role);
  void on_signals_met(const SignalsMet& signals);

  [[nodiscard]] const Clock& clock(CoreId core, Pipe pipe) const {
    return cores_[index_of(core)].pipes[pipe].clock;
  }
  // Returns a copy of the pipe's clock that later instructions do not change.
  std::shared_ptr<const Clock> snapshot(CoreId core, Pipe pipe);
  // Returns the rendezvous that releases a cross-core wait. Call it before `on_ending` hears of that wait.
  [[nodiscard]] const Rendezvous& rendezvous_of(const Executed& wait) const {
    return rendezvous_.at({wait.signal->set.core, wait.signal->set.sequence});
  }

  // Orders an instruction after all that preceded its issue. `on_ending` does so too, if it is not done yet.
  void take_scalar_clock(const InstrRef& ref);

  // These two add an edge that no flag shows: `earlier` precedes all that the pipe does from now on.
  void order_after(const InstrRef& earlier, Pipe pipe);
  void order_after_other_block(const InstrRef& earlier, const Clock& its_clock, CoreId core, Pipe pipe);

 private:
  // Holds a few clocks with the sequence numbers of their instructions, oldest first.
  using NumberedClocks = std::vector<std::pair<uint64_t, Clock>>;

  // Records a value that a pipe's clock once had, and the last instruction to access memory under it.
  struct PastClock {
    uint64_t sequence = 0;
    CoreClock own{};
  };

  struct PipeState {
    Clock clock;
    size_t past_count = 0;
    uint64_t last_access = 0;  // This is the last instruction to access memory under `clock`, or 0.
    std::shared_ptr<const Clock> snapshot;
    uint64_t last_ended = 0;
    uint64_t scalar_version = 0;    // This version of the scalar unit's clock was the last sent to the pipe.
    NumberedClocks from_scalar;     // The scalar unit's clocks wait here until their instructions end.
    NumberedClocks unclaimed_sets;  // The clocks of the pipe's sets wait here until a wait takes them.
  };

  struct CoreState {
    PerPipe<PipeState> pipes;
    // A pipe's ring has an entry for each of the latest changes of its clock, up to its `past_count`. The
    // rings stand apart so that a new block need not write their 4 KB.
    PerPipe<std::array<PastClock, 8>> past;
    uint64_t scalar_version = 0;  // The version goes up whenever the scalar unit's clock changes.
  };

  Clock& clock_to_change(CoreId core, Pipe pipe);
  [[nodiscard]] Clock clock_at(const InstrRef& ended) const;
  Clock claim(const InstrRef& set);
  void pass_full_barrier(CoreId core);
  void follow_unit_flag(const InstrRef& ref, const InstrRef& leader);

  std::vector<CoreState> cores_;
  std::map<std::pair<CoreId, uint64_t>, Rendezvous> rendezvous_;  // The key names the last set to arrive.
};

}  // namespace aicsim
