// A program runs ahead of its scalar unit only for speed, so one that is kept in step is the reference.
#include <random>

#include "machine/bench.h"

namespace aicsim::test {
namespace {

// Every event, in order, as text.
class EventLog final : public Observer {
 public:
  std::vector<std::string> lines;
  int64_t heard_late = 0;  // issues that were announced while no kernel ran

 private:
  void add(std::string_view event, const InstrRef& ref, Cycles first = {}, Cycles second = {}) {
    lines.push_back(fmt::format("{} {} {} {} {} {}", event, index_of(ref.core), name_of(ref.pipe),
                                ref.sequence, first.count, second.count));
  }

  void on_issued(const Issued& issued) override {
    add(mnemonic_of(issued.instr), issued.ref);
    heard_late += api::on_core() ? 0 : 1;
  }
  void on_started(const Started& started) override { add("start", started.ref, started.at); }
  void on_executed(const Executed& done) override { add("end", done.ref, done.issued, done.end); }
  void on_scalar_work(const ScalarWork& work) override { add("work", {work.core}, work.from, work.to); }
  void on_scalar_access(const ScalarAccess& access) override { add("access", access.ref); }
  void on_stall(const Stall& stall) override {
    add(kStallCauseNames[stall.cause], stall.waiter, stall.from, stall.to);
  }
  void on_block_end(const BlockEvent& block) override { add("block", {block.core}, block.at); }
};

enum class Ending : uint8_t { Clean, Overrun, Thrown, Deadlock };

// Mostly fills the queues, and now and then needs something of the machine.
void run_mixed_steps(unsigned seed, Ending ending, std::vector<std::string>& log) {
  std::mt19937 random(seed + api::core().role.block);
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  for (int step = 0; step < 300; ++step) {
    const int64_t choice = below(100);
    const int64_t place = 1024 * below(8);
    if (choice < 45) {
      port().issue(Bench::load(1 + below(16), place, place));
    } else if (choice < 55) {
      port().issue(Bench::store(1 + below(16), place, place));
    } else if (choice < 70) {
      port().issue(vector_copy(place, 16384, 1 + below(4)));
    } else if (choice < 85) {
      const Flag flag{Pipe::Mte2, choice == 70 ? Pipe::Scalar : Pipe::Vector, static_cast<uint8_t>(below(2))};
      issue({SetFlag{flag}, WaitFlag{flag}});
    } else if (choice < 97) {
      port().charge({below(40)});
    } else if (choice == 97) {
      write_byte(ub(place), static_cast<uint8_t>(step));
    } else if (choice == 98) {
      log.push_back(fmt::format("read {}", read_byte(Bench::gm(place))));
    } else {
      log.push_back(fmt::format("now {}", port().now().count));
    }
  }
  if (ending == Ending::Deadlock) port().issue(WaitFlag{{Pipe::Vector, Pipe::Mte2}});
  for (int i = 0; i < 2 * kQueueDepth; ++i) port().issue(Bench::load(50));
  if (ending == Ending::Thrown) throw Fault(FindingKind::InvalidArgument, "thrown");
  if (ending != Ending::Clean) port().issue(Bench::load(1, 0, 3 << 19));
}

EventLog events_of(unsigned seed, Ending ending, bool in_step) {
  EventLog log;
  Bench bench;
  bench.device().attach(log);
  if (in_step) bench.device().keep_kernels_in_step();
  try {
    bench.run([&] { run_mixed_steps(seed, ending, log.lines); }, 6);
    log.lines.emplace_back("ok");
  } catch (const Fault& fault) {
    log.lines.emplace_back(name_of(fault.finding().kind));
  }
  return log;
}

TEST_CASE("a program that runs ahead of a full queue changes no event, and no fault") {
  const auto [ending, last_line] = GENERATE(table<Ending, std::string>({{Ending::Clean, "ok"},
                                                                        {Ending::Overrun, "out_of_bounds"},
                                                                        {Ending::Thrown, "invalid_argument"},
                                                                        {Ending::Deadlock, "deadlock"}}));
  for (unsigned seed = 0; seed < 100; seed += 10) {
    const EventLog in_step = events_of(seed, ending, true);
    const EventLog ahead = events_of(seed, ending, false);
    CAPTURE(last_line, seed);
    CHECK(in_step.lines.back() == last_line);
    CHECK(in_step.heard_late == 0);
    CHECK(ahead.heard_late > 0);
    CHECK((ahead.lines == in_step.lines));
  }
}

}  // namespace
}  // namespace aicsim::test
