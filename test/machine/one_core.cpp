#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr Flag kLoaded{Pipe::Mte2, Pipe::Vector, 0};

TEST_CASE("the worked example of pipes.h and of the manual has the times that they give") {
  Bench bench;
  const Flag flag{Pipe::Mte2, Pipe::Vector};
  bench.run([&] { issue({Bench::load(10), SetFlag{flag}, WaitFlag{flag}, vector_copy(32768, 0, 4)}); });
  const auto times_of = [&](uint64_t sequence) {
    const Bench::Times& times = bench.of(sequence);
    return std::vector{times.issued.count, times.start.count, times.busy_until.count, times.end.count};
  };
  CHECK(times_of(1) == std::vector<int64_t>{2, 2, 12, 112});
  CHECK(times_of(2) == std::vector<int64_t>{4, 12, 13, 112});
  CHECK(times_of(3) == std::vector<int64_t>{6, 119, 120, 120});
  CHECK(times_of(4) == std::vector<int64_t>{8, 120, 124, 144});
}

TEST_CASE("the next instruction of a pipe starts in the previous one's latency") {
  Bench bench;
  bench.run([] { issue({Bench::load(40), Bench::load(10, 8192)}); });
  CHECK(bench.of(1).start == kIssue);
  CHECK(bench.of(1).end == kIssue + Cycles{40} + kReadLatency);
  CHECK(bench.of(2).start == kIssue + Cycles{40});
  CHECK(bench.end.cycles == kIssue + Cycles{50} + kReadLatency);
  CHECK(bench.stalls.empty());
}

TEST_CASE("a barrier costs the latency of the instruction before it") {
  Bench bench;
  bench.run([] {
    issue({Bench::store(40), Barrier{Pipe::Mte3}, Bench::store(10), Bench::load(2, 8192, 8192)});
  });
  CHECK(bench.of(2).start == bench.of(1).end);
  CHECK(bench.of(4).start == kIssue * 4);  // other pipes go on
  REQUIRE(bench.stalls.size() == 1);
  const Stall& stall = bench.stalls[0];
  CHECK(stall.cause == StallCause::PipeBarrier);
  CHECK(stall.to - stall.from == kWriteLatency);
  CHECK(stall.released_by->sequence == 1);
}

TEST_CASE("a barrier on all pipes holds the scalar unit until the slowest has drained") {
  Bench bench({"sync.full_barrier_cycles=30"});
  bench.run([] {
    issue({Bench::load(40), vector_copy(8192, 16384, 4), Barrier{}, vector_copy(8192, 16384, 4)});
  });
  CHECK(bench.of(3).start == bench.of(1).end);
  CHECK(bench.of(4).issued == bench.of(3).start + Cycles{30} + kIssue);
  CHECK(bench.stalls.at(0).waiter.pipe == Pipe::Scalar);
  CHECK(bench.stalls.at(0).released_by->pipe == Pipe::Mte2);
}

TEST_CASE("a set fires when its pipe's earlier work has ended, and does not hold that pipe") {
  Bench bench;
  bench.run([] { issue({WaitFlag{kLoaded}, Bench::load(40), SetFlag{kLoaded}, Bench::load(40, 8192)}); });
  CHECK(bench.of(3).end == bench.of(2).end);
  CHECK(bench.of(4).start == bench.of(2).busy_until + Cycles{1});
  CHECK(bench.of(1).start == bench.of(2).end + kFlagLatency);
  REQUIRE(bench.stalls.size() == 1);
  CHECK(bench.stalls[0].cause == StallCause::WaitFlag);
  CHECK(bench.stalls[0].from == kIssue);
  CHECK(bench.stalls[0].released_by->sequence == 3);
}

TEST_CASE("a pipe may set a flag again while the wait for its first set is still queued") {
  Bench bench;
  bench.run([] {
    issue({vector_copy(8192, 65536, 200), SetFlag{kLoaded}, WaitFlag{kLoaded}, SetFlag{kLoaded},
           WaitFlag{kLoaded}});
  });
  CHECK(bench.of(4).end < bench.of(3).start);
  CHECK(bench.of(5).start == bench.of(3).busy_until);
}

