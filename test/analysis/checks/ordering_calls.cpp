// Calls that order pipes or cores without flags. With them a kernel is right and silent, and without them it
// races.
#include "ascendc/sync/poll_loop.h"
#include "checked_rig.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

template <pipe_t kPipe, class Work>
void holding(MutexID id, Work work) {
  Mutex::Lock<kPipe>(id);
  work();
  Mutex::Unlock<kPipe>(id);
}

TEST_CASE("a mutex orders the pipes that take it, and two let tiles overlap") {
  constexpr uint32_t kTile = 1024;
  constexpr uint32_t kTiles = 8;
  const auto run = [](uint32_t buffers, bool store_shares_mutex) {
    FullyCheckedRig rig("950pr");
    const InstrLog log(rig);
    float* x = rig.upload(counting<float>(kTile * kTiles));
    float* y = rig.allocate<float>(kTile * kTiles);
    rig.run([&] {
      const std::array ids{AllocMutexID(), AllocMutexID(), AllocMutexID()};
      const std::array tiles{in_ub<float>(0, kTile), in_ub<float>(4 * kTile, kTile)};
      for (uint32_t i = 0; i < kTiles; ++i) {
        const MutexID id = ids.at(i % buffers);
        const auto& tile = tiles.at(i % buffers);
        holding<PIPE_MTE2>(id, [&] { DataCopy(tile, in_gm<float>(x)[i * kTile], kTile); });
        holding<PIPE_V>(id, [&] { Adds(tile, tile, -1.F, kTile); });
        holding<PIPE_MTE3>(store_shares_mutex ? id : ids[2],
                           [&] { DataCopy(in_gm<float>(y)[i * kTile], tile, kTile); });
      }
      ReleaseMutexID(ids[1]);
      CHECK(AllocMutexID() == ids[1]);
    });
    INFO(rig.errors());
    CHECK(rig.errors().empty() == store_shares_mutex);
    if (store_shares_mutex) {
      std::vector<float> expected(kTile * kTiles);
      std::iota(expected.begin(), expected.end(), 0);
      CHECK(rig.download(y, expected.size()) == expected);
    }
    return log.cycles;
  };
  CHECK(run(2, true) * 3 < run(1, true) * 2);
  run(2, false);
}

TEST_CASE("WaitPreBlock and NotifyNextBlock run blocks in order, whatever the workspace held") {
  for (const char* product : {"a2", "310p"}) {
    for (const bool waits : {true, false}) {
      FullyCheckedRig rig(product);
      int32_t* workspace = rig.upload(std::vector<int32_t>(32, 77));
      int32_t* digits = rig.upload(std::vector<int32_t>(16));
      rig.run(
          [&] {
            const auto staging = in_ub<int32_t>(0, 40);
            const auto tile = in_ub<int32_t>(256, 8);
            InitDetermineComputeWorkspace(in_gm<int32_t>(workspace), staging);
            for (int round = 0; round < 2; ++round) {
              if (waits) WaitPreBlock(in_gm<int32_t>(workspace), staging);
              DataCopy(tile, in_gm<int32_t>(digits)[round * 8], 8);
              tile.SetValue(0, tile.GetValue(0) * 10 + GetBlockIdx() + 1);
              DataCopy(in_gm<int32_t>(digits)[round * 8], tile, 8);
              NotifyNextBlock(in_gm<int32_t>(workspace), staging);
            }
          },
          4);
      INFO(product << rig.errors());
      CHECK(rig.errors().empty() == waits);
      const std::vector<int32_t> result = rig.download(digits, 16);
      CHECK((result[0] == 1234 && result[8] == 1234) == waits);
    }
  }
}

TEST_CASE("a count of arrivals by AtomicAdd lets the last core read what the others wrote") {
  for (const bool counts : {true, false}) {
    FullyCheckedRig rig("950pr");
    int32_t* words = rig.upload(std::vector<int32_t>(6));
    rig.run(
        [&] {
          WriteGmByPassDCache<int32_t>(words + GetBlockIdx(), GetBlockIdx() + 1);
          if (counts ? AtomicAdd(words + 4, 1) != 3 : GetBlockIdx() != 0) return;
          int32_t sum = 0;
          for (int block = 0; block < 4; ++block) sum += ReadGmByPassDCache(words + block);
          WriteGmByPassDCache(words + 5, sum);
        },
        4);
    INFO(rig.errors());
    CHECK(rig.errors().empty() == counts);
    if (counts) CHECK(rig.download(words, 6) == std::vector<int32_t>{1, 2, 3, 4, 4, 10});
  }
}

// With the calls that the compiler pass adds to such a loop.
void poll_while(const int32_t* word, int32_t value) {
  api::core().port.set_poll_role(PollRole::Look);
  for (api::PollLoop loop; ReadGmByPassDCache(word) == value;) loop.begin_pass();
  api::core().port.set_poll_role(PollRole::None);
}

TEST_CASE("a store past the data cache can be polled for, and leaves a cached copy stale") {
  FullyCheckedRig rig("a2");
  int32_t* words = rig.upload(std::vector<int32_t>(3));
  rig.run(
      [&] {
        if (GetBlockIdx() == 0) {
          WriteGmByPassDCache(words + 1, 21);
          return WriteGmByPassDCache(words, 1);
        }
        poll_while(words, 0);
        WriteGmByPassDCache(words + 2, 2 * ReadGmByPassDCache(words + 1));
      },
      2);
  CHECK(rig.download(words, 3)[2] == 42);
  CHECK_THAT(rig.errors(), Catch::Equals(""));
  rig.run([&] {
    WriteGmByPassDCache(words, in_gm<int32_t>(words).GetValue(0) + 1);
    in_gm<int32_t>(words).GetValue(0);
  });
  CHECK_THAT(rig.errors(), contains("from its data cache"));
  const Finding stuck = fault_of([&] { rig.run([&] { poll_while(words, 2); }); });
  CHECK(stuck.kind == FindingKind::Deadlock);
}

TEST_CASE("Scatter defines only the elements that it reaches") {
  FullyCheckedRig rig("950pr");
  float* y = rig.allocate<float>(8);
  rig.run([&] {
    const auto dst = in_ub<float>(0, 8);
    const auto src = in_ub<float>(32, 8);
    const auto offsets = in_ub<uint32_t>(64, 8);
    src.SetValue(0, 1);
    offsets.SetValue(0, 12);
    Scatter(dst, src, offsets, 0, 1);
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm<float>(y), dst, 8);
  });
  rig.download(y + 3, 1);
  CHECK_THAT(rig.errors(), Catch::Equals(""));
  rig.download(y + 2, 1);
  CHECK_THAT(rig.errors(), contains("undefined"));
}

}  // namespace
}  // namespace aicsim::test
