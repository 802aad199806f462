#include "machine/simt/warp_timer.h"

#include <bit>

#include "product/catalog.h"
#include "support/catch.h"

namespace aicsim {
namespace {

constexpr int64_t kPace = 4;  // between one warp's operations
constexpr int64_t kHit = 10;
constexpr int64_t kFromL2 = 100;
constexpr int64_t kToL2 = 60;
constexpr int64_t kBeyondL2 = 300;
constexpr int64_t kRequest = 4;
constexpr int64_t kSectorTurn = 2;  // at a sector of the data cache
constexpr int64_t kPort = 3;
constexpr int64_t kQuickAtomic = 50;
constexpr int64_t kSlowAtomic = 200;
constexpr int64_t kAtomicGap = 7;
// From the start of a load's instruction to its value, for one sector that only HBM has.
constexpr int64_t kColdLoad = kPace + kRequest + kPort + kFromL2 + kBeyondL2 + kHit;

Product round_product() {
  Product product = load_product("950pr");
  product.gm_read.latency = {kFromL2};
  product.gm_write.latency = {kToL2};
  product.simt = {.schedulers = 4,
                  .most_cache = {8 * kSectorBytes},
                  .operation_cycles = 1,
                  .operation_latency = kPace,
                  .special_operations = 3,
                  .division_operations = 20,
                  .reduction_operations = 500,
                  .hit_latency = {kHit},
                  .miss_latency = {kBeyondL2},
                  .bank_pass_cycles = 1,
                  .request_cycles = kRequest,
                  .sector_cycles = kSectorTurn,
                  .fill_cycles = kPort,
                  .write_cycles = kPort,
                  .ub_atomic_cycles = 1,
                  .atomic = {kQuickAtomic},
                  .atomic_with_result = {kSlowAtomic},
                  .atomic_gap = {kAtomicGap}};
  return product;
}

// What each lane of a warp accesses.
struct Pattern {
  Space space = Space::Gm;
  int64_t start = 0;
  int64_t stride = 4;
  int32_t width = 4;
  uint32_t alignment = 4;
  uint32_t flags = 0;
};

class TimedWarps {
 public:
  explicit TimedWarps(uint32_t warps = 1) {
    for (WarpTimer& timer : timers_) timer.begin_block({.threads = {warps * kWarpLanes, 1, 1}}, {});
  }

  void compute(ThreadOps ops, int warp = 0) { timers_[0].add({.op = WarpOp::End, .warp = warp}, ops, {}); }

  void access(WarpOp op, const Pattern& pattern, int warp = 0, size_t core = 0) {
    std::vector<AccessRun> runs(kWarpLanes);
    for (uint8_t lane = 0; lane < kWarpLanes; ++lane)
      runs[lane] = {
          {.space = pattern.space, .offset = pattern.start + lane * pattern.stride}, pattern.width, lane};
    RequestShape request;
    request.measure(runs);
    const auto alignment = static_cast<uint32_t>(std::countr_zero(pattern.alignment));
    timers_[core].add({.op = op,
                       .warp = warp,
                       .lanes = ~LaneSet{0},
                       .flags = pattern.flags | alignment << kAlignmentShift,
                       .runs = runs,
                       .sectors = static_cast<int>(request.sectors.size())},
                      {}, request);
  }

  // Returns how long the access takes when all that came before it is over.
  int64_t time(WarpOp op, const Pattern& pattern) {
    const int64_t start = end();
    timers_[0].resume({start});
    access(op, pattern);
    return end() - start;
  }

  int64_t end(size_t core = 0) { return timers_[core].settle().count; }
  WarpTimer& timer() { return timers_[0]; }