TEST_CASE("a full queue stalls the scalar unit until an instruction leaves it") {
  Bench bench;
  bench.run([] {
    for (int i = 0; i < kQueueDepth + 3; ++i) port().issue(Bench::load(100));
  });
  CHECK(bench.of(kQueueDepth + 1).issued == kIssue * (kQueueDepth + 1));
  CHECK(bench.of(kQueueDepth + 2).issued == bench.of(2).start);
  CHECK(bench.of(kQueueDepth + 3).issued == bench.of(3).start);
  REQUIRE(bench.stalls.size() == 2);
  CHECK(bench.stalls[0].cause == StallCause::QueueFull);
}

TEST_CASE("a transfer pays for every granule that each burst touches") {
  Bench bench;
  // Bursts at 0, 96, 192 and 288 lie in 1, 2, 1 and 2 granules of 64 bytes.
  bench.run([] { issue({Transfer{ub(0), Bench::gm(0), Bytes{64}, 4, Bytes{64}, Bytes{96}}}); });
  CHECK(bench.of(1).busy_until - bench.of(1).start == Cycles{6});
}

TEST_CASE("a dependent vector instruction waits only if the compiler or the hardware makes it") {
  const bool auto_sync = GENERATE(false, true);
  const bool interlocked = GENERATE(false, true);
  Bench bench({fmt::format("vector.interlocked={}", interlocked)});
  bench.auto_sync = auto_sync;
  bench.run([] { issue({vector_copy(4096, 0, 8), vector_copy(8192, 0, 8), vector_copy(16384, 8192, 8)}); });
  CHECK(bench.of(2).start == bench.of(1).busy_until);
  CHECK(bench.of(3).start == (auto_sync || interlocked ? bench.of(2).end : bench.of(2).busy_until));
  if (auto_sync || interlocked) {
    CHECK(bench.stalls.at(0).cause == (interlocked ? StallCause::Dependency : StallCause::AutoSync));
  }
}

TEST_CASE("an instruction takes effect at its end, which only auto-sync makes an accessor wait for") {
  Bench bench;
  bench.auto_sync = GENERATE(false, true);
  const ScalarOrdering ordering =
      GENERATE(ScalarOrdering::None, ScalarOrdering::AutoSync, ScalarOrdering::Always);
  uint8_t seen = 1;
  Cycles at;
  bench.run([&] {
    port().issue(Bench::load(10));
    seen = read_byte(ub(0), ordering);
    at = port().now();
  });
  const bool waits =
      ordering == ScalarOrdering::Always || (ordering == ScalarOrdering::AutoSync && bench.auto_sync);
  CHECK(seen == (waits ? 0 : static_cast<uint8_t>(kJunk)));
  CHECK(at == (waits ? bench.of(1).end + kFlagLatency : kIssue + kAccess));
}

TEST_CASE("auto-sync charges a flag to the first instruction that uses a scalar store") {
  Bench bench;
  bench.run([] {
    write_byte(ub(0), 1);
    issue({Bench::load(1, 8192), Bench::store(1, 4096)});
  });
  CHECK(bench.of(1).start == bench.of(1).issued);
  CHECK(bench.of(2).start == bench.of(2).issued + kFlagLatency);
}

TEST_CASE("a scalar GM access pays for a line once, and again after a flush") {
  Bench bench;
  bench.run([] {
    read_byte(Bench::gm(0));
    read_byte(Bench::gm(63));
    read_byte(Bench::gm(64));
    port().flush_data_cache(port().pointer_to(Bench::gm(0)));
    read_byte(Bench::gm(64));
    read_byte(Bench::gm(0));
  });
  CHECK(bench.end.cycles == kAccess * 5 + kCacheMiss * 3 + kIssue);
}

TEST_CASE("a fault ends the kernel where it stands, and observers hear of the end") {
  Bench bench;
  bool went_on = false;
  const Finding finding = fault_of([&] {
    bench.run([&] {
      port().issue(Bench::load(1, 192 * 1024));
      went_on = true;
    });
  });
  CHECK(finding.kind == FindingKind::OutOfBounds);
  CHECK(finding.sites.at(0).core == "core0.veccore0");
  CHECK(finding.launch == 0);
  CHECK_FALSE(went_on);
  CHECK_FALSE(bench.end.finished);
}

TEST_CASE("what unwatched code writes through a pointer to UB stays there") {
  Bench bench;
  uint8_t seen = 0;
  bench.run([&] {
    *port().pointer_to(ub(100'000)) = std::byte{7};
    seen = read_byte(ub(100'000));
  });
  CHECK(seen == 7);
}

}  // namespace
}  // namespace aicsim::test
