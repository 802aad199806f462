#include "machine/simt/simt_unit.h"

#include <bit>
#include <cstring>

namespace aicsim {
namespace {

// A stuck block looks this often at the chip's own pace, which lets a loop with a limit on its tries run out.
// After that it looks ever more rarely, so that the host soon reaches the limit that means a deadlock.
constexpr int64_t kPromptLooks = 256;

int64_t alignment_of(const WarpStep& step) { return int64_t{1} << (step.flags >> kAlignmentShift); }

}  // namespace

void SimtUnit::begin(const InstrRef& ref, const ThreadBlock& block) {
  ref_ = ref;
  code_ = block.code;
  footprint_.emplace(chip_.data.memory().global());
  idle_looks_ = 0;
  timer_.begin_block(code_->shape(), chip_.now());
  WarpStep step{.op = WarpOp::Begin, .warps = code_->shape().warps(), .site = ref.site};
  announce(step);
}

SimtUnit::Progress SimtUnit::advance() {
  timer_.resume(chip_.now());
  std::optional<Cycles> next_look;
  try {
    chip_.data.flush();
    // After a fault no further threads run, since they might only wait for the core that met it.
    const ThreadCode::Stop stop = chip_.fault ? ThreadCode::Stop::Ended : code_->run(*this);
    if (stop != ThreadCode::Stop::Ended) next_look = time_of_next_look(stop);
  } catch (...) {
    chip_.note_fault(core_, std::current_exception());
  }
  Progress progress{.until = std::max(timer_.settle(), next_look.value_or(Cycles{}))};
  progress.until = std::max(progress.until, chip_.now() + Cycles{1});
  progress.links = timer_.start_traffic();
  if (next_look) return progress;

  WarpStep step{.op = WarpOp::End, .warps = code_->shape().warps(), .site = ref_.site};
  announce(step);
  progress.footprint = std::make_shared<const std::vector<Access>>(footprint_->take());
  code_.reset();
  return progress;
}

Cycles SimtUnit::time_of_next_look(ThreadCode::Stop stop) {
  const Cycles now = chip_.now();
  if (stop != ThreadCode::Stop::Stuck || chip_.spin_watch.latest_progress() >= idle_since_) idle_looks_ = 0;
  if (idle_looks_++ == 0) idle_since_ = now + Cycles{1};
  if (idle_looks_ < kPromptLooks) return now;
  if (now - idle_since_ <= chip_.product.sync.spin_limit) return now + Cycles{(now - idle_since_).count / 4};
  if (!code_->try_to_go_on(*this)) throw Fault(code_->deadlock());
  idle_looks_ = 0;
  return now;
}

void SimtUnit::announce(WarpStep& step) {
  step.block = ref_;
  step.shape = &code_->shape();
  chip_.event_bus.announce<&Observer::on_warp_step>(step);
}

void SimtUnit::take(WarpStep step, ThreadOps ops) {
  announce(step);
  step.op == WarpOp::Barrier ? timer_.meet(step.warp, step.warps) : timer_.add(step, ops, request_);
}

void SimtUnit::charge(int warp, ThreadOps ops) {
  timer_.add({.op = WarpOp::End, .warp = warp, .flags = kAwaitsLoads}, ops, request_);
}

void SimtUnit::access(WarpStep step, ThreadOps ops, std::span<const LaneAccess, kWarpLanes> lanes) {
  runs_.clear();
  const LaneAccess* previous = nullptr;
  for (LaneSet left = step.lanes; left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    const LaneAccess& lane = lanes[index];
    values_[index] = lane.value;
    if (previous != nullptr && previous->size == lane.size && previous->base == lane.base) {
      if (previous->pointer == lane.pointer && step.op == WarpOp::Load) continue;
      if (previous + 1 == &lane && static_cast<const char*>(previous->pointer) + lane.size == lane.pointer) {
        runs_.back().lanes = index - runs_.back().first_lane + 1;
        previous = &lane;
        continue;
      }
    }
    previous = &lane;
    AccessRun& run = runs_.emplace_back();
    run.start = memory_.address_of(lane.pointer);
    run.width = static_cast<int32_t>(std::min<uint64_t>(lane.size, INT32_MAX));
    run.first_lane = index;
  }
  step.hull = checked_hull(step);
  for (AccessRun& run : runs_) {
    if (!step.hull) check_bounds(step, run, lanes[run.first_lane]);
    chip_.data.before_scalar_access(core_, {step.kind(), run.start, run.size()});
    const auto keeps_bytes = [](const LaneAccess& lane) {
      return std::memcmp(lane.pointer, &lane.value, lane.size) == 0;
    };
    run.keeps_bytes =
        step.has(kKnowsValue) && std::ranges::all_of(lanes.subspan(run.first_lane, run.lanes), keeps_bytes);
  }
  request_.measure(runs_);
  step.runs = runs_;
  step.values = values_.data();
  step.sectors = static_cast<int>(request_.sectors.size());
  step.bank_passes = request_.bank_passes;
  step.bank_conflicts = request_.bank_conflicts;
  announce(step);
  timer_.add(step, ops, request_);
  footprint_->add(step);
}

Finding SimtUnit::at(SiteId site, int thread, Finding finding) const {
  const InstrRef ref{core_, Pipe::Vector, site, ref_.sequence};
  finding.sites.insert(finding.sites.begin(),
                       place_of(ref, chip_.topology, chip_.sites, thread_name(code_->shape(), thread)));
  return finding;
}

// A pointer just past the end of a buffer belongs to that buffer too, if the access lies there.
BufferId SimtUnit::buffer_meant(const void* base, const Access& access) const {
  const Address start = memory_.address_of(base);
  if (start.space != Space::Ub) return BufferId::None;
  BufferId meant = BufferId::None;
  uint32_t id = 0;
  for (const BufferMap::Buffer& buffer : memory_.buffers().all()) {
    ++id;
    const int64_t within = start.offset - buffer.start.offset;
    if (!buffer.live || buffer.start.space != Space::Ub || within < 0 || within > buffer.size.count) continue;
    if (buffer.holds(access)) return BufferId::None;
    if (within < buffer.size.count) meant = static_cast<BufferId>(id);
  }
  return meant;
}

// Returns nothing unless there are several runs, and check_bounds would have no work for any of them.
std::optional<ByteRange> SimtUnit::checked_hull(const WarpStep& step) const {
  if (runs_.size() < 2) return std::nullopt;
  ByteRange hull{INT64_MAX, INT64_MIN};
  int64_t offset_bits = 0;
  for (const AccessRun& run : runs_) {
    if (run.start.space != Space::Gm || run.start.offset < 0) return std::nullopt;
    hull = {std::min(hull.from, run.start.offset), std::max(hull.to, run.bytes().to)};
    offset_bits |= run.start.offset;
  }
  const bool is_sound = offset_bits % alignment_of(step) == 0 &&
                        memory_.is_ready_for({step.kind(), {.offset = hull.from}, {hull.to - hull.from}});
  return is_sound ? std::optional(hull) : std::nullopt;
}

void SimtUnit::check_bounds(const WarpStep& step, const AccessRun& run, const LaneAccess& first) {
  const int thread = step.warp * kWarpLanes + run.first_lane;
  const int64_t alignment = alignment_of(step);
  Access access{step.kind(), run.start, run.size()};
  if (run.start.offset % alignment != 0) {
    throw Fault(
        at(step.site, thread,
           {.kind = FindingKind::Misaligned,
            .message = fmt::format("{} accesses {}, but its type must be aligned to {} bytes",
                                   thread_name(code_->shape(), thread), to_string(run.start), alignment)}));
  }
  const bool is_own = run.start.space == Space::Gm || (access.end() <= code_->shape().ub_limit.count &&
                                                       buffer_meant(first.base, access) == BufferId::None);
  if (is_own && memory_.is_ready_for(access)) return;
  // Until an allocation's last page has been used, every access to it comes this far.
  if (const Allocation* allocation =
          run.start.space == Space::Gm ? chip_.data.memory().global().find(run.start) : nullptr;
      allocation != nullptr && access.end() <= allocation->offset + allocation->size.count) {
    memory_.check_bounds(access, {});
    return;
  }

  access.length = {run.width};
  for (int lane = 0; lane < run.lanes; ++lane, access.start.offset += run.width) {
    std::optional<Finding> finding;
    try {
      finding = check_lane(access, first.base, thread + lane);
    } catch (Fault& fault) {
      throw Fault(at(step.site, thread + lane, std::move(fault.finding())));
    }
    if (finding && (finding->severity != Severity::Error || overruns_.insert(step.site).second))
      report(at(step.site, thread + lane, *std::move(finding)));
  }
}

std::optional<Finding> SimtUnit::check_lane(const Access& access, const void* base, int thread) {
  const BlockShape& shape = code_->shape();
  const std::string name = thread_name(shape, thread);
  Access meant = access;
  if (access.start.space == Space::Ub) meant.start.buffer = buffer_meant(base, access);
  std::optional<Finding> finding = memory_.check_bounds(meant, name);
  if (finding || access.start.space != Space::Ub || access.end() <= shape.ub_limit.count) return finding;
  return Finding{
      .kind = FindingKind::OutOfBounds,
      .message = fmt::format("{} accesses {}, but the kernel has only the first {} bytes of UB; a chip "
                             "keeps its data cache beyond them",
                             name, to_string(access.start), shape.ub_limit.count),
      .fix = "give the launch more dynamic UB"};
}

}  // namespace aicsim
