// The order that scalar atomics give, against a search of the order in which they took effect.
#include <bitset>
#include <random>

#include "analysis/races/race_checker.h"
#include "support/machine_bench.h"

namespace aicsim::test {
namespace {

constexpr int kAtomicCores = 4;
constexpr int kCounters = 5;
constexpr int kAtomicSteps = 8;  // of each core

// Two steps conflict if they are at one address and either is a store. A step follows the earlier steps of
// its core, and an atomic also follows the earlier atomics at its address.
class AtomicOracle final : public Observer {
 public:
  Interests interests() const override { return interests_of(this); }
  void on_ending(const Executed& executed) override {
    const auto* access = std::get_if<UncachedAccess>(&executed.instr);
    if (access == nullptr || access->address.offset >= Bench::gm(4 * kCounters).offset) return;
    Done step{executed.ref.core, access->address.offset, access->op == UncachedOp::Store};
    for (size_t i = 0; i < done_.size(); ++i) {
      const Done& other = done_[i];
      if (other.core == step.core || (other.offset == step.offset && !other.stores && !step.stores))
        step.follows.set(i) |= other.follows;
    }
    for (size_t i = 0; i < done_.size(); ++i)
      has_race |= done_[i].offset == step.offset && (done_[i].stores || step.stores) && !step.follows[i];
    done_.push_back(step);
  }

  bool has_race = false;

 private:
  struct Done {
    CoreId core{};
    int64_t offset = 0;
    bool stores = false;
    std::bitset<kAtomicCores * kAtomicSteps + 1> follows;
  };

  std::vector<Done> done_;
};

void issue_uncached(UncachedOp op, int64_t counter) {
  uint64_t previous = 0;
  port().issue(UncachedAccess{op, DType::Int32, Bench::gm(4 * counter), 1, 0, &previous});
}

// One core stores to a counter after its atomics. In a launch with thousands of atomics, the checker keeps
// only the last one at each address.
TEST_CASE("on random atomics the race checker agrees with a brute-force order") {
  const int warm_up = GENERATE(0, 1100);
  constexpr int kPrograms = 60;
  KernelRig rig("950pr");
  Bench::use_gm_of(rig);
  int racy_programs = 0;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    SiteTable sites;
    Findings findings;
    CheckContext context{rig.product(), rig.device().data_path(), sites, findings};
    RaceChecker checker(context);
    AtomicOracle oracle;
    rig.device().attach(checker);
    rig.device().attach(oracle);
    const auto body = [&](CoreKind) {
      const int64_t block = port().role().block;
      std::mt19937 random(seed * kAtomicCores + block);
      port().act_for(SiteId::Unknown);
      for (int i = 0; i < warm_up; ++i) issue_uncached(UncachedOp::Add, 1000 + 1000 * block);
      // Counter 0 is used only early on, so that the store is often ordered by way of the others.
      for (int i = 0; i < kAtomicSteps; ++i) {
        const auto counter = static_cast<int64_t>(i < 3 ? random() % 2 : 1 + random() % (kCounters - 1));
        issue_uncached(UncachedOp::Add, counter);
        if (block == 0 && i == 2 + static_cast<int>(seed % 6)) issue_uncached(UncachedOp::Store, 0);
      }
    };
    rig.device().launch({.name = "random", .blocks = kAtomicCores, .body = body});
    rig.device().detach(oracle);
    rig.device().detach(checker);
    CAPTURE(warm_up, seed);
    REQUIRE(findings.all().empty() == !oracle.has_race);
    racy_programs += oracle.has_race ? 1 : 0;
  }
  CHECK(racy_programs > kPrograms / 6);
  CHECK(racy_programs < kPrograms * 5 / 6);
}

}  // namespace
}  // namespace aicsim::test
