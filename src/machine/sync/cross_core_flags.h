// Flags between cores, as in CrossCoreSetFlag. Each core has a small counter for each flag. The counter rises
// once all the senders of the flag's scope have set it, and a wait lowers it. For example, a cube core's
// counter rises only when both of its vector cores have set the flag.
#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "machine/events.h"
#include "machine/teams.h"

namespace aicsim {

// A flag that has been set, and is on its way to the pipe that waits for it.
struct RaisedFlag {
  Signal signal;
  Cycles visible;  // when the waiting pipe sees it
};

class CrossCoreFlags {
 public:
  static constexpr size_t kCounterLimit = 15;

  CrossCoreFlags(const std::vector<Team>& teams, const SyncFigures& figures)
      : teams_(teams), figures_(figures) {}

  // Names a counter by its core, whether the scope is OneVector, the vector core's index, and the flag's id.
  // OneVector flags pass between a cube core and just one of its vector cores, and are counted separately.
  using CounterKey = std::tuple<CoreId, bool, int, int>;
  static CounterKey counter_key(CoreId core, const CrossCoreFlag& flag);

  struct Release {
    std::vector<CoreId> receivers;  // the cores whose counters rose
    std::vector<InstrRef> sets;     // the senders' sets that together raised them; the latest comes last
  };

  // Throws if the flag's scope needs a mix kernel but the kernel is not one, or if a counter overflows.
  Release set(const Team& team, const TeamMember& sender, const CrossCoreFlag& flag, const Signal& signal);

  // The oldest set that this core has not yet waited for, or null.
  [[nodiscard]] const RaisedFlag* peek(CoreId core, const CrossCoreFlag& flag) const;
  void take(CoreId core, const CrossCoreFlag& flag);

 private:
  // Names a group of cores that must all set one flag before a counter rises.
  using MeetingKey = std::tuple<CrossCoreScope, CoreKind, CoreId, int>;

  // Records `set`. Once all `senders` cores have set the flag, returns one set from each; until then, none.
  std::vector<InstrRef> meet(const MeetingKey& key, int64_t sender, int64_t senders, const InstrRef& set);
  Release release_by(const Team& team, const TeamMember& sender, const CrossCoreFlag& flag,
                     const InstrRef& set);

  const std::vector<Team>& teams_;
  const SyncFigures& figures_;
  std::map<MeetingKey, std::map<int64_t, std::deque<InstrRef>>> unanswered_;  // pending sets, by sender
  std::map<CounterKey, std::deque<RaisedFlag>> counters_;
};

}  // namespace aicsim
