// Since the oldest instruction always goes first, a younger one never delays it. So one pass in program order
// can give each instruction its cycles, by booking them in a calendar of the units.
#include "machine/timing/registers/scoreboard.h"

#include <bit>
#include <deque>
#include <map>

namespace aicsim {
namespace {

// What instructions compete for in each cycle.
enum Resource : uint8_t {
  kRegisterWrite,
  kIssuePort,
  kSlowUnit,
  kCrossLaneUnit,
  kUbPort,
  kSingleLoadUnit,
  kStoreUnit,
  kResources
};

using ResourceSet = unsigned;
constexpr ResourceSet set_of(auto... resources) { return ((1U << resources) | ...); }

struct UnitNeeds {
  ResourceSet at_issue = 0;  // Only the first cycle needs these.
  ResourceSet throughout = 0;
  Cycles RegisterFigures::*latency = nullptr;
};

constexpr UnitNeeds needs_of(RegisterUnit unit) {
  constexpr ResourceSet kWrite = set_of(kRegisterWrite);
  switch (unit) {
    case RegisterUnit::Simple: return {kWrite, set_of(kIssuePort), &RegisterFigures::simple_latency};
    case RegisterUnit::Slow:
      return {set_of(kRegisterWrite, kIssuePort), set_of(kSlowUnit), &RegisterFigures::slow_latency};
    case RegisterUnit::Reduce:
      return {kWrite, set_of(kIssuePort, kCrossLaneUnit), &RegisterFigures::reduce_latency};
    case RegisterUnit::Rearrange:
      return {kWrite, set_of(kIssuePort, kCrossLaneUnit), &RegisterFigures::simple_latency};
    case RegisterUnit::Load: return {kWrite, set_of(kUbPort), &RegisterFigures::load_latency};
    case RegisterUnit::SingleLoad:
      return {kWrite, set_of(kUbPort, kSingleLoadUnit), &RegisterFigures::load_latency};
    case RegisterUnit::Store: return {0, set_of(kUbPort, kStoreUnit), &RegisterFigures::store_latency};
    case RegisterUnit::None:
    case RegisterUnit::Barrier: break;
  }
  return {};
}

// The bookings of the present cycle and of those after it.
class Calendar {
 public:
  struct Slot {
    std::array<uint8_t, kResources> booked{};
    uint8_t full = 0;  // a ResourceSet
    uint8_t issued = 0;
    MicroOpIndex youngest_issued = kNoMicroOp;
  };

  explicit Calendar(int issue_width) {
    constexpr int kUbPorts = 2;
    capacity_.fill(1);
    capacity_[kRegisterWrite] = capacity_[kIssuePort] = capacity_[kSlowUnit] = issue_width;
    capacity_[kUbPort] = kUbPorts;
  }

  [[nodiscard]] int64_t now() const { return now_; }

  // Books the first cycle from `earliest` on in which all the resources are free, and returns it.
  int64_t book(ResourceSet resources, int64_t earliest) {
    while ((at(earliest).full & resources) != 0) ++earliest;
    Slot& slot = at(earliest);
    for (; resources != 0; resources &= resources - 1) {
      const int resource = std::countr_zero(resources);
      if (++slot.booked[resource] == capacity_[resource]) slot.full |= set_of(resource);
    }
    return earliest;
  }

  Slot& at(int64_t cycle) {
    const auto ahead = static_cast<size_t>(cycle - now_);
    if (ahead >= slots_.size()) slots_.resize(2 * ahead + 1);
    return slots_[ahead];
  }

  // Moves on a cycle, and returns the one that has passed.
  Slot advance() {
    const Slot passed = at(now_);
    slots_.pop_front();
    ++now_;
    return passed;
  }

 private:
  std::array<int, kResources> capacity_{};
  std::deque<Slot> slots_;
  int64_t now_ = 0;
};

class Scoreboard {
 public:
  Scoreboard(const MicroOps& ops, const Product& product)
      : ops_(ops), figures_(product.registers), calendar_(product.vector.register_issue_width) {
    latest_access_.fill(kNoMicroOp);
    latest_barrier_.fill(kNoMicroOp);
    lives_.reserve(ops.size());
    for (const MicroOp& op : ops) run(op);
  }

  [[nodiscard]] FunctionTime time() const;

 private:
  struct Life {
    int64_t entered = 0;  // the window
    int64_t ready = 0;
    int64_t last_cycle = 0;  // in its unit
    int64_t done = 0;
    MicroOpIndex made_room = kNoMicroOp;   // If the window was full: the instruction that left it.
    MicroOpIndex made_ready = kNoMicroOp;  // If it waited in the window: the instruction that it waited for.
  };
  using PerUse = std::array<MicroOpIndex, static_cast<size_t>(UbUse::None)>;

