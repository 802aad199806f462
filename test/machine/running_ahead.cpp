// A kernel that runs on into the issue buffer, against one that is kept in step as for a debugger. Unlike
// against_reference.cpp, this compares every event that observers hear, and launches that end in a fault.
#include <random>
#include <set>

#include "analysis/summary/summarizer.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

// Every event as text, and whether they came in the order that observers are promised.
class EventLog final : public Observer {
 public:
  std::multiset<std::string> lines;
  LaunchSummary summary;
  std::string ending = "ok";
  int64_t heard_late = 0;  // issues that were announced while no kernel ran
  int64_t out_of_order = 0;

  [[nodiscard]] std::vector<std::string> effects() const {
    return {lines.lower_bound("end "), lines.lower_bound("end!")};
  }

 private:
  using Latest = std::map<std::pair<CoreId, Pipe>, uint64_t>;

  void add(std::string_view event, const InstrRef& ref, Cycles first = {}, Cycles second = {}) {
    lines.insert(fmt::format("{} {} {} {} {} {}", event, index_of(ref.core), name_of(ref.pipe), ref.sequence,
                             first.count, second.count));
  }

  void expect(bool holds) { out_of_order += holds ? 0 : 1; }

  void expect_causal(Latest& latest, const Executed& event) {
    expect(std::exchange(latest[{event.ref.core, event.ref.pipe}], event.ref.sequence) < event.ref.sequence);
    if (event.signal)
      expect(latest[{event.signal->set.core, event.signal->set.pipe}] >= event.signal->set.sequence);
  }

  Interests interests() const override { return interests_of<ScalarDelivery::Singly>(this); }
  void on_issued(const Issued& issued) override {
    add(mnemonic_of(issued.instr), issued.ref);
    add(operands_of(issued.instr), issued.ref);
    heard_late += api::on_core() ? 0 : 1;
  }
  void on_started(const Started& started) override {
    add("start", started.ref, started.at);
    expect(started.at >= horizon_);
    started_.emplace(started.ref.core, started.ref.sequence);
  }
  void on_scheduled(const Scheduled& plan) override {
    add("busy", plan.ref, plan.start, plan.busy_until);
    expect_causal(scheduled_, plan);
    expect(started_.contains({plan.ref.core, plan.ref.sequence}) || plan.start >= horizon_);
  }
  void on_executed(const Executed& done) override {
    expect_causal(executed_, done);
    if (done.accesses.empty()) return;
    add("end " + operands_of(done.instr), done.ref, done.issued, done.end);
    expect(std::exchange(latest_effect_, done.end) <= done.end);
  }
  void on_scalar_work(const ScalarWork& work) override {
    add("work", {work.core}, work.from, work.to);
    horizon_ = work.horizon;
  }
  void on_scalar_access(const ScalarAccess& access) override { add("access", access.ref); }
  void on_stall(const Stall& stall) override {
    add(kStallCauseNames[stall.cause], stall.waiter, stall.from, stall.to);
  }
  void on_block_end(const BlockEvent& block) override { add("block", {block.core}, block.at); }

  Latest scheduled_;
  Latest executed_;
  std::set<std::pair<CoreId, uint64_t>> started_;
  Cycles horizon_;
  Cycles latest_effect_;
};

enum class Ending : uint8_t { Clean, Overrun, Thrown, Deadlock };

