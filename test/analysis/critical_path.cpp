#include "analysis/summary/critical_path.h"

#include <random>

#include "analysis/summary/pipe_totals.h"
#include "analysis/summary/summarizer.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr Flag kPathLoaded{Pipe::Mte2, Pipe::Vector};
constexpr Flag kPathComputed{Pipe::Vector, Pipe::Mte3};

struct PathBench : Bench {
  explicit PathBench(std::vector<std::string> overrides = {}) : Bench(std::move(overrides)) {
    device().attach(summarizer);
    device().attach(ordered);
  }

  // Sites are unknown here, so the path has one entry for each pipe.
  [[nodiscard]] PathTotal on(Pipe pipe) const {
    const auto found =
        std::ranges::find(launch.critical_path, pipe, [](const PathTotal& each) { return each.place.pipe; });
    return found != launch.critical_path.end() ? *found : PathTotal{};
  }
  [[nodiscard]] Cycles work_on(Pipe pipe) const { return on(pipe).cycles - on(pipe).latency; }
  [[nodiscard]] const StallTotal& stall_of(Pipe pipe) const {
    return *std::ranges::find(launch.stalls, pipe, [](const StallTotal& each) { return each.waiter.pipe; });
  }

  LaunchSummary launch;
  Summarizer summarizer{device().product(), device().sites(),
                        [this](LaunchSummary summary) { launch = std::move(summary); }};
  CriticalPath ordered{device().product(), device().sites(), CriticalPath::Keep::Order};
};

TEST_CASE("the critical path follows flags from pipe to pipe") {
  PathBench bench;
  bench.run([] {
    issue({Bench::load(300), SetFlag{kPathLoaded}, WaitFlag{kPathLoaded}, vector_copy(32768, 0, 40),
           SetFlag{kPathComputed}, WaitFlag{kPathComputed}, Bench::store(100, 65536, 32768)});
  });
  CHECK(bench.on(Pipe::Scalar).cycles == kIssue);
  CHECK(bench.work_on(Pipe::Mte2) == Cycles{300});
  CHECK(bench.on(Pipe::Mte2).latency == kReadLatency);
  CHECK(bench.work_on(Pipe::Vector) == bench.occupancy(4));
  CHECK(bench.on(Pipe::Vector).latency == kFlagLatency + Cycles{1} + kVectorLatency);
  CHECK(bench.on(Pipe::Mte3).cycles == kFlagLatency + Cycles{1 + 100} + kWriteLatency);
  // The two waits overlap, and no cycle counts twice.
  REQUIRE(bench.launch.stalls.size() == 2);
  CHECK(bench.launch.stalls[0].critical + bench.launch.stalls[1].critical ==
        bench.of(6).start - bench.of(3).issued);
  CHECK(bench.launch.traffic->gm_read == Bytes{300 * kCoreBytesPerCycle});
  CHECK(bench.launch.traffic->gm_written == Bytes{100 * kCoreBytesPerCycle});
  CHECK(bench.launch.traffic->l2_missed >= Bytes{300 * kCoreBytesPerCycle});
}

TEST_CASE("a stall is hidden when other work outlasts it, and critical when none does") {
  const int64_t load_cycles = GENERATE(10, 1000);
  PathBench bench;
  bench.run([&] {
    issue({Bench::load(load_cycles), Bench::store(50, 131072, 131072), Barrier{Pipe::Mte3},
           Bench::store(50, 131072, 131072)});
  });
  const StallTotal& barrier = bench.stall_of(Pipe::Mte3);
  CHECK(barrier.cycles == kWriteLatency);
  CHECK(barrier.critical == (load_cycles == 10 ? kWriteLatency : Cycles{}));
}

TEST_CASE("a full queue leads the critical path back to the pipe that is behind") {
  PathBench bench;
  bench.run([] {
    for (int i = 0; i < 20; ++i) port().issue(Bench::load(50));
    port().issue(vector_copy(65536, 131072, 1));
    port().charge(Cycles{5000});
  });
  // The last load finds room when the one a queue's depth before it starts.
  CHECK(bench.work_on(Pipe::Mte2) == Cycles{50} * (19 - kQueueDepth));
}

