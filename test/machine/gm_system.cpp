#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr int64_t kLine = 512;
constexpr Cycles kMiss{300};
constexpr int64_t kMemoryBytesPerCycle = 8;

// GM whose chips are much slower than L2.
Bench with_slow_memory(std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.begin(), {fmt::format("gm.gigabytes_per_second={}", kMemoryBytesPerCycle),
                                       fmt::format("gm.miss_latency_cycles={}", kMiss.count)});
  return Bench(overrides);
}

Transfer read_rows(int64_t from, int64_t length, int64_t rows = 1, int64_t pitch = 0) {
  return {.dst = ub(0), .src = Bench::gm(from), .burst = {length}, .bursts = rows, .src_stride = {pitch}};
}

Transfer write_bytes(int64_t to, int64_t length) {
  return {.dst = Bench::gm(to), .src = ub(0), .burst = {length}};
}

Transfer past_l2(Transfer transfer) {
  transfer.src.bypasses_l2 = transfer.dst.bypasses_l2 = true;
  return transfer;
}

// The n-th of them is instruction 2n - 1.
void one_by_one(std::initializer_list<Transfer> transfers) {
  for (const Transfer& transfer : transfers) issue({transfer, Barrier{}});
}

Cycles from_memory(int64_t bytes) { return {bytes / kMemoryBytesPerCycle}; }
Cycles from_l2(int64_t bytes) { return {bytes / kCoreBytesPerCycle}; }

TEST_CASE("transfers that differ only in GM each pay for their own alignment and hint") {
  constexpr int64_t kGranule = 64;
  Bench aligned_or_not;
  aligned_or_not.run([] { issue({read_rows(0, 4096), read_rows(8192 + 32, 4096), read_rows(16384, 4096)}); });
  CHECK(aligned_or_not.occupancy(1) == from_l2(4096));
  CHECK(aligned_or_not.occupancy(2) == from_l2(4096 + kGranule));
  CHECK(aligned_or_not.occupancy(3) == from_l2(4096));

  Bench hinted = with_slow_memory();
  hinted.run([] { one_by_one({past_l2(read_rows(0, 4096)), read_rows(0, 4096), read_rows(0, 4096)}); });
  CHECK(hinted.latency(3) == kReadLatency + kMiss);
  CHECK(hinted.latency(5) == kReadLatency);
}

TEST_CASE("a miss pays for the memory chips, and a hit does not, in this launch or the next") {
  Bench bench = with_slow_memory();
  const auto read_twice = [] { one_by_one({read_rows(0, 4096), read_rows(0, 4096)}); };
  bench.run(read_twice);
  CHECK(bench.occupancy(1) == from_memory(4096));
  CHECK(bench.latency(1) == kReadLatency + kMiss);
  CHECK(bench.occupancy(3) == from_l2(4096));
  CHECK(bench.latency(3) == kReadLatency);

  bench.run_again(read_twice);
  CHECK(bench.latency(1) == kReadLatency);

  const std::byte* start = bench.device().memory().global().pointer_to(Bench::gm(0));
  bench.device().host_view(start, Bytes{1024}, AccessKind::Write, "the test");
  bench.run_again(read_twice);
  CHECK(bench.occupancy(1) == from_memory(1024));
}

TEST_CASE("L2 keeps what fits in it, and nothing of a longer round") {
  const int64_t lines = GENERATE(8, 9);
  Bench bench = with_slow_memory({fmt::format("l2.bytes={}", 8 * kLine)});
  bench.run([&] { one_by_one({read_rows(0, lines * kLine), read_rows(0, lines * kLine)}); });
  CHECK(bench.occupancy(3) == (lines == 8 ? from_l2(lines * kLine) : from_memory(lines * kLine)));
}

TEST_CASE("a miss fetches the whole of its aligned piece") {
  const int64_t fill = GENERATE(128, 256, 512);
  Bench bench = with_slow_memory({fmt::format("l2.fill_bytes={}", fill)});
  bench.run([&] { one_by_one({read_rows(0, 64, 4, 1024), read_rows(fill - 64, 64, 4, 1024)}); });
  CHECK(bench.occupancy(1) == from_memory(4 * fill));
  CHECK(bench.latency(3) == kReadLatency);
}

TEST_CASE("a write stays in L2 until a fill evicts it, which pays for it") {
  Bench bench = with_slow_memory({"l2.bytes=4096", "gm.write_cost=1.5"});
  bench.run([] { one_by_one({write_bytes(0, 4096), read_rows(0, 4096), read_rows(8192, 4096)}); });
  CHECK(bench.occupancy(1) == from_l2(4096));
  CHECK(bench.occupancy(3) == from_l2(4096));
  CHECK(bench.occupancy(5) == from_memory(4096 + 4096 * 3 / 2));
}

