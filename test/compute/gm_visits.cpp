#include "compute/gm_visits.h"

#include <random>
#include <set>

#include "support/catch.h"

namespace aicsim {
namespace {

std::set<int64_t> offsets_in(const Access& access) {
  std::set<int64_t> offsets;
  for (int64_t run = 0; run < access.count; ++run) {
    for (int64_t i = 0; i < access.length.count; ++i)
      offsets.insert(access.start.offset + access.stride.count * run + i);
  }
  return offsets;
}

TEST_CASE("cores meet whenever one writes a byte that another touches") {
  std::mt19937 random;
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  int meetings = 0;
  for (int round = 0; round < 5000; ++round) {
    GmVisits visits;
    std::array<std::set<int64_t>, 2> touched;
    std::array<std::set<int64_t>, 2> written;
    for (int visit = 0; visit < 4; ++visit) {
      const int64_t core = below(2);
      const Access access{below(2) == 0 ? AccessKind::Read : AccessKind::Write,
                          {.offset = below(200)},
                          Bytes{1 + below(below(8) == 0 ? 100 : 8)},
                          1 + below(5),
                          Bytes{below(4) == 0 ? below(50) : 40}};
      visits.add(static_cast<CoreId>(core), access);
      touched[core].merge(offsets_in(access));
      if (access.kind == AccessKind::Write) written[core].merge(offsets_in(access));
    }
    const auto is_met = [&](size_t writer) {
      return std::ranges::any_of(written[writer],
                                 [&](int64_t at) { return touched[1 - writer].contains(at); });
    };
    if (!is_met(0) && !is_met(1)) continue;
    ++meetings;
    REQUIRE(visits.do_cores_meet());
  }
  CHECK(meetings > 500);
}

TEST_CASE("cores that split a matrix's columns meet only if their tiles overlap") {
  constexpr int64_t kWidth = 400;
  const int64_t matrix = GENERATE(0, 1234);  // the second puts a tile across a multiple of the width
  const int64_t excess = GENERATE(0, 1);
  GmVisits visits;
  for (int64_t core = 0; core < 4; ++core) {
    for (const AccessKind kind : {AccessKind::Read, AccessKind::Write}) {
      visits.add(static_cast<CoreId>(core),
                 {kind, {.offset = matrix + 100 * core}, Bytes{100 + excess}, 8, Bytes{kWidth}});
    }
  }
  CHECK(visits.do_cores_meet() == (excess > 0));
}

}  // namespace
}  // namespace aicsim
