// What holds an instruction back in its pipe or slows it, and how that is told when it lasts for ever.
#include <algorithm>

#include "machine/pipes.h"

namespace aicsim {

Pipes::Gate Pipes::gate_of(const Queue& queue) const {
  return queue.waiting.front().decoded->accesses.empty() ? gate_of_order(queue) : gate_of_work(queue);
}

[[gnu::noinline]] Pipes::Gate Pipes::gate_of_order(const Queue& queue) const {
  const Decoded& head = *queue.waiting.front().decoded;
  if (head.form == Decoded::Form::Wait) return flags_[head.flag].empty() ? Gate{kNever} : Gate{};
  const bool is_lock = std::holds_alternative<LockMutex>(head.instr);
  if (is_lock || std::holds_alternative<CrossCoreWait>(head.instr) ||
      std::holds_alternative<Receive>(head.instr)) {
    const StallCause cause = is_lock ? StallCause::WaitFlag : StallCause::CrossCore;
    const RaisedFlag* flag = awaited_signal(head.instr);
    return flag != nullptr ? Gate{flag->visible, cause, &flag->signal.set} : Gate{kNever, cause};
  }
  const auto* barrier = std::get_if<Barrier>(&head.instr);
  if (barrier == nullptr || queue.waiting.front().continues_register_loop) return {};
  return barrier->only ? Gate{queue.drained_at, StallCause::PipeBarrier, &queue.last_to_end}
                       : gate_of_all_pipes();
}

inline Pipes::Gate Pipes::gate_of_work(const Queue& queue) const {
  const Queued& head = queue.waiting.front();
  const Cycles flag_latency = chip_.product.sync.flag_latency;
  if (head.continues_register_loop) return {};
  if (head.decoded->unit_flag != UnitFlag::Off) {
    const auto [is_ready, leader] = unit_flags_.readiness(queue.pipe, head.decoded->accesses);
    if (!is_ready) return {kNever, StallCause::UnitFlag};
    if (leader != nullptr) return {leader->start + flag_latency, StallCause::UnitFlag, &leader->set};
  }
  Gate gate;
  if (head.follows_scalar)
    gate = {head.issued + flag_latency, StallCause::AutoSync, &scalar_accesses_[queue.pipe].front()};
  if (queue.pipe == Pipe::Vector && queue.drained_at > gate.opens && depends_on_running(queue)) {
    const StallCause cause = chip_.product.vector.interlocked ? StallCause::Dependency : StallCause::AutoSync;
    gate = {queue.drained_at, cause, &queue.last_to_end};
  }
  return gate;
}

Pipes::Gate Pipes::gate_of_all_pipes() const {
  if (unscheduled_ > 1) return {kNever, StallCause::PipeBarrier};
  return {last_to_drain().drained_at, StallCause::PipeBarrier, &last_to_drain().last_to_end};
}

const Pipes::Queue& Pipes::last_to_drain() const {
  return *std::ranges::max_element(queues_, {}, &Queue::drained_at);
}

// A vector instruction that needs an earlier one's result gets a barrier, from the compiler or the hardware.
[[gnu::noinline]] bool Pipes::depends_on_running(const Queue& queue) const {
  if (!chip_.auto_sync && !chip_.product.vector.interlocked) return false;
  const Accesses& needed = queue.waiting.front().decoded->accesses;
  for (uint32_t i = queue.running.size(); i-- > 0 && queue.running[i].end > queue.head_ready();) {
    for (const Access& access : queue.running[i].decoded->accesses) {
      if (any_may_conflict(needed, access)) return true;
    }
  }
  return false;
}

std::optional<InstrRef> Pipes::newest_conflict(Pipe pipe, const Access& access) const {
  const auto conflicts = [&](const DecodedAt& entry) {
    return any_may_conflict(entry.placed().accesses, access);
  };
  const Queue& queue = queues_[pipe];
  for (uint32_t i = queue.waiting.size(); i-- > 0;) {
    if (conflicts(queue.waiting[i])) return queue.waiting[i].ref;
  }
  for (uint32_t i = queue.running.size(); i-- > 0;) {
    if (conflicts(queue.running[i])) return queue.running[i].ref;
  }
  return std::nullopt;
}

bool Pipes::shares_l1(const Decoded& decoded) const {
  if (decoded.accesses.empty()) return false;
  if (decoded.pipe == Pipe::Mte1) return is_writing_l1();
  return decoded.pipe == Pipe::Mte2 && decoded.accesses.back().start.space == Space::L1 && can_read_l1();
}

// Whether MTE1 has a read that needs no more than the loads that have started.
bool Pipes::can_read_l1() const {
  const Queue& reads = queues_[Pipe::Mte1];
  const auto is_read = [](const Running& entry) { return !entry.decoded->accesses.empty(); };
  if (std::ranges::any_of(reads.running.items(), is_read)) return true;
  std::array<uint32_t, kFlagIds> waits_for_loads{};
  for (const Queued& entry : reads.waiting.items()) {
    const Decoded& each = *entry.decoded;
    if (entry.issued > chip_.agenda.now()) return false;
    if (!each.accesses.empty()) return true;
    const bool waits_for_load = each.form == Decoded::Form::Wait && each.flag.from == Pipe::Mte2;
    if (waits_for_load && ++waits_for_loads.at(each.flag.id) > flags_[each.flag].size()) return false;
  }
  return false;
}

bool Pipes::is_writing_l1() const {
  const Ring<Running>& loads = queues_[Pipe::Mte2].running;
  for (uint32_t i = loads.size(); i-- > 0;) {
    const Accesses& accesses = loads[i].decoded->accesses;
    if (accesses.empty()) continue;
    return (loads[i].end == kNever || loads[i].busy_until > chip_.agenda.now()) &&
           accesses.back().start.space == Space::L1;
  }
  return false;
}

const RaisedFlag* Pipes::awaited_signal(const Instr& instr) const {
  if (const auto* lock = std::get_if<LockMutex>(&instr)) {
    const Mutex& mutex = mutexes_.at(lock->id);
    return mutex.turns_over == lock->number ? &mutex.last_unlock : nullptr;
  }
  if (const auto* wait = std::get_if<CrossCoreWait>(&instr)) return chip_.cross_core.peek(core_, wait->flag);
  const auto* receive = std::get_if<Receive>(&instr);
  return receive != nullptr ? chip_.mailboxes.peek(core_, receive->channel) : nullptr;
}

bool Pipes::are_dormant() const {
  return std::ranges::none_of(kPipes, [&](Pipe pipe) {
    const Queue& queue = queues_[pipe];
    return std::max(queue.free_at, queue.drained_at) > chip_.agenda.now() ||
           chip_.agenda.expects({core_, pipe});
  });
}

std::vector<Blocked> Pipes::blocked() const {
  std::vector<Blocked> list;
  for (const Queue& queue : queues_) {
    if (queue.waiting.empty()) continue;
    const Queued& head = queue.waiting.front();
    const Gate gate = gate_of(queue);
    if (gate.opens == kNever)
      list.push_back({head.ref, reason_for(*head.decoded), gate.cause, queue.head_ready()});
  }
  return list;
}

std::string Pipes::reason_for(const Decoded& decoded) const {
  const Instr& instr = decoded.instr;
  if (const auto* lock = std::get_if<LockMutex>(&instr)) return fmt::format("waits for mutex {}", lock->id);
  if (const auto* wait = std::get_if<CrossCoreWait>(&instr)) {
    return fmt::format("waits for cross-core flag {}, which not every partner has set", wait->flag.id);
  }
  if (std::holds_alternative<Receive>(instr)) return "waits for a message from another core of its block";
  if (decoded.unit_flag != UnitFlag::Off) {
    return fmt::format("waits for unit flags of L0C that no {} with unitFlag 3 flips",
                       decoded.pipe == Pipe::Cube ? "Fixpipe" : "Mmad");
  }
  if (decoded.form != Decoded::Form::Wait) return "waits for every pipe to drain";
  const Flag& flag = decoded.flag;
  for (const Queued& setter : queues_[flag.from].waiting.items()) {
    if (setter.decoded->form != Decoded::Form::Set || setter.decoded->flag != flag) continue;
    return fmt::format("waits for flag {}, whose set at {} is stuck in {}", to_string(flag),
                       to_string(chip_.sites.line(setter.ref.site)), name_of(flag.from));
  }
  return fmt::format("waits for flag {}, which nothing has set", to_string(flag));
}

void Pipes::end_stalls(Cycles at) {
  for (const Blocked& each : blocked()) {
    if (each.since < at)
      chip_.audience.announce<&Observer::on_stall>({each.waiter, each.cause, each.since, at, std::nullopt});
  }
}

}  // namespace aicsim