TEST_CASE("a write gets new lines after the fills in flight") {
  Bench bench = with_slow_memory();
  bench.run([] { issue({read_rows(0, 8192), write_bytes(16384, 64)}); });
  CHECK(bench.latency(2) == kWriteLatency + from_memory(8192) - kIssue);
}

TEST_CASE("what bypasses L2 is not kept") {
  Bench bench = with_slow_memory({"gm.write_cost=2"});
  bench.run([] {
    one_by_one({past_l2(read_rows(0, 4096)), read_rows(0, 4096), past_l2(read_rows(8192, 128, 4, 1024)),
                past_l2(write_bytes(16384, 4096))});
  });
  CHECK(bench.occupancy(3) == from_memory(4096));
  CHECK(bench.occupancy(5) == from_memory(4 * 128));
  CHECK(bench.occupancy(7) == from_memory(2 * 4096));
}

TEST_CASE("short bursts go no faster than the requests in flight come back") {
  constexpr int64_t kInFlight = 10;
  constexpr int64_t kRows = 100;
  Bench bench({fmt::format("gm_read.requests_in_flight={}", kInFlight)});
  bench.run([] { issue({read_rows(0, 64, kRows, 1024), read_rows(64, 64, kRows, 1024)}); });
  // The first window leaves a request a cycle, and each round takes a latency.
  CHECK(bench.of(1).end - bench.of(1).start == kReadLatency * (kRows / kInFlight) + Cycles{kInFlight});
  CHECK(bench.of(2).end - bench.of(1).end == kReadLatency * (kRows / kInFlight));
}

TEST_CASE("a load pays for its setup once, and not in each round of requests") {
  constexpr int64_t kInFlight = 10;
  constexpr int64_t kRows = 100;
  constexpr Cycles kSetup{70};
  Bench bench({fmt::format("gm_read.requests_in_flight={}", kInFlight),
               fmt::format("gm_read.setup_cycles={}", kSetup.count)});
  bench.run([] { issue({read_rows(0, 64, kRows, 1024), read_rows(64, 64, kRows, 1024)}); });
  CHECK(bench.latency(1) == kReadLatency);
  CHECK(bench.of(2).end - bench.of(1).end == (kReadLatency - kSetup) * (kRows / kInFlight));
}

constexpr Cycles kTurn{40};
constexpr int64_t kWindow = 32;

// GM whose only limits are the turns at a line, and the reads that a pipe has in flight.
Bench with_turns(std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.begin(),
                   {fmt::format("l2.turn_cycles={}", kTurn.count), "l2.gigabytes_per_second=0",
                    "gm.gigabytes_per_second=1e9", fmt::format("gm_read.requests_in_flight={}", kWindow)});
  return Bench(overrides);
}

// Runs the kernel when L2 holds the first 64 KiB of GM.
void run_warm(Bench& bench, const std::function<void()>& kernel, int64_t blocks = 1) {
  bench.run([] { one_by_one({read_rows(0, 65536)}); });
  bench.run_again(kernel, blocks);
}

TEST_CASE("cores take turns at one line, but not at different lines") {
  const bool same = GENERATE(false, true);
  const bool writes = GENERATE(false, true);
  Bench bench = with_turns();
  const auto kernel = [&] {
    const int64_t at = port().role().block * (same ? 64 : kLine);
    port().issue(writes ? write_bytes(at, 64) : read_rows(at, 64));
  };
  run_warm(bench, kernel, 4);
  CHECK(bench.of(1, 1).end == kIssue + Cycles{1} + (writes ? kWriteLatency : kReadLatency));
  CHECK(bench.of(1, 5).end - bench.of(1, 1).end == kTurn * (same ? 3 : 0));
}

TEST_CASE("a core that follows another over many lines falls behind by one turn in all") {
  Bench bench = with_turns();
  run_warm(
      bench, [] { port().issue(read_rows(0, 128 * kLine)); }, 2);
  CHECK(bench.occupancy(1, 1) == from_l2(128 * kLine));
  CHECK(bench.occupancy(1, 2) == from_l2(128 * kLine) + kTurn);
  CHECK(bench.latency(1, 2) == kReadLatency);
}