 private:
  Product product_ = round_product();
  TimingModel model_{product_};
  L2Cache l2_{product_};
  GmSystem gm_{product_, model_, l2_, {}};
  std::array<WarpTimer, 2> timers_{WarpTimer(product_, gm_, CoreId{1}), WarpTimer(product_, gm_, CoreId{2})};
};

TEST_CASE("a lone warp runs at the latency of its operations, and many at the rate of their schedulers") {
  constexpr ThreadOps kOps{.simple = 9, .special = 2, .divisions = 3, .reductions = 1};
  constexpr int64_t kAsSimple = 1 + 9 + 2 * 3 + 3 * 20 + 500;
  TimedWarps lone;
  CHECK(lone.timer().time_of(0, kOps).count == (kAsSimple - 1) * kPace);
  lone.compute(kOps);
  CHECK(lone.end() == kAsSimple * kPace);

  TimedWarps many(64);
  for (int warp = 0; warp < 64; ++warp) many.compute(kOps, warp);
  CHECK(many.end() == kAsSimple * 64 / 4);
}

TEST_CASE("a warp's loads overlap until it uses one") {
  for (const bool waits : {false, true}) {
    TimedWarps warps;
    warps.access(WarpOp::Load, {});
    warps.access(WarpOp::Load, {.start = 4096, .flags = waits ? kAwaitsLoads : 0U});
    CHECK(warps.end() == (waits ? kColdLoad : kPace) + kColdLoad);
  }
}

TEST_CASE("the data cache keeps the sectors of plain loads and stores, until they are evicted or flushed") {
  constexpr int64_t kCached = kPace + kRequest + kHit;
  constexpr int64_t kInL2 = kColdLoad - kBeyondL2;
  TimedWarps warps;
  CHECK(warps.time(WarpOp::Load, {.flags = kVolatile}) == kColdLoad);
  CHECK(warps.time(WarpOp::Load, {}) == kInL2);
  CHECK(warps.time(WarpOp::Load, {}) == kCached);

  warps.time(WarpOp::Store, {.start = 4096, .stride = kSectorBytes, .flags = kVolatile});
  CHECK(warps.time(WarpOp::Load, {}) == kCached);
  warps.time(WarpOp::Store, {.start = 4096, .stride = kSectorBytes});
  CHECK(warps.time(WarpOp::Load, {}) == kInL2);

  warps.timer().add({.op = WarpOp::Flush}, {}, {});
  CHECK(warps.time(WarpOp::Load, {}) == kInL2);
}

TEST_CASE("a struct takes an access for each aligned piece, and a turn for each word and sector") {
  const auto in_unit = [](int32_t width, uint32_t alignment) {
    TimedWarps warps;
    const Pattern pattern{.stride = width, .width = width, .alignment = alignment};
    warps.time(WarpOp::Load, pattern);
    return warps.time(WarpOp::Load, pattern) - kHit;
  };
  CHECK(in_unit(4, 1) == 4 * (kPace + kRequest));
  CHECK(in_unit(4, 2) == 2 * (kPace + kRequest));
  CHECK(in_unit(16, 4) == 4 * (kPace + 4 * kSectorTurn));
  CHECK(in_unit(16, 16) == 2 * (kPace + 2 * 4 * kSectorTurn));
}

TEST_CASE("each half of UB's subbanks takes its own turns") {
  const auto turns = [](int64_t stride) {
    return TimedWarps().time(WarpOp::Load, {.space = Space::Ub, .stride = stride}) - kPace - kHit;
  };
  CHECK(turns(0) == 1);
  CHECK(turns(4) == 1);
  CHECK(turns(8) == 2);
  CHECK(turns(128) == 32);
  CHECK(turns(136) == 2);
  CHECK(turns(256) == 32);
}

TEST_CASE("scattered stores leave at the rate of their port, and a barrier waits for them") {
  TimedWarps warps(2);
  warps.access(WarpOp::Store, {.stride = kSectorBytes});
  warps.timer().meet(0, 2);
  CHECK(warps.timer().time_of(1, {}).count == kPace + kSectorTurn + kWarpLanes * kPort + kToL2 + kHit);
}

TEST_CASE("atomics take turns at a sector, by lane or by element") {
  const auto time_of_turns = [](const Pattern& pattern) {
    TimedWarps warps;
    warps.time(WarpOp::Load, {});
    return warps.time(WarpOp::Atomic, pattern) - (kPace + kRequest + kPort + kToL2 + kHit) + kAtomicGap;
  };
  CHECK(time_of_turns({}) == kQuickAtomic + kAtomicGap);
  CHECK(time_of_turns({.stride = 0}) == kWarpLanes * (kQuickAtomic + kAtomicGap));
  CHECK(time_of_turns({.flags = kUsesResult}) == kWarpLanes * (kSlowAtomic + kAtomicGap));
  CHECK(time_of_turns({.stride = 0, .width = 8, .alignment = 8}) == kWarpLanes * (kSlowAtomic + kAtomicGap));
}

TEST_CASE(
    "the slow atomics of two cores share a queue if their sectors are both even or both odd in a line") {
  constexpr int64_t kBoth = 2 * kSlowAtomic * kWarpLanes;
  for (const int64_t sector : {0, 1, 2, 4}) {
    TimedWarps warps;
    warps.access(WarpOp::Atomic, {.flags = kUsesResult});
    warps.end();
    warps.access(WarpOp::Atomic, {.start = sector * kSectorBytes, .flags = kUsesResult}, 0, 1);
    CHECK((warps.end(1) == kBoth + kHit) == (sector == 0 || sector == 2));
  }
}

}  // namespace
}  // namespace aicsim
