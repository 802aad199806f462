#include "analysis/summary/critical_path.h"

#include <random>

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
  CriticalPath ordered{device().product(), CriticalPath::Keep::Order};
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

TEST_CASE("merging segments bounds the critical path's memory, and changes none of its totals") {
  PathBench bench;
  CriticalPath merged(bench.device().product());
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
