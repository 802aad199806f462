// What holds an instruction back in its pipe, and how that is told when it lasts for ever.
#include <algorithm>

#include "machine/pipes.h"

namespace aicsim {
namespace {

bool any_may_conflict(const Accesses& accesses, const Access& other) {
  return std::ranges::any_of(accesses, [&](const Access& access) { return may_conflict(access, other); });
}

}  // namespace

Pipes::Gate Pipes::gate_of(const Queue& queue) const {
  const Decoded& head = *queue.waiting.front().decoded;
  if (!head.accesses.empty()) return gate_of_work(queue);
  const bool is_local_wait =
      head.form == Decoded::Form::Wait || std::holds_alternative<LockMutex>(head.instr);
  if (is_local_wait || std::holds_alternative<CrossCoreWait>(head.instr) ||
      std::holds_alternative<Receive>(head.instr)) {
    const StallCause cause = is_local_wait ? StallCause::WaitFlag : StallCause::CrossCore;
    const RaisedFlag* flag = awaited_flag(head);
    return flag != nullptr ? Gate{flag->visible, cause, &flag->signal.set} : Gate{kNever, cause};
  }
  const auto* barrier = std::get_if<Barrier>(&head.instr);
  if (barrier == nullptr || head.continues_register_loop) return {};
  return barrier->only ? Gate{queue.drained_at, StallCause::PipeBarrier, &queue.last_to_end}
                       : gate_of_all_pipes();
}

Pipes::Gate Pipes::gate_of_work(const Queue& queue) const {
  const Decoded& head = *queue.waiting.front().decoded;
  const Cycles flag_latency = chip_.product.sync.flag_latency;
  if (head.continues_register_loop) return {};
  if (head.unit_flag != UnitFlag::Off) {
    const auto [is_ready, leader] = unit_flags_.readiness(head.pipe, head.accesses);
    if (!is_ready) return {kNever, StallCause::UnitFlag};
    if (leader != nullptr) return {leader->start + flag_latency, StallCause::UnitFlag, &leader->set};
  }
  Gate gate;
  if (head.follows_scalar)
    gate = {queue.waiting.front().issued + flag_latency, StallCause::AutoSync, &head.scalar_access};
  if (queue.head_follows_dependency && queue.drained_at > gate.opens) {
    const StallCause cause = chip_.product.vector.interlocked ? StallCause::Dependency : StallCause::AutoSync;
    gate = {queue.drained_at, cause, &queue.last_to_end};
  }
  return gate;
}

Pipes::Gate Pipes::gate_of_all_pipes() const {
  if (unfinished_ > queues_[Pipe::Scalar].size()) return {kNever, StallCause::PipeBarrier};
  const Queue& last = *std::ranges::max_element(queues_, {}, &Queue::drained_at);
  return {last.drained_at, StallCause::PipeBarrier, &last.last_to_end};
}

// A vector instruction that needs an earlier one's result gets a barrier, from the compiler or the hardware.
bool Pipes::depends_on_running(const Queue& queue) const {
  const Decoded& head = *queue.waiting.front().decoded;
  if (head.pipe != Pipe::Vector || !(chip_.auto_sync || chip_.product.vector.interlocked)) return false;
  for (uint32_t i = 0; i < queue.running.size(); ++i) {
    for (const Access& access : queue.running[i].decoded->accesses) {
      if (any_may_conflict(head.accesses, access)) return true;
    }
  }
  return false;
}

std::optional<InstrRef> Pipes::newest_conflict(Pipe pipe, const Access& access) const {
  const Queue& queue = queues_[pipe];
  for (uint32_t i = queue.size(); i-- > 0;) {
    if (any_may_conflict(queue[i].decoded->accesses, access)) return queue[i].ref;
  }
  return std::nullopt;
}

const RaisedFlag* Pipes::awaited_flag(const Decoded& decoded) const {
  if (decoded.form == Decoded::Form::Wait) {
    const Ring<RaisedFlag>& sets = flags_[decoded.flag];
    return sets.empty() ? nullptr : &sets.front();
  }
  if (const auto* lock = std::get_if<LockMutex>(&decoded.instr)) {
    const Mutex& mutex = mutexes_.at(lock->id);
    return mutex.turns_over == lock->number ? &mutex.last_unlock : nullptr;
  }
  if (const auto* wait = std::get_if<CrossCoreWait>(&decoded.instr))
    return chip_.cross_core.peek(core_, wait->flag);
  const auto* receive = std::get_if<Receive>(&decoded.instr);
  return receive != nullptr ? chip_.mailboxes.peek(core_, receive->channel) : nullptr;
}

bool Pipes::are_dormant() const {
  return std::ranges::none_of(kPipes, [&](Pipe pipe) {
    return !queues_[pipe].running.empty() || chip_.agenda.expects({core_, pipe});
  });
}

std::vector<Blocked> Pipes::blocked() const {
  std::vector<Blocked> list;
  for (const Queue& queue : queues_) {
    if (queue.waiting.empty()) continue;
    const Entry& head = queue.waiting.front();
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
  const Queue& setters = queues_[flag.from];
  for (uint32_t i = 0; i < setters.size(); ++i) {
    if (setters[i].decoded->form != Decoded::Form::Set || setters[i].decoded->flag != flag) continue;
    return fmt::format("waits for flag {}, whose set at {} is stuck in {}", to_string(flag),
                       to_string(chip_.sites.line(setters[i].ref.site)), name_of(flag.from));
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
