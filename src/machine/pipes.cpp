// How instructions pass through the pipes. pipe_gates.cpp says what holds them back.
#include "machine/pipes.h"

#include <algorithm>

#include "compute/execute.h"
#include "machine/timing.h"

namespace aicsim {
namespace {

Pipe unit_flag_partner(Pipe pipe) { return pipe == Pipe::Cube ? Pipe::Fixpipe : Pipe::Cube; }

}  // namespace

Pipes::Pipes(Chip& chip, const Team& team, const Seat& seat, CoreMemory& memory)
    : chip_(chip), team_(team), seat_(seat), memory_(memory), core_(seat.core) {
  for (const Pipe pipe : kPipes) queues_[pipe].depth = chip.product.queue_depth[pipe];
  queues_[Pipe::Scalar].depth = UINT32_MAX;
}

void Pipes::lower_flags() {
  flags_ = {};
  mutexes_ = {};
  unit_flags_ = {};
}

void Pipes::enqueue(Decoded& decoded, SiteId site, uint64_t sequence, Cycles issued) {
  Queue& queue = queues_[decoded.pipe];
  Entry& entry = queue.waiting.extend();
  entry.ref = {core_, decoded.pipe, site, sequence};
  entry.decoded = &decoded;
  entry.issued = issued;
  ++unfinished_;
  if (queue.waiting.size() > 1) return;
  plan_start(queue);
  chip_.agenda.wake({core_, decoded.pipe}, queue.next_start);
}

void Pipes::advance(Pipe pipe) {
  Queue& queue = queues_[pipe];
  const Cycles now = chip_.agenda.now();
  while (queue.next_end <= now) end_oldest(queue);
  const Cycles next_try = queue.next_start > now ? queue.next_start : try_start(queue);
  chip_.agenda.wake({core_, pipe}, std::min(next_try, queue.next_end));
}

void Pipes::make_appointment(Pipe pipe) {
  chip_.agenda.wake({core_, pipe}, std::min(queues_[pipe].next_start, queues_[pipe].next_end));
}

[[gnu::always_inline]] inline void Pipes::plan_start(Queue& queue) {
  queue.next_start = kNever;
  if (queue.waiting.empty()) return;
  const Decoded& head = *queue.waiting.front().decoded;
  if (head.form != Decoded::Form::Wait) {
    queue.next_start = queue.head_ready();
  } else if (const Ring<RaisedFlag>& sets = flags_[head.flag]; !sets.empty()) {
    queue.next_start = std::max(queue.head_ready(), sets.front().visible);
  }
}

// Returns when it is worth trying again.
inline Cycles Pipes::try_start(Queue& queue) {
  if (queue.waiting.front().decoded->form != Decoded::Form::Other) {
    start_flag(queue);
  } else {
    queue.head_follows_dependency = queue.head_follows_dependency || depends_on_running(queue);
    const Gate gate = gate_of(queue);
    if (gate.opens > chip_.agenda.now()) return gate.opens;
    end_stall(queue, gate);
    start(queue);
  }
  return queue.next_start;
}

inline void Pipes::end_stall(const Queue& queue, const Gate& gate) {
  if (queue.head_ready() == chip_.agenda.now()) return;
  Stall stall{queue.waiting.front().ref, gate.cause, queue.head_ready(), chip_.agenda.now()};
  if (gate.opener != nullptr) stall.released_by.emplace(*gate.opener);
  chip_.audience.announce<&Observer::on_stall>(stall);
}

[[gnu::always_inline]] inline Pipes::Running& Pipes::begin(Queue& queue) {
  const Entry& head = queue.waiting.front();
  Running& entry = queue.running.extend();
  static_cast<Entry&>(entry) = head;
  entry.start = chip_.agenda.now();
  entry.signal.reset();
  queue.latest_started = head.ref;
  queue.waiting.pop_front();
  if (queue.waiting.size() > 1) {
    queue.waiting[1].decoded->prefetch();
    __builtin_prefetch(&queue.waiting[3]);
  }
  chip_.audience.announce<&Observer::on_started>({head.ref, entry.start, head.decoded->accesses.empty()});
  return entry;
}

inline void Pipes::start_flag(Queue& queue) {
  const Decoded& head = *queue.waiting.front().decoded;
  const RaisedFlag* taken = nullptr;
  if (head.form == Decoded::Form::Wait) {
    taken = &flags_[head.flag].front();
    flags_[head.flag].pop_front();
    end_stall(queue, {taken->visible, StallCause::WaitFlag, &taken->signal.set});
  }
  Running& entry = begin(queue);
  if (taken != nullptr) entry.signal = taken->signal;
  entry.busy_until = entry.start + Timing{}.occupancy;
  leave(queue, entry, entry.busy_until);
}

void Pipes::start(Queue& queue) {
  Running& entry = begin(queue);
  const Decoded& decoded = *entry.decoded;
  Relief* relief = chip_.relief_at(entry.ref.site);
  const Surroundings around{relief != nullptr ? relief->product() : chip_.product,
                            relief != nullptr ? relief->banks() : chip_.banks, shares_l1(entry),
                            decoded.continues_register_loop};
  Timing timing = timing_of(decoded.instr, decoded.accesses, around);
  entry.links_left = timing.gm_traffic.count == 0 ? 0
                                                  : chip_.gm.start({core_, decoded.pipe}, decoded.accesses,
                                                                   entry.start, timing, relief);
  entry.busy_until = entry.start + timing.occupancy;
  entry.latency = timing.latency;
  entry.end = queue.free_at = queue.next_start = kNever;
  queue.head_follows_dependency = false;
  take_signal(entry);
  try_leave(decoded.pipe);
}

// Whether MTE1 has a read that needs no more than the loads that have started.
bool Pipes::can_read_l1() const {
  const auto is_promised = [&](const Flag& flag) {
    const auto sets_it = [&](const Entry& entry) {
      return entry.decoded->form == Decoded::Form::Set && entry.decoded->flag == flag;
    };
    return flag.from != Pipe::Mte2 || !flags_[flag].empty() ||
           std::ranges::any_of(queues_[Pipe::Mte2].running.items(), sets_it);
  };
  const Queue& reads = queues_[Pipe::Mte1];
  for (uint32_t i = 0; i < reads.size() && reads[i].issued <= chip_.agenda.now(); ++i) {
    const Decoded& each = *reads[i].decoded;
    if (!each.accesses.empty()) return true;
    if (each.form == Decoded::Form::Wait && i >= reads.running.size() && !is_promised(each.flag))
      return false;
  }
  return false;
}

bool Pipes::shares_l1(const Entry& entry) const {
  const Pipe pipe = entry.ref.pipe;
  if (pipe != Pipe::Mte1) return pipe == Pipe::Mte2 && !entry.decoded->accesses.empty() && can_read_l1();
  const Queue& loads = queues_[Pipe::Mte2];
  if (loads.running.empty() || loads.free_at <= chip_.agenda.now()) return false;
  const Accesses& accesses = loads.running.back().decoded->accesses;
  return !accesses.empty() && accesses.back().start.space == Space::L1;
}

void Pipes::take_signal(Running& entry) {
  const Decoded& decoded = *entry.decoded;
  if (decoded.unit_flag != UnitFlag::Off) {
    if (const Signal* leader = unit_flags_.readiness(decoded.pipe, decoded.accesses).leader)
      entry.signal = *leader;
    if (decoded.unit_flag == UnitFlag::Keep) return;
    unit_flags_.flip({entry.ref, entry.start, entry.start}, decoded.accesses);
    chip_.agenda.wake({core_, unit_flag_partner(decoded.pipe)}, entry.start);
  } else if (const RaisedFlag* flag = decoded.accesses.empty() ? awaited_flag(decoded) : nullptr) {
    entry.signal = flag->signal;
    if (const auto* wait = std::get_if<CrossCoreWait>(&decoded.instr))
      chip_.cross_core.take(core_, wait->flag);
  }
}

void Pipes::on_link_finished(Pipe pipe) {
  Running& entry = queues_[pipe].running.back();
  if (--entry.links_left > 0) return;
  entry.busy_until = std::max(entry.busy_until, chip_.agenda.now());
  try_leave(pipe);
  make_appointment(pipe);
}

// Fixes when the newest started instruction frees its pipe and when it ends, once all that decides them is
// known.
void Pipes::try_leave(Pipe pipe) {
  Queue& queue = queues_[pipe];
  Running& entry = queue.running.back();
  if (entry.links_left > 0) return;
  Cycles end = entry.busy_until + entry.latency;
  if (entry.signal && !entry.decoded->accesses.empty() && !has_ended(entry.signal->set)) {
    const auto leaders = queues_[entry.signal->set.pipe].running.items();
    const Running& leader = *std::ranges::find(leaders, entry.signal->set.sequence,
                                               [](const Running& each) { return each.ref.sequence; });
    if (leader.end == kNever) return;
    entry.busy_until = std::max(entry.busy_until, leader.busy_until + Cycles{1});
    end = std::max(entry.busy_until + entry.latency, leader.end + Cycles{1});
  }
  leave(queue, entry, end);

  const Pipe trailing = unit_flag_partner(pipe);
  if ((pipe == Pipe::Cube || pipe == Pipe::Fixpipe) && queues_[trailing].free_at == kNever) {
    try_leave(trailing);
    make_appointment(trailing);
  }
}

inline void Pipes::leave(Queue& queue, Running& entry, Cycles end) {
  queue.free_at = entry.busy_until;
  if (end > queue.drained_at) {
    queue.drained_at = end;
    queue.last_to_end = entry.ref;
  }
  entry.end = queue.drained_at;
  queue.next_end = std::min(queue.next_end, entry.end);
  plan_start(queue);
}

inline void Pipes::end_oldest(Queue& queue) {
  const Running& entry = queue.running.front();
  Decoded& decoded = *entry.decoded;
  const Executed executed{entry.ref,   decoded.instr,    decoded.accesses, entry.issued,
                          entry.start, entry.busy_until, entry.end,        entry.signal};
  chip_.audience.announce<&Observer::on_ending>(executed);
  if (decoded.form == Decoded::Form::Set) {
    raise(entry);
  } else if (decoded.form == Decoded::Form::Other) {
    take_effect(entry);
  }
  chip_.audience.announce<&Observer::on_executed>(executed);
  chip_.decoder.release(decoded);
  queue.running.pop_front();
  queue.next_end = queue.running.empty() ? kNever : queue.running.front().end;
  --unfinished_;
}

void Pipes::take_effect(const Running& entry) try {
  const Decoded& decoded = *entry.decoded;
  std::visit(
      [&]<class T>(const T& instr) {
        if constexpr (TouchesMemory<T>) {
          if (!is_skipped(decoded)) execute(instr, memory_);
        } else if constexpr (std::is_same_v<T, UnlockMutex>) {
          unlock(instr, {entry.ref, entry.start, entry.end});
        } else if constexpr (std::is_same_v<T, CrossCoreSet>) {
          const CrossCoreFlags::Release release =
              chip_.cross_core.set(team_, seat_, instr.flag, {entry.ref, entry.start, entry.end});
          signal_cores(release.receivers, release.sets);
        } else if constexpr (std::is_same_v<T, Send>) {
          const CoreId receiver = team_.at(instr.to).core;
          chip_.mailboxes.deliver({entry.ref, entry.start, entry.end}, receiver, instr.channel);
          signal_cores({&receiver, 1}, {&entry.ref, 1});
        }
      },
      decoded.instr);
  for (const Access& access : decoded.accesses) {
    if (access.start.space != Space::Gm) continue;
    if (access.kind == AccessKind::Read) {
      chip_.spin_watch.on_read(core_, access, entry.ref.site, /*by_scalar=*/decoded.pipe == Pipe::Scalar);
    } else {
      chip_.spin_watch.on_progress(entry.end);
    }
  }
} catch (const Fault& fault) {
  throw Fault(chip_.at(entry.ref, fault.finding()));
}

bool Pipes::is_skipped(const Decoded& decoded) {
  if (chip_.skipped == nullptr) return false;
  if (chip_.skipped->skips(core_, decoded.instr, decoded.accesses)) return true;
  for (const Access& access : decoded.accesses) {
    if (access.start.space == Space::Gm) memory_.admit(access, mnemonic_of(decoded.instr));
  }
  return false;
}

inline void Pipes::raise(const Running& set) {
  const Flag& flag = set.decoded->flag;
  RaisedFlag& raised = flags_[flag].extend();
  raised.signal.set = set.ref;
  raised.signal.start = set.start;
  raised.signal.end = set.end;
  raised.visible = set.end + chip_.product.sync.flag_latency;
  Queue& queue = queues_[flag.to];
  if (queue.next_start != kNever) return;
  plan_start(queue);
  chip_.agenda.wake({core_, flag.to}, queue.next_start);
}

void Pipes::unlock(const UnlockMutex& turn, const Signal& signal) {
  const Cycles visible = signal.end + chip_.product.sync.flag_latency;
  mutexes_.at(turn.id) = {turn.number + 1, {signal, visible}};
  for (const Pipe pipe : kPipes) {
    if (pipe != turn.holder && !queues_[pipe].waiting.empty()) chip_.agenda.wake({core_, pipe}, visible);
  }
}

void Pipes::signal_cores(std::span<const CoreId> receivers, std::span<const InstrRef> sets) {
  const Cycles now = chip_.agenda.now();
  chip_.spin_watch.on_progress(now);
  if (!sets.empty()) chip_.audience.announce<&Observer::on_signals_met>({sets, receivers.size()});
  for (const CoreId receiver : receivers) {
    for (const Pipe pipe : kPipes) chip_.agenda.wake({receiver, pipe}, now);
  }
}

bool Pipes::has_ended(const InstrRef& ref) const {
  return is_empty(ref.pipe) || queues_[ref.pipe][0].ref.sequence > ref.sequence;
}

}  // namespace aicsim