TEST_CASE("the critical path crosses to the core that the others wait for") {
  constexpr CrossCoreFlag kMet{CrossCoreScope::AllOfKind, 3};
  PathBench bench;
  bench.run(
      [&] {
        const int64_t block = port().role().block;
        issue({Bench::load(block == 2 ? 500 : 1), CrossCoreSet{kMet, Pipe::Mte2}, CrossCoreWait{kMet}});
        if (block == 0) port().issue(Bench::store(200, 65536));
      },
      3);
  const std::vector<PathInterval> steps = bench.ordered.intervals();
  CHECK(steps.front().core == bench.begun[2].core);
  CHECK(steps.back().core == bench.begun[0].core);
  CHECK(bench.work_on(Pipe::Mte2) == Cycles{500});
  CHECK(bench.work_on(Pipe::Mte3) == Cycles{200});
}

// Waits as the software SyncAll does, until the first byte of GM is not 0.
void poll_for_flag() {
  constexpr Flag kFetched{Pipe::Mte2, Pipe::Scalar};
  do {
    issue({Transfer{.dst = ub(0), .src = Bench::gm(0), .burst = Bytes{32}, .is_poll = true},
           SetFlag{kFetched}, WaitFlag{kFetched}});
  } while (read_byte(ub(0)) == 0);
}

TEST_CASE("the critical path crosses a poll, unless the flag was there at the first look") {
  const bool waits = GENERATE(true, false);
  const bool is_scalar_store = GENERATE(true, false);
  constexpr int64_t kLoad = 3000;
  PathBench bench;
  bench.run(
      [&] {
        if (port().role().block == 0) {
          if (!waits) port().charge(Cycles{2 * kLoad});
          poll_for_flag();
          port().issue(Bench::store(200, 65536));
          return;
        }
        issue({Bench::load(kLoad, 1024, 131072), Barrier{}});
        write_byte(is_scalar_store ? Bench::gm(0) : ub(0), 1);
        if (!is_scalar_store) port().issue(Bench::store(1));
      },
      2);
  const std::vector<PathInterval> steps = bench.ordered.intervals();
  CHECK(steps.front().core == bench.begun[waits ? 1 : 0].core);
  CHECK(steps.back().core == bench.begun[0].core);
  CHECK(steps.back().to == bench.end.cycles);
  // The producer's load is the only work of MTE2 on the path, or else the one poll is.
  CHECK(bench.work_on(Pipe::Mte2) == bench.occupancy(1, static_cast<int>(steps.front().core)));
  CHECK((bench.work_on(Pipe::Mte2) >= Cycles{kLoad}) == waits);
}

TEST_CASE("the critical path does not cross between two waits for one flag that have work between them") {
  PathBench bench;
  bench.run(
      [&] {
        if (port().role().block == 0) {
          port().charge(Cycles{500});
          poll_for_flag();
          issue({Bench::load(1000, 1024, 131072), Barrier{}});
          poll_for_flag();
          return;
        }
        write_byte(Bench::gm(0), 1);
        port().charge(Cycles{1000});
        write_byte(Bench::gm(0), 2);
      },
      2);
  for (const PathInterval& step : bench.ordered.intervals()) CHECK(step.core == bench.begun[0].core);
}

PipeTotals pipes_of(const LaunchSummary& launch) {
  PipeTotals pipes;
  pipes.add(launch);
  return pipes;
}

TEST_CASE("idle cores change no pipe's share") {
  const auto shares_with = [](int64_t blocks) {
    PathBench bench;
    bench.run(
        [] {
          port().charge(Cycles{100});
          if (port().role().block == 0) port().issue(Bench::load(900));
        },
        blocks);
    CHECK(std::ranges::count(bench.launch.cores, true, &CoreSummary::is_idle) == blocks - 1);
    std::vector<double> shares;
    for (const PipeRow& row : pipes_of(bench.launch).rows()) shares.push_back(row.busy_share());
    return shares;
  };
  constexpr double kCycles = 100 + kIssue.count + 900 + kReadLatency.count;
  CHECK(shares_with(1) == std::vector{(100 + kIssue.count) / kCycles, 900 / kCycles});
  CHECK(shares_with(4) == shares_with(1));
}

TEST_CASE("a core that only computes is not idle if it does the most") {
  PathBench bench;
  bench.run([] { port().role().block == 0 ? port().issue(Bench::load(1)) : port().charge(Cycles{5000}); }, 2);
  CHECK(std::ranges::none_of(bench.launch.cores, &CoreSummary::is_idle));
}

