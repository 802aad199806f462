#include "analysis/critical_path.h"

#include <algorithm>
#include <utility>

#include "machine/agenda.h"

namespace aicsim {
namespace {

bool signals_other_cores(const Instr& instr) {
  return std::holds_alternative<CrossCoreSet>(instr) || std::holds_alternative<Send>(instr);
}

}  // namespace

CriticalPath::CriticalPath(const Product& product, Keep keep)
    : keep_(keep),
      core_count_(Topology(product.cores).size()),
      flag_latency_(product.sync.flag_latency),
      longest_signal_(flag_latency_ + product.sync.cross_core_latency +
                      product.sync.per_core_latency * static_cast<int64_t>(core_count_)),
      trails_(keep) {}

void CriticalPath::on_launch_begin(const LaunchBegin& /*launch*/) {
  trails_ = Trails(keep_);
  stall_kinds_ = {};
  cores_.clear();
  cores_.reserve(core_count_);
  while (cores_.size() < core_count_) {
    cores_.push_back({ScalarTrail(trails_, static_cast<CoreId>(cores_.size()))});
    for (PipeTrails& pipe : cores_.back().pipes) pipe.longest_signal = flag_latency_;
  }
  latest_end_ = {};
  horizon_ = {};
}

// A later block begins when the last core of its team has ended the one before.
void CriticalPath::on_block_begin(const BlockEvent& block) {
  cores_[index_of(block.core)].scalar.restart(padded(latest_end_, block.core, block.at));
}

void CriticalPath::on_scalar_work(const ScalarWork& work) {
  ScalarTrail& scalar = cores_[index_of(work.core)].scalar;
  if (work.prepares_instruction) {
    horizon_ = work.horizon;
    scalar.add_issue(work.site, work.to, horizon_ - flag_latency_);
  } else {
    scalar.add_other_work(work.site, work.to - work.from);
  }
  if (trails_.is_due_for_pruning()) prune();
}

uint32_t CriticalPath::add(const Stall& stall) {
  const uint32_t number = stall_kinds_.number_of(stall);
  if (!stall.released_by) return number;
  CoreTrails& core = cores_[index_of(stall.waiter.core)];
  Trail& stalled = core.pipes[stall.waiter.pipe].stalled;
  trails_.extend(trail_of_releaser(stall), stall, number, stalled);
  if (stall.waiter.pipe == Pipe::Scalar) core.scalar.restart(std::exchange(stalled, {}));
  return number;
}

inline Trail CriticalPath::trail_of_releaser(const Stall& stall) {
  const InstrRef& releaser = *stall.released_by;
  CoreTrails& core = cores_[index_of(releaser.core)];
  // Auto-sync's flag after a scalar access leaves when the instruction is issued.
  if (stall.cause == StallCause::AutoSync && releaser.pipe == Pipe::Scalar)
    return core.scalar.until(stall.to - flag_latency_);
  const Ring<Progress>& recent = core.pipes[releaser.pipe].recent;
  if (recent.empty()) return {};
  uint32_t index = recent.size() - 1;
  while (index > 0 && recent[index].sequence > releaser.sequence) --index;
  const bool released_by_start = stall.cause == StallCause::QueueFull || stall.cause == StallCause::UnitFlag;
  return released_by_start ? recent[index].trail : trail_to_end(releaser.core, releaser.pipe, index);
}

// An instruction may end with an earlier one, which it may not overtake.
inline Trail CriticalPath::trail_to_end(CoreId core, Pipe pipe, uint32_t index) {
  const Ring<Progress>& recent = cores_[index_of(core)].pipes[pipe].recent;
  while (index > 0 && recent[index - 1].end == recent[index].end) --index;
  const Progress& instruction = recent[index];
  Trail trail;
  trails_.extend(instruction.trail, core, pipe, instruction.site, instruction.work, instruction.end, trail);
  return trail;
}

[[gnu::always_inline]] inline CriticalPath::Progress& CriticalPath::start(const InstrRef& ref, Cycles issued,
                                                                          Cycles at) {
  CoreTrails& core = cores_[index_of(ref.core)];
  PipeTrails& pipe = core.pipes[ref.pipe];
  if (pipe.recent.is_full()) forget_past(pipe);
  Progress& instruction = pipe.recent.extend();
  if (pipe.stalled.end == at && issued < at) {
    instruction.trail.set(pipe.stalled);
  } else if (issued >= at || ref.pipe == Pipe::Scalar || pipe.recent.size() == 1) {
    instruction.trail.set(core.scalar.until(at));
  } else {
    const Progress& before = pipe.recent[pipe.recent.size() - 2];
    trails_.extend(before.trail, ref.core, ref.pipe, before.site, before.work, at, instruction.trail);
  }
  instruction.sequence = ref.sequence;
  instruction.site = ref.site;
  return instruction;
}

[[gnu::noinline]] void CriticalPath::forget_past(PipeTrails& pipe) const {
  while (pipe.recent.size() > 1 && pipe.recent.front().end < horizon_ - pipe.longest_signal)
    pipe.recent.pop_front();
}

void CriticalPath::on_started(const Started& started) {
  start(started.ref, started.issued, started.at).end = kNever;
}

void CriticalPath::on_scheduled(const Scheduled& scheduled) {
  const InstrRef& ref = scheduled.ref;
  CoreTrails& core = cores_[index_of(ref.core)];
  PipeTrails& pipe = core.pipes[ref.pipe];
  const bool has_started = !pipe.recent.empty() && pipe.recent.back().end == kNever;
  Progress& instruction = has_started ? pipe.recent.back() : start(ref, scheduled.issued, scheduled.start);
  instruction.work = scheduled.accesses.empty() ? Cycles{} : scheduled.busy_until - scheduled.start;
  instruction.end = scheduled.end;
  if (signals_other_cores(scheduled.instr)) pipe.longest_signal = longest_signal_;
  if (ref.pipe == Pipe::Scalar) resume_scalar(ref.core);
}

[[gnu::noinline]] void CriticalPath::resume_scalar(CoreId id) {
  CoreTrails& core = cores_[index_of(id)];
  core.scalar.restart(trail_to_end(id, Pipe::Scalar, core.pipes[Pipe::Scalar].recent.size() - 1));
}

void CriticalPath::on_block_end(const BlockEvent& block) {
  if (block.at < latest_end_.end) return;
  CoreTrails& core = cores_[index_of(block.core)];
  Trail last = core.scalar.until(block.at);
  for (const Pipe pipe : kPipes) {
    const Ring<Progress>& recent = core.pipes[pipe].recent;
    uint32_t count = recent.size();
    if (count > 0 && recent.back().end == kNever) --count;
    if (count > 0 && recent[count - 1].end > last.end) last = trail_to_end(block.core, pipe, count - 1);
  }
  latest_end_ = padded(last, block.core, block.at);
}

void CriticalPath::on_launch_end(const LaunchEnd& launch) {
  latest_end_ = padded(latest_end_, CoreId{}, launch.cycles);
}

// Only a launch that is cut short has time that nothing accounts for.
Trail CriticalPath::padded(Trail trail, CoreId core, Cycles until) {
  if (trail.end < until) trails_.extend(trail, core, Pipe::Scalar, SiteId::Unknown, {}, until, trail);
  return trail;
}

[[gnu::noinline]] void CriticalPath::prune() {
  std::vector<Trail*> held{&latest_end_};
  for (CoreTrails& core : cores_) {
    core.scalar.add_held(held, horizon_ - flag_latency_);
    for (PipeTrails& pipe : core.pipes) {
      forget_past(pipe);
      for (uint32_t i = 0; i < pipe.recent.size(); ++i) held.push_back(&pipe.recent[i].trail);
    }
  }
  trails_.prune(held);
}

std::vector<PathStep> CriticalPath::steps() const {
  std::vector<PathStep> intervals;
  Cycles at;
  for (const Step& step : totals()) {
    const Cycles from = std::exchange(at, at + step.work + step.latency);
    if (at > from) intervals.push_back({step.core, step.kind.pipe, step.kind.site, from, at});
  }
  return intervals;
}

}  // namespace aicsim
