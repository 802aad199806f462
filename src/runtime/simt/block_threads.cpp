#include "runtime/simt/block_threads.h"

#include <cstring>

#include "runtime/host_thread.h"
#include "runtime/scoped_value.h"

extern "C" {
constinit thread_local aicsim::ThreadOps __aicsim_thread_ops{};
}

namespace aicsim {

__thread simt::dim3 simt::threadIdx;
__thread simt::dim3 simt::blockIdx;
__thread simt::dim3 simt::blockDim;
__thread simt::dim3 simt::gridDim;

namespace {

// A warp may wait for another in a loop that never repeats itself, so its turn ends after this many steps.
constexpr int kLongestTurn = 2048;
// Threads that keep busy may still be waiting for another core, so that gets a turn after this many looks.
constexpr int64_t kMostLooks = 1 << 16;

simt::dim3 as_dim3(const std::array<uint32_t, 3>& numbers) { return {numbers[0], numbers[1], numbers[2]}; }

}  // namespace

Finding too_many_threads(int threads, std::optional<int> bound) {
  return {
      .kind = FindingKind::InvalidArgument,
      .message = fmt::format("a block has {} threads, but {} allows only {}", threads,
                             bound ? "__launch_bounds__" : "a function without __launch_bounds__",
                             bound.value_or(kDefaultLaunchBound)),
      .fix = fmt::format("start fewer threads, or declare the function with __launch_bounds__({})", threads)};
}

BlockThreads::BlockThreads(KernelThread& thread, const api::CoreContext& kernel, const BlockShape& shape,
                           const simt::dim3& grid, const api::ThreadFunction& function)
    : device_memory(HostThread::current->device_memory),
      kernel_stack(thread.stack()),
      host_(thread.host()),
      core_(thread.core()),
      shape_(shape),
      grid_(grid),
      entry_(function.entry),
      closure_(divide_up(function.size, sizeof(ClosurePiece))),
      context_(port_, kernel),
      threads_left_(shape.count()),
      passes_at_issue_(host_.poll_passes[index_of(core_.id())]),
      has_checked_bound_(shape.is_whole_kernel) {
  std::memcpy(closure_.data(), function.closure, function.size);
  if (!host_.lanes) host_.lanes = std::make_shared<LanePool>();
}

// Only a fault leaves threads behind.
BlockThreads::~BlockThreads() {
  for (const Warp& warp : warps_) {
    if (warp.lanes == nullptr) continue;
    warp.lanes->restart();
    host_.lanes->give_back(*warp.lanes);
  }
}

ThreadCode::Stop BlockThreads::run(SimtUnit& unit) {
  unit_ = &unit;
  if (warps_.empty()) {
    warps_.resize(shape_.warps());
    for (Warp& warp : warps_)
      warp.runnable = warp.all =
          ~LaneSet{0} >> std::max(first_thread(warp, 1) + kWarpLanes - shape_.count(), 0);
  }
  simt::blockIdx = as_dim3(shape_.index);
  simt::blockDim = as_dim3(shape_.threads);
  simt::gridDim = grid_;
  host_.latest_core = core_.id();
  const ScopedValue<api::CoreContext*> on_core(api::running_core, &context_);
  const ScopedValue<BlockThreads*> running(host_.running_threads, this);
  const ScopedValue<Lane*> no_lane(Lane::running, nullptr);
  api::set_running_core(&context_);  // This sets block_idx too.
  if (setjmp(way_out_) != 0) throw interruption();
  return run_warps();
}

// All that the threads do until they pause takes effect at one moment. A scalar unit that polls would then
// see no time between the stores before a fence and those after it, so a watched block pauses there.
ThreadCode::Stop BlockThreads::run_warps() {
  has_counting_loop_ = has_passed_fence_ = false;
  looks_ = 0;
  for (int round = 0;; ++round) {
    bool has_moved = false;
    for (Warp& warp : warps_) has_moved |= run_warp(warp);
    const bool has_opened = open_barriers();
    has_moved |= has_opened;
    if (has_moved) unit_->note_progress();
    if (threads_left_ == 0) return Stop::Ended;
    WarpSet gave_way;
    for (const Warp& warp : warps_) gave_way[index_of_warp(warp)] = warp.stopped != 0;
    if (!has_moved && gave_way.none()) throw Fault(deadlock());
    if (!has_moved) return round > 0 || has_counting_loop_ ? Stop::Waiting : Stop::Stuck;
    if (has_passed_fence_ || (gave_way.any() && looks_ >= kMostLooks)) return Stop::Waiting;
    if (!has_opened && gave_way.any()) unit_->catch_up(gave_way);
  }
}

// Gives the warp a turn. Returns whether it did anything but repeat a round of a polling loop.
bool BlockThreads::run_warp(Warp& warp) {
  if ((warp.runnable | warp.stopped) == 0) return false;
  bool has_moved = warp.runnable != 0;
  if (has_moved) run_lanes(warp);
  warp.polling = 0;
  for (int steps = 0; const LaneSet candidates = warp.stopped & ~warp.polling; ++steps) {
    if (host_.is_interrupted.load(std::memory_order_relaxed)) throw interruption();
    if (steps == kLongestTurn) return true;
    const LaneSet lanes = warp.lanes->earliest_of(candidates);
    const WarpOp op = warp.lanes->first_of(lanes).op;
    const bool closes_round = take_step(warp, lanes);
    if (warp.runnable != 0) run_lanes(warp);
    if ((op == WarpOp::Fence || op == WarpOp::BlockFence) && warp.stopped != 0 && is_watched())
      return has_passed_fence_ = true;
    if (!closes_round) continue;
    has_moved |= !warp.spin.repeats_round() || (warp.stopped & lanes) != lanes;
    warp.polling |= lanes;
    if (!interleaves_lanes_) return has_moved;
  }
  if (warp.stopped == 0) unit_->charge(index_of_warp(warp), std::exchange(warp.ops, {}));
  return has_moved || warp.polling == 0;
}

inline void BlockThreads::run_lanes(Warp& warp) {
  if (warp.lanes == nullptr) (warp.lanes = &host_.lanes->take())->assign(*this, index_of_warp(warp));
  const WarpLanes::Run run = warp.lanes->run(warp.runnable);
  warp.stopped |= std::exchange(warp.runnable, 0) & ~run.ended;
  warp.ops += run.ops;
  threads_left_ -= std::popcount(run.ended);
  if ((warp.stopped | warp.at_barrier) == 0) host_.lanes->give_back(*std::exchange(warp.lanes, nullptr));
  if (std::exchange(has_checked_bound_, true) ||
      shape_.count() <= launch_bound_.value_or(kDefaultLaunchBound))
    return;
  throw Fault(unit_->at(too_many_threads(shape_.count(), launch_bound_)));
}

// Returns whether the step closes a round of a polling loop.
bool BlockThreads::take_step(Warp& warp, LaneSet lanes) {
  const Lane& first = warp.lanes->first_of(lanes);
  WarpStep step{.op = first.op,
                .warp = index_of_warp(warp),
                .lanes = lanes,
                .flags = first.flags,
                .number = ++warp.steps};
  step.site = warp.site = host_.last_sites[index_of(core_.id())] =
      host_.calls.of_frame(first.frame, first.stack_top(), reinterpret_cast<uintptr_t>(first.return_address));
  warp.stopped &= ~lanes;
  step.other_sides = warp.sides.take(step, *warp.lanes, warp.stopped);
  if (step.op == WarpOp::Barrier) {
    wait_at_barrier(warp, step);
    return false;
  }
  warp.runnable = lanes;
  if (step.is_access()) return access(warp, step);
  if (step.op == WarpOp::Exchange) exchange(warp, step);
  unit_->take(step, std::exchange(warp.ops, {}));
  return false;
}

inline bool BlockThreads::access(Warp& warp, WarpStep& step) {
  const Lane& first = warp.lanes->first_of(step.lanes);
  if (step.op == WarpOp::Atomic) {
    const auto op = static_cast<api::ThreadAtomic>(first.call);
    step.atomic = copy_mode_of(op);
    step.only_stores = op == api::ThreadAtomic::Exchange && !step.has(kUsesResult);
  }
  unit_->access(step, std::exchange(warp.ops, {}), warp.lanes->accesses());

  const uint64_t hash = reinterpret_cast<uintptr_t>(first.access->pointer) +
                        scramble(uint64_t{step.lanes} << 32 | static_cast<uint32_t>(step.site));
  const bool is_look =
      step.op == WarpOp::Load ? step.has(kVolatile) || step.has(kPolls) : step.has(kUsesResult);
  uint64_t value = 0;
  if (is_look)
    std::memcpy(&value, first.access->pointer, std::min<uint64_t>(first.access->size, sizeof value));
  if (step.op == WarpOp::Atomic) apply_atomics(*warp.lanes, step.lanes);
  looks_ += is_look ? 1 : 0;
  if (is_look) return warp.spin.add_look(hash + scramble(value));
  warp.spin.add_step(hash);
  return false;
}

void BlockThreads::wait_at_barrier(Warp& warp, const WarpStep& step) {
  if (warp.at_barrier != 0) {
    warn_of_two_barriers(step.site, first_thread(warp, step.lanes), warp.barrier_site,
                         first_thread(warp, warp.at_barrier));
  }
  warp.at_barrier |= step.lanes;
  warp.barrier_site = step.site;
}

void BlockThreads::warn_of_two_barriers(SiteId site, int thread, SiteId other_site, int other_thread) {
  if (site == other_site || host_.sites.line(site) == host_.sites.line(other_site) ||
      !warned_sites_.insert(site).second)
    return;
  unit_->report(unit_->at(site, thread,
                          unit_->at(other_site, other_thread,
                                    {.severity = Severity::Warning,
                                     .kind = FindingKind::SyncMisuse,
                                     .message = "the threads of a block meet at different barriers, but "
                                                "the manual requires all to reach the same one",
                                     .fix = "move the barrier out of the branch"})));
}

void BlockThreads::exchange(Warp& warp, const WarpStep& step) {
  for_each_lane(step.lanes, [&](int index) {
    const int32_t width = warp.lane(index).width;
    if (width > 0 && width <= kWarpLanes && std::has_single_bit(static_cast<uint32_t>(width))) return;
    throw Fault(
        unit_->at(step.site, warp.lane(index).thread,
                  {.kind = FindingKind::InvalidArgument,
                   .message = fmt::format("a shuffle's width is {}, but must be a power of two up to {}",
                                          width, kWarpLanes)}));
  });
  const LaneSet misled = exchange_values(*warp.lanes, step.lanes);
  if (misled == 0 || !warned_sites_.insert(step.site).second) return;
  unit_->report(unit_->at(
      step.site, first_thread(warp, misled),
      {.severity = Severity::Warning,
       .kind = FindingKind::Uninitialized,
       .message = "a shuffle reads from a lane that is not active, so its result is undefined",
       .fix = "that is harmless if the lane drops the result; otherwise let the whole warp make the call"}));
}

bool BlockThreads::open_barriers() {
  bool has_opened = false;
  for (Warp& first : warps_) {
    if (first.at_barrier != first.all) continue;
    const int32_t threads = first.lane(0).width;
    const size_t count = threads == 0 ? warps_.size() : threads / kWarpLanes;
    const auto start = static_cast<size_t>(index_of_warp(first));
    if (start % count != 0) continue;
    const std::span group = std::span(warps_).subspan(start, std::min(count, warps_.size() - start));
    const auto has_arrived = [&](const Warp& warp) {
      return warp.at_barrier == warp.all && warp.lane(0).width == threads;
    };
    if (!std::ranges::all_of(group, has_arrived)) continue;
    open_barrier(group);
    has_opened = true;
    has_passed_fence_ |= is_watched();
  }
  return has_opened;
}

void BlockThreads::open_barrier(std::span<Warp> warps) {
  const Warp& first = warps.front();
  const int32_t source = first.lane(0).operand;
  uint64_t result = 0;
  for (Warp& warp : warps) {
    for_each_lane(warp.all, [&](int index) {
      const Lane& lane = warp.lane(index);
      if (source < 0 || lane.thread - first.lane(0).thread == source) result |= lane.value;
    });
    warn_of_two_barriers(warp.barrier_site, first_thread(warp, 1), first.barrier_site,
                         first_thread(first, 1));
  }
  for (Warp& warp : warps) {
    for_each_lane(warp.all, [&](int index) { warp.lane(index).result = result; });
    warp.runnable = std::exchange(warp.at_barrier, 0);
  }
  unit_->take({.op = WarpOp::Barrier,
               .warp = index_of_warp(first),
               .warps = static_cast<int>(warps.size()),
               .site = first.barrier_site},
              {});
}

bool BlockThreads::try_to_go_on(SimtUnit& unit) {
  const auto holds_lanes_back = [](const Warp& warp) {
    return warp.polling != 0 && (warp.stopped & ~warp.polling) != 0;
  };
  const auto warp = std::ranges::find_if(warps_, holds_lanes_back);
  if (warp == warps_.end() || std::exchange(interleaves_lanes_, true)) return false;
  unit.report(unit.at(warp->site, first_thread(*warp, warp->polling),
                      {.severity = Severity::Warning,
                       .kind = FindingKind::SyncMisuse,
                       .message = "a lane polls for what only another lane of its own warp can do, but that "
                                  "lane waits for the loop to end; "
                                  "aicsim let it go on after a long time, whereas a chip may hang",
                       .fix = "poll only for other warps, or do the awaited work inside the loop"}));
  return true;
}

Finding BlockThreads::deadlock() const {
  Finding finding{.kind = FindingKind::Deadlock};
  if (const auto polling = std::ranges::find_if(warps_, [](const Warp& warp) { return warp.stopped != 0; });
      polling != warps_.end()) {
    finding.message = "threads poll for a value that nothing changes any more";
    finding.fix = "check that the value is stored, by a block that can run while this one holds its core";
    return unit_->at(polling->site, first_thread(*polling, polling->polling), std::move(finding));
  }
  const Warp& waiting = *std::ranges::find_if(warps_, [](const Warp& warp) { return warp.at_barrier != 0; });
  const auto absent =
      std::ranges::find_if(warps_, [](const Warp& warp) { return warp.at_barrier != warp.all; });
  finding.message =
      fmt::format("only {} of a block's {} threads reach a barrier", threads_left_, shape_.count());
  if (absent != warps_.end()) {
    finding.message +=
        fmt::format("; {} has ended without it",
                    thread_name(shape_, first_thread(*absent, absent->all & ~absent->at_barrier)));
  } else {
    finding.message = "the threads of a block wait at barriers of different groups";
  }
  finding.fix = "let every thread reach the barrier: move it out of the branch, and return only after it";
  return unit_->at(waiting.barrier_site, first_thread(waiting, waiting.at_barrier), std::move(finding));
}

void BlockThreads::warn_of_skipped_wait() {
  if (!warned_sites_.insert(port_.site()).second) return;
  port_.report(
      {.severity = Severity::Warning,
       .kind = FindingKind::SyncMisuse,
       .message = "a thread waits in a loop that makes only plain loads; a compiler deletes such a loop, so "
                  "the thread goes on without waiting",
       .fix = "read through a volatile pointer or with asc_ldcg"});
}

void BlockThreads::set_launch_bound(int threads) {
  if (!launch_bound_) launch_bound_ = threads;
}

void BlockThreads::check_stack(Bytes arrays) {
  const Bytes stack = host_.product.simt.stack;
  if (arrays <= stack || std::exchange(has_warned_of_stack_, true)) return;
  // Inlining has pooled the arrays of many functions, so the finding names the line that issued the block.
  Finding finding =
      unit_->at({.kind = FindingKind::Capacity,
                 .message = fmt::format(
                     "a thread's arrays need {} bytes, but its stack has {} unless aclInit's file sets more",
                     arrays.count, stack.count),
                 .fix = "keep large arrays in UB or GM"});
  if (arrays.count > static_cast<int64_t>(Lane::kStackBytes / 2)) port_.fail(std::move(finding));
  finding.severity = Severity::Warning;
  unit_->report(std::move(finding));
}

}  // namespace aicsim
