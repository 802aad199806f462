#include "analysis/offset_set.h"

#include <random>

#include "support/catch.h"

namespace aicsim {
namespace {

TEST_CASE("a set of offsets holds what an array would, as ranges and as a bitmap") {
  constexpr int64_t kOffsets = 20'000;
  constexpr int64_t kBase = (2 << 20) - 9000;  // so that they lie in two chunks of the bitmap
  const int steps = GENERATE(100, 3000);
  std::mt19937 random;
  const auto any_range = [&](int64_t longest) -> ByteRange {
    const auto from = static_cast<int64_t>(random() % kOffsets);
    return {from, std::min(kOffsets, from + 1 + static_cast<int64_t>(random() % longest))};
  };
  OffsetSet set;
  std::string array(kOffsets, '-');
  for (int step = 0; step < steps; ++step) {
    const auto [from, to] = any_range(step % 1000 == 999 ? 9000 : 8);
    const bool adds = step % 4 != 0;
    adds ? set.add({kBase + from, kBase + to}) : set.remove({kBase + from, kBase + to});
    array.replace(from, to - from, to - from, adds ? 'x' : '-');
    const ByteRange look = any_range(40);
    REQUIRE(set.overlaps({kBase + look.from, kBase + look.to}) ==
            (array.find('x', look.from) < static_cast<size_t>(look.to)));
  }
  std::string listed(kOffsets, '-');
  set.for_each([&](ByteRange range) {
    for (int64_t at = range.from; at < range.to; ++at) ++listed.at(at - kBase);
  });
  std::ranges::replace(listed, '-' + 1, 'x');
  CHECK(listed == array);
}

}  // namespace
}  // namespace aicsim
