#include "ascendc/sync/poll_loop.h"
#include "machine/gm/shared_link.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr CrossCoreFlag kEveryone{CrossCoreScope::AllOfKind, 3};
constexpr int kVectorCores[] = {1, 2, 4, 5};

TEST_CASE("a link's transfers share it equally, and the rest speed up when one ends") {
  SharedLink link(10, 0);
  link.start({CoreId{1}}, 1000, Cycles{0});
  link.start({CoreId{2}}, 100, Cycles{20});
  CHECK(link.next_end() == Cycles{20 + 100 / 5});
  CHECK(link.finish().core == CoreId{2});
  CHECK(link.next_end() == Cycles{1100 / 10});
  CHECK(link.finish().core == CoreId{1});
  CHECK(link.next_end() == kNever);
}

TEST_CASE("a link makes up for as much idle time as cores drift apart") {
  SharedLink link(10, 30);
  link.start({CoreId{1}}, 100, Cycles{500});
  CHECK(link.next_end() == Cycles{510});  // the time before its first use does not count
  link.finish();
  link.start({CoreId{1}}, 100, Cycles{900});
  link.start({CoreId{2}}, 900, Cycles{900});
  CHECK(link.next_end() == Cycles{900 + 200 / (2 * 10)});
  CHECK(link.backlog(Cycles{904}) == Cycles{1000 / 10 - 30 - 4});
  link.finish();
  CHECK(link.next_end() == Cycles{900 + 1000 / 10 - 30});
}

TEST_CASE("cores run at their own rate until together they fill GM's bandwidth") {
  const int64_t cores = GENERATE(1, 2, 3, 4);
  Bench bench;
  bench.run([] { port().issue(port().role().block % 2 == 0 ? Bench::load(100) : Bench::store(100, 8192)); },
            cores);
  const int64_t shared = 100 * kCoreBytesPerCycle * cores / kChipBytesPerCycle;
  CHECK(bench.of(1).busy_until == kIssue + Cycles{std::max<int64_t>(100, shared)});
}

TEST_CASE("blocks beyond the cores go to whichever core ends first") {
  Bench bench;
  bench.run([] { port().issue(vector_copy(0, 65536, port().role().block == 2 ? 10 : 100)); }, 5);
  REQUIRE(bench.begun.size() == 5);
  CHECK(bench.begun[4].block == 4);
  CHECK(bench.begun[4].core == bench.begun[2].core);
  CHECK(bench.begun[4].at == kIssue + Cycles{10} + kVectorLatency);
  CHECK(bench.end.cycles == bench.begun[4].at + kIssue + Cycles{100} + kVectorLatency);
}

TEST_CASE("a task's time adds the launch overhead for the cores used") {
  Bench bench({"launch.base_us=1", "launch.per_core_us=0.25"});
  bench.run([] { port().issue(vector_copy(0, 131072, 250 - kIssue.count - kVectorLatency.count)); }, 3);
  CHECK(bench.end.task_us == 0.25 + 1 + 2 * 0.25);
}

TEST_CASE("a core starts late once, and only a kernel's first launch is cold") {
  Bench bench({"scalar.start_cycles=300", "launch.cold_us=6", "launch.base_us=1", "launch.per_core_us=0"});
  const auto kernel = [] { port().charge(Cycles{100}); };
  bench.run(kernel, 8);
  CHECK(bench.end.cycles == Cycles{300 + 2 * 100});
  CHECK(bench.end.task_us == 0.5 + 1 + 6);
  bench.run_again(kernel, 8);
  CHECK(bench.end.task_us == 0.5 + 1);
}

TEST_CASE("a cross-core wait ends a latency after the last core's set, and later the more cores meet") {
  Bench bench({"sync.per_core_latency_cycles=10"});
  bench.run(
      [] {
        issue({vector_copy(0, 65536, 10 + 50 * port().role().block), CrossCoreSet{kEveryone, Pipe::Vector},
               CrossCoreWait{kEveryone}});
      },
      4);
  for (const int core : kVectorCores)
    CHECK(bench.of(3, core).start == bench.of(1, 5).end + kCrossCoreLatency + Cycles{4 * 10});
  CHECK(bench.stalls.size() == 4);
  CHECK(bench.stalls.at(0).cause == StallCause::CrossCore);
}

TEST_CASE("a cube core releases both its vector cores, and waits for both") {
  constexpr CrossCoreFlag kGo{CrossCoreScope::Group, 0};
  constexpr CrossCoreFlag kDone{CrossCoreScope::Group, 1};
  Bench bench;
  bench.run(
      [&] {
        if (port().role().kind == CoreKind::Cube)
          return issue({CrossCoreSet{kGo, Pipe::Mte2}, CrossCoreWait{kDone}});
        issue({CrossCoreWait{kGo}, vector_copy(0, 65536, 90 - 80 * port().role().sub_block),
               CrossCoreSet{kDone, Pipe::Vector}});
      },
      1, KernelKind::Mix);
  CHECK(bench.of(1, 1).start == bench.of(1, 0).end + kCrossCoreLatency);
  CHECK(bench.of(1, 2).start == bench.of(1, 1).start);
  CHECK(bench.of(2, 0).start == bench.of(2, 1).end + kCrossCoreLatency);
}

