#include "analysis/summary/summarizer.h"

#include <algorithm>

#include "support/catch.h"
#include "support/event_script.h"

namespace aicsim::test {
namespace {

struct Summarized : EventScript {
  Summarized() {
    observers = {&summarizer};
    begin_launch();
  }

  [[nodiscard]] PipeUsage usage(Pipe pipe) const {
    const std::vector<PipeUsage>& pipes = launches.back().cores.front().pipes;
    return *std::ranges::find(pipes, pipe, &PipeUsage::pipe);
  }

  std::vector<LaunchSummary> launches;
  Summarizer summarizer{product, sites,
                        [this](LaunchSummary launch) { launches.push_back(std::move(launch)); }};
};

TEST_CASE_METHOD(Summarized, "a pipe is busy while occupied and active while anything is in flight") {
  begin_block(1, 0);
  work(at(1, Pipe::Scalar, 1), 0, 10);
  execute(at(1, Pipe::Scalar, 1), 10, 11, 11);
  execute(at(1, Pipe::Mte2, 2), 10, 20, 50);
  execute(at(1, Pipe::Mte2, 2), 20, 30, 60);
  stall(at(1, Pipe::Mte2, 3), StallCause::PipeBarrier, 30, 60, at(1, Pipe::Mte2, 2));
  execute(at(1, Pipe::Mte2, 4), 80, 85, 100);
  end_block(1, 100);
  end_launch(100, 1.5);

  CHECK(usage(Pipe::Mte2) ==
        PipeUsage{.pipe = Pipe::Mte2, .busy = {25}, .stalled = {30}, .idle = {45}, .active = {50 + 20}});
  CHECK(usage(Pipe::Scalar) == PipeUsage{.pipe = Pipe::Scalar, .busy = {11}, .idle = {89}, .active = {11}});
  CHECK(launches.back().instructions == 4);
  CHECK(launches.back().task_us == 1.5);
}

TEST_CASE_METHOD(Summarized, "a core counts from its first block to its last, and lists its own pipes") {
  begin_block(5, 7);
  end_block(5, 20);
  begin_block(5, 25);
  end_block(5, 47);
  end_launch(47, 1);

  const CoreSummary idle_vector_core{.name = "core1.veccore1",
                                     .cycles = {40},
                                     .pipes = {{.pipe = Pipe::Scalar, .idle = {40}},
                                               {.pipe = Pipe::Vector, .idle = {40}},
                                               {.pipe = Pipe::Mte2, .idle = {40}},
                                               {.pipe = Pipe::Mte3, .idle = {40}}}};
  CHECK(launches.back().cores == std::vector{idle_vector_core});
}

TEST_CASE_METHOD(Summarized, "stalls merge by line across sites and cores, and the costliest comes first") {
  const InstrRef set = at(1, Pipe::Mte2, 5);
  stall(at(1, Pipe::Vector, 9), StallCause::WaitFlag, 0, 10, set);
  stall(at(2, Pipe::Vector, 9, /*caller=*/77), StallCause::WaitFlag, 0, 20, set);
  stall(at(1, Pipe::Vector, 9), StallCause::WaitFlag, 10, 14, at(1, Pipe::Mte2, 6));
  stall(at(1, Pipe::Vector, 9), StallCause::AutoSync, 20, 22, set);
  stall(at(1, Pipe::Vector, 9), StallCause::WaitFlag, 30, 100, std::nullopt);
  end_launch(100, 1);

  const PipeLine waiter{Pipe::Vector, {"k.asc", 9}};
  const auto load = [](int line) { return PipeLine{Pipe::Mte2, {"k.asc", line}}; };
  CHECK(launches.back().stalls == std::vector<StallTotal>{{StallCause::WaitFlag, waiter, {}, {70}, 1},
                                                          {StallCause::WaitFlag, waiter, load(5), {30}, 2},
                                                          {StallCause::WaitFlag, waiter, load(6), {4}, 1},
                                                          {StallCause::AutoSync, waiter, load(5), {2}, 1}});
}

TEST_CASE("a calling line is credited with the path under it, once however deep it recurses") {
  EventScript script;
  SiteTable sites([](const CallStack& stack) {
    std::vector<SourceLine> lines;
    for (const uintptr_t line : stack) {
      if (line != 0) lines.push_back({"k.asc", static_cast<int>(line)});
    }
    return lines;
  });
  LaunchSummary launch;
  Summarizer summarizer(script.product, sites, [&](LaunchSummary summary) { launch = std::move(summary); });
  script.observers = {&summarizer};
  const auto under = [&](const CallStack& stack) {
    return InstrRef{CoreId{1}, Pipe::Scalar, sites.intern(stack)};
  };
  script.begin_launch();
  script.begin_block(1, 0);
  script.work(under({1, 20, 30}), 0, 10);
  script.work(under({1, 21, 21, 30}), 10, 50);
  script.work(under({30}), 50, 55);
  script.end_block(1, 55);
  script.end_launch(55, 1);
  CHECK(launch.path_calls ==
        std::vector<PathCall>{{{"k.asc", 30}, {10 + 40}}, {{"k.asc", 21}, {40}}, {{"k.asc", 20}, {10}}});
}

TEST_CASE_METHOD(Summarized, "a launch inherits nothing from the one before") {
  for (int launch = 0; launch < 2; ++launch) {
    if (launch > 0) begin_launch();
    begin_block(1, 0);
    execute(at(1, Pipe::Vector, 2), 0, 4, 9);
    stall(at(1, Pipe::Vector, 3), StallCause::AutoSync, 4, 9, at(1, Pipe::Vector, 2));
    end_block(1, 9);
    end_launch(9, 1);
  }
  REQUIRE(launches.size() == 2);
  CHECK(launches[0] == launches[1]);
}

}  // namespace
}  // namespace aicsim::test
