#include "analysis/summary/summarizer.h"

#include <algorithm>
#include <set>

#include "analysis/summary/stall_totals.h"
#include "analysis/summary/verdict.h"

namespace aicsim {

Summarizer::Summarizer(const Product& product, const SiteTable& sites, Listener listener)
    : product_(product),
      topology_(product.cores),
      sites_(sites),
      listener_(std::move(listener)),
      path_(product, sites) {
  for (size_t core = 0; core < topology_.size(); ++core)
    core_names_.push_back(topology_.name_of(static_cast<CoreId>(core)));
}

void Summarizer::on_launch_begin(const LaunchBegin& launch) {
  launch_ = launch;
  instructions_ = 0;
  cores_.assign(topology_.size(), {});
  stalls_.clear();
  traffic_ = {};
  copies_ = {};
  path_.on_launch_begin(launch);
  unvalidated_.begin_launch();
}

void Summarizer::on_block_begin(const BlockEvent& block) {
  CoreCounters& core = cores_[index_of(block.core)];
  if (!core.begin) core.begin = block.at;
  path_.on_block_begin(block);
}

[[gnu::flatten]] void Summarizer::on_scheduled(const Scheduled& scheduled) {
  ++instructions_;
  PipeCounters& pipe = counters(scheduled.ref.core, scheduled.ref.pipe);
  pipe.busy += scheduled.busy_until - scheduled.start;
  // `active` is the union of the instructions' lifetimes. They start in order and end in order, so only the
  // part after the previous instruction's end is new.
  pipe.active += scheduled.end - std::max(scheduled.start, pipe.active_until);
  pipe.active_until = scheduled.end;
  if (!scheduled.accesses.empty() || std::holds_alternative<ThreadBlock>(scheduled.instr)) {
    cores_[index_of(scheduled.ref.core)].has_moved_data |=
        !std::holds_alternative<TilingLoad>(scheduled.instr);
    traffic_.add(scheduled, product_);
    copies_.add(scheduled);
    unvalidated_.add(scheduled);
  }
  if (const auto* function = std::get_if<VectorFunction>(&scheduled.instr))
    functions_.add(*function, scheduled.ref.site);
  path_.on_scheduled(scheduled);
}

[[gnu::flatten]] void Summarizer::on_scalar_work(const ScalarWork& work) {
  const Cycles cycles = work.to - work.from;
  PipeCounters& pipe = counters(work.core, Pipe::Scalar);
  pipe.busy += cycles;
  pipe.active += cycles;
  unvalidated_.add(work);
  path_.on_scalar_work(work);
}

void Summarizer::on_scalar_access(const ScalarAccess& scalar) {
  if (scalar.access.start.space == Space::Gm && scalar.access.kind != AccessKind::Read)
    cores_[index_of(scalar.ref.core)].has_moved_data = true;
  path_.on_scalar_access(scalar);
}

[[gnu::flatten]] void Summarizer::on_stall(const Stall& stall) {
  StallCounters& total = stalls_[StallKey(stall)];
  total.cycles += stall.to - stall.from;
  ++total.count;
  counters(stall.waiter.core, stall.waiter.pipe).stalled += stall.to - stall.from;
  path_.on_stall(stall);
}

void Summarizer::on_block_end(const BlockEvent& block) {
  cores_[index_of(block.core)].end = block.at;
  path_.on_block_end(block);
}

void Summarizer::on_launch_end(const LaunchEnd& launch) {
  path_.on_launch_end(launch);
  PathTotals path;
  const std::vector<PathSegment> segments = path_.segments();
  for (const PathSegment& segment : segments) {
    path.add({{segment.pipe, sites_.line(segment.site)}, segment.work + segment.latency, segment.latency});
    if (segment.stall) stalls_.at(*segment.stall).critical += segment.stalled;
  }
  LaunchSummary summary{.kernel = launch_.kernel,
                        .blocks = launch_.blocks,
                        .cycles = launch.cycles,
                        .task_us = launch.task_us,
                        .cold_us = launch.cold_us,
                        .instructions = instructions_,
                        .finished = launch.finished,
                        .cores = core_summaries(),
                        .stalls = stall_totals(),
                        .critical_path = path.costliest_first(),
                        .path_pipes = path_pipes(segments),
                        .path_calls = path_calls(segments),
                        .unvalidated = unvalidated_.total(segments, launch)};
  summary.warp_lines = warp_lines_.take(sites_);
  summary.copies = copies_.total();
  summary.function_lines = functions_.take_lines(sites_);
  summary.traffic = traffic_.total(summary.cores, launch.gm, product_);
  if (launch.finished) {
    VerdictEvidence evidence;
    evidence.add(summary);
    summary.verdict = verdict_of(evidence, product_.clock_mhz);
  }
  listener_(std::move(summary));
}

std::vector<CoreSummary> Summarizer::core_summaries() const {
  Cycles most_scalar_work;  // of a core that moved data
  for (const CoreCounters& core : cores_) {
    if (core.has_moved_data) most_scalar_work = std::max(most_scalar_work, core.pipes[Pipe::Scalar].busy);
  }
  std::vector<CoreSummary> summaries;
  summaries.reserve(cores_.size());
  for (size_t index = 0; index < cores_.size(); ++index) {
    const CoreCounters& core = cores_[index];
    if (!core.begin) continue;
    const auto id = static_cast<CoreId>(index);
    CoreSummary summary{.name = core_names_[index], .cycles = core.end - *core.begin};
    summary.pipes.reserve(kPipes.size());
    summary.is_idle = !core.has_moved_data && core.pipes[Pipe::Scalar].busy < most_scalar_work;
    for (const Pipe pipe : kPipes) {
      if (!topology_.has(id, pipe)) continue;
      const PipeCounters& counted = core.pipes[pipe];
      summary.pipes.push_back({.pipe = pipe,
                               .busy = counted.busy,
                               .stalled = counted.stalled,
                               .idle = summary.cycles - counted.busy - counted.stalled,
                               .active = counted.active});
    }
    summaries.push_back(std::move(summary));
  }
  return summaries;
}

std::vector<StallTotal> Summarizer::stall_totals() const {
  StallTotals totals;
  for (const auto& [key, counted] : stalls_) {
    StallTotal total{.cause = key.cause,
                     .waiter = {key.pipe, sites_.line(key.site)},
                     .cycles = counted.cycles,
                     .count = counted.count,
                     .critical = counted.critical};
    if (key.released_by)
      total.waited_for = PipeLine{key.released_by->first, sites_.line(key.released_by->second)};
    totals.add(total);
  }
  return totals.costliest_first();
}

std::vector<PathPipe> Summarizer::path_pipes(const std::vector<PathSegment>& path) const {
  std::map<std::pair<CoreKind, Pipe>, Cycles> totals;
  for (const PathSegment& segment : path)
    totals[{topology_.kind_of(segment.core), segment.pipe}] += segment.work;
  std::vector<PathPipe> pipes;
  for (const auto& [key, work] : totals) {
    if (work.count > 0) pipes.push_back({key.first, key.second, work});
  }
  return pipes;
}

std::vector<PathCall> Summarizer::path_calls(const std::vector<PathSegment>& path) const {
  std::map<SiteId, Cycles> by_site;
  for (const PathSegment& segment : path) by_site[segment.site] += segment.work + segment.latency;
  CallTotals calls;
  for (const auto& [site, cycles] : by_site) {
    // In a recursion a line comes more than once, and its cycles must count only once.
    const std::span<const SourceLine> callers = sites_.callers(site);
    std::set<SourceLine> lines(callers.begin(), callers.end());
    lines.erase(sites_.line(site));
    for (const SourceLine& line : lines) calls.add({line, cycles});
  }
  return calls.costliest_first();
}

}  // namespace aicsim