TEST_CASE("messages leave after their pipe's earlier work, and are received in order of arrival") {
  Bench bench;
  std::vector<std::pair<int, int>> received;
  bench.run(
      [&] {
        if (port().role().kind == CoreKind::Vector) {
          port().issue(vector_copy(0, 65536, 90 - 80 * port().role().sub_block));
          return port().send({.to = 0, .after = Pipe::Vector}, 10 * port().role().sub_block);
        }
        for (int i = 0; i < 2; ++i) {
          const Message message = port().receive({});
          received.emplace_back(message.sender, std::any_cast<int>(message.body));
        }
      },
      1, KernelKind::Mix);
  CHECK(received == std::vector<std::pair<int, int>>{{2, 10}, {1, 0}});
  CHECK(bench.of(1, 0).start == bench.of(1, 2).end + kCrossCoreLatency);
  CHECK(bench.of(2, 0).start == bench.of(1, 1).end + kCrossCoreLatency);
  CHECK(bench.stalls.at(0).cause == StallCause::CrossCore);
}

TEST_CASE("a cross-core counter holds 15 sets") {
  const auto set = [](int times) {
    Bench bench;
    bench.run([=] {
      for (int i = 0; i < times; ++i) port().issue(CrossCoreSet{kEveryone, Pipe::Mte3});
    });
  };
  CHECK_NOTHROW(set(15));
  CHECK(fault_of([&] { set(16); }).kind == FindingKind::SyncMisuse);
}

TEST_CASE("a deadlock says who waits for what") {
  constexpr Flag kIn{Pipe::Mte2, Pipe::Vector, 1};
  constexpr Flag kOut{Pipe::Vector, Pipe::Mte3, 2};
  Bench bench;
  const Finding finding = fault_of([&] {
    bench.run([&] { issue({WaitFlag{kIn}, SetFlag{kOut}, WaitFlag{kOut}}); }, 3);
  });
  CHECK(finding.kind == FindingKind::Deadlock);
  CHECK(finding.message ==
        "deadlock: VECTOR of core0.veccore0 (and of 2 other cores) waits for flag MTE2_V id 1, which nothing "
        "has "
        "set");
  REQUIRE(finding.sites.size() == 2);
  CHECK_THAT(finding.sites[1].note, contains("V_MTE3 id 2") && contains("stuck in VECTOR"));
}

TEST_CASE("a barrier over more blocks than cores is a deadlock that says so") {
  Bench bench;
  const Finding finding = fault_of([&] {
    bench.run([] { issue({CrossCoreSet{kEveryone, Pipe::Mte3}, CrossCoreWait{kEveryone}}); }, 5);
  });
  CHECK(finding.kind == FindingKind::Deadlock);
  CHECK_THAT(finding.fix, contains("at most 4"));
}

enum class PollBy : uint8_t { Accessor, RawPointer, Dma };

uint8_t poll_once(Device& device, PollBy way) {
  if (way == PollBy::Accessor) return read_byte(Bench::gm(64));
  if (way == PollBy::Dma) {
    port().issue(Bench::load(1, 0, 64));
    return read_byte(ub(0));
  }
  const std::byte* pointer = port().pointer_to(Bench::gm(64));
  device.raw_access(pointer, 1, AccessKind::Read);
  return static_cast<uint8_t>(*pointer);
}

TEST_CASE("a poll ends when another core stores, however long that core works, and otherwise is a deadlock") {
  const PollBy way = GENERATE(PollBy::Accessor, PollBy::RawPointer, PollBy::Dma);
  const auto run = [&](bool stores) {
    Bench bench;
    bench.run(
        [&] {
          if (port().role().block == 0) {
            for (api::PollLoop loop; poll_once(bench.device(), way) == 0;) loop.begin_pass();
            return;
          }
          for (int i = 0; i < 1000; ++i) port().issue(vector_copy(0, 65536, 256));
          port().issue(Barrier{});
          if (stores) write_byte(Bench::gm(64), 1);
        },
        2);
    return bench.end.cycles;
  };
  CHECK(run(true) > Cycles{256'000});
  const Finding finding = fault_of([&] { run(false); });
  CHECK(finding.kind == FindingKind::Deadlock);
  CHECK_THAT(finding.message, contains("core0.veccore0 keeps polling GM") && contains("byte 64"));
}

TEST_CASE("a long stretch of reading with no store is not taken for polling") {
  Bench bench;
  bench.run([] {
    for (int i = 0; i < 30'000; ++i) port().issue(Bench::load(10));
    port().issue(Barrier{});
    for (int i = 0; i < 60'000; ++i) read_byte(Bench::gm(i % 512));
  });
  CHECK(bench.end.finished);
}

TEST_CASE("a deadlock is dated when the last core reaches its wait, and the others stall until then") {
  constexpr Cycles kLead{1000};
  Bench bench;
  const auto kernel = [&] {
    port().charge(kLead * api::core().role.block);
    port().issue(WaitFlag{{Pipe::Mte2, Pipe::Scalar}});
  };
  CHECK(fault_of([&] { bench.run(kernel, 2); }).kind == FindingKind::Deadlock);
  CHECK(bench.end.cycles == kLead + kIssue);
  REQUIRE(bench.stalls.size() == 1);
  CHECK(bench.stalls[0].to - bench.stalls[0].from == kLead);
}

}  // namespace
}  // namespace aicsim::test
