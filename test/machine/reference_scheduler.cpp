#include "machine/reference_scheduler.h"

#include <deque>
#include <functional>

#include "machine/core/data_cache.h"
#include "machine/gm/gm_system.h"
#include "machine/sync/mailboxes.h"
#include "machine/sync/unit_flags.h"
#include "runtime/fiber.h"

namespace aicsim::test {
namespace {

// One instruction's life. A time is kNever until it is known.
struct Life {
  Instr instr;
  Accesses accesses;
  InstrRef ref;
  Cycles issued;
  bool follows_scalar = false;
  Cycles start = kNever;
  Cycles busy_until = kNever;
  Cycles end = kNever;
  Cycles latency;
  int links_left = 0;
  const Life* leader = nullptr;  // the instruction that it trails under a unit flag
  std::optional<StallCause> held_by;
  bool has_ended = false;

  [[nodiscard]] Signal signal() const { return {ref, start, end}; }
  [[nodiscard]] bool writes_l1() const {
    return accesses.result() != nullptr && accesses.result()->start.space == Space::L1;
  }
  [[nodiscard]] bool conflicts_with(const Access& other) const {
    return std::ranges::any_of(accesses, [&](const Access& own) {
      return own.start.space == other.start.space && own.start.offset < other.end() &&
             other.start.offset < own.end() && (own.kind != other.kind || own.kind == AccessKind::Write);
    });
  }
};

struct PlainPipe {
  std::deque<Life*> waiting;
  std::deque<Life*> running;
  std::vector<const Life*> started;  // all of them, oldest first

  [[nodiscard]] Cycles free_at() const {
    if (started.empty()) return {};
    return started.back()->end == kNever ? kNever : started.back()->busy_until;
  }
  [[nodiscard]] Cycles drained_at() const { return started.empty() ? Cycles{} : started.back()->end; }
  [[nodiscard]] bool is_empty() const { return waiting.empty() && running.empty(); }
};

struct PlainChip {
  const Product& product;
  const ScriptedLaunch& launch;
  std::vector<Team> teams = form_teams(product.cores, launch.kind, std::ssize(launch.steps));
  TimingModel timing{product};
  L2Cache l2{product};
  GmSystem gm{product, timing, l2, Cycles{}};
  CrossCoreFlags cross_core{teams, product.sync};
  Mailboxes mailboxes{product.sync.cross_core_latency};
  Cycles now;
  Cycles last_activity;
  Timeline timeline;
};

class PlainCore {
 public:
  PlainCore(PlainChip& chip, const Team& team, const TeamMember& member)
      : chip_(chip), team_(team), member_(member), data_cache_(chip.product.scalar) {}

  [[nodiscard]] bool is_running() const { return is_running_; }

  void begin_block(const std::vector<KernelStep>& steps) {
    is_running_ = true;
    sets_ = {};
    unlocks_ = {};
    unit_flags_ = {};
    ub_accesses_.reset();
    may_go_on_ = [] { return true; };
    scalar_unit_.emplace(stack_, [this, &steps] {
      if (chip_.now == Cycles{}) spend(chip_.product.scalar.start);
      for (const KernelStep& step : steps) std::visit([&](const auto& each) { perform(each); }, step);
      wait_until([&] { return std::ranges::all_of(pipes_, &PlainPipe::is_empty); });
      chip_.timeline.add_block_end(member_.core, chip_.now);
    });
  }

  // Makes the first move that is possible in this cycle, and returns whether there was one.
  bool make_move() {
    if (std::ranges::any_of(pipes_, try_schedule)) return true;
    if (is_running_ && may_go_on_()) {
      is_running_ = !scalar_unit_->resume();
      return true;
    }
    return std::ranges::any_of(pipes_, [&](PlainPipe& pipe) { return try_end(pipe) || try_start(pipe); });
  }

  void on_link_crossed(Pipe pipe) {
    Life& transfer = *pipes_[pipe].running.back();
    if (--transfer.links_left == 0) transfer.busy_until = std::max(transfer.busy_until, chip_.now);
  }

 private:
  // The scalar unit.

  void wait_until(std::function<bool()> condition) {
    may_go_on_ = std::move(condition);
    while (!may_go_on_()) scalar_unit_->suspend();
  }

  void spend(Cycles cycles) {
    wait_until([this, until = chip_.now + cycles] { return chip_.now >= until; });
  }

  void stall_scalar_unit(StallCause cause, const std::function<bool()>& until, Cycles then = {}) {
    const Cycles from = chip_.now;
    wait_until(until);
    spend(then);
    chip_.timeline.add_stall({{member_.core, Pipe::Scalar}, cause, from, chip_.now});
  }

  void perform(Cycles computation) { spend(computation); }

