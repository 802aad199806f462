#include "advice/replay/recorder.h"

#include "machine/gm/requests.h"

namespace aicsim {
namespace {

constexpr size_t kStridesRemembered = 4;
constexpr size_t kDependencesPerStep = 4;

const Access* gm_read_in(const Accesses& accesses) {
  const auto read = std::ranges::find_if(accesses, [](const Access& access) {
    return access.start.space == Space::Gm && access.kind == AccessKind::Read;
  });
  return read == accesses.end() ? nullptr : &*read;
}

bool is_short_store(const Access& access) {
  return access.start.space == Space::Gm && access.length.count * access.count < kL2LineBytes;
}

StepKind step_kind_of(const Instr& instr, Pipe pipe) {
  switch (traits_of(instr).role) {
    case InstrRole::Work: {
      if (pipe == Pipe::Mte3 && std::ranges::any_of(accesses_of(instr), is_short_store))
        return StepKind::ShortStore;
      const bool is_copy = pipe == Pipe::Mte2 && !std::holds_alternative<TilingLoad>(instr);
      return is_copy && gm_read_in(accesses_of(instr)) != nullptr ? StepKind::Load : StepKind::Work;
    }
    case InstrRole::FlagSet:
    case InstrRole::Unlock: return StepKind::FlagSet;
    case InstrRole::FlagWait:
    case InstrRole::Lock: return StepKind::FlagWait;
    case InstrRole::Barrier: return pipe == Pipe::Scalar ? StepKind::FullBarrier : StepKind::PipeBarrier;
    case InstrRole::SignalWait: return StepKind::SignalWait;
    case InstrRole::SignalSend: break;
  }
  const auto* set = std::get_if<CrossCoreSet>(&instr);
  if (set == nullptr) return StepKind::Message;
  return set->flag.scope == CrossCoreScope::AllOfKind ? StepKind::Meeting : StepKind::Signal;
}

// Gives each step at most the time that the quickest quarter of them had.
void limit_to_quartile(std::vector<Step*> steps, Cycles Step::*time) {
  const auto quartile = steps.begin() + std::ssize(steps) / 4;
  std::ranges::nth_element(steps, quartile, {}, time);
  for (Step* slower : std::span(quartile, steps.end())) slower->*time = (*quartile)->*time;
}

// A store may queue behind other cores' stores to its line of L2. If nothing waited for it, the cores had no
// reason to drift apart, as they would once that queue held them up. So the stores of a call get the latency
// of its quicker ones. A short store uses next to no bandwidth, so its time on the pipe is such queueing too.
void drop_queueing_of_stores(std::vector<Step>& steps) {
  std::map<std::pair<SiteId, StepKind>, std::vector<Step*>> calls;
  for (Step& step : steps) {
    if (step.is_work() && (step.pipe == Pipe::Mte3 || step.pipe == Pipe::Fixpipe))
      calls[{step.site, step.kind}].push_back(&step);
  }
  for (const auto& [call, stores] : calls) {
    limit_to_quartile(stores, &Step::latency);
    if (call.second == StepKind::ShortStore) limit_to_quartile(stores, &Step::occupancy);
  }
}

}  // namespace

LaunchRecorder::LaunchRecorder(const Product& product, size_t most_steps)
    : sync_(product.sync), topology_(product.cores), most_steps_(most_steps), cores_(topology_.size()) {
  recording_.cores = cores_.size();
  for (const Pipe pipe : kPipes) recording_.queue_depth[pipe] = product.queue_depth[pipe];
}

// Once this is false, no step is added. Those that were issued before still get their times.
bool LaunchRecorder::has_room() {
  recording_.is_whole = recording_.is_whole && recording_.steps.size() < most_steps_ &&
                        recording_.dependences.size() < kDependencesPerStep * most_steps_ &&
                        std::cmp_less(last_users_.gm_ranges(), most_steps_);
  return recording_.is_whole;
}

StepId LaunchRecorder::add_step(const Step& step) {
  cores_[index_of(step.core)].open_access = kNoStep;
  recording_.steps.push_back(step);
  return static_cast<StepId>(recording_.steps.size() - 1);
}

void LaunchRecorder::add_scalar_work(CoreId core, StepKind kind) {
  CoreState& state = cores_[index_of(core)];
  const Cycles work = std::exchange(state.unrecorded, {});
  if (work.count == 0 && kind != StepKind::Issue) return;
  add_step({.start = state.clock - work,
            .occupancy = work,
            .site = state.unrecorded_site,
            .core = core,
            .kind = kind});
}

StepId LaunchRecorder::step_of(const InstrRef& ref) const {
  const std::vector<StepId>& instructions = cores_[index_of(ref.core)].instructions;
  return ref.sequence - 1 < instructions.size() ? instructions[ref.sequence - 1] : kNoStep;
}

void LaunchRecorder::depend(StepId from, StepId to, DependenceKind kind) {
  if (from == kNoStep || from == to) return;
  const Step& earlier = recording_.steps[from];
  const Step& later = recording_.steps[to];
  const Cycles within_core = earlier.pipe == later.pipe ? Cycles{} : sync_.flag_latency;
  recording_.dependences.push_back(
      {from, to, kind, earlier.core == later.core ? within_core : sync_.cross_core_latency});
}

void LaunchRecorder::on_block_begin(const BlockEvent& block) {
  if (!has_room()) return;
  CoreState& state = cores_[index_of(block.core)];
  state.clock = block.at;
  state.read_from.fill(kNoStep);
  add_step({.start = block.at, .core = block.core, .kind = StepKind::BlockBegin});
}

void LaunchRecorder::on_block_end(const BlockEvent& block) {
  if (!has_room()) return;
  add_scalar_work(block.core, StepKind::Issue);
  add_step({.start = block.at, .core = block.core, .kind = StepKind::FullBarrier});
}

void LaunchRecorder::on_scalar_work(const ScalarWork& work) {
  CoreState& state = cores_[index_of(work.core)];
  state.clock = work.to;
  state.unrecorded += work.to - work.from;
  state.unrecorded_site = work.site;
}

// An instruction's stall follows from its dependences. This records only those of the scalar unit's own code.
void LaunchRecorder::on_stall(const Stall& stall) {
  const bool waits_for_result = stall.cause == StallCause::AutoSync || stall.cause == StallCause::Dependency;
  if (stall.waiter.pipe != Pipe::Scalar || !has_room()) return;
  CoreState& state = cores_[index_of(stall.waiter.core)];
  if (waits_for_result) add_scalar_work(stall.waiter.core, StepKind::ScalarWork);
  state.clock = std::max(state.clock, stall.to);
  if (!waits_for_result || !stall.released_by) return;
  open_access(stall.waiter);
  depend(step_of(*stall.released_by), state.open_access, DependenceKind::Data);
}

void LaunchRecorder::open_access(const InstrRef& ref) {
  CoreState& state = cores_[index_of(ref.core)];
  add_scalar_work(ref.core, StepKind::ScalarWork);
  const StepId step =
      add_step({.start = state.clock, .site = ref.site, .core = ref.core, .kind = StepKind::ScalarAccess});
  state.open_access = step;
  state.followed.clear();
}

// A scalar loop stays one step until it needs the result of another instruction.
void LaunchRecorder::on_scalar_access(const ScalarAccess& scalar) {
  if (!has_room()) return;
  CoreState& state = cores_[index_of(scalar.ref.core)];
  LastUsers::Earliers earliers;
  last_users_.find(scalar.ref.core, scalar.access, earliers);
  const auto is_new = [&](const LastUsers::Earlier& earlier) {
    const Step& step = recording_.steps[earlier.step];
    const bool is_own_code = step.core == scalar.ref.core && step.pipe == Pipe::Scalar;
    return !is_own_code && std::ranges::find(state.followed, earlier) == state.followed.end();
  };
  if (state.open_access == kNoStep || std::ranges::any_of(earliers, is_new)) open_access(scalar.ref);
  recording_.steps[state.open_access].occupancy += std::exchange(state.unrecorded, {});
  for (const LastUsers::Earlier& earlier : earliers) {
    if (!is_new(earlier)) continue;
    state.followed.push_back(earlier);
    depend(earlier.step, state.open_access, earlier.kind);
    if (earlier.kind == DependenceKind::Data)
      state.read_from[recording_.steps[earlier.step].pipe] = earlier.step;
  }
  last_users_.note(state.open_access, scalar.access);
}

void LaunchRecorder::on_issued(const Issued& issued) {
  if (!has_room()) return;
  const InstrRef& ref = issued.ref;
  add_scalar_work(ref.core, StepKind::Issue);
  const StepKind kind = step_kind_of(issued.instr, ref.pipe);
  const StepId step = add_step({.site = ref.site, .core = ref.core, .pipe = ref.pipe, .kind = kind});
  cores_[index_of(ref.core)].instructions.push_back(step);
  if (kind == StepKind::Load) note_load(step, issued.instr);
}

void LaunchRecorder::LoadPattern::advance_to(int64_t next) {
  const std::optional<int64_t> before = std::exchange(address, next);
  if (!before) return;
  if (std::ranges::count(strides, next - *before) > 0) {
    ++repeated_strides;
    return;
  }
  ++new_strides;
  if (strides.size() == kStridesRemembered) strides.erase(strides.begin());
  strides.push_back(next - *before);
}

void LaunchRecorder::note_load(StepId load, const Instr& instr) {
  const Step& step = recording_.steps[load];
  LoadPattern& pattern = patterns_[{step.core, step.site}];
  pattern.advance_to(gm_read_in(accesses_of(instr))->start.offset);
  for (const StepId producer : cores_[index_of(step.core)].read_from) {
    if (producer != kNoStep) pattern.on_reads.emplace_back(producer, load);
  }
}

void LaunchRecorder::on_executed(const Executed& executed) {
  const StepId id = step_of(executed.ref);
  if (id == kNoStep) return;
  Step& step = recording_.steps[id];
  step.start = executed.start;
  step.occupancy = executed.busy_until - executed.start;
  // A flag or a barrier ends late only because the work before it does.
  if (step.is_work() || step.pipe == Pipe::Scalar) step.latency = executed.end - executed.busy_until;
  if (executed.signal && !step.is_work()) follow_signal(id, executed.signal->set);

  LastUsers::Earliers earliers;
  for (const Access& access : executed.accesses) last_users_.find(step.core, access, earliers);
  for (const auto& [earlier, kind] : earliers) depend(earlier, id, kind);
  for (const bool reads : {true, false}) {
    for (const Access& access : executed.accesses) {
      if ((access.kind == AccessKind::Read) == reads) last_users_.note(id, access);
    }
  }
}

void LaunchRecorder::on_signals_met(const SignalsMet& signals) {
  const StepId last = step_of(signals.sets.back());
  if (last == kNoStep || signals.sets.size() == 1) return;
  Meeting& meeting = meetings_[last];
  for (const InstrRef& set : signals.sets) meeting.sets.push_back(step_of(set));
  std::erase(meeting.sets, kNoStep);
  meeting.latency = sync_.cross_core_latency;
  if (recording_.steps[last].kind == StepKind::Meeting)
    meeting.latency += sync_.per_core_latency * static_cast<int64_t>(signals.waiters);
}

void LaunchRecorder::follow_signal(StepId wait, const InstrRef& set) {
  const auto meeting = meetings_.find(step_of(set));
  if (meeting == meetings_.end()) return depend(step_of(set), wait, DependenceKind::Sync);
  for (const StepId each : meeting->second.sets)
    recording_.dependences.push_back({each, wait, DependenceKind::Sync, meeting->second.latency});
}

RecordedLaunch LaunchRecorder::take() {
  for (const auto& [call, pattern] : patterns_) {
    if (pattern.is_regular()) continue;
    for (const auto& [producer, load] : pattern.on_reads) depend(producer, load, DependenceKind::Data);
  }
  // No dependence may contradict what happened. An Mmad, for one, starts before the last has ended.
  const std::vector<Step>& steps = recording_.steps;
  std::erase_if(recording_.dependences,
                [&](const Dependence& each) { return steps[each.from].start >= steps[each.to].start; });
  for (Dependence& each : recording_.dependences)
    each.delay = std::min(each.delay, steps[each.to].start - steps[each.from].end());
  for (const Step& step : steps) recording_.cycles = std::max(recording_.cycles, step.end());
  drop_queueing_of_stores(recording_.steps);
  return std::move(recording_);
}

}  // namespace aicsim
