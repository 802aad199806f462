// Chains of steps that share their beginnings, as the candidates for a critical path do. Extending one is a
// push onto a vector. Now and then the chains that nobody holds are dropped, and between forks the steps of
// one kind are merged, so that memory follows the number of holders and sites, not the length of the run.
#pragma once

#include <span>
#include <vector>

#include "analysis/step_kind.h"

namespace aicsim {

struct Step {
  StepKind kind;
  CoreId core{};
  Cycles work;
  Cycles latency;
  Cycles stalled;  // how long the waiter was held, while the steps before this one ran
};

// A chain of steps that fills the time from the launch's start to `end`.
struct Trail {
  uint32_t last = 0;
  Cycles end;
  Cycles stalled_until;  // the end of its latest stall, so that no time counts as stalled twice

  // Member by member, because the host stalls if it copies the whole of what it has just written in parts.
  void set(uint32_t its_last, Cycles its_end, Cycles its_stalled_until) {
    last = its_last;
    end = its_end;
    stalled_until = its_stalled_until;
  }
  void set(const Trail& other) { set(other.last, other.end, other.stalled_until); }
};

class Trails {
 public:
  // Keeping the order of steps takes memory for each step of a chain that is held.
  enum class Keep : uint8_t { Totals, Order };

  explicit Trails(Keep keep);

  // Makes `longer`, which may be `trail` itself, one step longer than that. The step lasts until `end`, and
  // what is not work is latency.
  void extend(const Trail& trail, CoreId core, Pipe pipe, SiteId site, Cycles work, Cycles end,
              Trail& longer) {
    const uint32_t kind = 2 * (static_cast<uint32_t>(site) * kPipeSlots + static_cast<uint32_t>(pipe));
    longer.set(push(trail.last, kind, core, end - trail.end, work), end, trail.stalled_until);
  }

  // The same, from what released a waiter until it went on. `number` is that of the stall's kind.
  void extend(const Trail& trail, const Stall& stall, uint32_t number, Trail& longer) {
    const Cycles stalled = std::max(Cycles{1}, stall.to - std::max(stall.from, trail.stalled_until));
    const uint32_t kind = 2 * number + 1;
    longer.set(push(trail.last, kind, stall.waiter.core, stall.to - trail.end, stalled), stall.to, stall.to);
  }

  [[nodiscard]] bool keeps_order() const { return keep_ == Keep::Order; }
  [[nodiscard]] size_t size() const { return nodes_.size(); }
  [[nodiscard]] bool is_due_for_pruning() const { return nodes_.size() >= prune_at_; }
  // Keeps these trails, and no other stays valid.
  void prune(std::span<Trail* const> held);

  // The earliest first.
  [[nodiscard]] std::vector<Step> steps_of(Trail trail, const StallKinds& stall_kinds) const;

 private:
  static constexpr size_t kLeastPruned = 8192;
  static constexpr uint32_t kPipeSlots = 8;

  struct Node {
    uint32_t before = 0;  // always a lower index
    uint32_t kind = 0;    // even for work, by site and pipe; odd for a stall, by its number
    Cycles length;
    Cycles share;  // the work, or the time stalled
    CoreId core{};
  };

  uint32_t push(uint32_t before, uint32_t kind, CoreId core, Cycles length, Cycles share) {
    nodes_.emplace_back(before, kind, length, share, core);
    return static_cast<uint32_t>(nodes_.size() - 1);
  }

  // Adds a node to `stretch_`, or to the one of its kind there.
  void merge(const Node& node);

  Keep keep_;
  std::vector<Node> nodes_{1};  // the first stands for the launch's start
  size_t prune_at_ = kLeastPruned;

  // For pruning, and kept only for their memory.
  std::vector<uint32_t> uses_;
  std::vector<Node> kept_;
  std::vector<Node> stretch_;       // from a fork back to the one before
  std::vector<uint32_t> place_of_;  // by kind: where in `stretch_` it was last put
};

}  // namespace aicsim