  void perform(const Instr& instr) {
    const Pipe pipe = pipe_of(instr);
    Life& life = lives_.emplace_back(Life{instr, accesses_of(instr), {member_.core, pipe}});
    life.ref.sequence = lives_.size();
    if (std::holds_alternative<Send>(instr)) chip_.mailboxes.post(member_.core, life.ref.sequence, {});
    life.follows_scalar = ub_accesses_ && life.conflicts_with(*ub_accesses_);
    if (life.follows_scalar) ub_accesses_.reset();

    const ScalarFigures& scalar = chip_.product.scalar;
    const bool is_copy = pipe == Pipe::Mte2 || pipe == Pipe::Mte3;
    spend(life.accesses.empty() ? scalar.call : is_copy ? scalar.copy : scalar.issue);
    stall_scalar_unit(StallCause::QueueFull, [&] {
      return pipe == Pipe::Scalar || std::ssize(pipes_[pipe].waiting) < chip_.product.queue_depth[pipe];
    });
    life.issued = chip_.now;
    pipes_[pipe].waiting.push_back(&life);
    if (pipe == Pipe::Scalar) wait_until([&] { return life.has_ended; });
    if (const auto* receive = std::get_if<Receive>(&instr))
      chip_.mailboxes.take(member_.core, receive->channel);
  }

  void perform(const Access& access) {
    const ScalarFigures& scalar = chip_.product.scalar;
    const Cycles load = access.start.space == Space::Gm ? scalar.cache_hit : scalar.access;
    spend(access.kind == AccessKind::Write ? scalar.store : load);
    if (chip_.launch.auto_sync && member_.role.kind != CoreKind::Cube) order_by_auto_sync(access);
    if (const int64_t misses = access.start.space == Space::Gm ? data_cache_.fetch(access) : 0; misses > 0)
      spend(scalar.cache_miss * misses + chip_.gm.scalar_miss_latency(member_.core, access, chip_.now));
  }

  // The access waits for the instructions that it conflicts with, and a later one may have to wait for it.
  void order_by_auto_sync(const Access& access) {
    const auto conflicts = [&](const Life& life) {
      const Pipe pipe = life.ref.pipe;
      return !life.has_ended && (pipe == Pipe::Vector || pipe == Pipe::Mte2 || pipe == Pipe::Mte3) &&
             life.conflicts_with(access);
    };
    const auto is_free = [&] { return std::ranges::none_of(lives_, conflicts); };
    if (!is_free()) stall_scalar_unit(StallCause::AutoSync, is_free, chip_.product.sync.flag_latency);
    if (access.start.space != Space::Ub) return;
    const Access before = ub_accesses_.value_or(access);
    const int64_t first = std::min(before.start.offset, access.start.offset);
    ub_accesses_ = {before.kind == AccessKind::Write ? before.kind : access.kind,
                    {.space = Space::Ub, .offset = first},
                    Bytes{std::max(before.end(), access.end()) - first}};
  }

  // The pipes.

  bool try_start(PlainPipe& pipe) {
    if (pipe.waiting.empty()) return false;
    Life& life = *pipe.waiting.front();
    const Cycles ready = std::max(pipe.free_at(), life.issued);
    if (ready > chip_.now) return false;
    if (const std::optional<StallCause> cause = what_holds(life, ready)) {
      life.held_by = cause;
      return false;
    }
    if (life.held_by) chip_.timeline.add_stall({life.ref, *life.held_by, ready, chip_.now});

    Timing timing = chip_.timing.timing_at({}, life.instr, life.accesses, {.shares_l1 = shares_l1(life)});
    if (timing.gm_traffic.count > 0)
      life.links_left = chip_.gm.start_transfer(life.ref, life.accesses, chip_.now, timing);
    life.start = chip_.now;
    life.busy_until = life.start + timing.occupancy;
    life.latency = timing.latency;
    pipe.waiting.pop_front();
    pipe.running.push_back(&life);
    pipe.started.push_back(&life);

    if (const auto* set = std::get_if<SetFlag>(&life.instr)) sets_[set->flag].push_back(&life);
    if (const auto* wait = std::get_if<WaitFlag>(&life.instr)) sets_[wait->flag].pop_front();
    if (const auto* wait = std::get_if<CrossCoreWait>(&life.instr))
      chip_.cross_core.take(member_.core, wait->flag);
    const UnitFlag unit_flag = traits_of(life.instr).unit_flag;
    if (unit_flag == UnitFlag::Off) return true;
    if (const Signal* leader = unit_flags_.readiness(life.ref.pipe, life.accesses).leader)
      life.leader = &lives_[leader->set.sequence - 1];
    if (unit_flag == UnitFlag::Flip) unit_flags_.flip(life.signal(), life.accesses);
    return true;
  }

