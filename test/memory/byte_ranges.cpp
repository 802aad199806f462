#include "memory/byte_ranges.h"

#include <rapidcheck.h>

#include <set>

#include "support/catch.h"

namespace aicsim {
namespace {

TEST_CASE("byte ranges behave as a set of offsets") {
  CHECK(rc::check([] {
    ByteRanges ranges;
    std::set<int64_t> offsets;
    for (int step = 0; step < 30; ++step) {
      const int64_t begin = *rc::gen::resize(100, rc::gen::inRange(0, 40));
      const int64_t end = begin + *rc::gen::resize(100, rc::gen::inRange(1, 12));
      RC_ASSERT(ranges.overlaps(begin, end) == (offsets.lower_bound(begin) != offsets.lower_bound(end)));
      const bool adds = *rc::gen::arbitrary<bool>();
      adds ? ranges.add(begin, end) : ranges.remove(begin, end);
      offsets.erase(offsets.lower_bound(begin), offsets.lower_bound(end));
      for (int64_t offset = begin; adds && offset < end; ++offset) offsets.insert(offset);
    }
  }));
}

}  // namespace
}  // namespace aicsim