TEST_CASE("a shared line that is read in several pieces takes a turn for each") {
  Bench bench = with_turns();
  run_warm(
      bench, [] { port().issue(read_rows(0, 256 + 128 + 64)); }, 2);
  CHECK(bench.of(1, 2).end - bench.of(1, 1).end == kTurn * 3);
}

TEST_CASE("a transfer's own short bursts take turns at their line, and hold their place in the window") {
  constexpr int64_t kRows = 4 * kWindow;
  const int64_t pitch = GENERATE(32, 64, 128, 512);
  Bench bench = with_turns();
  run_warm(bench, [&] { port().issue(read_rows(0, 32, kRows, pitch)); });
  const Cycles round = kReadLatency + kTurn * (kLine / pitch - 1);
  // The first window leaves a request a cycle.
  CHECK(bench.of(1).end - bench.of(1).start == round * (kRows / kWindow) + Cycles{kWindow});
}

Transfer write_rows(int64_t length, int64_t rows, int64_t pitch) {
  return {.dst = Bench::gm(0), .src = ub(0), .burst = {length}, .bursts = rows, .dst_stride = {pitch}};
}

TEST_CASE("stores in order take their turns at one line before they go on to the next") {
  constexpr int64_t kLines = 8;
  constexpr int64_t kRowsInLine = kLine / 64;
  const auto time_of = [](bool in_order, int64_t pitch) {
    Bench bench = with_turns({fmt::format("gm_write.in_order={}", in_order)});
    run_warm(bench, [&] { port().issue(write_rows(64, kLines * kRowsInLine, pitch)); });
    return bench.of(1).end - bench.of(1).start;
  };
  const Cycles at_one_line = kTurn * (kRowsInLine - 1);
  CHECK(time_of(true, 64) == at_one_line * kLines + kWriteLatency);
  CHECK(time_of(false, 64) == from_l2(kLines * kLine) + at_one_line + kWriteLatency);
  CHECK(time_of(true, kLine) == from_l2(kLines * kLine) + kWriteLatency);
}

TEST_CASE("a store in order that waits for its line holds up the next, which is to another line") {
  const bool in_order = GENERATE(false, true);
  Bench bench = with_turns({fmt::format("gm_write.in_order={}", in_order)});
  run_warm(bench, [] { issue({write_bytes(0, 64), write_bytes(64, 64), write_bytes(kLine, 64)}); });
  CHECK(bench.of(3).start - bench.of(1).start == (in_order ? kTurn + Cycles{1} : kIssue * 2));
}

TEST_CASE("bursts under a block that lie back to back travel as one") {
  constexpr int64_t kRows = kLine / 16;
  const int64_t length = GENERATE(15, 16);
  Bench bench = with_turns();
  run_warm(bench, [&] { port().issue(read_rows(0, length, kRows, 16)); });
  CHECK(bench.latency(1) == kReadLatency + kTurn * (length == 16 ? 0 : kRows - 1));
}

TEST_CASE("one miss in each window holds up all its requests, so misaligned rows cost a request a piece") {
  constexpr int64_t kRows = 2 * kWindow;
  const auto [start, pieces] = GENERATE(std::pair(0, 1), std::pair(128, 3), std::pair(2, 4));
  Bench bench = with_turns({fmt::format("gm.miss_latency_cycles={}", kMiss.count)});
  const auto rows = [&, first = start](int64_t from) {
    return read_rows(first + from, kLine, kRows, 4 * kLine);
  };
  bench.run([&] { issue({rows(0), rows(2 * kLine)}); });
  CHECK(bench.of(2).end - bench.of(1).end == (kReadLatency + kMiss) * (kRows * pieces / kWindow));
}

TEST_CASE("a misaligned burst that misses fetches the line it shares with its neighbour again") {
  const int64_t refetches = GENERATE(0, 1);
  Bench bench = with_slow_memory({fmt::format("gm.straddle_refetch={}", refetches)});
  bench.run([] { one_by_one({read_rows(2, kLine), read_rows(2 + kLine, kLine)}); });
  CHECK(bench.occupancy(1) == from_memory(2 * kLine));
  CHECK(bench.occupancy(3) == from_memory((1 + refetches) * kLine));
}

TEST_CASE("HBM loses time for each line that two cores read from it at once") {
  const bool same = GENERATE(false, true);
  Bench bench = with_slow_memory({"gm.same_line_cycles=5", "l2.turn_cycles=1"});
  bench.run([&] { port().issue(past_l2(read_rows(same ? 0 : port().role().block * 8192, 8 * kLine))); }, 2);
  CHECK(bench.occupancy(1, 2) >= from_memory(2 * 8 * kLine) + Cycles{same ? 8 * 5 : 0});
  CHECK((same || bench.occupancy(1, 2) == from_memory(2 * 8 * kLine)));
}

