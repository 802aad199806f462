// The machine, with all its speed mechanisms, against the plain scheduler in reference_scheduler.cpp.
#include "machine/random_launch.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

class TimelineRecorder final : public Observer {
 public:
  [[nodiscard]] Interests interests() const override { return interests_of(this); }

  Timeline timeline;

 private:
  void on_executed(const Executed& done) override { timeline.add_instruction(done); }
  void on_stall(const Stall& stall) override { timeline.add_stall(stall); }
  void on_block_end(const BlockEvent& block) override { timeline.add_block_end(block.core, block.at); }
};

void perform_step(Cycles computation) { port().charge(computation); }

void perform_step(const Instr& instr) {
  if (const auto* send = std::get_if<Send>(&instr)) return port().send(*send, {});
  if (const auto* receive = std::get_if<Receive>(&instr)) return void(port().receive(*receive));
  std::visit([](const auto& each) { port().issue(each); }, instr);
}

void perform_step(const Access& access) {
  std::array<std::byte, 4> element{};
  access.kind == AccessKind::Read ? port().load(access.start, element, ScalarOrdering::AutoSync)
                                  : port().store(access.start, element, ScalarOrdering::AutoSync);
}

Timeline run_on_machine(Device& device, const ScriptedLaunch& launch) {
  TimelineRecorder recorder;
  device.attach(recorder);
  const auto kernel = [&](CoreKind kind) {
    const CoreRole& role = port().role();
    for (const KernelStep& step :
         launch.steps.at(role.block).at(kind == CoreKind::Cube ? 0 : 1 + role.sub_block))
      std::visit([](const auto& each) { perform_step(each); }, step);
  };
  try {
    device.launch({"random", launch.kind, std::ssize(launch.steps), launch.auto_sync, kernel});
  } catch (const Fault& fault) {
    INFO(fault.finding().message);
    REQUIRE(fault.finding().kind == FindingKind::Deadlock);
    recorder.timeline.is_deadlocked = true;
  }
  device.detach(recorder);
  return recorder.timeline;
}

// The first few entries of `these` that `those` lacks.
template <class Sorted>
std::vector<typename Sorted::value_type> missing_from(const Sorted& those, const Sorted& these) {
  std::vector<typename Sorted::value_type> missing;
  for (const auto& entry : these) {
    if (missing.size() < 5 && !std::binary_search(those.begin(), those.end(), entry))
      missing.push_back(entry);
  }
  return missing;
}

TEST_CASE("random launches get the reference scheduler's times, stalls and order of effects") {
  constexpr unsigned kLaunches = 100;
  std::set<size_t> kinds_of_instruction;
  std::set<std::string> stall_causes;
  unsigned deadlocks = 0;
  for (unsigned seed = 0; seed < kLaunches; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    KernelRig rig("a2", random_figures(random));
    const uint8_t* zeros = rig.upload(std::vector<uint8_t>(kRandomLaunchGm.count));
    const ScriptedLaunch launch = random_launch(random, rig.device().memory().global().address_of(zeros));

    const Timeline expected = run_on_reference(rig.product(), launch);
    const Timeline actual = run_on_machine(rig.device(), launch);
    INFO("only in the reference: " << Catch::Detail::stringify(missing_from(actual.times, expected.times)));
    INFO("only in the machine: " << Catch::Detail::stringify(missing_from(expected.times, actual.times)));
    REQUIRE(actual.is_deadlocked == expected.is_deadlocked);
    REQUIRE((actual.effects == expected.effects));
    // At a deadlock, the machine also ends the blocks and the stalls that are still open.
    REQUIRE(missing_from(actual.times, expected.times).empty());
    REQUIRE(missing_from(actual.stalls, expected.stalls).empty());
    REQUIRE((actual.is_deadlocked || (actual.times == expected.times && actual.stalls == expected.stalls)));

    deadlocks += actual.is_deadlocked ? 1 : 0;
    for (const std::string_view cause : kStallCauseNames.names) {
      if (std::ranges::any_of(expected.stalls, [&](const auto& stall) {
            return stall.first.find(cause) != std::string::npos;
          }))
        stall_causes.emplace(cause);
    }
    for (const std::vector<KernelStep>& steps : launch.steps.front()) {
      for (const KernelStep& step : steps) {
        if (const auto* instr = std::get_if<Instr>(&step)) kinds_of_instruction.insert(instr->index());
      }
    }
  }
  // A ThreadBlock is left out: its time comes from running its threads, which the reference cannot do.
  CHECK(kinds_of_instruction.size() == std::variant_size_v<Instr> - 1);
  CHECK(stall_causes.size() == kStallCauseNames.names.size());
  CHECK(deadlocks > 0);
  CHECK(deadlocks < kLaunches / 2);
}

}  // namespace
}  // namespace aicsim::test
