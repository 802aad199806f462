#include "machine/machine.h"

#include <algorithm>

#include "machine/core/core.h"
#include "machine/sync/deadlock.h"

namespace aicsim {
namespace {

// The time between launches. It is long enough that no line of L2 is still busy when the next one starts.
constexpr Cycles kPause{1'000'000};

// Hands one launch's blocks to teams, and advances the time until all blocks have ended. A team is the cores
// that run one block: a single core, or a cube core and its vector cores.
class LaunchLoop {
 public:
  LaunchLoop(Chip& chip, DeviceMemory& memory, const MachineLaunch& launch)
      : chip_(chip), memory_(memory), launch_(launch), slots_(chip.topology.size()) {
    for (Team& team : chip.teams) {
      for (const TeamMember& member : team) {
        Slot& slot = slots_[index_of(member.core)];
        slot = {std::make_unique<Core>(chip, team, member, memory.core(member.core), launch.in_step), &team};
        cores_.push_back(slot.core.get());
      }
    }
  }

  [[gnu::flatten]] void run() {
    EventQueue& queue = chip_.event_queue;
    for (Team& team : chip_.teams) begin_block(team);
    while (ended_ < launch_.announcement.blocks) {
      // The next event is a transfer that has crossed a link to GM, which wins a tie, or a pipe due to act.
      const Cycles crossing = chip_.gm.next_crossing();
      const Cycles turn = queue.next_time();
      if (crossing == kNever && turn == kNever) fail_in_deadlock({});
      if (crossing <= turn) {
        const PipeId owner = chip_.gm.finish_crossing();
        queue.skip_to(crossing, owner.core);
        if (core(owner.core).on_link_crossed(owner.pipe)) on_core_done(owner.core);
      } else if (const PipeId due = queue.pop(); core(due.core).take_turn(due.pipe)) {
        on_core_done(due.core);
      }
      if (queue.now() >= chip_.spin_watch.next_review()) review_spinning();
    }
  }

  // Stops the cores after a fault, and returns when the last one stopped. Instructions that have been
  // scheduled keep their times.
  Cycles cut_short() {
    for (Core* each : cores_) chip_.event_queue.skip_to(std::max(chip_.now(), each->pipes().drained_at()));
    Cycles end = chip_.now();
    for (Core* each : cores_) {
      if (each->is_running()) end = std::max(end, each->cut_short());
    }
    return end;
  }

  [[nodiscard]] size_t cores_used() const { return cores_.size(); }
  [[nodiscard]] int64_t cores_with_threads() const {
    return std::ranges::count_if(cores_, [](const Core* each) { return each->pipes().has_run_threads(); });
  }

 private:
  struct Slot {
    std::unique_ptr<Core> core;
    Team* team = nullptr;
  };

  Core& core(CoreId id) { return *slots_[index_of(id)].core; }
  [[nodiscard]] int64_t blocks_left() const { return launch_.announcement.blocks - begun_; }

  void begin_block(Team& team) {
    for (TeamMember& member : team) {
      member.role.block = begun_;
      chip_.mailboxes.discard_unread(member.core);
      core(member.core).begin_block(launch_.make_block_code(core(member.core)));
    }
    ++begun_;
  }

  [[gnu::noinline]] void on_core_done(CoreId id) {
    Team& team = *slots_[index_of(id)].team;
    chip_.spin_watch.on_progress(chip_.now());
    if (std::ranges::any_of(team, [&](const TeamMember& member) { return core(member.core).is_running(); }))
      return;
    if (ended_++ == 0) first_ended_ = team.front().role.block;
    if (blocks_left() > 0 && !chip_.fault) begin_block(team);
  }

  // The launch is deadlocked if some cores poll for ever and all the others can only wait for them.
  [[gnu::noinline]] void review_spinning() {
    const std::map<CoreId, Poll> polls = chip_.spin_watch.review(chip_.now());
    const auto is_stuck = [&](Core* each) {
      return polls.contains(each->id()) || each->pipes().are_dormant();
    };
    if (!polls.empty() && std::ranges::all_of(cores_, is_stuck)) fail_in_deadlock(polls);
  }

  [[noreturn, gnu::noinline]] void fail_in_deadlock(const std::map<CoreId, Poll>& polls) {
    if (chip_.fault) std::rethrow_exception(chip_.fault);  // the cores are waiting for the one that faulted
    std::vector<Blocked> blocked;
    for (Core* each : cores_) {
      if (!polls.contains(each->id()))
        std::ranges::move(each->pipes().blocked(), std::back_inserter(blocked));
    }
    // A wait whose flag is never set queues no event, so the clock may still be before its stall's start.
    for (const Blocked& each : blocked) {
      if (polls.empty() && each.since != kNever) chip_.event_queue.skip_to(std::max(chip_.now(), each.since));
    }
    throw Fault(
        describe_deadlock(chip_, memory_.global(), std::move(blocked), polls, blocks_left(), first_ended_));
  }

  Chip& chip_;
  DeviceMemory& memory_;
  const MachineLaunch& launch_;
  std::vector<Slot> slots_;  // by core; empty for a core that the launch does not use
  std::vector<Core*> cores_;
  int64_t begun_ = 0;  // how many blocks have begun
  int64_t ended_ = 0;
  std::optional<int64_t> first_ended_;
};

}  // namespace

void Machine::run(const MachineLaunch& launch) {
  const LaunchBegin& begin = launch.announcement;
  TimingModel& timing_model = launch.timing_model != nullptr ? *launch.timing_model : timing_model_;
  data_.begin_launch();
  Chip chip{.product = product_,
            .sites = sites_,
            .findings = findings_,
            .event_bus = event_bus_,
            .data = data_,
            .auto_sync = begin.auto_sync,
            .fuses_calls = begin.vf_fusion && product_.banks.through_registers,
            .teams = form_teams(product_.cores, begin.kind, begin.blocks),
            .gm = GmSystem(product_, timing_model, l2_, elapsed_),
            .decode_cache = DecodeCache(timing_model, product_.memory.gm_granule),
            .known_loops = known_loops_};
  LaunchLoop loop(chip, memory_, launch);
  const auto announce_end = [&](Cycles cycles, bool finished) {
    data_.end_launch();
    elapsed_ += cycles + kPause;
    const double cold_us = launched_.emplace(begin.kernel, launch.code).second ? product_.launch_cold_us : 0;
    const double warm_us = warm_overhead_us(loop.cores_used(), loop.cores_with_threads());
    const double task_us = product_.microseconds(cycles) + (warm_us + cold_us);
    chip.event_bus.announce<&Observer::on_launch_end>(
        {cycles, task_us, finished, chip.gm.load(), cold_us, chip.own_code});
  };

  chip.event_bus.announce<&Observer::on_launch_begin>(begin);
  try {
    loop.run();
  } catch (...) {
    announce_end(loop.cut_short(), false);
    throw;
  }
  announce_end(chip.now(), true);
}

double Machine::warm_overhead_us(size_t cores, int64_t cores_with_threads) const {
  return product_.launch_us + product_.launch_us_per_core * static_cast<double>(cores - 1) +
         product_.simt.launch_us_per_core * static_cast<double>(cores_with_threads);
}

void Machine::on_host_access(const HostAccess& access) {
  event_bus_.announce<&Observer::on_host_access>(access);
  if (access.use == HostUse::Write) l2_.on_host_write(access.start, access.size);
}

void Machine::on_freed(const Freed& freed) {
  event_bus_.announce<&Observer::on_freed>(freed);
  l2_.on_freed(freed.start, freed.capacity);
}

}  // namespace aicsim
