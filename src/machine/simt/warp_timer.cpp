#include "machine/simt/warp_timer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <queue>

namespace aicsim {
namespace {

double real_time(Cycles cycles) { return static_cast<double>(cycles.count); }
Cycles next_whole_cycle(double time) { return {static_cast<int64_t>(std::ceil(time))}; }

// Takes a unit that is free from `free` on for `cycles`, no earlier than `at`. Returns when it is free again.
double occupy(double& free, double at, double cycles) { return free = std::max(free, at) + cycles; }

// A sector serves one lane at a time. But if the result is not used, one turn serves all its 32-bit elements.
uint8_t turns_at_a_sector(const WarpStep& atomic) {
  if (atomic.has(kUsesResult) || atomic.runs.front().width > 4)
    return divide_up(std::popcount(atomic.lanes), atomic.sectors);
  int64_t most = 0;
  for (const AccessRun& run : atomic.runs)
    most = std::max(most, std::ranges::count(atomic.runs, run.start, &AccessRun::start));
  return most;
}

}  // namespace

void SectorCache::reset(Bytes size) {
  sets_.assign(std::max<int64_t>(size.count / (kSectorBytes * std::ssize(Set{})), 1), {});
}

const Cycles* SectorCache::find(int64_t sector) {
  Set& set = sets_[static_cast<uint64_t>(sector) % sets_.size()];
  auto* way = std::ranges::find(set, sector, &Way::sector);
  if (way == set.end()) return nullptr;
  for (; way != set.begin(); --way) std::iter_swap(way, way - 1);
  return &set.front().arrives;
}

void SectorCache::add(int64_t sector, Cycles arrives) {
  Set& set = sets_[static_cast<uint64_t>(sector) % sets_.size()];
  set = {Way{sector, arrives}, set[0], set[1], set[2]};
}

void WarpTimer::begin_block(const BlockShape& shape, Cycles now) {
  const SimtFigures& simt = product_.simt;
  const MemoryFigures& memory = product_.memory;
  const Bytes cache = std::min(memory.size[Space::Ub] - memory.ub_reserved - shape.ub_used, simt.most_cache);
  if (std::exchange(cache_size_, cache) != cache) cache_.reset(cache);
  schedulers_free_.assign(simt.schedulers, 0);
  warps_.resize(shape.warps());
  double start = real_time(now + simt.start);
  for (Warp& warp : warps_) warp.ready = start += simt.warp_start_cycles;
}

void WarpTimer::resume(Cycles now) {
  resumed_ = now;
  for (Warp& warp : warps_) warp.ready = std::max(warp.ready, real_time(now));
}

void WarpTimer::add(const WarpStep& step, ThreadOps ops, const RequestShape& request) {
  const SimtFigures& simt = product_.simt;
  const bool is_own_request = step.is_access() && !step.has(kContinues);
  const auto simple = static_cast<double>(ops.simple + (step.has(kContinues) ? 0 : 1));
  const double slow = static_cast<double>(ops.slow) * simt.slow_operation_cycles;
  Warp& warp = warps_[step.warp];
  Step& added =
      warp.steps.emplace_back(Step{.op = step.op,
                                   .flags = static_cast<uint8_t>(step.flags),
                                   .issue = static_cast<float>(simple * simt.operation_cycles + slow),
                                   .alone = static_cast<float>(simple * simt.operation_latency + slow)});
  if (!is_own_request) return;
  if (step.op == WarpOp::Atomic && step.sectors > 0) added.turns = turns_at_a_sector(step);
  added.bank_passes = step.op == WarpOp::Atomic ? request.atomic_passes : request.bank_passes;
  added.sectors = request.sectors.size();
  warp.sectors.insert(warp.sectors.end(), request.sectors.begin(), request.sectors.end());
}

void WarpTimer::replay() {
  using Turn = std::pair<double, size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  const auto book = [&](size_t index) {
    Warp& warp = warps_[index];
    if (warp.next_step == warp.steps.size()) {
      warp.steps.clear();
      warp.sectors.clear();
      warp.next_step = warp.next_sector = 0;
      return;
    }
    if ((warp.steps[warp.next_step].flags & kAwaitsLoads) != 0)
      warp.ready = std::max(warp.ready, warp.loads_arrive);
    turns.emplace(warp.ready, index);
  };
  for (size_t index = 0; index < warps_.size(); ++index) book(index);
  while (!turns.empty()) {
    const size_t index = turns.top().second;
    turns.pop();
    Warp& warp = warps_[index];
    take_step(warp, schedulers_free_[index % schedulers_free_.size()]);
    book(index);
  }
}

// The code before a step and the step's own access take separate turns. Otherwise a warp with long code would
// book the load/store unit far ahead, and hold up the warps that are ready before it.
void WarpTimer::take_step(Warp& warp, double& scheduler_free) {
  const SimtFigures& simt = product_.simt;
  Step& step = warp.steps[warp.next_step];
  if (step.alone > 0) {
    warp.ready = std::max(occupy(scheduler_free, warp.ready, step.issue), warp.ready + step.alone);
    step.alone = 0;
    return;
  }
  ++warp.next_step;
  if (step.op == WarpOp::Fence || step.op == WarpOp::BlockFence)
    warp.ready = std::max(warp.ready, step.op == WarpOp::Fence ? warp.stores_arrive : warp.loads_arrive);
  if (step.op == WarpOp::Exchange) warp.ready += real_time(simt.hit_latency);

  double done = 0;
  if (step.bank_passes > 0) {
    const double pass = step.op == WarpOp::Atomic ? simt.ub_atomic_cycles : simt.bank_pass_cycles;
    done = occupy(unit_free_, warp.ready, step.bank_passes * pass) + real_time(simt.hit_latency);
  }
  for (uint32_t i = 0; i < step.sectors; ++i) {
    const double looked_up = occupy(unit_free_, warp.ready, simt.sector_cycles);
    done = std::max(done, serve_sector(step, warp.sectors[warp.next_sector++], looked_up));
  }
  if (done == 0) return;
  warp.ready = std::max(warp.ready, unit_free_);
  const bool returns_value = step.op == WarpOp::Load || (step.flags & kUsesResult) != 0;
  double& arrives = returns_value ? warp.loads_arrive : warp.stores_arrive;
  arrives = std::max(arrives, done);
}

// Returns when the sector's data has reached the warp, or L2.
double WarpTimer::serve_sector(const Step& step, int64_t sector, double at) {
  const SimtFigures& simt = product_.simt;
  const bool is_cached = step.op == WarpOp::Load && (step.flags & kVolatile) == 0;
  if (const Cycles* arrives = is_cached ? cache_.find(sector) : nullptr)
    return std::max(at, real_time(*arrives)) + real_time(simt.hit_latency);

  const double sent = occupy(port_free_, at, step.op == WarpOp::Load ? simt.fill_cycles : simt.write_cycles);
  const Access access{static_cast<AccessKind>(step.op), {.offset = sector * kSectorBytes}, {kSectorBytes}};
  Cycles done = gm_.request_sector(core_, access, next_whole_cycle(sent), traffic_);
  if (step.op == WarpOp::Atomic) {
    const Cycles each = (step.flags & kUsesResult) != 0 ? simt.atomic_with_result : simt.atomic;
    const Cycles turn = each * step.turns;
    done = std::max(done + turn, gm_.queue_atomics(sector, turn, resumed_));
  }
  if (is_cached) cache_.add(sector, done);
  return real_time(done + simt.hit_latency);
}

void WarpTimer::meet(int first_warp, int warps) {
  replay();
  const std::span group = std::span(warps_).subspan(first_warp, warps);
  double last = 0;
  for (const Warp& warp : group) last = std::max({last, warp.ready, warp.loads_arrive});
  for (Warp& warp : group) warp.ready = last + real_time(product_.simt.barrier);
}

Cycles WarpTimer::settle() {
  replay();
  double last = 0;
  for (const Warp& warp : warps_) last = std::max({last, warp.ready, warp.loads_arrive, warp.stores_arrive});
  return next_whole_cycle(last);
}

Cycles WarpTimer::time_of(int warp) {
  replay();
  return next_whole_cycle(std::max(warps_[warp].ready, warps_[warp].loads_arrive));
}

int WarpTimer::start_traffic() {
  return gm_.start_traffic({core_, Pipe::Vector}, std::exchange(traffic_, {}), resumed_);
}

}  // namespace aicsim
