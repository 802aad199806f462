// Holds the shortcuts of the SIMT unit equal to plain references, on random requests.
#include <random>
#include <set>

#include "machine/simt/warp_timer.h"
#include "machine/timing/timing_model.h"
#include "product/catalog.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

// Gives from 1 to 32 lanes a word each, somewhere in the first `sectors` sectors of GM.
std::vector<AccessRun> scattered_lanes(std::mt19937& random, int64_t sectors) {
  std::vector<AccessRun> runs(1 + random() % kWarpLanes);
  for (size_t lane = 0; lane < runs.size(); ++lane) {
    const auto word = static_cast<int64_t>(random() % (sectors * kSectorBytes / 4));
    runs[lane] = {{.offset = 4 * word}, 4, static_cast<uint8_t>(lane)};
  }
  return runs;
}

TEST_CASE("a warp's request has each of its lanes' sectors once, in order") {
  std::mt19937 random(1);
  RequestShape request;
  for (int sectors = 1; sectors < 200; ++sectors) {
    const std::vector<AccessRun> runs = scattered_lanes(random, sectors);
    std::set<int64_t> expected;
    for (const AccessRun& run : runs) expected.insert(run.start.offset / kSectorBytes);
    request.measure(runs);
    REQUIRE(request.sectors == std::vector(expected.begin(), expected.end()));
  }
}

// The warps take turns of random lengths, and warp w ends after 3 * (w + 1) of them.
Cycles time_of_random_warps(const Product& product, unsigned seed, bool catches_up) {
  constexpr int kWarps = 6;
  const TimingModel model(product);
  L2Cache l2(product);
  GmSystem gm(product, model, l2, {});
  WarpTimer timer(product, gm, {});
  timer.begin_block({.threads = {kWarps * kWarpLanes, 1, 1}}, {});
  std::mt19937 random(seed);
  RequestShape request;
  WarpSet running((1U << kWarps) - 1);
  for (int turn = 1; running.any(); ++turn) {
    for (int warp = 0; warp < kWarps; ++warp) {
      for (auto left = 1 + random() % 12; running[warp] && left > 0; --left) {
        const std::vector<AccessRun> runs = scattered_lanes(random, 2000);
        request.measure(runs);
        timer.add({.op = random() % 3 == 0 ? WarpOp::Store : WarpOp::Load,
                   .warp = warp,
                   .lanes = ~LaneSet{0} >> (kWarpLanes - runs.size()),
                   .flags = (random() % 2 == 0 ? kAwaitsLoads : 0U) | 2U << kAlignmentShift,
                   .runs = runs,
                   .sectors = static_cast<int>(request.sectors.size())},
                  {.simple = static_cast<uint32_t>(random() % 100)}, request);
      }
      if (turn == 3 * (warp + 1)) running[warp] = false;
    }
    if (catches_up) timer.catch_up(running);
  }
  return timer.settle();
}

TEST_CASE("timing a block's steps while its warps still run moves no cycle") {
  const Product product = load_product("950pr");
  for (unsigned seed = 1; seed <= 10; ++seed) {
    INFO("seed " << seed);
    CHECK(time_of_random_warps(product, seed, true).count ==
          time_of_random_warps(product, seed, false).count);
  }
}

}  // namespace
}  // namespace aicsim::test
