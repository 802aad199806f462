// What holds an instruction back at the head of its queue or slows it down, and how a gate that never opens
// is described to the user.
#include <algorithm>

#include "machine/core/pipes.h"

namespace aicsim {
namespace {

bool writes_l1(const QueuedInstr& instruction) {
  const Access* result = instruction.decoded->accesses.result();
  return result != nullptr && result->start.space == Space::L1;
}

}  // namespace

bool QueuedInstr::may_conflict_with(const Access& other) const {
  if (decoded->runs_threads()) return true;  // No compiler knows where threads will go.
  return std::ranges::any_of(decoded->accesses, [&](const Access& shared) {
    if (shared.start.space != other.start.space) return false;
    const Access own = decoded.relocate(shared);
    return (own.kind != other.kind || own.kind == AccessKind::Write) && own.start.offset < other.end() &&
           other.start.offset < own.end();
  });
}

Pipes::Gate Pipes::gate_of(const Queue& queue) const {
  const QueuedInstr& head = queue.waiting.front();
  switch (head.decoded->role) {
    case InstrRole::Work: return gate_of_work(queue);
    case InstrRole::FlagWait: return flags_.count(*head.decoded->flag) == 0 ? Gate{kNever} : Gate{};
    case InstrRole::Lock:
    case InstrRole::SignalWait: {
      const StallCause cause =
          head.decoded->role == InstrRole::Lock ? StallCause::WaitFlag : StallCause::CrossCore;
      const RaisedFlag* flag = awaited_signal(head.decoded->instr);
      return flag != nullptr ? Gate{flag->visible, cause, &flag->signal.set} : Gate{kNever, cause};
    }
    case InstrRole::Barrier: {
      const bool waits_for_all = !std::get<Barrier>(head.decoded->instr).only;
      if (waits_for_all && unfinished_ > 1) return {kNever, StallCause::PipeBarrier};
      const Queue& awaited = waits_for_all ? last_to_drain() : queue;
      return {awaited.drained_at, StallCause::PipeBarrier, &awaited.last_to_end};
    }
    case InstrRole::FlagSet:
    case InstrRole::Unlock:
    case InstrRole::SignalSend: break;
  }
  return {};
}

Pipes::Gate Pipes::gate_of_work(const Queue& queue) const {
  const QueuedInstr& head = queue.waiting.front();
  const Cycles flag_latency = chip_.product.sync.flag_latency;
  if (head.decoded->unit_flag != UnitFlag::Off) {
    const auto [is_ready, leader] = unit_flags_.readiness(queue.pipe, head.decoded->accesses);
    if (!is_ready) return {kNever, StallCause::UnitFlag};
    if (leader != nullptr) return {leader->start + flag_latency, StallCause::UnitFlag, &leader->set};
  }
  Gate gate;
  if (head.follows_scalar)
    gate = {head.issued + flag_latency, StallCause::AutoSync, &scalar_accesses_[queue.pipe].front()};
  if (head.decoded->runs_threads() && queue.drained_at > gate.opens)
    return {queue.drained_at, StallCause::Dependency, &queue.last_to_end};
  if (queue.pipe == Pipe::Vector && !head.is_fused && queue.drained_at > gate.opens &&
      depends_on_unfinished(queue)) {
    const StallCause cause = chip_.product.vector.interlocked ? StallCause::Dependency : StallCause::AutoSync;
    gate = {queue.drained_at, cause, &queue.last_to_end};
  }
  return gate;
}

const Pipes::Queue& Pipes::last_to_drain() const {
  return *std::ranges::max_element(queues_, {}, &Queue::drained_at);
}

// Whether the head of the vector pipe conflicts with an earlier instruction that has not ended by the time
// the head is ready. It then gets a barrier, from the vendor's compiler under auto-sync or from the hardware.
bool Pipes::depends_on_unfinished(const Queue& queue) const {
  if (!chip_.auto_sync && !chip_.product.vector.interlocked) return false;
  for (uint32_t i = queue.started.size(); i-- > 0 && queue.started[i].end > queue.head_ready();) {
    for (const Access& access : queue.started[i].decoded->accesses) {
      if (queue.waiting.front().may_conflict_with(access)) return true;
    }
  }
  return false;
}

std::optional<InstrRef> Pipes::newest(Pipe pipe) const {
  const Queue& queue = queues_[pipe];
  if (!queue.waiting.empty()) return queue.waiting[queue.waiting.size() - 1].ref;
  if (!queue.started.empty()) return queue.started[queue.started.size() - 1].ref;
  return std::nullopt;
}

std::optional<InstrRef> Pipes::newest_conflict(Pipe pipe, const Access& access) const {
  const Queue& queue = queues_[pipe];
  for (uint32_t i = queue.waiting.size(); i-- > 0;) {
    if (queue.waiting[i].may_conflict_with(access)) return queue.waiting[i].ref;
  }
  for (uint32_t i = queue.started.size(); i-- > 0;) {
    if (queue.started[i].may_conflict_with(access)) return queue.started[i].ref;
  }
  return std::nullopt;
}

// Whether the instruction is about to read L1 on MTE1 while MTE2 writes it, or the other way round.
bool Pipes::shares_l1(const QueuedInstr& instruction) const {
  if (instruction.ref.pipe == Pipe::Mte1) return instruction.decoded->touches_memory() && is_writing_l1();
  return instruction.ref.pipe == Pipe::Mte2 && writes_l1(instruction) && is_reading_l1();
}

// Whether MTE1 is reading L1 or has a read queued. A queued read does not count if it stands behind a
// WaitFlag whose SetFlag MTE2 has not reached yet.
bool Pipes::is_reading_l1() const {
  const Queue& reads = queues_[Pipe::Mte1];
  const auto is_read = [](const QueuedInstr& each) { return each.decoded->touches_memory(); };
  if (std::ranges::any_of(reads.started.items(), is_read)) return true;
  std::array<uint32_t, kFlagIds> waits_for_loads{};
  for (const QueuedInstr& each : reads.waiting.items()) {
    if (each.issued > chip_.now()) return false;
    if (is_read(each)) return true;
    const auto* wait = std::get_if<WaitFlag>(&each.decoded->instr);
    if (wait != nullptr && wait->flag.from == Pipe::Mte2 &&
        ++waits_for_loads.at(wait->flag.id) > flags_.count(wait->flag)) {
      return false;
    }
  }
  return false;
}

// Whether MTE2's newest load goes to L1 and still occupies the pipe.
bool Pipes::is_writing_l1() const {
  const Ring<StartedInstr>& loads = queues_[Pipe::Mte2].started;
  for (uint32_t i = loads.size(); i-- > 0;) {
    const StartedInstr& load = loads[i];
    if (load.decoded->touches_memory())
      return (load.end == kNever || load.busy_until > chip_.now()) && writes_l1(load);
  }
  return false;
}

// The unlock, cross-core set or message that releases the instruction. Null if it has not been sent yet.
const RaisedFlag* Pipes::awaited_signal(const Instr& instr) const {
  if (const auto* lock = std::get_if<LockMutex>(&instr)) {
    static constexpr Mutex kNeverUnlocked{};
    const Mutex& mutex = mutexes_.empty() ? kNeverUnlocked : mutexes_.at(lock->id);
    return mutex.unlocks == lock->number ? &mutex.last_unlock : nullptr;
  }
  if (const auto* wait = std::get_if<CrossCoreWait>(&instr)) return chip_.cross_core.peek(core_, wait->flag);
  return chip_.mailboxes.peek(core_, std::get<Receive>(instr).channel);
}

bool Pipes::are_dormant() const {
  return std::ranges::none_of(kPipes, [&](Pipe pipe) {
    const Queue& queue = queues_[pipe];
    return std::max(queue.free_at, queue.drained_at) > chip_.now() ||
           chip_.event_queue.has_booked({core_, pipe});
  });
}

std::vector<Blocked> Pipes::blocked() const {
  std::vector<Blocked> list;
  for (const Queue& queue : queues_) {
    if (queue.waiting.empty()) continue;
    const QueuedInstr& head = queue.waiting.front();
    const Gate gate = gate_of(queue);
    if (gate.opens == kNever) list.push_back({head.ref, reason_for(head), gate.cause, queue.head_ready()});
  }
  return list;
}

std::string Pipes::reason_for(const QueuedInstr& blocked) const {
  const Instr& instr = blocked.decoded->instr;
  if (const auto* lock = std::get_if<LockMutex>(&instr)) return fmt::format("waits for mutex {}", lock->id);
  if (const auto* wait = std::get_if<CrossCoreWait>(&instr)) {
    return fmt::format("waits for cross-core flag {}, which not every partner has set", wait->flag.id);
  }
  if (std::holds_alternative<Receive>(instr)) return "waits for a message from another core of its block";
  if (std::holds_alternative<Barrier>(instr)) return "waits for every pipe to drain";
  if (blocked.decoded->unit_flag != UnitFlag::Off) {
    return fmt::format("waits for unit flags of L0C that no {} with unitFlag 3 flips",
                       blocked.ref.pipe == Pipe::Cube ? "Fixpipe" : "Mmad");
  }
  const Flag& flag = std::get<WaitFlag>(instr).flag;
  for (const QueuedInstr& setter : queues_[flag.from].waiting.items()) {
    const auto* set = std::get_if<SetFlag>(&setter.decoded->instr);
    if (set == nullptr || set->flag != flag) continue;
    return fmt::format("waits for flag {}, whose set at {} is stuck in {}", to_string(flag),
                       to_string(chip_.sites.line(setter.ref.site)), name_of(flag.from));
  }
  return fmt::format("waits for flag {}, which nothing has set", to_string(flag));
}

void Pipes::end_stalls(Cycles at) {
  for (const Blocked& each : blocked()) {
    if (each.since < at)
      chip_.event_bus.announce<&Observer::on_stall>({each.waiter, each.cause, each.since, at, std::nullopt});
  }
}

}  // namespace aicsim
