#include "execution/batch_planner.h"

#include <map>
#include <random>
#include <set>

#include "support/catch.h"

namespace aicsim {
namespace {

using Phases = std::vector<BatchPlanner::Phase>;

std::set<int64_t> offsets_in(const Access& access) {
  std::set<int64_t> offsets;
  for (int64_t run = 0; run < access.count; ++run) {
    for (int64_t i = 0; i < access.length.count; ++i)
      offsets.insert(access.start.offset + access.stride.count * run + i);
  }
  return offsets;
}

bool do_conflict(const Accesses& some, const Accesses& others) {
  for (const Access& one : some) {
    const std::set<int64_t> touched = offsets_in(one);
    for (const Access& other : others) {
      if (one.kind == AccessKind::Read && other.kind == AccessKind::Read) continue;
      if (std::ranges::any_of(offsets_in(other), [&](int64_t at) { return touched.contains(at); }))
        return true;
    }
  }
  return false;
}

Accesses in_gm(AccessKind kind, int64_t offset, int64_t length, int64_t rows = 1, int64_t stride = 0) {
  Accesses accesses;
  accesses.add(kind, {.offset = offset}, Bytes{length}, rows, Bytes{stride});
  return accesses;
}

TEST_CASE(
    "a plan keeps each core's order, and puts conflicting instructions of two cores into ordered phases") {
  constexpr size_t kInstructions = 8;
  std::mt19937 random;
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  BatchPlanner planner;
  int conflicts = 0;
  for (int round = 0; round < 1000; ++round) {
    std::array<CoreId, kInstructions> cores{};
    std::array<Accesses, kInstructions> accesses;
    for (size_t i = 0; i < kInstructions; ++i) {
      cores[i] = static_cast<CoreId>(below(3));
      for (int64_t count = below(3); count > 0; --count) {
        const Access access{static_cast<AccessKind>(below(3)),
                            {.offset = below(200)},
                            Bytes{1 + below(below(8) == 0 ? 100 : 8)},
                            1 + below(5),
                            Bytes{below(4) == 0 ? below(50) : 40}};
        accesses[i].push_back(access);
      }
      planner.add(cores[i], accesses[i]);
    }

    std::map<size_t, size_t> phase_of;
    const Phases phases = planner.take_plan();
    for (size_t phase = 0; phase < phases.size(); ++phase) {
      std::set<CoreId> busy;
      for (const BatchPlanner::Task& task : phases[phase]) {
        const CoreId core = cores.at(task.at(0));
        REQUIRE(busy.insert(core).second);
        REQUIRE(std::ranges::is_sorted(task));
        for (const size_t i : task) REQUIRE((cores.at(i) == core && phase_of.emplace(i, phase).second));
      }
    }
    REQUIRE(phase_of.size() == kInstructions);
    for (size_t later = 0; later < kInstructions; ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (cores[earlier] == cores[later]) {
          REQUIRE(phase_of[earlier] <= phase_of[later]);
        } else if (do_conflict(accesses[earlier], accesses[later])) {
          ++conflicts;
          REQUIRE(phase_of[earlier] < phase_of[later]);
        }
      }
    }
  }
  CHECK(conflicts > 500);
}

TEST_CASE("cores that split a matrix's columns share one phase unless their tiles overlap") {
  constexpr int64_t kWidth = 400;
  const int64_t matrix = GENERATE(0, 1234);  // The second start puts a tile across a multiple of the width.
  const int64_t excess = GENERATE(0, 1);
  BatchPlanner planner;
  for (int64_t core = 0; core < 4; ++core) {
    for (const AccessKind kind : {AccessKind::Read, AccessKind::Write})
      planner.add(static_cast<CoreId>(core), in_gm(kind, matrix + 100 * core, 100 + excess, 8, kWidth));
  }
  CHECK((planner.take_plan().size() > 1) == (excess > 0));
}

TEST_CASE("two pairs of cores that each hand a tile over take two phases, not four") {
  BatchPlanner planner;
  for (const int pair : {0, 1}) {
    const auto producer = static_cast<CoreId>(2 * pair);
    const auto consumer = static_cast<CoreId>(2 * pair + 1);
    planner.add(producer, in_gm(AccessKind::Write, 100 * pair, 100));
    planner.add(consumer, in_gm(AccessKind::Read, 100 * pair, 100));
    planner.add(producer, {});
  }
  CHECK(planner.take_plan() == Phases{{{0, 2}, {3, 5}}, {{1}, {4}}});
}

}  // namespace
}  // namespace aicsim
