#include "analysis/races/order/happens_before.h"

#include <span>
#include <utility>

namespace aicsim {

void HappensBefore::begin_block(CoreId core) {
  CoreState& state = cores_[index_of(core)];
  for (PipeState& pipe : state.pipes) pipe = {};
  state.scalar_version = 0;
}

Clock& HappensBefore::clock_to_change(CoreId core, Pipe pipe) {
  CoreState& state = cores_[index_of(core)];
  if (pipe == Pipe::Scalar) ++state.scalar_version;
  PipeState& changed = state.pipes[pipe];
  if (const uint64_t access = std::exchange(changed.last_access, 0); access != 0)
    state.past[pipe][changed.past_count++ % state.past[pipe].size()] = {access, changed.clock.own};
  changed.snapshot.reset();
  return changed.clock;
}

// Returns the clock that an instruction ran under. How far its pipe has gone since is a matter of timing, so
// later knowledge must not count. An instruction older than all the clocks in `past` gets the oldest of them.
Clock HappensBefore::clock_at(const InstrRef& ended) const {
  const PipeState& pipe = cores_[index_of(ended.core)].pipes[ended.pipe];
  Clock then = pipe.clock;
  uint64_t nearest = UINT64_MAX;
  const std::span ring(cores_[index_of(ended.core)].past[ended.pipe]);
  for (const PastClock& past : ring.first(std::min(pipe.past_count, ring.size()))) {
    if (past.sequence < ended.sequence || past.sequence > nearest) continue;
    nearest = past.sequence;
    then.own = past.own;
  }
  return then;
}

std::shared_ptr<const Clock> HappensBefore::snapshot(CoreId core, Pipe pipe) {
  PipeState& state = cores_[index_of(core)].pipes[pipe];
  if (!state.snapshot) state.snapshot = std::make_shared<const Clock>(state.clock);
  return state.snapshot;
}

void HappensBefore::on_issued(const InstrRef& ref) {
  CoreState& core = cores_[index_of(ref.core)];
  PipeState& pipe = core.pipes[ref.pipe];
  if (ref.pipe == Pipe::Scalar || pipe.scalar_version == core.scalar_version) return;
  pipe.scalar_version = core.scalar_version;
  pipe.from_scalar.emplace_back(ref.sequence, core.pipes[Pipe::Scalar].clock);
}

void HappensBefore::take_scalar_clock(const InstrRef& ref) {
  NumberedClocks& sent = cores_[index_of(ref.core)].pipes[ref.pipe].from_scalar;
  if (sent.empty() || sent.front().first != ref.sequence) return;
  clock_to_change(ref.core, ref.pipe).join(sent.front().second);
  sent.erase(sent.begin());
}

[[gnu::flatten]] void HappensBefore::on_ending(const Executed& executed, InstrRole role) {
  const InstrRef& ref = executed.ref;
  PipeState& pipe = cores_[index_of(ref.core)].pipes[ref.pipe];
  const auto changed = [&]() -> Clock& { return clock_to_change(ref.core, ref.pipe); };
  take_scalar_clock(ref);
  pipe.clock.advance(kScalarLoads, ref.sequence);
  pipe.last_ended = ref.sequence;
  if (!executed.accesses.empty()) pipe.last_access = ref.sequence;

  switch (role) {
    case InstrRole::FlagSet:
    case InstrRole::Unlock:
    case InstrRole::SignalSend:
      return pipe.unclaimed_sets.emplace_back(ref.sequence, pipe.clock)
          .second.advance(slot_of(ref.pipe), ref.sequence);
    case InstrRole::FlagWait:
    case InstrRole::Lock: return changed().join(claim(executed.signal->set));
    case InstrRole::SignalWait: {
      const std::pair key(executed.signal->set.core, executed.signal->set.sequence);
      changed().import_from(rendezvous_.at(key).clock, ref.core);
      if (--rendezvous_.at(key).waiters == 0) rendezvous_.erase(key);
      return;
    }
    case InstrRole::Barrier:
      if (!std::get<Barrier>(executed.instr).only) return pass_full_barrier(ref.core);
      return changed().advance(slot_of(ref.pipe), ref.sequence);
    case InstrRole::Work:
      if (executed.signal) follow_unit_flag(ref, executed.signal->set);
  }
}

// Unit flags make a Fixpipe wait for an Mmad to end. When they make an Mmad wait for a Fixpipe, that Fixpipe
// may not have stored its data yet, so only the Mmads whose results it read are known to have ended.
void HappensBefore::follow_unit_flag(const InstrRef& ref, const InstrRef& leader) {
  if (ref.pipe == Pipe::Fixpipe) return order_after(leader, ref.pipe);
  const ClockSlot cube = slot_of(Pipe::Cube);
  clock_to_change(ref.core, ref.pipe).advance(cube, clock(ref.core, Pipe::Fixpipe).own[cube]);
}

Clock HappensBefore::claim(const InstrRef& set) {
  NumberedClocks& sets = cores_[index_of(set.core)].pipes[set.pipe].unclaimed_sets;
  const auto found = std::ranges::find(sets, set.sequence, &std::pair<uint64_t, Clock>::first);
  if (found == sets.end()) return {};  // The set was left over from an earlier block.
  Clock clock = std::move(found->second);
  sets.erase(found);
  return clock;
}

void HappensBefore::pass_full_barrier(CoreId core) {
  Clock& scalar = clock_to_change(core, Pipe::Scalar);
  for (const Pipe pipe : kPipes) {
    const PipeState& state = cores_[index_of(core)].pipes[pipe];
    scalar.join(state.clock);
    scalar.advance(slot_of(pipe), state.last_ended);
  }
}

void HappensBefore::on_signals_met(const SignalsMet& signals) {
  ChipClock chip;
  for (const InstrRef& set : signals.sets) claim(set).export_to(chip, set.core);
  const InstrRef& last = signals.sets.back();
  rendezvous_[{last.core, last.sequence}] = {
      std::make_shared<const std::vector<InstrRef>>(signals.sets.begin(), signals.sets.end()),
      std::make_shared<const ChipClock>(std::move(chip)), signals.waiters};
}

void HappensBefore::order_after(const InstrRef& earlier, Pipe pipe) {
  Clock& later = clock_to_change(earlier.core, pipe);
  // The scalar unit's clock needs no join, because it reaches the pipes with each instruction.
  if (earlier.pipe != Pipe::Scalar) later.join(clock_at(earlier));
  later.advance(slot_of(earlier.pipe), earlier.sequence);
}

void HappensBefore::order_after_other_block(const InstrRef& earlier, const Clock& its_clock, CoreId core,
                                            Pipe pipe) {
  Clock known = its_clock;
  // Scalar stores land in order. A DMA store may overtake earlier ones, so its pipe's slot does not advance.
  if (earlier.pipe == Pipe::Scalar) known.advance(slot_of(Pipe::Scalar), earlier.sequence);
  known.advance(kScalarLoads, earlier.sequence);
  clock_to_change(core, pipe).import_from(known, earlier.core, core);
}

}  // namespace aicsim
