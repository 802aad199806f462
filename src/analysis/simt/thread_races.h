// Finds races between SIMT threads: two accesses to the same bytes, not both reads and not both atomics, that
// nothing orders. It judges by order and not by time. These things give order:
//
//   - A warp's own steps follow one another, since its lanes run in lockstep. But steps on two sides of a
//     branch race, and so do two lanes that store to the same bytes in one step.
//   - A barrier orders all that its warps did before it against all that they do after it.
//   - A fence, and then a store or an atomic, publishes all that precedes the fence. A warp that reads that
//     place by a volatile load, a poll or an atomic whose result it uses comes after all that was published.
//     asc_threadfence_block publishes only within the block.
//   - The core's pipes order whole thread blocks, as they do any instructions.
//
// The store and the read that carry such a signal race by design, and are not reported.
// A test holds this class equal to a brute-force search of random programs.
#pragma once

#include <functional>
#include <map>

#include "analysis/races/access_record.h"
#include "analysis/simt/sector_history.h"

namespace aicsim {

// One thread block that has run in this launch.
struct BlockRun {
  InstrRef ref;
  int32_t kernel_block = 0;  // The block of the kernel that issued it.
  BlockShape shape;
  bool has_ended = false;
  bool has_fence = false;
};

struct ThreadRace {
  enum class Harm : uint8_t {
    Real,
    SameBytes,  // With this run's data, either order gives the same result.
    Volatile,   // A volatile load and a volatile store, which may be meant to race.
    Stale,  // The two are ordered, but the later is a load that may find an older value in its data cache.
  };
  struct Side {
    const BlockRun& block;
    int thread = 0;
    SiteId site = SiteId::Unknown;
    AccessKind kind = AccessKind::Read;
  };

  Side earlier;
  Side later;
  Address start;
  Bytes length;
  Harm harm = Harm::Real;
  bool is_across_branch = false;         // The threads are in one warp, on two sides of a branch.
  const InstrRef* other_pipe = nullptr;  // Under Harm::Stale, the store of a copy or of scalar code, if any.
};

class ThreadRaces {
 public:
  // Tells whether the pipes order an ended thread block before one that is running.
  using PipeOrder = std::function<bool(const BlockRun& earlier, const BlockRun& later)>;

  ThreadRaces(size_t cores, PipeOrder precedes, std::function<void(const ThreadRace&)> on_race)
      : precedes_(std::move(precedes)), on_race_(std::move(on_race)), cores_(cores) {}

  // `kernel_block` is the block of the kernel that the step's core is running.
  void take(const WarpStep& step, int32_t kernel_block);

  // A scalar unit may pass a signal on: what it has taken from its threads through UB, its stores there
  // publish.
  void take_scalar(CoreId id, const Access& in_ub);

  // Takes a store to GM by a copy or by scalar code, which the threads' data caches do not see.
  void take_store(const Access& access, const InstrRef& by);

  // Shows the accesses to GM by ended thread blocks that conflict with an access by another pipe.
  void visit_conflicts(const Access& access, const std::function<void(const AccessRecord&)>& show);

 private:
  using Histories = EnumArray<AccessKind, SectorHistory, 3>;

  // What a warp knew at a fence, and how many of its own epochs were over.
  struct Published {
    WarpClock clock;
    uint32_t epochs = 0;
  };
  struct Fence {
    Published to_block;
    Published to_all;
  };
  struct Warp {
    WarpClock clock;
    uint32_t epoch = 0;
    uint32_t fence = 0;                  // An index into `fences_`, or 0 before the first.
    std::vector<StepRange> other_sides;  // Those of its latest step.

    // Returns 0 unless the warp was on another side of a branch in that epoch, and else the side's number.
    [[nodiscard]] size_t side_of(uint32_t earlier_epoch) const {
      const auto side =
          std::ranges::find_if(other_sides, [&](StepRange each) { return each.contains(earlier_epoch); });
      return other_sides.end() - side;
    }
  };
  // What the atomics on one element have published, to all and to the warps of each block.
  struct Signal {
    WarpClock to_all;
    std::map<uint32_t, WarpClock> to_block;
  };
  // The bytes of a sector that have changed in GM since a core brought them into its data cache.
  struct StaleBytes {
    SectorMask by_threads = 0;
    SectorMask by_pipes = 0;
    InstrRef latest_pipe;
  };
  struct CoreState {
    uint32_t block = 0;
    std::vector<Warp> warps;
    Warp scalar;
    WarpClock ended;  // All that the kernel's earlier thread blocks on this core did or knew.
    std::optional<int32_t> kernel_block;
    Histories ub;
    std::unordered_map<int64_t, Signal> ub_signals;
    std::unordered_map<int64_t, StaleBytes> stale;
    uint32_t first_cached_block = 0;  // The accesses of earlier thread blocks have been flushed.
  };

  // The access that is being checked, within one sector.
  struct Current {
    CoreState& core;
    Warp& warp;
    AccessKind kind;
    Space space;
    int64_t sector = 0;
    SectorAccess access;

    [[nodiscard]] int64_t offset() const { return sector * kSectorBytes + access.from; }
  };

  void begin_block(CoreState& core, const WarpStep& step, int32_t kernel_block);
  void meet(CoreState& core, int first_warp, int warps);
  void pass_fence(CoreState& core, const WarpStep& step);
  void check_lanes(const CoreState& core, const WarpStep& step);
  [[nodiscard]] bool reads_only_constants(const CoreState& core, const WarpStep& step) const;
  void check(CoreState& core, const WarpStep& step);
  void check(const Current& current);
  template <class Visit>
  void for_each_cached_copy(int64_t sector, SectorMask bytes, Visit visit);
  void spoil_cached_copies(const Current& current);
  void check_cached_copy(const Current& current);
  void acquire(const Current& current);
  void publish(const Current& current);
  Keep compare(const SectorAccess& earlier, AccessKind kind, const Current& current);
  void report(const SectorAccess& earlier, AccessKind kind, const Current& current,
              ThreadRace::Harm harm) const;
  [[nodiscard]] bool is_ordered(const SectorAccess& earlier, const Current& current) const;
  [[nodiscard]] uint64_t group_of(const SectorAccess& access) const;

  Histories& histories_of(const Current& current) {
    return current.space == Space::Gm ? gm_ : current.core.ub;
  }
  auto& signals_of(const Current& current) {
    return current.space == Space::Gm ? gm_signals_ : current.core.ub_signals;
  }
  [[nodiscard]] const BlockRun& block_of(const SectorAccess& access) const {
    return blocks_[access.warp / kMostWarps];
  }

  PipeOrder precedes_;
  std::function<void(const ThreadRace&)> on_race_;
  std::vector<CoreState> cores_;
  std::deque<BlockRun> blocks_;
  std::deque<Fence> fences_{1};
  Histories gm_;
  std::unordered_map<int64_t, Signal> gm_signals_;
};

}  // namespace aicsim