  // Why the head of a queue cannot start in this cycle, although its pipe has been free since `ready`.
  std::optional<StallCause> what_holds(const Life& life, Cycles ready) {
    const auto unless = [](bool is_open, StallCause cause) {
      return is_open ? std::nullopt : std::optional(cause);
    };
    const auto has_arrived = [&](Cycles sent) { return chip_.now - chip_.product.sync.flag_latency >= sent; };
    const auto is_visible = [&](const RaisedFlag* flag) {
      return flag != nullptr && flag->visible <= chip_.now;
    };
    const PlainPipe& pipe = pipes_[life.ref.pipe];

    if (const auto* wait = std::get_if<WaitFlag>(&life.instr))
      return unless(!sets_[wait->flag].empty() && has_arrived(sets_[wait->flag].front()->end),
                    StallCause::WaitFlag);
    if (const auto* lock = std::get_if<LockMutex>(&life.instr)) {
      const std::vector<Cycles>& unlocks = unlocks_.at(lock->id);
      return unless(std::ssize(unlocks) == lock->number && (unlocks.empty() || has_arrived(unlocks.back())),
                    StallCause::WaitFlag);
    }
    if (const auto* wait = std::get_if<CrossCoreWait>(&life.instr))
      return unless(is_visible(chip_.cross_core.peek(member_.core, wait->flag)), StallCause::CrossCore);
    if (const auto* receive = std::get_if<Receive>(&life.instr))
      return unless(is_visible(chip_.mailboxes.peek(member_.core, receive->channel)), StallCause::CrossCore);
    if (const auto* barrier = std::get_if<Barrier>(&life.instr)) {
      const auto is_drained = [&](const PlainPipe& each) { return &each == &pipe || each.is_empty(); };
      return unless(barrier->only ? pipe.running.empty() : std::ranges::all_of(pipes_, is_drained),
                    StallCause::PipeBarrier);
    }
    if (traits_of(life.instr).unit_flag != UnitFlag::Off) {
      const auto [is_ready, leader] = unit_flags_.readiness(life.ref.pipe, life.accesses);
      if (!is_ready || leader != nullptr)
        return unless(is_ready && has_arrived(leader->start), StallCause::UnitFlag);
    }
    if (life.follows_scalar && !has_arrived(life.issued)) return StallCause::AutoSync;

    // A vector instruction that needs the result of one in flight gets a barrier before it.
    const bool is_interlocked = chip_.product.vector.interlocked;
    if (life.ref.pipe != Pipe::Vector || !(chip_.launch.auto_sync || is_interlocked)) return std::nullopt;
    const auto is_needed = [&](const Life* earlier) {
      return earlier->end > ready && std::ranges::any_of(earlier->accesses, [&](const Access& access) {
               return life.conflicts_with(access);
             });
    };
    return unless(pipe.running.empty() || std::ranges::none_of(pipe.started, is_needed),
                  is_interlocked ? StallCause::Dependency : StallCause::AutoSync);
  }

  // MTE1 reading L1 and MTE2 writing it slow each other down.
  [[nodiscard]] bool shares_l1(const Life& life) const {
    const auto is_work = [](const Life* each) { return !each->accesses.empty(); };
    if (life.ref.pipe == Pipe::Mte1 && is_work(&life)) {
      const std::deque<Life*>& loads = pipes_[Pipe::Mte2].running;
      const auto load = std::find_if(loads.rbegin(), loads.rend(), is_work);
      return load != loads.rend() && (*load)->writes_l1() &&
             ((*load)->end == kNever || (*load)->busy_until > chip_.now);
    }
    if (life.ref.pipe != Pipe::Mte2 || !life.writes_l1()) return false;
    if (std::ranges::any_of(pipes_[Pipe::Mte1].running, is_work)) return true;
    // A read in MTE1's queue counts too, unless it waits for this load or a later one.
    std::array<size_t, kFlagIds> waits{};
    for (const Life* each : pipes_[Pipe::Mte1].waiting) {
      if (is_work(each)) return true;
      const auto* wait = std::get_if<WaitFlag>(&each->instr);
      if (wait != nullptr && wait->flag.from == Pipe::Mte2 &&
          ++waits.at(wait->flag.id) > sets_[wait->flag].size())
        break;
    }
    return false;
  }

  // The newest instruction's end is known once it has crossed its links, and its leader's end is known.
  static bool try_schedule(PlainPipe& pipe) {
    if (pipe.running.empty()) return false;
    Life& life = *pipe.running.back();
    if (life.end != kNever || life.links_left > 0 || (life.leader != nullptr && life.leader->end == kNever))
      return false;
    Cycles earliest = pipe.started.size() > 1 ? pipe.started[pipe.started.size() - 2]->end : Cycles{};
    if (life.leader != nullptr) {
      life.busy_until = std::max(life.busy_until, life.leader->busy_until + Cycles{1});
      earliest = std::max(earliest, life.leader->end + Cycles{1});
    }
    life.end = std::max(earliest, life.busy_until + life.latency);
    return true;
  }

