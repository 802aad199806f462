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

constexpr int64_t kLaneWordBytes = 4;
constexpr int64_t kWidestAccess = 8;

// The vendor's compiler has a quicker atomic for 32-bit elements whose old values are not used.
bool has_slow_turns(const WarpStep& atomic) {
  return atomic.has(kUsesResult) || atomic.runs.front().width > kLaneWordBytes;
}

// A sector serves one lane at a time. But one turn of the quicker atomic serves all its elements.
uint8_t turns_at_a_sector(const WarpStep& atomic) {
  if (has_slow_turns(atomic)) return divide_up(std::popcount(atomic.lanes), atomic.sectors);
  int64_t most = 0;
  for (const AccessRun& run : atomic.runs)
    most = std::max(most, std::ranges::count(atomic.runs, run.start, &AccessRun::start));
  return most;
}

}  // namespace

void WarpTimer::begin_block(const BlockShape& shape, Cycles now) {
  const SimtFigures& simt = product_.simt;
  const MemoryFigures& memory = product_.memory;
  const Bytes cache = std::min(memory.size[Space::Ub] - memory.ub_reserved - shape.ub_used, simt.most_cache);
  if (std::exchange(cache_size_, cache) != cache) cache_.reset(cache);
  cache_.prefetch();
  next_atomics_.clear();
  schedulers_free_.assign(simt.schedulers, 0);
  warps_.resize(shape.warps());
  double start = real_time(now + simt.start);
  for (Warp& warp : warps_) warp.ready = start += simt.warp_start_cycles;
}

void WarpTimer::resume(Cycles now) {
  resumed_ = now;
  for (Warp& warp : warps_) warp.ready = std::max(warp.ready, real_time(now));
}

double WarpTimer::operations_in(ThreadOps ops) const {
  const SimtFigures& simt = product_.simt;
  return ops.simple + ops.special * simt.special_operations + ops.divisions * simt.division_operations +
         ops.reductions * simt.reduction_operations;
}

void WarpTimer::add(const WarpStep& step, ThreadOps ops, const RequestShape& request) {
  if (!step.has(kContinues)) ++ops.simple;
  Step& added =
      warps_[step.warp].steps.emplace_back(Step{.op = step.op,
                                                .flags = static_cast<uint8_t>(step.flags),
                                                .operations = static_cast<float>(operations_in(ops))});
  if (step.is_access()) add_access(step, request, added);
}

void WarpTimer::add_access(const WarpStep& step, const RequestShape& request, Step& added) {
  const SimtFigures& simt = product_.simt;
  const int64_t width = step.runs.front().width;
  // A lane that moves more than a sector is still in one sector at a time.
  const auto sectors = static_cast<double>(std::min(step.sectors, std::popcount(step.lanes)));
  if (step.has(kContinues)) {
    const int64_t words = width / kLaneWordBytes;
    added.unit = static_cast<float>(static_cast<double>(words) * sectors * simt.sector_cycles);
    return;
  }
  added.unit = static_cast<float>(step.op == WarpOp::Atomic ? request.atomic_passes * simt.ub_atomic_cycles
                                                            : request.half_passes * simt.bank_pass_cycles);
  if (step.sectors == 0) return;

  const int64_t piece = std::min(int64_t{1} << (step.flags >> kAlignmentShift), kWidestAccess);
  const auto pieces = static_cast<double>(divide_up(width, piece));
  const double turns = static_cast<double>(divide_up(piece, kLaneWordBytes)) * sectors;
  added.unit += static_cast<float>(pieces * std::max(simt.request_cycles, turns * simt.sector_cycles));
  added.operations += static_cast<float>(pieces - 1);
  added.port = static_cast<float>(
      step.op == WarpOp::Load ? simt.fill_cycles : simt.write_cycles * pieces * sectors / step.sectors);
  if (step.op == WarpOp::Atomic) {
    added.turns = turns_at_a_sector(step);
    added.has_slow_turns = has_slow_turns(step);
  }
  added.sectors = request.sectors.size();
  std::vector<int64_t>& all = warps_[step.warp].sectors;
  all.insert(all.end(), request.sectors.begin(), request.sectors.end());
}

void WarpTimer::replay(WarpSet running) {
  using Turn = std::pair<double, size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  bool may_go_on = true;
  const auto book = [&](size_t index) {
    Warp& warp = warps_[index];
    if (warp.next_step == warp.steps.size()) {
      warp.steps.clear();
      warp.sectors.clear();
      warp.next_step = warp.next_sector = 0;
      may_go_on &= !running[index];
      return;
    }
    if ((warp.steps[warp.next_step].flags & kAwaitsLoads) != 0)
      warp.ready = std::max(warp.ready, warp.loads_arrive);
    turns.emplace(warp.ready, index);
  };
  for (size_t index = 0; index < warps_.size(); ++index) book(index);
  while (may_go_on && !turns.empty()) {
    const size_t index = turns.top().second;
    turns.pop();
    Warp& warp = warps_[index];
    take_step(warp, schedulers_free_[index % schedulers_free_.size()]);
    book(index);
  }
}

