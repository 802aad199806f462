// Simulated time. Nothing ticks: each pipe books a turn at the next cycle at which it has something to do,
// and the launch's loop jumps from one turn to the next. Turns in the same cycle go by core, then by pipe.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "isa/pipe.h"
#include "memory/topology.h"

namespace aicsim {

inline constexpr Cycles kNever{std::numeric_limits<int64_t>::max()};

struct PipeId {
  CoreId core{};
  Pipe pipe = Pipe::Scalar;

  auto operator<=>(const PipeId&) const = default;
};

// A tournament tree. Each core's earliest turn is a leaf, and each node holds the earlier of its two
// children. A turn is one number, with the cycle in its high bits, and the core and the pipe in its low ones.
class EventQueue {
 public:
  explicit EventQueue(size_t cores)
      : cores_(cores), leaves_(std::bit_ceil(cores)), tree_(2 * leaves_, kNoTurn) {}

  [[nodiscard]] Cycles now() const { return now_; }

  // A pipe keeps only the earliest turn that it books, so it must book again during each turn.
  void book(PipeId id, Cycles at) {
    if (at == kNever) return;
    const size_t core = index_of(id.core);
    const uint64_t turn = static_cast<uint64_t>(std::max(at, now_).count) << kIdBits |
                          (core * kIdsPerCore + static_cast<size_t>(id.pipe));
    uint64_t& own = cores_[core].turns[id.pipe];
    own = std::min(own, turn);
    if (core == busy_core_) return;
    uint64_t* const tree = tree_.data();
    for (size_t node = leaves_ + core; node > 0; node /= 2) tree[node] = std::min(tree[node], turn);
  }

  [[nodiscard]] bool has_booked(PipeId id) const {
    return cores_[index_of(id.core)].turns[id.pipe] != kNoTurn;
  }

  Cycles next_time() {
    if (busy_core_ != kNoCore) replay();
    return tree_[1] == kNoTurn ? kNever : Cycles{static_cast<int64_t>(tree_[1] >> kIdBits)};
  }

  // Moves the time on to the next turn, and returns whose turn it is.
  PipeId pop() {
    now_ = next_time();
    const size_t id = tree_[1] % (size_t{1} << kIdBits);
    const size_t core = id / kIdsPerCore;
    const auto pipe = static_cast<Pipe>(id % kIdsPerCore);
    cores_[core].turns[pipe] = kNoTurn;
    busy_core_ = core;
    return {static_cast<CoreId>(core), pipe};
  }

  // Moves the time on to an event of one core that is not a turn. `time` must not be after next_time().
  void skip_to(Cycles time, CoreId core) {
    now_ = time;
    busy_core_ = index_of(core);
  }

  // Moves the time on without taking a turn. `time` must not be after next_time().
  void skip_to(Cycles time) { now_ = time; }

 private:
  static constexpr size_t kIdsPerCore = std::bit_ceil(kPipes.size());
  static constexpr int kIdBits = 13;  // enough for 1024 cores, and leaves a fortnight of simulated time
  static constexpr uint64_t kNoTurn = std::numeric_limits<uint64_t>::max();
  static constexpr size_t kNoCore = std::numeric_limits<size_t>::max();

  struct alignas(64) CoreTurns {
    CoreTurns() { turns.fill(kNoTurn); }

    PerPipe<uint64_t> turns;
  };

  void replay() {
    const size_t core = std::exchange(busy_core_, kNoCore);
    uint64_t earliest = kNoTurn;
#pragma GCC unroll 8
    for (const uint64_t turn : cores_[core].turns) earliest = std::min(earliest, turn);
    uint64_t* const tree = tree_.data();
    tree[leaves_ + core] = earliest;
    for (size_t node = leaves_ + core; node > 1; node /= 2)
      tree[node / 2] = earliest = std::min(earliest, tree[node ^ 1]);
  }

  // The core whose turn it is books most of the new turns, so the tree takes them in only when it is next
  // read.
  size_t busy_core_ = kNoCore;
  Cycles now_;
  std::vector<CoreTurns> cores_;
  size_t leaves_;
  std::vector<uint64_t> tree_;  // the root is at 1, and the children of node n are at 2n and 2n + 1
};

}  // namespace aicsim
