// How instructions get their times. pipe_gates.cpp says what holds them back, and pipe_ends.cpp how they end.
#include "machine/pipes.h"

#include <algorithm>
#include <bit>

#include "compute/prefetch.h"

namespace aicsim {
namespace {

Pipe unit_flag_partner(Pipe pipe) { return pipe == Pipe::Cube ? Pipe::Fixpipe : Pipe::Cube; }

// The host then fetches a small tile while the transfer is under way.
void prefetch_from_gm(const Accesses& accesses, const CoreMemory& memory) {
  constexpr Bytes kMostPrefetched{512};
  for (const Access& access : accesses) {
    if (access.start.space == Space::Gm && access.length <= kMostPrefetched)
      prefetch_far(memory.place_of(access.start), access.length.count);
  }
}

}  // namespace

Pipes::Pipes(Chip& chip, const Team& team, const Seat& seat, CoreMemory& memory)
    : chip_(chip), memory_(memory), core_(seat.core), team_(team), seat_(seat) {
  for (const Pipe pipe : kPipes) {
    queues_[pipe].pipe = pipe;
    queues_[pipe].depth = pipe == Pipe::Scalar ? UINT32_MAX : chip.product.queue_depth[pipe];
  }
}

void Pipes::lower_flags() {
  flags_ = {};
  mutexes_ = {};
  unit_flags_ = {};
}

void Pipes::advance(Pipe pipe) {
  Queue& queue = queues_[pipe];
  if (!queue.running.empty() && queue.running.front().end <= chip_.agenda.now()) end_due(queue);
  plan(queue, Turn::Own);
  plan_marked();
}

bool Pipes::on_link_finished(Pipe pipe) {
  Queue& queue = queues_[pipe];
  if (--queue.links_left > 0) return false;
  chip_.agenda.turn_to(core_);
  Running& entry = queue.running.back();
  entry.busy_until = std::max(entry.busy_until, chip_.agenda.now());
  entry.place();
  try_schedule(queue);
  mark_for_planning(pipe);
  plan_marked();
  return true;
}

void Pipes::plan_marked() {
  while (unplanned_ != 0) {
    const auto pipe = static_cast<Pipe>(std::countr_zero(unplanned_));
    unplanned_ &= unplanned_ - 1;
    plan(queues_[pipe], Turn::Another);
  }
}

// Starts as many of the queue's instructions as it can, and makes its next appointment.
[[gnu::noinline, gnu::flatten]] void Pipes::plan(Queue& queue, Turn turn) {
  const Cycles now = chip_.agenda.now();
  Cycles next_try = kNever;
  while (!queue.waiting.empty() && queue.free_at != kNever) {
    const Decoded& head = *queue.waiting.front().decoded;
    const Cycles ready = queue.head_ready();
    const bool may_start = head.is_private ? queue.running.size() < chip_.most_scheduled_ahead || ready <= now
                                           : turn == Turn::Own && ready <= now;
    if (!may_start) {
      next_try = ready;
      break;
    }
    if (head.form != Decoded::Form::Other) {
      if (start_flag(queue, ready)) continue;
      break;
    }
    const Gate gate = gate_of(queue);
    if (!head.is_private && gate.opens > now) {
      next_try = gate.opens;
      break;
    }
    const Cycles at = head.is_private ? std::max(ready, gate.opens) : now;
    if (at > ready) announce_stall(queue, gate, ready, at);
    start(queue, at);
  }
  chip_.agenda.wake({core_, queue.pipe}, std::min(next_try, queue.next_end));
}

[[gnu::noinline]] void Pipes::announce_stall(const Queue& queue, const Gate& gate, Cycles from, Cycles to) {
  Stall stall{queue.waiting.front().ref, gate.cause, from, to};
  if (gate.opener != nullptr) stall.released_by.emplace(*gate.opener);
  chip_.audience.announce<&Observer::on_stall>(stall);
}

[[gnu::always_inline]] inline Pipes::Running& Pipes::begin(Queue& queue, Cycles at) {
  const Queued& head = queue.waiting.front();
  Running& entry = queue.running.extend();
  entry.ref = head.ref;
  static_cast<DecodedAt&>(entry) = head;
  entry.issued = head.issued;
  entry.start = at;
  std::construct_at(&entry.signal);  // reset() would wait to read it
  queue.waiting.pop_front();
  return entry;
}

// Fails if it is a wait whose set has not been scheduled.
[[gnu::always_inline]] inline bool Pipes::start_flag(Queue& queue, Cycles ready) {
  const Decoded& head = *queue.waiting.front().decoded;
  Ring<Signal>& sets = flags_[head.flag];
  const bool waits = head.form == Decoded::Form::Wait;
  Cycles at = ready;
  if (waits) {
    if (sets.empty()) return false;
    at = std::max(ready, sets.front().end + chip_.product.sync.flag_latency);
    if (at > ready) announce_stall(queue, {at, StallCause::WaitFlag, &sets.front().set}, ready, at);
  }
  Running& entry = begin(queue, at);
  entry.busy_until = at + Timing{}.occupancy;
  if (waits) {
    const Signal& set = sets.front();
    entry.signal.emplace(set.set, set.start, set.end);  // by members, as the host may still be storing them
    sets.pop_front();
  }
  schedule(queue, entry, entry.busy_until);
  if (waits) return true;

  sets.extend() = {entry.ref, entry.start, entry.end};
  if (const Queue& receiver = queues_[head.flag.to]; !receiver.waiting.empty()) {
    const Decoded& awaiting = *receiver.waiting.front().decoded;
    if (awaiting.form == Decoded::Form::Wait && awaiting.flag == head.flag) mark_for_planning(head.flag.to);
  }
  return true;
}

[[gnu::noinline, gnu::flatten]] void Pipes::start(Queue& queue, Cycles at) {
  const Queued& head = queue.waiting.front();
  const Decoded& decoded = head.placed();
  Relief* relief = chip_.relief_at(head.ref.site);
  Timing timing = timing_of_head(queue, relief);
  if (head.follows_scalar) scalar_accesses_[queue.pipe].pop_front();
  if (timing.gm_traffic.count > 0) {
    queue.links_left = chip_.gm.start({core_, queue.pipe}, decoded.accesses, at, timing, relief);
    if (chip_.skipped == nullptr) prefetch_from_gm(decoded.accesses, memory_);
  }

  Running& entry = begin(queue, at);
  entry.busy_until = at + timing.occupancy;
  queue.latency = timing.latency;
  entry.end = queue.free_at = kNever;
  if (decoded.unit_flag != UnitFlag::Off || (!decoded.is_private && decoded.accesses.empty()))
    take_signal(entry);
  if (!try_schedule(queue)) chip_.audience.announce<&Observer::on_started>({entry.ref, entry.issued, at});
}

inline Timing Pipes::timing_of_head(const Queue& queue, Relief* relief) {
  const Queued& head = queue.waiting.front();
  Decoded& decoded = *head.decoded;
  const Decoded::Setting setting{head.gm_offset & chip_.gm_phase_mask, shares_l1(decoded),
                                 head.continues_register_loop};
  const auto timing_on = [&](const Product& product, Banks& banks) __attribute__((noinline)) {
    return timing_of(decoded.instr, decoded.accesses,
                     {product, banks, setting.shares_l1, setting.in_registers});
  };
  if (relief != nullptr) return timing_on(relief->product(), relief->banks());
  if (decoded.timed_in != setting) {
    decoded.timing = timing_on(chip_.product, chip_.banks);
    decoded.timed_in = setting;
  }
  return decoded.timing;
}

[[gnu::noinline]] void Pipes::take_signal(Running& entry) {
  const Decoded& decoded = *entry.decoded;
  if (decoded.unit_flag != UnitFlag::Off) {
    if (const Signal* leader = unit_flags_.readiness(decoded.pipe, decoded.accesses).leader)
      entry.signal = *leader;
    if (decoded.unit_flag == UnitFlag::Keep) return;
    unit_flags_.flip({entry.ref, entry.start, entry.start}, decoded.accesses);
    chip_.agenda.wake({core_, unit_flag_partner(decoded.pipe)}, entry.start);
  } else if (const RaisedFlag* flag = awaited_signal(decoded.instr)) {
    entry.signal = flag->signal;
    if (const auto* wait = std::get_if<CrossCoreWait>(&decoded.instr))
      chip_.cross_core.take(core_, wait->flag);
  }
}

// Fixes when the newest started instruction frees its pipe and when it ends, if all that decides them is
// known.
bool Pipes::try_schedule(Queue& queue) {
  if (queue.links_left > 0) return false;
  Running& entry = queue.running.back();
  if (entry.decoded->unit_flag != UnitFlag::Off) return try_schedule_in_pair(queue);
  schedule(queue, entry, entry.busy_until + queue.latency);
  return true;
}

// Under a unit flag, an instruction cannot get ahead of the one that it trails.
[[gnu::noinline]] bool Pipes::try_schedule_in_pair(Queue& queue) {
  Running& entry = queue.running.back();
  Cycles end = entry.busy_until + queue.latency;
  if (entry.signal && !entry.decoded->accesses.empty() && !has_ended(entry.signal->set)) {
    const auto leaders = queues_[entry.signal->set.pipe].running.items();
    const Running& leader = *std::ranges::find(leaders, entry.signal->set.sequence,
                                               [](const Running& each) { return each.ref.sequence; });
    if (leader.end == kNever) return false;
    entry.busy_until = std::max(entry.busy_until, leader.busy_until + Cycles{1});
    end = std::max(entry.busy_until + queue.latency, leader.end + Cycles{1});
  }
  schedule(queue, entry, end);

  if (Queue& trailing = queues_[unit_flag_partner(queue.pipe)]; trailing.free_at == kNever) {
    trailing.running.back().place();
    if (try_schedule(trailing)) mark_for_planning(trailing.pipe);
  }
  return true;
}

[[gnu::always_inline]] inline void Pipes::schedule(Queue& queue, Running& entry, Cycles end) {
  queue.free_at = entry.busy_until;
  if (end > queue.drained_at) {
    queue.drained_at = end;
    queue.last_to_end = entry.ref;
  }
  entry.end = queue.drained_at;
  if (entry.decoded->is_awaited) queue.next_end = std::min(queue.next_end, entry.end);
  // A barrier on all pipes waits in the scalar pipe for the others to be scheduled.
  if (--unscheduled_ == 1 && !queues_[Pipe::Scalar].waiting.empty()) mark_for_planning(Pipe::Scalar);
  chip_.audience.announce<&Observer::on_scheduled>(entry.event());
}

}  // namespace aicsim