void WarpTimer::catch_up(WarpSet running) {
  replay(running);
  const auto forget = [](auto& list, size_t& next) {
    list.erase(list.begin(), list.begin() + std::exchange(next, 0));
  };
  for (Warp& warp : warps_) {
    if (2 * warp.next_step < warp.steps.size())
      continue;  // A list that keeps growing must not move each time.
    forget(warp.steps, warp.next_step);
    forget(warp.sectors, warp.next_sector);
  }
}

// The code before a step and the step's own access take separate turns. Otherwise a warp with long code would
// book the load/store unit far ahead, and hold up the warps that are ready before it.
void WarpTimer::take_step(Warp& warp, double& scheduler_free) {
  const SimtFigures& simt = product_.simt;
  Step& step = warp.steps[warp.next_step];
  if (step.operations > 0) {
    const double operations = std::exchange(step.operations, 0.0F);
    warp.ready = std::max(occupy(scheduler_free, warp.ready, operations * simt.operation_cycles),
                          warp.ready + operations * simt.operation_latency);
    return;
  }
  ++warp.next_step;
  if (step.op == WarpOp::Fence || step.op == WarpOp::BlockFence)
    warp.ready = std::max(warp.ready, step.op == WarpOp::Fence ? warp.stores_arrive : warp.loads_arrive);
  if (step.op == WarpOp::Exchange) warp.ready += real_time(simt.hit_latency);
  if (step.op == WarpOp::Flush) cache_.reset(cache_size_);
  if (step.unit == 0) return;

  warp.ready = std::max(warp.ready, unit_free_);
  double done = occupy(unit_free_, warp.ready, step.unit);
  for (uint32_t i = 1; i <= step.sectors; ++i) {
    const double looked_up = warp.ready + double{step.unit} * i / step.sectors;
    done = std::max(done, serve_sector(step, warp.sectors[warp.next_sector++], looked_up));
  }
  done += real_time(simt.hit_latency);
  const bool returns_value = step.op == WarpOp::Load || (step.flags & kUsesResult) != 0;
  double& arrives = returns_value ? warp.loads_arrive : warp.stores_arrive;
  arrives = std::max(arrives, done);
}

// Returns when the sector's data has reached the data cache, or L2.
double WarpTimer::serve_sector(const Step& step, int64_t sector, double at) {
  const bool is_load = step.op == WarpOp::Load;
  const bool is_cached = step.op != WarpOp::Atomic && (step.flags & kVolatile) == 0;
  const Cycles* held = is_cached ? cache_.find(sector) : nullptr;
  if (is_load && held != nullptr) return real_time(*held);

  const Cycles sent = next_whole_cycle(occupy(is_load ? read_port_free_ : write_port_free_, at, step.port));
  const Access access{static_cast<AccessKind>(step.op), {.offset = sector * kSectorBytes}, {kSectorBytes}};
  Cycles done = gm_.request_sector(core_, access, sent, traffic_);
  if (step.op == WarpOp::Atomic) done = queue_atomics(step, sector, done);
  if (is_cached && held == nullptr) cache_.add(sector, is_load ? done : sent);
  return real_time(done);
}

// Other cores can use the gaps between this core's turns. Returns when the last turn is over.
Cycles WarpTimer::queue_atomics(const Step& step, int64_t sector, Cycles arrives) {
  const SimtFigures& simt = product_.simt;
  const Cycles each = step.has_slow_turns ? simt.atomic_with_result : simt.atomic;
  Cycles& next = next_atomics_[sector];
  next = std::max(next, arrives) + (each + simt.atomic_gap) * step.turns;
  // The published times of slow atomics suggest that a line of L2 has two queues for them, one for its even
  // sectors and one for its odd ones.
  const int64_t queue =
      step.has_slow_turns ? sector - sector % (kL2LineBytes / kSectorBytes) + sector % 2 : sector;
  return std::max(next - simt.atomic_gap, gm_.queue_atomics(queue, each * step.turns, resumed_));
}

void WarpTimer::meet(int first_warp, int warps) {
  replay();
  const std::span group = std::span(warps_).subspan(first_warp, warps);
  double last = 0;
  for (const Warp& warp : group) last = std::max({last, warp.ready, warp.loads_arrive, warp.stores_arrive});
  for (Warp& warp : group) warp.ready = last + real_time(product_.simt.barrier);
}

Cycles WarpTimer::settle() {
  replay();
  double last = 0;
  for (const Warp& warp : warps_) last = std::max({last, warp.ready, warp.loads_arrive, warp.stores_arrive});
  return next_whole_cycle(last);
}

Cycles WarpTimer::time_of(int warp, ThreadOps ops) {
  replay();
  return next_whole_cycle(std::max(warps_[warp].ready, warps_[warp].loads_arrive) +
                          operations_in(ops) * product_.simt.operation_latency);
}

int WarpTimer::start_traffic() {
  return gm_.start_traffic({core_, Pipe::Vector}, std::exchange(traffic_, {}), resumed_);
}

}  // namespace aicsim
