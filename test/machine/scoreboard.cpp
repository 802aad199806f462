// The scoreboard of vector functions, on instructions that are written out by hand.
#include "machine/timing/registers/scoreboard.h"

#include <random>

#include "machine/register_figures.h"
#include "machine/timing/registers/spills.h"
#include "support/catch.h"

// The units' names would clash with those of instructions, in the other files of a batch.
namespace aicsim::test::scoreboard {
namespace {

using enum RegisterUnit;

struct Listing {
  MicroOpIndex add(RegisterUnit unit, std::initializer_list<MicroOpIndex> sources = {}, int cycles = 1) {
    MicroOp op{
        .unit = unit, .result = unit == Store ? RegisterFile::None : RegisterFile::Vector, .cycles = cycles};
    if (unit == Load || unit == SingleLoad) op.use = UbUse::VectorLoad;
    if (unit == Store) op.use = UbUse::VectorStore;
    op.site = SiteId{1U + static_cast<uint32_t>(unit)};
    for (const MicroOpIndex source : sources) op.add_source(source);
    ops.push_back(op);
    return static_cast<MicroOpIndex>(ops.size() - 1);
  }
  void add_chain(int length) {
    MicroOpIndex latest = add(Simple);
    for (int i = 1; i < length; ++i) latest = add(Simple, {latest});
  }
  void add_barrier(UbUse from, UbUse to) {
    ops.push_back({.unit = RegisterUnit::Barrier, .waits_for = bit_of(from), .holds = bit_of(to)});
  }

  [[nodiscard]] FunctionTime time(const std::vector<std::string>& overrides = {}) const {
    return run_on_scoreboard(ops, round_950(overrides));
  }
  // Without the function's start.
  [[nodiscard]] int64_t cycles(const std::vector<std::string>& overrides = {}) const {
    return time(overrides).cycles.count - kCallCycles;
  }
  [[nodiscard]] BoundCycles bounds() const {
    BoundCycles sum;
    for (const auto& [site, cycles] : time().by_site) sum += cycles;
    return sum;
  }

