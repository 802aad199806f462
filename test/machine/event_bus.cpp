#include "machine/event_bus.h"

#include "support/catch.h"

namespace aicsim::test {
namespace {

// Overrides one hook publicly and one privately, and writes its name to a log for each event.
class NamedListener final : public Observer {
 public:
  NamedListener(char name, std::string& log) : name_(name), log_(log) {}

  Interests interests() const override { return interests_of(this); }
  void on_block_begin(const BlockEvent& /*block*/) override { log_ += name_; }

 private:
  void on_freed(const Freed& /*freed*/) override { log_ += name_; }

  char name_;
  std::string& log_;
};

struct AccessListener : Observer {
  Interests interests() const override { return interests_of<ScalarDelivery::Singly>(this); }
  void on_scalar_access(const ScalarAccess& /*access*/) override {}
};

struct ReadRunListener final : AccessListener {
  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  bool accepts_run(const ScalarAccess& run) override { return run.access.kind == AccessKind::Read; }
  void on_scalar_run(const ScalarAccess& /*accesses*/) override {}
};

template <class T>
bool may_declare(ScalarDelivery delivery) {
  return Interests{hooks_overridden_by<T>(), delivery}.is_consistent();
}

TEST_CASE("the event bus calls the hooks that observers override, in the order of attaching") {
  std::string log;
  NamedListener first('a', log);
  NamedListener second('b', log);
  EventBus bus;
  bus.attach(first);
  bus.attach(second);
  CHECK(bus.has_listeners<&Observer::on_block_begin>());
  CHECK_FALSE(bus.has_listeners<&Observer::on_block_end>());

  bus.announce<&Observer::on_block_begin>({});
  bus.detach(first);
  bus.announce<&Observer::on_freed>({});
  CHECK(log == "abb");
}

TEST_CASE("the event bus allows a scalar run unless an observer needs single accesses or declines it") {
  const Access read{.kind = AccessKind::Read};
  const Access write{.kind = AccessKind::Write};
  ReadRunListener in_runs;
  AccessListener singly;
  EventBus bus;
  CHECK(bus.accepts_run({{}, write}));
  bus.attach(in_runs);
  CHECK(bus.accepts_run({{}, read}));
  CHECK_FALSE(bus.accepts_run({{}, write}));
  bus.attach(singly);
  CHECK_FALSE(bus.accepts_run({{}, read}));
  bus.detach(singly);
  CHECK(bus.accepts_run({{}, read}));
}

TEST_CASE("the event bus needs a scalar delivery that fits the observer's hooks") {
  CHECK_FALSE(may_declare<AccessListener>(ScalarDelivery::NotNeeded));
  CHECK_FALSE(may_declare<AccessListener>(ScalarDelivery::InRuns));  // It would miss the runs.
  CHECK(may_declare<AccessListener>(ScalarDelivery::GmOnly));
  CHECK_FALSE(may_declare<ReadRunListener>(ScalarDelivery::Singly));
  CHECK_FALSE(may_declare<NamedListener>(ScalarDelivery::Singly));  // It would turn runs off for nothing.
}

}  // namespace
}  // namespace aicsim::test