// Mostly fills the queues, and now and then needs something of the machine.
void run_mixed_steps(unsigned seed, Ending ending, std::multiset<std::string>& log) {
  std::mt19937 random(seed + api::core().role.block);
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  for (int step = 0; step < 300; ++step) {
    const int64_t choice = below(100);
    const int64_t place = 1024 * below(8);
    if (choice < 45) {
      port().issue(Bench::load(1 + below(4), place, place + 16 * below(64)));
    } else if (choice < 55) {
      port().issue(Bench::store(1 + below(16), place, place));
    } else if (choice < 70) {
      for (int64_t copies = choice == 55 ? 20 : 1; copies > 0; --copies)
        port().issue(vector_copy(place + 32768 * (copies % 4), 16384, 1 + below(4)));
      if (choice == 56) port().issue(Barrier{Pipe::Vector});
    } else if (choice < 85) {
      const Flag flag{Pipe::Mte2, choice == 70 ? Pipe::Scalar : Pipe::Vector, static_cast<uint8_t>(below(2))};
      const Flag back{Pipe::Vector, choice % 2 == 0 ? Pipe::Mte2 : Pipe::Mte3};
      issue({SetFlag{flag}, WaitFlag{flag}});
      if (choice > 80) issue({WaitFlag{back}, SetFlag{back}});
    } else if (choice < 97) {
      port().charge({below(40)});
    } else if (choice == 97) {
      write_byte(ub(place), static_cast<uint8_t>(step));
    } else if (choice == 98) {
      log.insert(fmt::format("read {}", read_byte(Bench::gm(place))));
    } else {
      log.insert(fmt::format("now {}", port().now().count));
    }
  }
  if (ending == Ending::Deadlock) port().issue(WaitFlag{{Pipe::Vector, Pipe::Mte2}});
  for (int i = 0; i < 2 * kQueueDepth; ++i) port().issue(Bench::load(50));
  if (ending == Ending::Thrown) throw Fault(FindingKind::InvalidArgument, "thrown");
  if (ending != Ending::Clean) port().issue(Bench::load(1, 0, 5 << 19));
}

EventLog events_of(unsigned seed, Ending ending, bool in_step) {
  EventLog log;
  Bench bench({}, {}, in_step);
  Summarizer summarizer(bench.device().product(), bench.device().sites(),
                        [&](LaunchSummary summary) { log.summary = std::move(summary); });
  bench.device().attach(log);
  bench.device().attach(summarizer);
  try {
    bench.run([&] { run_mixed_steps(seed, ending, log.lines); }, ending == Ending::Clean ? 6 : 4);
  } catch (const Fault& fault) {
    log.ending = name_of(fault.finding().kind);
  }
  return log;
}

TEST_CASE("running ahead changes no event and no summary") {
  const auto [ending, name] =
      GENERATE(table<Ending, std::string>({{Ending::Clean, "ok"}, {Ending::Deadlock, "deadlock"}}));
  for (unsigned seed = 0; seed < 60; seed += 10) {
    const EventLog in_step = events_of(seed, ending, true);
    const EventLog ahead = events_of(seed, ending, false);
    CAPTURE(name, seed);
    CHECK(in_step.ending == name);
    CHECK(ahead.ending == name);
    CHECK(in_step.heard_late == 0);
    CHECK(ahead.heard_late > 0);
    CHECK(in_step.out_of_order == 0);
    CHECK(ahead.out_of_order == 0);
    CHECK((ahead.lines == in_step.lines));
    CHECK((ahead.summary == in_step.summary));
  }
}

TEST_CASE("a fault ends a launch after the same effects however far it ran ahead, and its summary adds up") {
  const auto [ending, name] = GENERATE(
      table<Ending, std::string>({{Ending::Overrun, "out_of_bounds"}, {Ending::Thrown, "invalid_argument"}}));
  for (unsigned seed = 0; seed < 60; seed += 10) {
    const EventLog ahead = events_of(seed, ending, false);
    CAPTURE(name, seed);
    CHECK(ahead.ending == name);
    CHECK(ahead.out_of_order == 0);
    CHECK((ahead.effects() == events_of(seed, ending, true).effects()));
    Cycles path;
    for (const PathTotal& part : ahead.summary.critical_path) path += part.cycles;
    CHECK(path == ahead.summary.cycles);
    for (const CoreSummary& core : ahead.summary.cores)
      CHECK(std::ranges::none_of(core.pipes, [](const PipeUsage& pipe) { return pipe.idle.count < 0; }));
  }
}

}  // namespace
}  // namespace aicsim::test
