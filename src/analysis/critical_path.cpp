#include "analysis/critical_path.h"

#include <algorithm>
#include <utility>

namespace aicsim {
namespace {

bool signals_own_core(const Instr& instr) {
  return std::holds_alternative<SetFlag>(instr) || std::holds_alternative<UnlockMutex>(instr);
}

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
  cores_ = std::vector<CoreTrails>(core_count_);
  latest_end_ = {};
  latest_start_ = {};
}

// A later block begins when the last core of its team has ended the one before.
void CriticalPath::on_block_begin(const BlockEvent& block) {
  cores_[index_of(block.core)].restart_scalar(padded(latest_end_, block.core, block.at));
}

void CriticalPath::on_scalar_work(const ScalarWork& work) {
  CoreTrails& core = cores_[index_of(work.core)];
  const Cycles cycles = work.to - std::exchange(core.scalar_end, work.to);
  for (SiteWork& earlier : core.latest_work) {
    if (earlier.site != work.site) continue;
    earlier.cycles += cycles;
    return;
  }
  core.latest_work.emplace_back(work.site, cycles);
  if (core.latest_work.size() < core.latest_work.capacity() && keep_ == Keep::Totals) return;
  scalar_trail(work.core);
  if (trails_.is_due_for_pruning()) prune();
}

[[gnu::noinline]] const Trail& CriticalPath::scalar_trail(CoreId id) {
  CoreTrails& core = cores_[index_of(id)];
  for (const auto& [site, cycles] : core.latest_work) {
    trails_.extend(core.scalar, id, Pipe::Scalar, site, cycles, core.scalar.end + cycles, core.scalar);
  }
  core.latest_work.clear();
  return core.scalar;
}

void CriticalPath::on_issued(const Issued& issued) {
  if (trails_.is_due_for_pruning()) prune();
  CoreTrails& core = cores_[index_of(issued.ref.core)];
  PipeTrails& pipe = core.pipes[issued.ref.pipe];
  // Each of those ahead of it takes at least a cycle, so at the back of a long queue its issue cannot matter.
  if (latest_start_ + Cycles{pipe.waiting++} > core.scalar_end + flag_latency_) return;
  Progress& instruction = pipe.prompt.extend();
  instruction.trail.set(scalar_trail(issued.ref.core));
  instruction.sequence = issued.ref.sequence;
}

void CriticalPath::on_stall(const Stall& stall) {
  if (!stall.released_by) return;
  CoreTrails& core = cores_[index_of(stall.waiter.core)];
  PipeTrails& pipe = core.pipes[stall.waiter.pipe];
  // Auto-sync's flag after a scalar access leaves when the instruction is issued.
  const bool follows_issue = stall.cause == StallCause::AutoSync && stall.released_by->pipe == Pipe::Scalar;
  trails_.extend(follows_issue ? pipe.prompt.front().trail : trail_of_releaser(*stall.released_by), stall,
                 pipe.stalled);
  // With no instruction waiting, it is the scalar unit's own code that stalled.
  if (pipe.waiting > 0) return;
  core.restart_scalar(pipe.stalled);
  pipe.stalled = {};
}

// An instruction releases others by starting, as when it leaves a full queue, or by ending.
inline const Trail& CriticalPath::trail_of_releaser(const InstrRef& releaser) {
  const PipeTrails& pipe = pipe_trails(releaser);
  const bool is_running = !pipe.running.empty() && pipe.running.front().sequence <= releaser.sequence;
  const Ring<Progress>& candidates = is_running ? pipe.running : pipe.signals;
  for (uint32_t i = candidates.size(); i-- > 0;) {
    if (candidates[i].sequence == releaser.sequence) return candidates[i].trail;
  }
  return pipe.drained;
}

void CriticalPath::on_started(const Started& started) {
  PipeTrails& pipe = pipe_trails(started.ref);
  Progress& latest = pipe.latest_started;
  const bool is_prompt = !pipe.prompt.empty() && pipe.prompt.front().sequence == started.ref.sequence;
  if (is_prompt && pipe.prompt.front().trail.end >= started.at) {
    latest.trail.set(pipe.prompt.front().trail);
  } else if (pipe.stalled.end == started.at) {
    latest.trail.set(pipe.stalled);
  } else {
    occupy(started.ref, latest, started.at, started.at, latest.trail);
  }
  if (is_prompt) pipe.prompt.pop_front();
  --pipe.waiting;

  Progress& running = pipe.running.extend();
  running.trail.set(latest.trail);
  running.sequence = started.ref.sequence;
  running.site = latest.site = started.ref.site;
  running.only_orders = latest.only_orders = started.only_orders;
  latest_start_ = started.at;
}

void CriticalPath::on_executed(const Executed& executed) {
  PipeTrails& pipe = pipe_trails(executed.ref);
  if (pipe.running.empty()) return;
  // Otherwise it ends with an earlier instruction, which it may not overtake.
  if (executed.end > pipe.drained.end)
    occupy(executed.ref, pipe.running.front(), executed.busy_until, executed.end, pipe.drained);
  pipe.running.pop_front();

  if (executed.ref.pipe == Pipe::Scalar) cores_[index_of(executed.ref.core)].restart_scalar(pipe.drained);
  const bool leaves_core = signals_other_cores(executed.instr);
  if (!leaves_core && !signals_own_core(executed.instr)) return;
  const auto has_arrived = [&](const Progress& signal) {
    return signal.trail.end + (signal.leaves_core ? longest_signal_ : flag_latency_) < executed.end;
  };
  while (!pipe.signals.empty() && has_arrived(pipe.signals.front())) pipe.signals.pop_front();
  Progress& signal = pipe.signals.extend();
  signal.trail.set(pipe.drained);
  signal.sequence = executed.ref.sequence;
  signal.leaves_core = leaves_core;
}

inline void CriticalPath::occupy(const InstrRef& on, const Progress& instruction, Cycles busy_until,
                                 Cycles end, Trail& longer) {
  const Cycles work = instruction.only_orders ? Cycles{} : busy_until - instruction.trail.end;
  trails_.extend(instruction.trail, on.core, on.pipe, instruction.site, work, end, longer);
}

void CriticalPath::on_block_end(const BlockEvent& block) {
  if (block.at < latest_end_.end) return;
  Trail last = scalar_trail(block.core);
  for (const PipeTrails& pipe : cores_[index_of(block.core)].pipes) {
    if (pipe.drained.end > last.end) last = pipe.drained;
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
    held.push_back(&core.scalar);
    for (PipeTrails& pipe : core.pipes) {
      held.push_back(&pipe.latest_started.trail);
      held.push_back(&pipe.drained);
      for (Ring<Progress>* ring : {&pipe.prompt, &pipe.running, &pipe.signals}) {
        for (uint32_t i = 0; i < ring->size(); ++i) held.push_back(&(*ring)[i].trail);
      }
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