TEST_CASE(
    "cube and vector cores have their own rows, and the verdict quotes the row that bounds the launch") {
  PathBench bench;
  bench.run(
      [] {
        const bool is_cube = port().role().kind == CoreKind::Cube;
        port().charge(Cycles{is_cube ? 80'000 : 10'000});
      },
      1, KernelKind::Mix);
  const PipeTotals pipes = pipes_of(bench.launch);
  const std::vector<PipeRow> rows = pipes.rows();
  REQUIRE(rows.size() == 2);
  CHECK(pipes.name_of(rows[0]) == "cube SCALAR");
  CHECK(pipes.name_of(rows[1]) == "vector SCALAR");
  CHECK(rows[0].busy == Cycles{80'000});
  CHECK(rows[1].busy == Cycles{2 * 10'000});
  CHECK(rows[0].on_path == Cycles{80'000});
  CHECK(rows[1].on_path == Cycles{});
  CHECK_THAT(bench.launch.verdict->text, contains("cube SCALAR, which is busy 100.0% of the time"));
}

TEST_CASE("merging segments bounds the critical path's memory, and changes none of its totals") {
  PathBench bench;
  CriticalPath merged(bench.device().product(), bench.device().sites());
  bench.device().attach(merged);
  bench.run(
      [] {
        std::minstd_rand random(static_cast<unsigned>(port().role().block) + 1);
        for (int i = 0; i < 8000; ++i) {
          const auto cycles = static_cast<int64_t>(1 + random() % 16);
          switch (random() % 7) {
            case 0: issue({SetFlag{kPathLoaded}, WaitFlag{kPathLoaded}}); break;
            case 1: issue({SetFlag{kPathComputed}, WaitFlag{kPathComputed}}); break;
            case 2: port().issue(cycles == 1 ? Barrier{} : Barrier{Pipe::Mte3}); break;
            case 3: port().issue(vector_copy(8192, 0, cycles)); break;
            case 4: port().issue(Bench::store(cycles, 65536, 8192)); break;
            case 5: cycles == 1 ? write_byte(ub(0), 1) : port().charge(Cycles{cycles}); break;
            default: port().issue(Bench::load(cycles));
          }
        }
      },
      6);

  PerPipe<Cycles> in_order{};
  Cycles at;
  bool is_tiled = true;
  for (const PathInterval& step : bench.ordered.intervals()) {
    is_tiled = is_tiled && step.from == at && step.to > at;
    in_order[step.pipe] += step.to - step.from;
    at = step.to;
  }
  CHECK(is_tiled);
  CHECK(at == bench.end.cycles);
  for (const Pipe pipe : kPipes) CHECK(bench.on(pipe).cycles == in_order[pipe]);
  CHECK(std::ranges::none_of(bench.ordered.segments(), [](const PathSegment& step) {
    return step.work.count < 0 || step.latency.count < 0 || step.latency > kReadLatency + Cycles{1};
  }));
  CHECK(merged.segments_in_memory() < static_cast<size_t>(bench.launch.instructions) / 2);
}

TEST_CASE("the verdict names what bounds a launch") {
  const auto loads = [](int64_t count, bool with_barriers = false) {
    for (int64_t i = 0; i < count; ++i) {
      port().issue(Bench::load(with_barriers ? 10 : 1000, 0, with_barriers ? 0 : i % 16 * 65536));
      if (with_barriers) port().issue(Barrier{Pipe::Mte2});
    }
  };
  struct Case {
    Bound bound;
    int64_t blocks;
    std::function<void()> kernel;
    std::vector<std::string> figures;
  };
  const Case cases[] = {
      {Bound::Pipe, 1, [&] { loads(30); }},
      {Bound::L2Bandwidth, 4, [&] { loads(30); }},
      {Bound::GmBandwidth, 1, [&] { loads(16); }, {"gm.gigabytes_per_second=16"}},
      {Bound::Scalar, 1, [] { port().charge(Cycles{50'000}); }},
      {Bound::Synchronisation, 1, [&] { loads(300, true); }},
      {Bound::Imbalance, 4, [&] { loads(port().role().block == 1 ? 30 : 1); }},
      {Bound::LaunchOverhead, 1, [&] { loads(1, true); }},
  };
  for (const Case& each : cases) {
    PathBench bench(each.figures);
    bench.run(each.kernel, each.blocks);
    const Verdict& verdict = bench.launch.verdict.value();
    INFO(verdict.text);
    CHECK(kBoundNames[verdict.bound] == kBoundNames[each.bound]);
    if (each.bound == Bound::Pipe)
      CHECK(verdict.share == 30'000.0 / static_cast<double>(bench.end.cycles.count));
  }
}

}  // namespace
}  // namespace aicsim::test
