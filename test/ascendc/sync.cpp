// Flags, barriers between cores, and a core's place in its launch.
#include <array>
#include <set>

#include "support/kernel_parts.h"
#include "support/misuse.h"

namespace {

using namespace AscendC;
using namespace aicsim::test;
using aicsim::FindingKind, aicsim::KernelKind;

constexpr uint32_t kSlot = 8;  // int32_t in a block

void dawdle(int64_t rounds) {
  for (int64_t i = 0; i < rounds * 40; ++i) PipeBarrier<PIPE_ALL>();
}

// Goes through the core's own memory, and does not wait for the store.
void post(int32_t* slot, int32_t value) {
  const auto local = in_ub<int32_t>(0, kSlot);
  local.SetValue(0, value);
  DataCopy(in_gm<int32_t>(slot), local, kSlot);
}

int32_t peek(int32_t* slot) {
  const auto local = in_ub<int32_t>(32, kSlot);
  DataCopy(local, in_gm<int32_t>(slot), kSlot);
  return local.GetValue(0);
}

void soft_barrier(void* workspace) { SyncAll(in_gm<int32_t>(workspace), in_ub<int32_t>(64, 16 * kSlot)); }

// Vector cores post the round's number at different times, meet, and read each other's. Returns how many
// reads found another number.
int stale_reads(void (*barrier)(void*), const std::string& product, int64_t blocks, KernelKind kind) {
  KernelRig rig(product);
  int32_t* board = rig.upload(std::vector<int32_t>(16 * kSlot));
  int32_t* workspace = rig.upload(std::vector<int32_t>(16 * kSlot));
  int stale = 0;
  const auto kernel = [&] {
    const int64_t cores = GetBlockNum() * GetTaskRatio();
    for (int32_t round = 1; round <= 3; ++round) {
      dawdle((GetBlockIdx() + round) % cores * 10);
      if (!ASCEND_IS_AIC) post(board + GetBlockIdx() * kSlot, round);
      barrier(workspace);
      for (int64_t other = 0; other < cores && !ASCEND_IS_AIC; ++other)
        stale += peek(board + other * kSlot) != round;
      barrier(workspace);
    }
  };
  rig.run(kernel, blocks, kind);
  rig.run(kernel, blocks, kind);  // the workspace is not cleared in between
  CHECK(rig.findings().empty());
  return stale;
}

constexpr SyncAllConfig kStoresThenLoads{PIPE_MTE3, PIPE_MTE2};

}  // namespace

TEST_CASE("every form of SyncAll holds all cores until the last has stored, round after round") {
  using enum KernelKind;
  const auto hard = [](void*) { SyncAll(); };
  CHECK(stale_reads([](void*) {}, "a2", 4, Vector) > 0);
  CHECK(stale_reads(hard, "a2", 5, Vector) == 0);
  CHECK(stale_reads(hard, "950pr", 3, Mix) == 0);
  CHECK(stale_reads([](void*) { SyncAll<false>(); }, "a2", 3, Mix) == 0);
  CHECK(stale_reads([](void*) { SyncAll<false>(); }, "950pr", 3, MixOneVector) == 0);
  CHECK(stale_reads([](void*) { SyncAll<true, kStoresThenLoads>(); }, "950pr", 4, Vector) == 0);
  CHECK(stale_reads(soft_barrier, "310p", 8, Vector) == 0);
  CHECK(stale_reads(soft_barrier, "a2", 3, Mix) == 0);
}

TEST_CASE("the software SyncAll's own stores are not atomic") {
  const auto under_atomic_add = [](void* workspace) {
    SetAtomicAdd<int32_t>();
    soft_barrier(workspace);
    DisableDmaAtomic();
  };
  CHECK(stale_reads(under_atomic_add, "a2", 4, KernelKind::Vector) == 0);
}

TEST_CASE("IBWait follows its IBSet, each time") {
  KernelRig rig("310p");
  int32_t* board = rig.upload(std::vector<int32_t>(3 * kSlot));
  int32_t* workspace = rig.upload(std::vector<int32_t>(4 * kSlot));
  std::vector<int32_t> seen;
  rig.run(
      [&] {
        for (int32_t round = 0; round < 3; ++round) {
          if (GetBlockIdx() == 1) {
            dawdle(20);
            post(board + round * kSlot, round + 10);
            IBSet(in_gm<int32_t>(workspace), in_ub<int32_t>(64, kSlot), 1, 1);
          } else {
            IBWait(in_gm<int32_t>(workspace), in_ub<int32_t>(64, kSlot), 1, 1);
            seen.push_back(peek(board + round * kSlot));
          }
        }
      },
      2);
  CHECK(seen == std::vector{10, 11, 12});
}

