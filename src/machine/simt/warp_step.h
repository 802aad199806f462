// The event that tells observers what SIMT threads do. The lanes of a warp run in lockstep, so one step
// stands for one instruction of all the warp's active lanes. A step is announced just before it takes effect.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <span>

#include "isa/overlap.h"
#include "isa/simt/step_flags.h"
#include "machine/events.h"

namespace aicsim {

inline constexpr int kWarpLanes = 32;
inline constexpr int kMostWarps = 64;
inline constexpr int64_t kSectorBytes = 128;

using LaneSet = uint32_t;
using WarpSet = std::bitset<kMostWarps>;

struct BlockShape {
  std::array<uint32_t, 3> threads{1, 1, 1};
  std::array<uint32_t, 3> index{};  // The block's place in the grid.
  bool is_whole_kernel = false;     // The kernel has only threads, so no other pipe runs.
  Bytes ub_used;                    // The kernel's own part of UB. The data cache takes what lies above it.
  Bytes ub_limit;  // The same, or the most that it could be if the launch gives no size for dynamic UB.

  [[nodiscard]] int count() const { return static_cast<int>(threads[0] * threads[1] * threads[2]); }
  [[nodiscard]] int warps() const { return static_cast<int>(divide_up(count(), kWarpLanes)); }
};

enum class WarpOp : uint8_t {
  Load,
  Store,
  Atomic,
  Exchange,  // A shuffle, a vote or a reduction.
  BlockFence,
  Fence,
  Flush,  // Empties the data cache.
  // These three are steps of several warps.
  Barrier,
  Begin,
  End,
};

// The bytes that neighbouring lanes access one after another. A load that all lanes share is one lane's run.
struct AccessRun {
  Address start;
  int32_t width = 0;  // The bytes of each lane.
  uint8_t first_lane = 0;
  uint8_t lanes = 1;
  bool keeps_bytes = false;  // It is a store of the values that are there already.

  [[nodiscard]] Bytes size() const { return {int64_t{width} * lanes}; }
  [[nodiscard]] ByteRange bytes() const { return {start.offset, start.offset + size().count}; }
};

// Steps in a row of one warp, by their numbers.
struct StepRange {
  uint32_t first = 0;
  uint32_t last = 0;

  [[nodiscard]] bool contains(uint32_t number) const { return first <= number && number <= last; }
};

struct WarpStep {
  WarpOp op = WarpOp::Load;
  int warp = 0;
  int warps = 1;
  LaneSet lanes = 0;
  uint32_t flags = 0;  // A set of StepFlag.
  SiteId site = SiteId::Unknown;
  AtomicOp atomic = AtomicOp::None;  // Set if the atomic is one that a copy can make too.
  bool only_stores = false;          // The atomic is an exchange whose result is not used.
  uint32_t number = 0;               // It counts the warp's steps.
  // The warp's earlier steps that other lanes took on other sides of the branches around this step.
  std::span<const StepRange> other_sides;

  // The machine fills in the rest.
  InstrRef block;
  const BlockShape* shape = nullptr;
  std::span<const AccessRun> runs;
  // The bytes that span several runs within one allocation of GM. One look at them often answers for all the
  // lanes, without which the `simt-gather` row of tools/bench takes 1.09 times as long.
  std::optional<ByteRange> hull;
  const uint64_t* values = nullptr;  // What each lane stores, under kKnowsValue.
  int sectors = 0;                   // The sectors of GM that the lanes touch.
  int bank_passes = 0;               // The turns that UB's banks need to serve them.
  int bank_conflicts = 0;            // The passes beyond those that so many bytes need at the least.

  [[nodiscard]] bool has(StepFlag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is_access() const { return op <= WarpOp::Atomic; }
  [[nodiscard]] AccessKind kind() const { return static_cast<AccessKind>(op); }
};

static_assert(static_cast<int>(WarpOp::Store) == static_cast<int>(AccessKind::Write) &&
              static_cast<int>(WarpOp::Atomic) == static_cast<int>(AccessKind::Atomic));

// Gives "thread 35 of block 2", or "thread (3, 1, 0) of block (2, 5, 0)" where there are more dimensions.
std::string thread_name(const BlockShape& shape, int thread);

}  // namespace aicsim
