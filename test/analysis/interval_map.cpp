#include "analysis/interval_map.h"

#include <array>
#include <random>

#include "support/catch.h"

namespace aicsim {
namespace {

TEST_CASE("an interval map holds what an array would, in the fewest entries") {
  constexpr int64_t kOffsets = 40;
  std::mt19937 random;
  IntervalMap<int> map;
  std::array<int, kOffsets> array{};
  for (int step = 0; step < 2000; ++step) {
    const auto begin = static_cast<int64_t>(random() % kOffsets);
    const int64_t end = std::min<int64_t>(kOffsets, begin + 1 + static_cast<int64_t>(random() % 12));
    const auto change = [keeps = random() % 2 == 0, more = static_cast<int>(random() % 3)](int& state) {
      state = ((keeps ? state : 0) + more) % 3;
    };
    map.update({begin, end}, change);
    std::for_each(array.begin() + begin, array.begin() + end, change);

    std::array<int, kOffsets> held{};
    map.for_each({0, kOffsets}, [&](ByteRange bytes, int state) {
      REQUIRE(state != 0);
      REQUIRE((bytes.from == 0 || held.at(bytes.from - 1) != state));
      std::fill(held.begin() + bytes.from, held.begin() + bytes.to, state);
    });
    REQUIRE(held == array);
    REQUIRE((map.at(begin) == nullptr ? 0 : map.at(begin)->state) == array.at(begin));
  }
}

}  // namespace
}  // namespace aicsim