TEST_CASE("a read past L2 holds its share of the line until HBM answers") {
  const int64_t fill = GENERATE(256, 512);
  Bench bench = with_turns(
      {fmt::format("gm.miss_latency_cycles={}", kMiss.count), fmt::format("l2.fill_bytes={}", fill)});
  bench.run([] { port().issue(past_l2(read_rows(0, 64))); }, 2);
  CHECK(bench.of(1, 2).end - bench.of(1, 1).end == Cycles{kMiss.count * fill / kLine});
}

TEST_CASE("a load into L1 has a window of its own") {
  constexpr int64_t kRows = 100;
  Bench bench = with_turns({"cube.read_requests_in_flight=5"});
  const auto into_l1 = [](int64_t from) {
    Transfer rows = read_rows(from, 64, kRows, 2 * kLine);
    rows.dst.space = Space::L1;
    return rows;
  };
  bench.run([&] { issue({into_l1(0), into_l1(kLine)}); }, 1, KernelKind::Cube);
  CHECK(bench.of(2, 0).end - bench.of(1, 0).end == kReadLatency * (kRows / 5));
}

TEST_CASE("misses in the data caches of several cores take turns at one line") {
  const bool is_warm = GENERATE(false, true);
  Bench bench = with_turns({fmt::format("gm.miss_latency_cycles={}", kMiss.count)});
  const auto kernel = [] { read_byte(Bench::gm(64 * port().role().block)); };
  is_warm ? run_warm(bench, kernel, 4) : bench.run(kernel, 4);
  CHECK(bench.end.cycles == kAccess + kCacheMiss + (is_warm ? Cycles{} : kMiss) + kTurn * 3);
}

TEST_CASE("a hit on a line that is still on its way waits for it") {
  Bench bench({fmt::format("gm.miss_latency_cycles={}", kMiss.count)});
  bench.run([] { port().issue(read_rows(0, kLine)); }, 2);
  CHECK(bench.latency(1) == kReadLatency + kMiss);
  CHECK(bench.of(1, 2).end == bench.of(1, 1).end);
}

TEST_CASE("a core that shares a cold piece gets it no sooner than the memory chips deliver it") {
  Bench bench = with_slow_memory();
  bench.run([] { port().issue(read_rows(port().role().block % 3 * 8192, 8192)); }, 4);
  CHECK(bench.of(1, 5).end >= from_memory(3 * 8192));
}

TEST_CASE("atomics take longer than writes, and those on one line take turns") {
  Bench bench({"gm.atomic_latency_cycles=40", fmt::format("l2.turn_cycles={}", kTurn.count)});
  const auto kernel = [] {
    Transfer add = write_bytes(0, 64);
    add.atomic = {AtomicOp::Add, DType::Int32};
    port().issue(add);
  };
  run_warm(bench, kernel, 3);
  CHECK(bench.latency(1) == kWriteLatency + Cycles{40});
  CHECK(bench.of(1, 4).end - bench.of(1, 2).end == kTurn);
}

TEST_CASE("a miss in the data cache costs more if L2 misses too") {
  Bench bench = with_slow_memory();
  bench.run([] {
    read_byte(Bench::gm(0));
    read_byte(Bench::gm(64));
  });
  CHECK(bench.end.cycles == (kAccess + kCacheMiss) * 2 + kMiss);
}

constexpr Flag kArrived{Pipe::Mte2, Pipe::Mte1, 0};
constexpr Cycles kCutting{64 * 32 / 16};
const Transfer kReadOfL1{
    .dst = {.space = Space::BiasTable}, .src = {.space = Space::L1, .offset = 65536}, .burst = {512}};

Bench with_slow_cutting(bool in_step = false) {
  return Bench({"cube.nd_to_nz_bytes_per_cycle=16", "cube.shared_l1_write_slowdown=2"}, {}, in_step);
}

NdToNz cut_into_l1() {
  return {.dst = {.space = Space::L1},
          .src = Bench::gm(0),
          .matrices = {.count = 1},
          .rows = {64, {32}, {32}},
          .columns = 16,
          .element = {2},
          .src_column = {2}};
}

// Rows of `length` bytes that start `pitch` apart.
NdToNz cut_rows(int64_t from, int64_t length, int64_t rows, int64_t pitch) {
  NdToNz copy = cut_into_l1();
  copy.src = Bench::gm(from);
  copy.rows = {.count = rows, .dst = blocks(1), .src = {pitch}};
  copy.columns = length / 2;
  copy.dst_column = blocks(rows);
  return copy;
}

