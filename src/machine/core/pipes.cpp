// How instructions start, get their times and end.
#include "machine/core/pipes.h"

#include <algorithm>
#include <bit>

namespace aicsim {
namespace {

// A speed mechanism. The times of a core-local instruction, such as a flag, are known as soon as those of the
// instructions before it are. So it is scheduled at once, ahead of the simulated present, and needs no turn
// of its own to start. Without this, the `instructions-timing` row of tools/bench takes 1.2 times as long.
// The limit keeps a kernel that issues only such instructions from filling the host's memory.
constexpr uint32_t kMostScheduledAhead = 16;

// Unit flags pair an Mmad with the Fixpipe that reads its result.
Pipe unit_flag_partner(Pipe pipe) { return pipe == Pipe::Cube ? Pipe::Fixpipe : Pipe::Cube; }

}  // namespace

Pipes::Pipes(Chip& chip, const Team& team, const TeamMember& member, CoreMemory& memory)
    : chip_(chip), core_(member.core), team_(team), member_(member), simt_(chip, memory, member.core) {
  for (const Pipe pipe : kPipes) {
    queues_[pipe].pipe = pipe;
    queues_[pipe].depth = pipe == Pipe::Scalar ? UINT32_MAX : chip.product.queue_depth[pipe];
  }
}

void Pipes::reset_sync_state() {
  flags_ = {};
  mutexes_.clear();
  unit_flags_ = {};
}

void Pipes::enqueue(const QueuedInstr& instruction, Cycles issued) {
  Ring<QueuedInstr>& waiting = queues_[instruction.ref.pipe].waiting;
  waiting.push_back(instruction).issued = issued;
  ++unfinished_;
  if (waiting.size() > 1) return;
  recheck_later(instruction.ref.pipe);
  recheck();
}

void Pipes::take_turn(Pipe pipe) {
  Queue& queue = queues_[pipe];
  if (pipe == Pipe::Vector && simt_.is_running() && queue.links_left == 0) [[unlikely]] {
    if (queue.started.back().busy_until <= chip_.now()) advance_threads(queue);
    try_schedule(queue);
  }
  while (!queue.started.empty() && queue.started.front().end <= chip_.now()) end_oldest(queue);
  start_ready(queue, Turn::Own);
  recheck();
}

bool Pipes::on_link_crossed(Pipe pipe) {
  Queue& queue = queues_[pipe];
  if (--queue.links_left > 0) return false;
  StartedInstr& transfer = queue.started.back();
  transfer.busy_until = std::max(transfer.busy_until, chip_.now());
  try_schedule(queue);
  recheck_later(pipe);
  recheck();
  return true;
}

void Pipes::recheck() {
  while (pipes_to_recheck_ != 0) {
    const auto pipe = static_cast<Pipe>(std::countr_zero(pipes_to_recheck_));
    pipes_to_recheck_ &= pipes_to_recheck_ - 1;
    start_ready(queues_[pipe], Turn::AnotherPipes);
  }
}

// Starts as many of the queue's instructions as it can, and books the pipe's next turn.
[[gnu::noinline, gnu::flatten]] void Pipes::start_ready(Queue& queue, Turn turn) {
  const Cycles now = chip_.now();
  Cycles next_try = kNever;
  while (!queue.waiting.empty() && queue.free_at != kNever) {
    const QueuedInstr& head = queue.waiting.front();
    const Cycles ready = queue.head_ready();
    // An instruction that competes with other pipes or cores starts only when the event queue gives its pipe
    // a turn. Turns in one cycle go by core and then by pipe, so ties are always settled the same way.
    const bool goes_ahead =
        head.decoded->is_core_local && (queue.started.size() < kMostScheduledAhead || ready <= now);
    if (!goes_ahead && (turn != Turn::Own || ready > now)) {
      next_try = ready;
      break;
    }
    if (head.decoded->flag) {
      if (start_flag(queue, ready)) continue;
      break;
    }
    const Gate gate = gate_of(queue);
    if (!goes_ahead && gate.opens > now) {
      next_try = gate.opens;
      break;
    }
    start_head(queue, pass_gate(queue, gate, goes_ahead ? std::max(ready, gate.opens) : now));
  }
  const Cycles next_end = queue.started.empty() ? kNever : queue.started.front().end;
  chip_.event_queue.book({core_, queue.pipe}, std::min(next_try, next_end));
}

// Takes the head off the queue, to start at `at`. If the gate has held it until then, that is a stall.
inline StartedInstr& Pipes::pass_gate(Queue& queue, const Gate& gate, Cycles at) {
  const QueuedInstr& head = queue.waiting.front();
  if (at > queue.head_ready()) announce_stall(queue, gate, at);
  StartedInstr& instruction = queue.started.extend();
  static_cast<QueuedInstr&>(instruction) = head;
  queue.waiting.pop_front();
  instruction.start = at;
  std::construct_at(&instruction.signal);
  return instruction;
}

[[gnu::noinline]] void Pipes::announce_stall(const Queue& queue, const Gate& gate, Cycles until) {
  Stall stall{queue.waiting.front().ref, gate.cause, queue.head_ready(), until};
  if (gate.opener != nullptr) stall.released_by.emplace(*gate.opener);
  chip_.event_bus.announce<&Observer::on_stall>(stall);
}

// Starts the SetFlag or WaitFlag at the head of the queue. Returns false for a wait whose set has no time
// yet. Flags are most of all instructions, and sending them through start_head makes the
// `instructions-timing` row of tools/bench take 1.05 times as long.
inline bool Pipes::start_flag(Queue& queue, Cycles ready) {
  const Decoded& head = *queue.waiting.front().decoded;
  Ring<Signal>& sets = flags_.of(*head.flag);
  if (head.role == InstrRole::FlagWait) {
    if (sets.empty()) return false;
    const Signal& set = sets.front();
    const Gate gate{set.end + chip_.product.sync.flag_latency, StallCause::WaitFlag, &set.set};
    StartedInstr& wait = pass_gate(queue, gate, std::max(ready, gate.opens));
    wait.signal.emplace(set.set, set.start, set.end);
    sets.pop_front();
    wait.busy_until = wait.start + Timing{}.occupancy;
    schedule(queue, wait, wait.busy_until);
    chip_.event_bus.announce<&Observer::on_scheduled>(wait.event(head));
    return true;
  }
  StartedInstr& set = pass_gate(queue, {}, ready);
  set.busy_until = set.start + Timing{}.occupancy;
  schedule(queue, set, set.busy_until);
  chip_.event_bus.announce<&Observer::on_scheduled>(set.event(head));
  sets.push_back(set.as_signal());
  const Ring<QueuedInstr>& receiver = queues_[head.flag->to].waiting;
  if (!receiver.empty() && receiver.front().decoded->flag == head.flag) recheck_later(head.flag->to);
  return true;
}

inline int Pipes::start_transfer(const StartedInstr& instruction, Timing& timing) {
  const Decoded& exact = instruction.decoded.exact();
  if (const auto* load = std::get_if<TilingLoad>(&exact.instr)) [[unlikely]] {
    Accesses as_placed;
    TilingLoad{load->src + tiling_offset_, load->size}.add_accesses(as_placed);
    return chip_.gm.start_transfer(instruction.ref, as_placed, instruction.start, timing);
  }
  return chip_.gm.start_transfer(instruction.ref, exact.accesses, instruction.start, timing);
}

[[gnu::noinline, gnu::flatten]] void Pipes::start_head(Queue& queue, StartedInstr& instruction) {
  Timing timing =
      instruction.loop_cycles > 0
          ? Timing{.occupancy = {instruction.loop_cycles}}
          : chip_.decode_cache.timing_of(instruction.decoded, {shares_l1(instruction), instruction.is_fused});
  if (instruction.follows_scalar) scalar_accesses_[queue.pipe].pop_front();
  if (timing.gm_traffic.count > 0) queue.links_left = start_transfer(instruction, timing);
  instruction.busy_until = instruction.start + timing.occupancy;
  instruction.end = queue.free_at = kNever;
  queue.latency = timing.latency;
  if (instruction.decoded->runs_threads()) [[unlikely]] {
    simt_.begin(instruction.ref, std::get<ThreadBlock>(instruction.decoded->instr));
    advance_threads(queue);
  }
  take_signal(instruction);
  if (!try_schedule(queue))
    chip_.event_bus.announce<&Observer::on_started>({instruction.ref, instruction.issued, instruction.start});
}

// Runs the thread block that the vector pipe has started. One that ends is decoded again, with its accesses.
[[gnu::noinline]] void Pipes::advance_threads(Queue& queue) {
  StartedInstr& instruction = queue.started.back();
  const SimtUnit::Progress progress = simt_.advance();
  instruction.busy_until = progress.until;
  queue.links_left = progress.links;
  if (!progress.footprint) return;
  const Instr ended = ThreadBlock{.threads = std::get<ThreadBlock>(instruction.decoded->instr).threads,
                                  .footprint = progress.footprint};
  chip_.decode_cache.release(
      std::exchange(instruction.decoded, chip_.decode_cache.decode(ended, instruction.ref.site)));
}

// Uses up the signal that opened the instruction's gate, and remembers it for the observers.
void Pipes::take_signal(StartedInstr& instruction) {
  const DecodeCache::Handle& decoded = instruction.decoded;
  if (decoded->unit_flag != UnitFlag::Off) {
    if (const Signal* leader = unit_flags_.readiness(decoded->pipe, decoded->accesses).leader)
      instruction.signal = *leader;
    if (decoded->unit_flag == UnitFlag::Keep) return;
    unit_flags_.flip({instruction.ref, instruction.start, instruction.start}, decoded->accesses);
    chip_.event_queue.book({core_, unit_flag_partner(decoded->pipe)}, instruction.start);
  } else if (decoded->role == InstrRole::Lock || decoded->role == InstrRole::SignalWait) {
    instruction.signal = awaited_signal(decoded->instr)->signal;
    if (const auto* cross_core = std::get_if<CrossCoreWait>(&decoded->instr))
      chip_.cross_core.take(core_, cross_core->flag);
  }
}

// Fixes when the pipe's newest instruction frees the pipe and when it ends. Returns false if that cannot be
// known yet, as it is still crossing a link to GM, or a unit flag ties it to an instruction that is.
bool Pipes::try_schedule(Queue& queue) {
  if (queue.links_left > 0) return false;
  StartedInstr& instruction = queue.started.back();
  if (queue.pipe == Pipe::Vector && simt_.is_running()) [[unlikely]] {
    chip_.event_queue.book({core_, Pipe::Vector}, instruction.busy_until);
    return false;
  }
  const bool has_unit_flag = instruction.decoded->unit_flag != UnitFlag::Off;
  Cycles end = instruction.busy_until + queue.latency;

  // Under a unit flag, an instruction follows an Mmad or Fixpipe block by block, so it cannot finish first.
  if (has_unit_flag && instruction.signal && !has_ended(instruction.signal->set)) {
    const InstrRef& ref = instruction.signal->set;
    const auto candidates = queues_[ref.pipe].started.items();
    const StartedInstr& leader = *std::ranges::find(candidates, ref, &StartedInstr::ref);
    if (leader.end == kNever) return false;
    instruction.busy_until = std::max(instruction.busy_until, leader.busy_until + Cycles{1});
    end = std::max(instruction.busy_until + queue.latency, leader.end + Cycles{1});
  }

  schedule(queue, instruction, end);
  chip_.event_bus.announce<&Observer::on_scheduled>(instruction.event(instruction.decoded.exact()));

  if (Queue& partner = queues_[unit_flag_partner(queue.pipe)];
      has_unit_flag && partner.free_at == kNever && try_schedule(partner)) {
    recheck_later(partner.pipe);
  }
  return true;
}

// `end` is when the instruction would end if it did not have to wait for the earlier ones to end.
inline void Pipes::schedule(Queue& queue, StartedInstr& instruction, Cycles end) {
  queue.free_at = instruction.busy_until;
  if (end > queue.drained_at) {
    queue.drained_at = end;
    queue.last_to_end = instruction.ref;
  }
  instruction.end = queue.drained_at;
}

bool Pipes::has_ended(const InstrRef& ref) const {
  const Queue& queue = queues_[ref.pipe];
  if (!queue.started.empty()) return queue.started.front().ref.sequence > ref.sequence;
  return queue.waiting.empty() || queue.waiting.front().ref.sequence > ref.sequence;
}

void Pipes::end_oldest(Queue& queue) {
  const StartedInstr& instruction = queue.started.front();
  const bool is_heard = chip_.event_bus.has_listeners<&Observer::on_ending>() ||
                        chip_.event_bus.has_listeners<&Observer::on_executed>();
  if (is_heard || !instruction.decoded->flag) {
    const Decoded& exact = instruction.decoded.exact();
    const Executed executed = instruction.event(exact);
    chip_.event_bus.announce<&Observer::on_ending>(executed);
    take_effect(instruction, exact);
    chip_.event_bus.announce<&Observer::on_executed>(executed);
  }
  chip_.decode_cache.release(instruction.decoded);
  queue.started.pop_front();
  // The one instruction left may be a barrier on all pipes, which waits in the scalar pipe.
  if (--unfinished_ == 1 && !queues_[Pipe::Scalar].waiting.empty()) recheck_later(Pipe::Scalar);
}

[[gnu::noinline]] void Pipes::take_effect(const StartedInstr& instruction, const Decoded& exact) try {
  if (exact.role == InstrRole::Work) {
    if (exact.runs_threads()) return;  // They have made their accesses already.
    chip_.data.submit(core_, exact.instr, exact.accesses);
    if (exact.may_fault) {
      if (std::optional<Finding> overrun = chip_.data.take_overrun(core_))
        chip_.findings.add(chip_.at(instruction.ref, *std::move(overrun)));
    }
    for (const Access& access : exact.accesses)
      chip_.spin_watch.on_access(core_, access, instruction.ref.site, instruction.end);
  } else if (const auto* mutex = std::get_if<UnlockMutex>(&exact.instr)) {
    unlock(*mutex, instruction.as_signal());
  } else if (const auto* set = std::get_if<CrossCoreSet>(&exact.instr)) {
    const auto [receivers, sets] = chip_.cross_core.set(team_, member_, set->flag, instruction.as_signal());
    signal_cores(receivers, sets);
  } else if (const auto* send = std::get_if<Send>(&exact.instr)) {
    const CoreId receiver = team_.at(send->to).core;
    chip_.mailboxes.deliver(instruction.as_signal(), receiver, send->channel);
    signal_cores({&receiver, 1}, {&instruction.ref, 1});
  }
} catch (const Fault& fault) {
  chip_.note_fault(core_, std::make_exception_ptr(Fault(chip_.at(instruction.ref, fault.finding()))));
}

void Pipes::unlock(const UnlockMutex& unlock, const Signal& signal) {
  const Cycles visible = signal.end + chip_.product.sync.flag_latency;
  mutexes_.resize(kMutexIds);
  mutexes_.at(unlock.id) = {unlock.number + 1, {signal, visible}};
  for (const Pipe pipe : kPipes) {
    if (pipe != unlock.holder && !queues_[pipe].waiting.empty())
      chip_.event_queue.book({core_, pipe}, visible);
  }
}

void Pipes::signal_cores(std::span<const CoreId> receivers, std::span<const InstrRef> sets) {
  chip_.spin_watch.on_progress(chip_.now());
  if (!sets.empty()) chip_.event_bus.announce<&Observer::on_signals_met>({sets, receivers.size()});
  for (const CoreId receiver : receivers) {
    for (const Pipe pipe : kPipes) chip_.event_queue.book({receiver, pipe}, chip_.now());
  }
}

}  // namespace aicsim