TEST_CASE("cross-core flags release the cores that their mode names") {
  KernelRig rig("950pr");
  std::array<int64_t, 2> signalled{};
  std::array<int64_t, 2> released{};
  int64_t cube_released = 0;
  rig.run(
      [&] {
        if ASCEND_IS_AIC {
          for (const int vector : {1, 0}) {
            dawdle(20);
            signalled.at(vector) = GetSystemCycle();
            CrossCoreSetFlag<4, PIPE_FIX>(3 + 16 * vector);
          }
          CrossCoreWaitFlag<2>(3);
          cube_released = GetSystemCycle();
        } else {
          CrossCoreWaitFlag<4>(3);
          released.at(GetSubBlockIdx()) = GetSystemCycle();
          CrossCoreSetFlag<2, PIPE_MTE3>(3);
        }
      },
      1, KernelKind::Mix);
  const std::array order{signalled[1], released[1], signalled[0], released[0], cube_released};
  CHECK(std::ranges::adjacent_find(order, std::greater_equal()) == order.end());
}

TEST_CASE("the older cross-core calls pair with one another and with CrossCoreSetFlag") {
  KernelRig rig;
  std::array<int64_t, 4> times{};
  rig.run(
      [&] {
        SetSyncBaseAddr(1);
        if ASCEND_IS_AIC {
          dawdle(20);
          times[0] = GetSystemCycle();
          NotifyEvent<PIPE_FIX>(3);
          WaitEvent(5);
          times[3] = GetSystemCycle();
          CrossCoreSetFlag<2, PIPE_FIX>(6);
        } else {
          wait_flag_dev(3);
          times[1] = GetSystemCycle();
          dawdle(20);
          times[2] = GetSystemCycle();
          ffts_cross_core_sync(PIPE_MTE3, GetffstMsg(2, 5));
          WaitEvent<PIPE_S>(6);
        }
      },
      1, KernelKind::Mix);
  CHECK(std::ranges::adjacent_find(times, std::greater_equal()) == times.end());
  CHECK(GetffstMsg(2, 5) == 0x521);
}

TEST_CASE("TQueSync and the lower-case calls issue the same flags as SetFlag and WaitFlag") {
  KernelRig rig;
  const InstrLog log(rig);
  rig.run([] {
    TQueSync<PIPE_MTE2, PIPE_V> loaded;
    loaded.SetFlag(0);
    WaitFlag<HardEvent::MTE2_V>(0);
    SetFlag<HardEvent::MTE3_V>(1);
    wait_flag(PIPE_MTE3, PIPE_V, EVENT_ID1);
  });
  const std::vector<std::string> flags{"MTE2_V id 0", "MTE3_V id 1"};
  CHECK(log.flags<aicsim::SetFlag>() == flags);
  CHECK(log.flags<aicsim::WaitFlag>() == flags);
}

TEST_CASE("each core of a mix kernel knows its place") {
  using Place = std::array<int64_t, 6>;
  KernelRig rig;
  std::set<Place> places;
  rig.run(
      [&] {
        dawdle(1);
        places.insert({g_coreType, GetBlockIdx(), block_idx, GetSubBlockIdx(), GetTaskRatio(), block_num});
      },
      2, KernelKind::Mix);
  CHECK(places == std::set<Place>{{AIC, 0, 0, 0, 1, 2},
                                  {AIC, 1, 1, 0, 1, 2},
                                  {AIV, 0, 0, 0, 2, 2},
                                  {AIV, 1, 0, 1, 2, 2},
                                  {AIV, 2, 1, 0, 2, 2},
                                  {AIV, 3, 1, 1, 2, 2}});
}

TEST_CASE("misused synchronisation is a finding") {
  using enum FindingKind;
  check_misuses({
      {InvalidArgument, "eventID of SetFlag is 8", [](uint8_t*) { SetFlag<HardEvent::V_S>(8); }},
      {InvalidArgument, "PIPE_S", [](uint8_t*) { PipeBarrier<PIPE_S>(); }},
      {NotOnProduct, "SyncAll (hardware)", [](uint8_t*) { SyncAll(); }, "310p"},
      {NotOnProduct, "SyncAll (config)", [](uint8_t*) { SyncAll<true, kStoresThenLoads>(); }},
      {NotOnProduct, "mode 4", [](uint8_t*) { CrossCoreSetFlag<4, PIPE_MTE3>(0); }},
      {SyncMisuse, "this is a vector kernel", [](uint8_t*) { CrossCoreSetFlag<2, PIPE_MTE3>(0); }},
      {InvalidArgument, "PIPE_FIX, which this core lacks",
       [](uint8_t*) { CrossCoreSetFlag<0, PIPE_FIX>(0); }},
      {Deadlock, "waits for cube cores", [](uint8_t*) { SyncAll<false>(); }},
      {Deadlock, "", [](uint8_t*) { SyncAll(); }, "a2", 49},
      {Deadlock, "poll", [](uint8_t* gm) { soft_barrier(gm); }, "310p", 11},
      {Uninitialized, "must start as zeros",
       [](uint8_t* gm) {
         in_gm<int32_t>(gm).SetValue(0, -7);
         soft_barrier(gm);
       }},
  });
}
