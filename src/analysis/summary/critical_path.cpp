#include "analysis/summary/critical_path.h"

#include <algorithm>
#include <utility>

#include "analysis/races/polls.h"
#include "machine/event_queue.h"

namespace aicsim {

CriticalPath::CriticalPath(const Product& product, const SiteTable& sites, Keep keep)
    : sites_(sites),
      keep_(keep),
      core_count_(Topology(product.cores).size()),
      flag_latency_(product.sync.flag_latency),
      cross_core_latency_(flag_latency_ + product.sync.cross_core_latency +
                          product.sync.per_core_latency * static_cast<int64_t>(core_count_)),
      tree_(keep) {}

void CriticalPath::on_launch_begin(const LaunchBegin& /*launch*/) {
  tree_ = PathTree(keep_);
  while (cores_.size() < core_count_)
    cores_.push_back({ScalarPath(tree_, static_cast<CoreId>(cores_.size()))});
  // The rings keep their memory, which a small launch would spend much of its time on growing again.
  for (CorePaths& core : cores_) {
    core.scalar.reset();
    for (PipePaths& pipe : core.pipes) {
      pipe.recent.clear();
      pipe.after_stall = {};
      pipe.longest_signal = flag_latency_;
    }
    core.fetches.clear();
    core.has_polled_uncached = false;
  }
  polls_ = PollWaits(core_count_);
  longest_ = {};
  horizon_ = {};
}

// A core's first block begins at cycle 0. A later block begins when the block before it has ended.
void CriticalPath::on_block_begin(const BlockEvent& block) {
  CorePaths& core = cores_[index_of(block.core)];
  core.scalar.resume_from(padded(longest_, block.core, block.at));
  core.fetches.clear();
  polls_.end_loop(block.core);
}

void CriticalPath::on_scalar_work(const ScalarWork& work) {
  if (work.prepares_instruction) horizon_ = work.horizon;
  CorePaths& core = cores_[index_of(work.core)];
  if (core.has_polled_uncached) [[unlikely]]
    look_at_fetches(work.core);
  core.scalar.add(work, horizon_ - flag_latency_);
  if (tree_.needs_compacting()) compact();
}

void CriticalPath::on_scalar_access(const ScalarAccess& scalar) {
  const CoreId id = scalar.ref.core;
  CorePaths& core = cores_[index_of(id)];
  if (!core.fetches.empty()) look_at_fetches(id);
  const Access& access = scalar.access;
  if (access.start.space != Space::Gm) return;
  const Cycles now = core.scalar.end();
  if (access.kind != AccessKind::Read) {
    polls_.end_loop(id);
    if (Polls::may_be_flag(access)) polls_.add_store({id, access, core.scalar.path_at(now)}, now);
  } else if (sites_.poll_role(scalar.ref.site) != PollRole::None) {
    cross_poll(id, {access, scalar.ref.site, now});
  }
}

void CriticalPath::add_stall(const Stall& stall, uint32_t tag) {
  if (!stall.released_by) return;
  CorePaths& core = cores_[index_of(stall.waiter.core)];
  const CandidatePath path = tree_.extend(path_to_release(stall), stall, tag);
  if (stall.waiter.pipe == Pipe::Scalar) return core.scalar.resume_from(path);
  core.pipes[stall.waiter.pipe].after_stall = path;
}

[[gnu::flatten]] void CriticalPath::on_started(const Started& started) {
  start(started.ref, started.issued, started.at).end = kNever;
}

void CriticalPath::on_scheduled(const Scheduled& scheduled) {
  const InstrRef& ref = scheduled.ref;
  CorePaths& core = cores_[index_of(ref.core)];
  PipePaths& pipe = core.pipes[ref.pipe];
  const bool has_started = !pipe.recent.empty() && pipe.recent.back().end == kNever;
  Instruction& instruction = has_started ? pipe.recent.back() : start(ref, scheduled.issued, scheduled.start);
  // The cycle for which a flag or a barrier occupies its pipe counts as latency.
  const bool does_work = !scheduled.accesses.empty();
  instruction.work = does_work ? scheduled.busy_until - scheduled.start : Cycles{};
  instruction.end = scheduled.end;
  if (!does_work && traits_of(scheduled.instr).role == InstrRole::SignalSend)
    pipe.longest_signal = cross_core_latency_;
  for (const Access& access : scheduled.accesses) {
    if (access.start.space == Space::Gm) note_gm_access(scheduled, access);
  }
  if (ref.pipe == Pipe::Scalar)
    core.scalar.resume_from(path_to_end(ref.core, ref.pipe, pipe.recent.size() - 1));
}

void CriticalPath::on_block_end(const BlockEvent& block) {
  if (block.at < longest_.end) return;
  CorePaths& core = cores_[index_of(block.core)];
  CandidatePath last = core.scalar.path_at(block.at);
  for (const Pipe pipe : kPipes) {
    const Ring<Instruction>& recent = core.pipes[pipe].recent;
    uint32_t count = recent.size();
    if (count > 0 && recent.back().end == kNever) --count;
    if (count > 0 && recent[count - 1].end > last.end) last = path_to_end(block.core, pipe, count - 1);
  }
  longest_ = padded(last, block.core, block.at);
}

void CriticalPath::on_launch_end(const LaunchEnd& launch) {
  longest_ = padded(longest_, CoreId{}, launch.cycles);
}

// Records an instruction that starts at cycle `at`, with the path of whatever let it start.
CriticalPath::Instruction& CriticalPath::start(const InstrRef& ref, Cycles issued, Cycles at) {
  CorePaths& core = cores_[index_of(ref.core)];
  PipePaths& pipe = core.pipes[ref.pipe];
  if (pipe.recent.is_full()) forget_old_instructions(pipe);
  Instruction& instruction = pipe.recent.extend();
  if (pipe.after_stall.end == at && issued < at) {
    instruction.path_to_start = pipe.after_stall;
  } else if (issued >= at || ref.pipe == Pipe::Scalar || pipe.recent.size() == 1) {
    instruction.path_to_start = core.scalar.path_at(at);
  } else {
    const Instruction& before = pipe.recent[pipe.recent.size() - 2];
    instruction.path_to_start =
        tree_.extend(before.path_to_start, ref.core, ref.pipe, before.site, before.work, at);
  }
  instruction.sequence = ref.sequence;
  instruction.site = ref.site;
  return instruction;
}

[[gnu::noinline]] void CriticalPath::note_gm_access(const Scheduled& scheduled, const Access& access) {
  const InstrRef& ref = scheduled.ref;
  CorePaths& core = cores_[index_of(ref.core)];
  if (access.kind == AccessKind::Read &&
      (sites_.poll_role(ref.site) != PollRole::None || traits_of(scheduled.instr).is_poll)) {
    core.fetches.push_back({access, ref.site, scheduled.end});
    core.has_polled_uncached = ref.pipe == Pipe::Scalar;
    return;
  }
  polls_.end_loop(ref.core);
  if (!Polls::may_be_flag(access)) return;
  const uint32_t newest = core.pipes[ref.pipe].recent.size() - 1;
  polls_.add_store({ref.core, access, path_to_end(ref.core, ref.pipe, newest)}, horizon_);
}

// A fetch is scheduled before it is known which stores it will see. They are known once scalar code looks.
[[gnu::noinline]] void CriticalPath::look_at_fetches(CoreId core) {
  CorePaths& paths = cores_[index_of(core)];
  paths.has_polled_uncached = false;
  const Cycles now = paths.scalar.end();
  const auto has_ended = [&](const PollWaits::Read& fetch) { return fetch.end <= now; };
  for (const PollWaits::Read& fetch : paths.fetches) {
    if (has_ended(fetch) && now <= fetch.end + PollWaits::kLongestPass) cross_poll(core, fetch);
  }
  std::erase_if(paths.fetches, has_ended);
}

void CriticalPath::cross_poll(CoreId core, const PollWaits::Read& read) {
  ScalarPath& scalar = cores_[index_of(core)].scalar;
  if (const std::optional<CandidatePath> store = polls_.add_read(core, read))
    scalar.resume_from(tree_.extend(*store, core, Pipe::Scalar, read.site, {}, scalar.end()));
}

// Returns the path to the moment at which the stall was released. That is usually the end of the releasing
// instruction, but a full queue and a unit flag are released by its start.
CandidatePath CriticalPath::path_to_release(const Stall& stall) {
  const InstrRef& releaser = *stall.released_by;
  CorePaths& core = cores_[index_of(releaser.core)];
  // The vendor's compiler (auto-sync) puts a flag between a scalar access and an instruction that conflicts
  // with it. The scalar unit sets that flag as it issues the instruction, one latency before the stall ends.
  if (stall.cause == StallCause::AutoSync && releaser.pipe == Pipe::Scalar)
    return core.scalar.path_at(stall.to - flag_latency_);
  const Ring<Instruction>& recent = core.pipes[releaser.pipe].recent;
  if (recent.empty()) return {};
  uint32_t index = recent.size() - 1;
  while (index > 0 && recent[index].sequence > releaser.sequence) --index;
  const bool released_by_start = stall.cause == StallCause::QueueFull || stall.cause == StallCause::UnitFlag;
  return released_by_start ? recent[index].path_to_start : path_to_end(releaser.core, releaser.pipe, index);
}

// Returns the path to the end of the pipe's `recent[index]`. A pipe's instructions end in order, so if that
// instruction ends together with an earlier one, the earlier one held it back and the path goes through that.
CandidatePath CriticalPath::path_to_end(CoreId core, Pipe pipe, uint32_t index) {
  const Ring<Instruction>& recent = cores_[index_of(core)].pipes[pipe].recent;
  while (index > 0 && recent[index - 1].end == recent[index].end) --index;
  const Instruction& instruction = recent[index];
  return tree_.extend(instruction.path_to_start, core, pipe, instruction.site, instruction.work,
                      instruction.end);
}

// Fills a path up to `until` with latency at an unknown line. Only a launch that a fault cuts short has such
// time that nothing accounts for.
CandidatePath CriticalPath::padded(const CandidatePath& path, CoreId core, Cycles until) {
  return path.end < until ? tree_.extend(path, core, Pipe::Scalar, SiteId::Unknown, {}, until) : path;
}

// An instruction whose flag has arrived before the horizon can release no further stall.
void CriticalPath::forget_old_instructions(PipePaths& pipe) const {
  while (pipe.recent.size() > 1 && pipe.recent.front().end < horizon_ - pipe.longest_signal)
    pipe.recent.pop_front();
}

[[gnu::noinline]] void CriticalPath::compact() {
  std::vector<CandidatePath*> live{&longest_};
  for (CorePaths& core : cores_) {
    core.scalar.add_live(live, horizon_ - flag_latency_);
    for (PipePaths& pipe : core.pipes) {
      forget_old_instructions(pipe);
      for (uint32_t i = 0; i < pipe.recent.size(); ++i) live.push_back(&pipe.recent[i].path_to_start);
    }
  }
  polls_.add_live(live, horizon_);
  tree_.compact(live);
}

std::vector<PathInterval> CriticalPath::intervals() const {
  std::vector<PathInterval> intervals;
  Cycles at;
  for (const PathSegment& segment : segments()) {
    const Cycles from = std::exchange(at, at + segment.work + segment.latency);
    if (at > from) intervals.push_back({segment.core, segment.pipe, from, at});
  }
  return intervals;
}

}  // namespace aicsim
