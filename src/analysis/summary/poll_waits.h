// Finds the store that a core waited for by polling GM, so that the critical path can cross to its writer:
//
//   core 1  read ... read ... read ... read, and leave the loop
//   core 2  work ................ store
//
// A core has waited for a flag if one of its polls came before another core's store to the flag, and the next
// came after it. A poll that succeeds at once has waited for nothing.
#pragma once

#include "analysis/summary/path_tree.h"
#include "machine/fast/ring.h"

namespace aicsim {

class PollWaits {
 public:
  // A small store to GM, and the path to the moment at which it takes effect.
  struct FlagStore {
    CoreId core{};
    Access access;
    CandidatePath path;
  };
  // A poll's read, which takes its value at `end`.
  struct Read {
    Access access;
    SiteId site = SiteId::Unknown;
    Cycles end;
  };

  // Two reads that lie further apart than this are not taken for passes of one loop.
  static constexpr Cycles kLongestPass{4000};

  explicit PollWaits(size_t cores = 0) : reads_(cores) {}

  // No core will ask any more about a time before `now`.
  void add_store(const FlagStore& store, Cycles now);
  // Notes that the core does something other than polling, so its next poll starts a new loop.
  void end_loop(CoreId core) { reads_[index_of(core)].clear(); }

  // Notes a poll, and returns the path to the latest store that it is the first of its loop to see, if any.
  // Every store that ends by the read's end must have been added.
  std::optional<CandidatePath> add_read(CoreId core, const Read& read);

  // Adds the paths that must survive a compaction of the tree.
  void add_live(std::vector<CandidatePath*>& live, Cycles now);

 private:
  void forget_old_stores(Cycles now);

  Ring<FlagStore> stores_;
  std::vector<std::vector<Read>> reads_;  // each core's recent polls, the oldest first
};

}  // namespace aicsim