  MicroOps ops;
};

Listing repeated(int passes, std::initializer_list<RegisterUnit> units, int cycles = 1) {
  Listing listing;
  for (int pass = 0; pass < passes; ++pass) {
    for (const RegisterUnit unit : units) listing.add(unit, {}, cycles);
  }
  return listing;
}

TEST_CASE("a chain takes the sum of its latencies, and further passes only their issue") {
  const auto cycles_of = [](int passes) {
    Listing loop;
    for (int pass = 0; pass < passes; ++pass)
      loop.add(Store, {loop.add(Simple, {loop.add(Simple, {loop.add(Load)})})});
    return loop.cycles();
  };
  CHECK(cycles_of(1) == kLoadLatency + 2 * kSimpleLatency + kStoreLatency);
  // A pass writes three registers, and two are written in a cycle. Loads and stores that meet leave a few
  // gaps.
  const int64_t further = cycles_of(300) - cycles_of(100);
  CHECK((further >= 200 * 3 / 2 && further < 200 * 5 / 3));
}

TEST_CASE("arithmetic and plain loads issue two in a cycle, and the rest one") {
  CHECK(repeated(100, {Simple}).cycles() == 49 + kSimpleLatency);
  CHECK(repeated(100, {Load}).cycles() == 49 + kLoadLatency);
  CHECK(repeated(100, {SingleLoad}).cycles() == 99 + kLoadLatency);
  CHECK(repeated(100, {Store}).cycles() == 99 + kStoreLatency);
  CHECK(repeated(50, {Rearrange, Reduce}).cycles() == 99 + kReduceLatency);
  CHECK(repeated(100, {Simple}, 2).cycles() == 99 + kSimpleLatency);
}

TEST_CASE("a slow operation keeps its unit but frees its port") {
  Listing listing = repeated(100, {Slow}, 4);
  CHECK(listing.cycles() == 199 + kSlowLatency);
  listing.ops.clear();
  for (int pass = 0; pass < 100; ++pass) {
    listing.add(Slow, {}, 4);
    listing.add(Simple);
  }
  // The first Simple delays the second unit's start by a cycle, and the other 99 are hidden.
  CHECK(listing.cycles() == 200 + kSlowLatency);
}

TEST_CASE("UB serves two accesses in a cycle, and two registers are written") {
  CHECK(repeated(100, {Load, Store}).cycles() == 99 + kStoreLatency);
  CHECK(repeated(100, {Load, Load, Store}).cycles() == 149 + kStoreLatency);
  CHECK(repeated(100, {Load, Simple}).cycles() == 99 + kLoadLatency);
  CHECK(repeated(100, {Simple, Simple, Store}).cycles() == 99 + kStoreLatency);
}

TEST_CASE("instructions overtake older ones only as far as the window reaches") {
  Listing listing;
  listing.add_chain(10);
  listing.add_chain(10);
  CHECK(listing.cycles() == 10 / kDispatchWidth + 10 * kSimpleLatency);
  // The second chain enters in the cycle after the first one's last instruction has issued.
  CHECK(listing.cycles({"registers.window=1"}) == 9 * kSimpleLatency + 1 + 10 * kSimpleLatency);
}

TEST_CASE("a barrier holds back only the accesses that it names") {
  Listing listing;
  listing.add(Store);
  SECTION("a load after a store") {
    listing.add_barrier(UbUse::VectorStore, UbUse::VectorLoad);
    listing.add(Load);
    CHECK(listing.cycles() == kStoreLatency + kBarrierCycles + kLoadLatency);
  }
  SECTION("the other direction") {
    listing.add_barrier(UbUse::VectorLoad, UbUse::VectorStore);
    listing.add(Load);
    CHECK(listing.cycles() == kStoreLatency);
  }
  SECTION("arithmetic") {
    listing.add_barrier(UbUse::VectorStore, UbUse::VectorLoad);
    listing.add_chain(10);
    CHECK(listing.cycles() == 10 * kSimpleLatency);
  }
}

TEST_CASE("short loops start a fixed time apart, which counts as overhead") {
  Listing listing = repeated(10, {Simple});
  for (MicroOp& op : listing.ops) op.starts_loop = true;
  CHECK(listing.cycles() == 9 * kLoopStart + kSimpleLatency);
  CHECK(listing.bounds()[FunctionBound::Overhead] == Cycles{kCallCycles + 9 * kLoopStart});
}

TEST_CASE("a function's cycles go to the resource that holds it up") {
  CHECK(repeated(400, {Simple}).bounds()[FunctionBound::Issue] == Cycles{200});
  CHECK(repeated(400, {Store}).bounds().largest() == FunctionBound::Ub);
  CHECK(repeated(400, {Slow}, 4).bounds().largest() == FunctionBound::Issue);
  Listing chain;
  chain.add_chain(100);
  CHECK(chain.bounds()[FunctionBound::Dependence] == Cycles{100 * (kSimpleLatency - 1)});
}

// States the rules cycle by cycle, for instructions of one cycle.
int64_t stepped_cycles(const MicroOps& ops, size_t window) {
  constexpr int64_t kWaiting = INT64_MAX;
  const std::map<RegisterUnit, int64_t> latencies{
      {Simple, kSimpleLatency}, {Reduce, kReduceLatency}, {Load, kLoadLatency}, {Store, kStoreLatency}};
  std::vector<int64_t> done(ops.size(), kWaiting);
  std::vector<size_t> waiting;
  size_t entered = 0;
  for (int64_t now = 0; entered < ops.size() || !waiting.empty(); ++now) {
    for (int i = 0; i < kDispatchWidth && entered < ops.size() && waiting.size() < window; ++i)
      waiting.push_back(entered++);
    std::map<RegisterUnit, int> issued;
    for (const size_t at : waiting) {
      const auto is_late = [&](MicroOpIndex source) { return source != kNoMicroOp && done[source] > now; };
      if (std::ranges::any_of(ops[at].sources, is_late)) continue;
      ++issued[ops[at].unit];
      if (issued[Simple] + issued[Reduce] + issued[Load] > 2 || issued[Load] + issued[Store] > 2 ||
          issued[Store] > 1 || issued[Reduce] > 1) {
        --issued[ops[at].unit];
      } else {
        done[at] = now + latencies.at(ops[at].unit);
      }
    }
    std::erase_if(waiting, [&](size_t at) { return done[at] != kWaiting; });
  }
  return std::ranges::max(done);
}

TEST_CASE("the scoreboard agrees with a model that steps through every cycle") {
  const size_t window = GENERATE(1, 6, 58);
  const Product product = round_950({fmt::format("registers.window={}", window)});
  std::mt19937 random(window);
  for (int trial = 0; trial < 30; ++trial) {
    Listing listing;
    listing.add(Load);
    for (uint32_t at = 1; at < 120; ++at) {
      listing.add(std::array{Simple, Simple, Reduce, Load, Store}[random() % 5]);
      for (auto sources = random() % 3; sources > 0; --sources)
        listing.ops.back().add_source(at - 1 - random() % std::min(at, 12U));
    }
    const FunctionTime time = run_on_scoreboard(listing.ops, product);
    REQUIRE(time.cycles.count == kCallCycles + stepped_cycles(listing.ops, window));
    Cycles attributed;
    for (const auto& [site, cycles] : time.by_site) {
      REQUIRE(std::ranges::min(cycles.parts) >= Cycles{});
      attributed += cycles.total();
    }
    REQUIRE(attributed == time.cycles);
  }
}

TEST_CASE("a value beyond the registers is stored, and loaded again behind a barrier") {
  const auto [file, registers] =
      GENERATE(std::pair(RegisterFile::Vector, 32U), std::pair(RegisterFile::Mask, 8U));
  const uint32_t extra = GENERATE(0U, 1U);
  Listing listing;
  for (uint32_t i = 0; i < registers + extra; ++i) listing.ops[listing.add(Simple)].result = file;
  for (uint32_t i = 0; i < registers + extra; ++i) listing.add(Store, {i});

  const MicroOps spilled = with_spills(listing.ops, round_950().registers);
  CHECK(std::ranges::count(spilled, Store, &MicroOp::unit) == registers + 2 * extra);
  CHECK(std::ranges::count(spilled, RegisterUnit::Barrier, &MicroOp::unit) == extra);
  CHECK(std::ranges::count(spilled, Load, &MicroOp::unit) == extra);
  CHECK((Listing{spilled}.cycles() > listing.cycles()) == (extra > 0));
}

TEST_CASE("a register is free again after the last use of its value") {
  Listing chain;
  chain.add_chain(100);
  CHECK(with_spills(chain.ops, round_950().registers).size() == 100);
}

}  // namespace
}  // namespace aicsim::test::scoreboard