TEST_CASE("each line that a row touches takes a slot in the buffer of ND to NZ, at most as long as the row") {
  constexpr int64_t kRows = 32;
  constexpr int64_t kBufferLines = 2;
  // In lines of the buffer, twice over, so that the 256-byte row's share is whole.
  const auto [start, length, halves] =
      GENERATE(table<int64_t, int64_t, int64_t>({{0, 512, 2}, {0, 256, 1}, {256, 512, 4}, {0, 640, 4}}));
  Bench bench({fmt::format("cube.nd_to_nz_lines_in_flight={}", kBufferLines)});
  const auto rows = [&, first = start, size = length](int64_t from) {
    return cut_rows(first + from, size, kRows, 4 * kLine);
  };
  bench.run([&] { issue({rows(0), rows(2 * kLine)}); }, 1, KernelKind::Cube);
  CHECK(bench.of(2, 0).end - bench.of(1, 0).end == kReadLatency * (kRows * halves / 2 / kBufferLines));
}

TEST_CASE("a matrix that is already in fractals needs no such buffer") {
  Bench bench({"cube.nd_to_nz_lines_in_flight=1",
               fmt::format("route.gm_to_l1.bytes_per_cycle={}", kCoreBytesPerCycle)});
  const auto load = [] {
    Transfer fractals = read_rows(0, 32 * kLine);
    fractals.dst.space = Space::L1;
    port().issue(fractals);
  };
  bench.run(load, 1, KernelKind::Cube);
  CHECK(bench.occupancy(1, 0) == from_l2(32 * kLine));
}

TEST_CASE("ND to NZ takes a least time for each row, unless the rows have no gaps") {
  constexpr int64_t kRows = 64;
  const int64_t pitch = GENERATE(64, 1024);
  Bench bench({"cube.nd_to_nz_row_cycles=5", "cube.nd_to_nz_bytes_per_cycle=32"});
  bench.run([&] { port().issue(cut_rows(0, 64, kRows, pitch)); }, 1, KernelKind::Cube);
  CHECK(bench.occupancy(1, 0) == Cycles{kRows * (pitch == 64 ? 64 / 32 : 5)});
}

TEST_CASE("cutting into fractals has its own rate, which falls only if MTE1 can read meanwhile") {
  const bool waits = GENERATE(false, true);
  Bench bench = with_slow_cutting();
  bench.run(
      [&] {
        waits ? issue({WaitFlag{kArrived}, kReadOfL1, cut_into_l1(), SetFlag{kArrived}})
              : issue({SetFlag{kArrived}, kReadOfL1, cut_into_l1(), WaitFlag{kArrived}});
      },
      1, KernelKind::Cube);
  CHECK(bench.occupancy(3, 0) == kCutting * (waits ? 1 : 2));
}

TEST_CASE(
    "MTE1 cannot read meanwhile if it waits for one flag twice, and the second set follows the cutting") {
  Bench bench = with_slow_cutting(/*in_step=*/GENERATE(false, true));
  bench.run(
      [] {
        constexpr Flag kLate{Pipe::Cube, Pipe::Mte1, 0};
        issue({WaitFlag{kLate}, cut_into_l1(), SetFlag{kArrived}, WaitFlag{kArrived}, cut_into_l1(),
               SetFlag{kArrived}, WaitFlag{kArrived}, kReadOfL1});
        port().charge(Cycles{1000});
        port().issue(SetFlag{kLate});
      },
      1, KernelKind::Cube);
  CHECK(bench.occupancy(5, 0) == kCutting);
}

TEST_CASE("MTE1 is slower while MTE2 writes to L1") {
  const bool together = GENERATE(false, true);
  Bench bench({"cube.shared_l1_read_slowdown=2", "route.l1_to_table.bytes_per_cycle=8"});
  bench.run(
      [&] {
        port().issue(Transfer{.dst = {.space = Space::L1}, .src = Bench::gm(0), .burst = {32768}});
        if (!together) port().issue(Barrier{});
        port().issue(Transfer{.dst = {.space = Space::BiasTable},
                              .src = {.space = Space::L1, .offset = 65536},
                              .burst = {512}});
      },
      1, KernelKind::Cube);
  CHECK(bench.occupancy(together ? 2 : 3, 0) == Cycles{512 / 8} * (together ? 2 : 1));
}

}  // namespace
}  // namespace aicsim::test
