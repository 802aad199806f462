// Runs of scalar accesses exist only for speed, so a launch in which an observer forbids them is the
// reference.
#include <random>
#include <set>

#include "analysis/checks.h"
#include "analysis/summary/summarizer.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr int64_t kLoadedBytes = 8192;  // of UB, which is undefined past them

struct LoopOutcome {
  LaunchSummary summary;
  std::set<std::string> findings;
  uint64_t checksum = 0;  // of all that was loaded
  int64_t heard_alone = 0;
};

class AccessCounter final : public Observer {
 public:
  AccessCounter(int64_t& count, bool allows_runs) : count_(count), allows_runs_(allows_runs) {}

 private:
  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  void on_scalar_access(const ScalarAccess& /*access*/) override { ++count_; }
  void on_scalar_run(const ScalarAccess& /*accesses*/) override {}
  bool accepts_run(const ScalarAccess& /*accesses*/) override { return allows_runs_; }

  int64_t& count_;
  bool allows_runs_;
};

// Loops of a load and a store, each at its own step, between instructions that are not always ordered with
// them.
void run_loops(unsigned seed, SiteTable& sites, uint64_t& checksum) {
  std::mt19937 random(seed);
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  const auto at_line = [&](uintptr_t line) { port().act_for(sites.intern({line})); };
  issue({Bench::load(kLoadedBytes / kCoreBytesPerCycle), Barrier{}});
  for (uintptr_t loop = 0; loop < 12; ++loop) {
    constexpr std::array<int64_t, 5> kSteps{2, 2, 32, -4, 0};
    const std::array steps{kSteps.at(below(5)), kSteps.at(below(5))};
    const std::array starts{2048 + 2 * below(3000), 2048 + 2 * below(3000)};
    for (int64_t i = 0, length = below(400); i < length; ++i) {
      uint16_t value = 0;
      at_line(10 * loop + 1);
      port().load(ub(starts[0] + steps[0] * i), std::as_writable_bytes(std::span(&value, 1)),
                  ScalarOrdering::AutoSync);
      checksum = checksum * 31 + value++;
      at_line(10 * loop + 2);
      port().store(ub(starts[1] + steps[1] * i), std::as_bytes(std::span(&value, 1)),
                   ScalarOrdering::AutoSync);
      if (below(300) == 0) checksum += port().now().count;
    }
    at_line(10 * loop + 3);
    const int64_t place = 2048 + 512 * below(12);
    port().issue(below(2) == 0 ? Bench::store(8, 4096 * static_cast<int64_t>(loop), place)
                               : Bench::load(8, place));
    if (below(4) > 0) port().issue(Barrier{});
  }
}

LoopOutcome outcome_of(unsigned seed, bool auto_sync, bool allows_runs) {
  LoopOutcome outcome;
  SiteTable sites([](const CallStack& stack) {
    return std::vector{SourceLine{"k.asc", static_cast<int>(stack[0])}};
  });
  Bench bench;
  bench.auto_sync = auto_sync;
  Findings findings;
  CheckContext context{bench.device().product(), bench.device().data_path(), sites, findings};
  const std::vector<std::unique_ptr<Observer>> checkers = make_checkers(context);
  Summarizer summarizer(context.product, sites,
                        [&](LaunchSummary summary) { outcome.summary = std::move(summary); });
  AccessCounter counter(outcome.heard_alone, allows_runs);
  for (const std::unique_ptr<Observer>& checker : checkers) bench.device().attach(*checker);
  bench.device().attach(summarizer);
  bench.device().attach(counter);
  bench.run([&] { run_loops(seed, sites, outcome.checksum); });
  for (const Finding& finding : findings.all()) {
    outcome.findings.insert(fmt::format("{} at {}: {}", name_of(finding.kind),
                                        to_string(finding.sites.at(0).where), finding.message));
  }
  return outcome;
}

TEST_CASE("runs of scalar accesses change no value, cycle or finding") {
  const bool auto_sync = GENERATE(true, false);
  std::string all_findings;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const LoopOutcome alone = outcome_of(seed, auto_sync, false);
    const LoopOutcome in_runs = outcome_of(seed, auto_sync, true);
    CAPTURE(auto_sync, seed);
    CHECK(in_runs.heard_alone < alone.heard_alone);
    CHECK(in_runs.checksum == alone.checksum);
    CHECK(in_runs.findings == alone.findings);
    CHECK((in_runs.summary == alone.summary));
    for (const std::string& finding : alone.findings) all_findings += finding;
  }
  CHECK_THAT(all_findings, contains("uninitialized"));
  if (!auto_sync) CHECK_THAT(all_findings, contains("race"));
}

TEST_CASE("a steady loop that leaves its buffer is reported at each element outside") {
  constexpr int64_t kSize = 1000;
  Bench bench;
  int64_t stored = 0;
  const auto overrun = [&] {
    Address at = ub(64);
    at.buffer = port().declare_buffer(at, {kSize}, "buffer");
    for (; stored < 2 * kSize; ++stored) write_byte(at + Bytes{stored}, 1);
  };
  CHECK(fault_of([&] { bench.run(overrun); }).kind == FindingKind::OutOfBounds);
  CHECK_THAT(bench.findings().at(0).message, contains("bytes 1000 to 1000"));
  CHECK(std::ssize(bench.findings()) == kSize);
  CHECK(bench.end.cycles == kAccess * 2 * kSize);
}

}  // namespace
}  // namespace aicsim::test
