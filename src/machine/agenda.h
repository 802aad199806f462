// Simulated time. Nothing ticks: each pipe asks to be looked at when it next has something to do.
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

// Each core's earliest appointment is a leaf of a tournament, in which each node holds the earlier of its two
// children. One number holds a time above a pipe's index, so that ties go by core, then by pipe.
class Agenda {
 public:
  explicit Agenda(size_t cores) : cores_(cores), leaves_(std::bit_ceil(cores)), tree_(2 * leaves_, kNone) {}

  [[nodiscard]] Cycles now() const { return now_; }

  // A pipe has one appointment, its earliest; it makes the next one when that comes.
  [[gnu::always_inline]] void wake(PipeId id, Cycles at) {
    if (at == kNever) return;
    const size_t core = index_of(id.core);
    const uint64_t appointment = static_cast<uint64_t>(std::max(at.count, now_.count)) << kIndexBits |
                                 (core * kPipeSlots + static_cast<size_t>(id.pipe));
    uint64_t& own = cores_[core].pipes[id.pipe];
    own = std::min(own, appointment);
    if (core == changing_) return;
    // Going all the way up is quicker than a branch that the host cannot predict.
    uint64_t* const tree = tree_.data();
    for (size_t node = leaves_ + core; node > 0; node /= 2) tree[node] = std::min(tree[node], appointment);
  }

  Cycles next_time() {
    if (changing_ != kNoCore) replay();
    return tree_[1] == kNone ? kNever : Cycles{static_cast<int64_t>(tree_[1] >> kIndexBits)};
  }

  // Moves on to next_time().
  PipeId pop() {
    now_ = next_time();
    const size_t index = tree_[1] % (size_t{1} << kIndexBits);
    const PipeId id{static_cast<CoreId>(index / kPipeSlots), static_cast<Pipe>(index % kPipeSlots)};
    turn_to(id.core);
    cores_[changing_].pipes[id.pipe] = kNone;
    return id;
  }

  // Makes the core's appointments cheaper until next_time(), which must also have come just before.
  void turn_to(CoreId core) { changing_ = index_of(core); }

  // `time` must not be after next_time().
  void skip_to(Cycles time) { now_ = time; }

  [[nodiscard]] bool expects(PipeId id) const { return cores_[index_of(id.core)].pipes[id.pipe] != kNone; }

 private:
  static constexpr size_t kPipeSlots = std::bit_ceil(kPipes.size());
  static constexpr int kIndexBits = 13;  // for 1024 cores, which leaves a fortnight of simulated time
  static constexpr uint64_t kNone = std::numeric_limits<uint64_t>::max();
  static constexpr size_t kNoCore = std::numeric_limits<size_t>::max();

  struct alignas(64) Appointments {
    Appointments() { pipes.fill(kNone); }

    PerPipe<uint64_t> pipes;
  };

  void replay() {
    uint64_t earliest = kNone;
#pragma GCC unroll 8
    for (const uint64_t appointment : cores_[changing_].pipes) earliest = std::min(earliest, appointment);
    uint64_t* const tree = tree_.data();
    size_t node = leaves_ + std::exchange(changing_, kNoCore);
    tree[node] = earliest;
    for (; node > 1; node /= 2) tree[node / 2] = earliest = std::min(earliest, tree[node ^ 1]);
  }

  Cycles now_;
  std::vector<Appointments> cores_;
  size_t leaves_;
  std::vector<uint64_t> tree_;  // from 1
  // The core that is being looked at. It makes most of the appointments, so its matches wait until it is
  // done.
  size_t changing_ = kNoCore;
};

}  // namespace aicsim
