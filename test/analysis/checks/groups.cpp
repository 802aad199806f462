// Groups of cores that meet through GM.
#include "checked_rig.h"
#include "support/misuse.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

TEST_CASE("a GroupBarrier orders its waiters after its arrivers, round after round") {
  constexpr int kArrivers = 3;
  constexpr int kWaiters = 2;
  const auto run = [](const char* product, bool waits) {
    FullyCheckedRig rig(product);
    uint8_t* workspace = rig.upload(std::vector<uint8_t>(512 * kArrivers));
    auto* parts = rig.allocate<int32_t>(2 * 8 * kArrivers);
    auto* y = rig.allocate<int32_t>(2 * 8 * kArrivers * kWaiters);
    rig.run(
        [&] {
          GroupBarrier<PipeMode::MTE3_MODE> barrier(workspace, kArrivers, kWaiters);
          CHECK(barrier.GetWorkspaceLen() == 512 * kArrivers);
          const auto core = static_cast<int32_t>(GetBlockIdx());
          const auto tile = in_ub<int32_t>(0, 8 * kArrivers);
          for (int32_t round = 0; round < 2; ++round) {
            const auto shared = in_gm<int32_t>(parts)[8 * kArrivers * round];
            if (core < kArrivers) {
              Duplicate(tile, 10 * round + core, 8);
              PipeBarrier<PIPE_ALL>();
              DataCopy(shared[8 * core], tile, 8);
              barrier.Arrive(core);
              continue;
            }
            if (waits) barrier.Wait(core - kArrivers);
            DataCopy(tile, shared, 8 * kArrivers);
            PipeBarrier<PIPE_ALL>();
            DataCopy(in_gm<int32_t>(y)[8 * kArrivers * (2 * (core - kArrivers) + round)], tile,
                     8 * kArrivers);
            PipeBarrier<PIPE_ALL>();
          }
        },
        kArrivers + kWaiters);
    if (!waits) return rig.errors();
    const std::vector<int32_t> seen = rig.download(y, 2 * 8 * kArrivers * kWaiters);
    for (int block = 0; block < 2 * kArrivers * kWaiters; ++block)
      CHECK(seen[8 * block] == 10 * (block / kArrivers % 2) + block % kArrivers);
    return rig.errors();
  };
  CHECK(run("a2", true).empty());
  CHECK(run("950pr", true).empty());
  CHECK_THAT(run("a2", false), contains("race"));
}

struct alignas(64) Order {
  CubeGroupMsgHead head;
  uint8_t skips;
  int32_t value;
  int32_t* result;
};

// Answers with the value times the tiling's factor, plus the cube core's number.
template <class Factor, class Message>
struct Multiplier {
  static void Init(Multiplier& /*self*/, Factor& factor, uint8_t* tiling) { factor = *tiling; }
  static void Call(Factor& factor, Message* order, CubeResGroupHandle<Message>& handle) {
    const Message own = *order;
    WriteGmByPassDCache(own.result, own.value * factor + static_cast<int32_t>(GetBlockIdx()));
    handle.FreeMessage(order, CubeMsgState::VALID);
    for (int next = 1; next <= own.skips; ++next) handle.FreeMessage(order + next, CubeMsgState::FAKE);
    handle.SetSkipMsg(own.skips);
  }
};

TEST_CASE("a group of cube cores serves every vector core's messages, and skips the fake ones") {
  constexpr int kQueues = 6;
  constexpr int kRounds = 6;  // more than a ring holds
  FullyCheckedRig rig("a2");
  uint8_t* workspace = rig.upload(std::vector<uint8_t>(4 * kQueues * sizeof(Order)));
  uint8_t* tiling = rig.upload(std::vector<uint8_t>{100});
  int32_t* y = rig.upload(std::vector<int32_t>(kQueues * kRounds, -1));
  rig.run(
      [&] {
        KfcWorkspace desc(workspace);
        auto handle = CreateCubeResGroup<0, int32_t, Multiplier, Order>(desc, 2, 4, kQueues, tiling);
        CHECK(desc.GetKfcWorkspace() == workspace + 4 * kQueues * sizeof(Order));
        const auto queue = static_cast<uint8_t>(GetBlockIdx());
        handle.AssignQueue(queue);
        for (int round = 0; round < kRounds; ++round) {
          const Order order{
              {CubeMsgState::VALID, queue}, queue == 0, queue * kRounds + round, y + queue * kRounds + round};
          Order* place = handle.AllocMessage();
          const uint16_t offset = queue == 1 ? handle.PostFakeMsg(place) : handle.PostMessage(place, order);
          if (round == 0 && ASCEND_IS_AIV && queue != 1) {
            handle.Wait(offset);
            CHECK(handle.Wait<false>(offset));
            CHECK(ReadGmByPassDCache(order.result) / 100 == order.value);
          }
        }
        handle.SetQuit(handle.AllocMessage());
      },
      3, KernelKind::Mix);
  const std::vector<int32_t> answers = rig.download(y, kQueues * kRounds);
  for (int i = 0; i < kQueues * kRounds; ++i) {
    const int queue = i / kRounds;
    CHECK(answers[i] == (queue == 1 ? -1 : 100 * i + 1 + queue / 3));
  }
  CHECK(rig.errors().empty());
}

void count_core(int* cores) { ++*cores; }

TEST_CASE("Async runs a function on one kind of core, and a lone task has no neighbours to wait for") {
  FullyCheckedRig rig("950pr");
  int cubes = 0;
  int vectors = 0;
  rig.run(
      [&] {
        WaitPreTaskEnd();
        Async<EngineType::AIC, count_core>(&cubes);
        Async<EngineType::AIV, count_core>(&vectors);
        SetNextTaskStart();
      },
      2, KernelKind::Mix);
  CHECK(cubes == 2);
  CHECK(vectors == 4);
  CHECK(rig.errors().empty());
  constexpr int64_t kUb = GetUBSizeInBytes();
  CHECK(kUb == (rig.product().memory.size[Space::Ub] - rig.product().memory.ub_reserved).count);
}

TEST_CASE("misuses of groups are named") {
  using Barrier = GroupBarrier<PipeMode::MTE3_MODE>;
  using Handle = CubeResGroupHandle<Order>;
  check_misuses({
      {FindingKind::Misaligned, "512", [](uint8_t* gm) { Barrier(gm + 32, 1, 1).Wait(0); }},
      {FindingKind::InvalidArgument, "arriveIndex", [](uint8_t* gm) { Barrier(gm, 1, 1).Arrive(1); }},
      {FindingKind::Deadlock, "", [](uint8_t* gm) { Barrier(gm, 1, 1).Wait(0); }},
      {FindingKind::Capacity, "1600",
       [](uint8_t* gm) {
         in_ub<uint8_t>(0, 191 * 1024);
         Barrier(gm, 1, 1).Arrive(0);
       }},
      {FindingKind::InvalidArgument, "mix kernel",
       [](uint8_t* gm) { Handle(gm, 0, 2, 2, 0).AssignQueue(0); }},
      {FindingKind::SyncMisuse, "AssignQueue", [](uint8_t* gm) { Handle(gm, 0, 2, 2, 0).AllocMessage(); },
       "a2", 1, KernelKind::Mix},
      {FindingKind::NotOnProduct, "GetUBSizeInBytes", [](uint8_t*) { CHECK(GetUBSizeInBytes() > 0); }},
  });
}

}  // namespace
}  // namespace aicsim::test
