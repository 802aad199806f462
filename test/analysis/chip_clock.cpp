#include "analysis/races/order/chip_clock.h"

#include <random>

#include "support/catch.h"

namespace aicsim {
namespace {

TEST_CASE("a chip's clock holds what a full table would, whichever cores and slots it has met") {
  struct Twins {
    ChipClock clock;
    std::array<CoreClock, 6> table{};
  };
  std::mt19937 random;
  std::array<Twins, 4> all;
  int inclusions = 0;
  for (int step = 0; step < 2000; ++step) {
    Twins& one = all.at(random() % all.size());
    const Twins other = all.at(random() % all.size());
    const Twins before = one;
    bool is_included = false;
    if (step % 7 == 0) {
      one = {};
      continue;
    }
    if (step % 3 == 0) {
      is_included = one.clock.includes(other.clock);
      one.clock.join(other.clock);
      for (size_t core = 0; core < one.table.size(); ++core) join(one.table[core], other.table[core]);
    } else {
      const auto core = static_cast<CoreId>(random() % one.table.size());
      CoreClock news{};
      news.at(random() % kClockSlots) = random() % 5;
      is_included = one.clock.includes(core, news);
      one.clock.join(core, news);
      join(one.table.at(index_of(core)), news);
    }
    REQUIRE(is_included == (one.table == before.table));
    inclusions += is_included ? 1 : 0;
    std::array<CoreClock, 6> held{};
    for (size_t core = 0; core < held.size(); ++core) held[core] = one.clock.of(static_cast<CoreId>(core));
    REQUIRE(held == one.table);
  }
  CHECK(inclusions > 200);
}

}  // namespace
}  // namespace aicsim