  void run(const MicroOp& op) {
    const auto index = static_cast<MicroOpIndex>(lives_.size());
    const auto use = static_cast<size_t>(op.use);
    Life& life = lives_.emplace_back();
    if (op.unit != RegisterUnit::None) enter_window(op, life);
    life.entered = life.ready = calendar_.now();
    for (const MicroOpIndex source : op.sources) wait_for(source, life);
    if (op.use != UbUse::None) wait_for(latest_barrier_[use], life);

    if (op.unit == RegisterUnit::None) {
      life.last_cycle = life.done = life.ready;
    } else if (op.unit == RegisterUnit::Barrier) {
      raise_barrier(op, index, life);
    } else {
      issue(op, index, life);
    }
    if (op.use != UbUse::None) keep_later(latest_access_[use], index);
    keep_later(last_done_, index);
  }

  void enter_window(const MicroOp& op, Life& life) {
    if (op.starts_loop) {
      while (calendar_.now() < next_loop_) next_cycle();
    }
    if (entered_this_cycle_ == figures_.dispatch_width) next_cycle();
    while (waiting_ >= figures_.window) life.made_room = next_cycle();
    ++entered_this_cycle_;
    if (op.starts_loop) next_loop_ = calendar_.now() + figures_.loop_start.count;
  }

  // Returns an instruction that issued in the cycle that has passed, if any did.
  MicroOpIndex next_cycle() {
    const Calendar::Slot passed = calendar_.advance();
    waiting_ -= passed.issued;
    entered_this_cycle_ = 0;
    return passed.youngest_issued;
  }

  void issue(const MicroOp& op, MicroOpIndex index, Life& life) {
    const UnitNeeds needs = needs_of(op.unit);
    life.last_cycle = calendar_.book(needs.at_issue | needs.throughout, life.ready);
    Calendar::Slot& slot = calendar_.at(life.last_cycle);
    ++slot.issued;
    slot.youngest_issued = index;
    ++waiting_;
    // Its further cycles go round those that older instructions have booked, so that no gap is wasted.
    for (int cycle = 1; cycle < op.cycles; ++cycle)
      life.last_cycle = calendar_.book(needs.throughout, life.last_cycle + 1);
    life.done = life.last_cycle + (figures_.*needs.latency).count;
  }

  void raise_barrier(const MicroOp& op, MicroOpIndex index, Life& life) {
    for (size_t use = 0; use < latest_access_.size(); ++use) {
      if ((op.waits_for >> use & 1) != 0) wait_for(latest_access_[use], life);
    }
    life.last_cycle = life.ready;
    life.done = life.ready + figures_.barrier.count;
    for (size_t use = 0; use < latest_barrier_.size(); ++use) {
      if ((op.holds >> use & 1) != 0) keep_later(latest_barrier_[use], index);
    }
  }

  void wait_for(MicroOpIndex other, Life& life) const {
    if (other == kNoMicroOp || lives_[other].done <= life.ready) return;
    life.ready = lives_[other].done;
    life.made_ready = other;
  }

  void keep_later(MicroOpIndex& kept, MicroOpIndex other) const {
    if (kept == kNoMicroOp || lives_[other].done >= lives_[kept].done) kept = other;
  }

  const MicroOps& ops_;
  const RegisterFigures& figures_;
  Calendar calendar_;
  std::vector<Life> lives_;
  int waiting_ = 0;  // the instructions in the window
  int entered_this_cycle_ = 0;
  int64_t next_loop_ = 0;  // the first cycle in which another loop may start
  PerUse latest_access_{};
  PerUse latest_barrier_{};  // that holds such accesses back
  MicroOpIndex last_done_ = kNoMicroOp;
};

// Walks back from the last result to cycle 0, each time to what held the instruction up.
FunctionTime Scoreboard::time() const {
  using enum FunctionBound;
  std::map<SiteId, BoundCycles> by_site;
  by_site[SiteId::Unknown][Overhead] = figures_.call;
  const int64_t end = last_done_ == kNoMicroOp ? 0 : lives_[last_done_].done;
  int64_t cycle = end;
  const auto go_back = [&](int64_t to, Cycles& account) {
    account += Cycles{cycle - to};
    cycle = to;
  };
  for (MicroOpIndex at = last_done_; cycle > 0;) {
    const Life& life = lives_[at];
    BoundCycles& own = by_site[ops_[at].site];
    const int64_t left_unit = life.last_cycle + (ops_[at].unit == RegisterUnit::Barrier ? 0 : 1);
    go_back(std::min(cycle, left_unit), own[Dependence]);
    go_back(life.ready, own[ops_[at].use == UbUse::None ? Issue : Ub]);
    if (life.made_ready != kNoMicroOp) {
      at = life.made_ready;
      continue;
    }
    for (; at > 0 && lives_[at].made_room == kNoMicroOp; --at) {
      if (lives_[at - 1].entered == cycle) continue;
      go_back(lives_[at - 1].entered, by_site[ops_[at].site][ops_[at].starts_loop ? Overhead : Issue]);
    }
    at = lives_[at].made_room;
  }
  return {figures_.call + Cycles{end}, {by_site.begin(), by_site.end()}};
}

}  // namespace

FunctionTime run_on_scoreboard(const MicroOps& ops, const Product& product) {
  return Scoreboard(ops, product).time();
}

}  // namespace aicsim
