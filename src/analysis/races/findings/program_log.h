// Remembers the shape of the program that each core has run: its recent flags and signals, and how often each
// source line has issued an instruction. Once two accesses are known to race, this log tells which was meant
// to come first, whether two races have one cause, and where a flag can go without causing a deadlock.
#pragma once

#include <bitset>
#include <boost/circular_buffer.hpp>

#include "analysis/races/findings/race.h"
#include "analysis/races/order/happens_before.h"

namespace aicsim {

class ProgramLog {
 public:
  // A handover is a signal between cores: a cross-core flag, a message, or a store that a poll has seen.
  struct Handover {
    InstrRef sent;
    InstrRef received;
    bool is_store = false;
  };

  // Each instruction that a line issues is a pass. This says how many a line has had in a block, and gives
  // the sequence number of the first.
  struct Passes {
    uint64_t count = 0;
    uint64_t first = 0;
  };

  // A flag or a PipeBarrier<PIPE_ALL> is remembered for at least this many instructions of its core.
  static constexpr size_t kWindow = 512;

  ProgramLog(size_t cores, const SiteTable& sites) : sites_(sites), cores_(cores) {}

  void begin_launch() { cross_core_ids_.reset(); }
  void begin_block(CoreId core, int32_t block);
  void on_issued(const Issued& issued);
  // Call this before `order.on_ending`, which may discard the sets that released a cross-core wait.
  void on_ending(const Executed& executed, InstrRole role, const HappensBefore& order);
  void on_store_seen(const InstrRef& store, const InstrRef& read);

  // Returns whether a flag set just after `later` would wait for `earlier` too. Both belong to one block.
  [[nodiscard]] bool is_flagged_before(const InstrRef& earlier, const InstrRef& later) const;
  // Returns the first signal that `first`'s core sent after `first`, and `second`'s core got before `second`.
  [[nodiscard]] std::optional<Handover> handover_between(const AccessRecord& first,
                                                         const AccessRecord& second) const;
  // The next four ask about the block that made `in_block`. It is forgotten once its core begins another.
  [[nodiscard]] bool knows(const AccessRecord& in_block) const {
    return cores_[index_of(in_block.by.core)].block == in_block.block;
  }
  // A site is a source line with its chain of callers. Counts the passes of that line through any callers.
  [[nodiscard]] Passes passes(const AccessRecord& in_block, SiteId site) const;
  // Counts only the passes that came through the same callers as `site`.
  [[nodiscard]] Passes passes_of_call(const AccessRecord& in_block, SiteId site) const;
  // Returns the sequence number of the first remembered instruction of `site`'s line, from `from` on.
  [[nodiscard]] std::optional<uint64_t> next_pass(const AccessRecord& in_block, SiteId site,
                                                  uint64_t from) const;

  [[nodiscard]] bool has_used(CoreId core, const Flag& flag) const {
    return cores_[index_of(core)].flags[flag];
  }
  [[nodiscard]] bool has_used_cross_core(int id) const { return cross_core_ids_[id]; }

 private:
  // An edge says that what pipe `from` did up to instruction `set` precedes what pipe `to` does from
  // instruction `wait` on. The edge of a PipeBarrier<PIPE_ALL> has no `from`.
  struct Edge {
    std::optional<Pipe> from;
    Pipe to = Pipe::Scalar;
    uint64_t set = 0;
    uint64_t wait = 0;
  };

  struct Received {
    std::shared_ptr<const std::vector<InstrRef>> sets;
    InstrRef wait;
    bool is_store = false;
  };

  struct CoreLog {
    int32_t block = 0;
    std::vector<Passes> sites;
    // `recent` has the sites of the latest instructions, of which the newest has the number `last_issued`.
    boost::circular_buffer<SiteId> recent{2 * kWindow};
    uint64_t last_issued = 0;
    PerFlag<bool> flags;
    boost::circular_buffer<Edge> edges{2 * kWindow};
    boost::circular_buffer<Received> received{256};
  };

  const SiteTable& sites_;
  std::vector<CoreLog> cores_;
  std::bitset<kCrossCoreFlagIds> cross_core_ids_;
};

}  // namespace aicsim