  bool try_end(PlainPipe& pipe) {
    if (pipe.running.empty() || pipe.running.front()->end > chip_.now) return false;
    Life& life = *pipe.running.front();
    pipe.running.pop_front();
    life.has_ended = true;
    if (const auto* unlock = std::get_if<UnlockMutex>(&life.instr))
      unlocks_.at(unlock->id).push_back(life.end);
    if (const auto* set = std::get_if<CrossCoreSet>(&life.instr))
      chip_.cross_core.set(team_, member_, set->flag, life.signal());
    if (const auto* send = std::get_if<Send>(&life.instr))
      chip_.mailboxes.deliver(life.signal(), team_.at(send->to).core, send->channel);
    chip_.timeline.add_instruction({life.ref, life.instr, life.accesses, life.issued, life.start,
                                    life.busy_until, life.end, std::nullopt});
    return true;
  }

  PlainChip& chip_;
  const Team& team_;
  const TeamMember& member_;
  bool is_running_ = false;
  FiberStack stack_;
  std::optional<Fiber> scalar_unit_;
  std::function<bool()> may_go_on_;
  DataCache data_cache_;
  std::optional<Access> ub_accesses_;  // by scalar code, since an instruction last had to wait for them
  std::deque<Life> lives_;             // in the order of issue
  PerPipe<PlainPipe> pipes_;
  PerFlag<std::deque<const Life*>> sets_;               // that have started, and that no wait has taken
  std::array<std::vector<Cycles>, kMutexIds> unlocks_;  // when each turn at each mutex ended
  UnitFlags unit_flags_;
};

}  // namespace

void Timeline::add_instruction(const Executed& done) {
  const std::string name = fmt::format("core {} #{:03} {} {}", index_of(done.ref.core), done.ref.sequence,
                                       mnemonic_of(done.instr), operands_of(done.instr));
  times.insert(fmt::format("{}: issued {}, started {}, busy until {}, ended {}", name, done.issued.count,
                           done.start.count, done.busy_until.count, done.end.count));
  for (const Access& access : done.accesses) effects.push_back(name + " at " + to_string(access.start));
}

// A stall that follows straight on from another with the same cause is joined to it.
void Timeline::add_stall(const Stall& stall) {
  const auto ending_at = [&](Cycles end) {
    return fmt::format("core {} {} {} until {}", index_of(stall.waiter.core), name_of(stall.waiter.pipe),
                       kStallCauseNames[stall.cause], end.count);
  };
  if (stall.from == stall.to) return;
  const auto earlier = stalls.extract(ending_at(stall.from));
  stalls[ending_at(stall.to)] = earlier ? earlier.mapped() : stall.from.count;
}

void Timeline::add_block_end(CoreId core, Cycles at) {
  times.insert(fmt::format("core {} ends a block at {}", index_of(core), at.count));
}

Timeline run_on_reference(const Product& product, const ScriptedLaunch& launch) {
  constexpr Cycles kLongestPause{5000};  // longer than any one instruction of the tests
  PlainChip chip{product, launch};
  std::map<CoreId, PlainCore> cores;
  for (const Team& team : chip.teams) {
    for (const TeamMember& member : team) cores.try_emplace(member.core, chip, team, member);
  }
  const auto is_running = [&](const TeamMember& member) { return cores.at(member.core).is_running(); };

  size_t next_block = 0;
  const auto make_move = [&] {
    for (Team& team : chip.teams) {
      if (next_block == launch.steps.size() || std::ranges::any_of(team, is_running)) continue;
      for (size_t i = 0; i < team.size(); ++i) {
        team[i].role.block = static_cast<int64_t>(next_block);
        cores.at(team[i].core).begin_block(launch.steps[next_block][i]);
      }
      ++next_block;
    }
    // In a cycle, the links go first, then each core in turn, and within a core the scalar unit and each
    // pipe.
    if (chip.gm.next_crossing() <= chip.now) {
      const PipeId owner = chip.gm.finish_crossing();
      cores.at(owner.core).on_link_crossed(owner.pipe);
      return true;
    }
    return std::ranges::any_of(cores, [](auto& core) { return core.second.make_move(); });
  };

  for (;; chip.now += Cycles{1}) {
    while (make_move()) chip.last_activity = chip.now;
    if (std::ranges::none_of(cores, [](const auto& core) { return core.second.is_running(); })) break;
    chip.timeline.is_deadlocked = chip.now > chip.last_activity + kLongestPause;
    if (chip.timeline.is_deadlocked) break;
  }
  return chip.timeline;
}

}  // namespace aicsim::test
