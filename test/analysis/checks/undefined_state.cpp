// The compact states against plain arrays.
#include <algorithm>
#include <random>

#include "analysis/results/store_history.h"
#include "analysis/undefined/shadow.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

TEST_CASE("the shadow agrees with a mark per byte") {
  constexpr int64_t kSize = 20000;
  constexpr int64_t kBase = (int64_t{2} << 20) - 8192;  // across two chunks
  std::mt19937 random(1);
  const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % end); };
  const auto any_range = [&] {
    const int64_t from = below(kSize);
    return Shadow::Range{from, 1 + below(std::min<int64_t>(kSize - from, below(2) == 0 ? 40 : kSize))};
  };
  const std::array marks{Mark::Defined, Mark::Defined, Mark::Unwritten, Mark{0x8000}};
  const auto is_undefined = [](Mark mark) { return mark != Mark::Defined; };
  Shadow shadow;
  std::vector<Mark> plain(kSize, Mark::Unwritten);
  for (int step = 0; step < 500; ++step) {
    const Shadow::Range change = any_range();
    const std::span changed = std::span(plain).subspan(change.from, change.size);
    if (step % 4 == 0) {
      for (Mark& mark : changed) mark = marks.at(below(4));
      shadow.write(kBase + change.from, changed);
    } else {
      std::ranges::fill(changed, marks.at(below(4)));
      shadow.fill({kBase + change.from, change.size}, changed[0]);
    }

    const Shadow::Range look = any_range();
    const Shadow::Range there{kBase + look.from, look.size};
    const std::span expected = std::span(plain).subspan(look.from, look.size);
    std::vector<Mark> seen(look.size);
    shadow.read(there.from, seen);
    REQUIRE(std::ranges::equal(seen, expected));
    REQUIRE(shadow.count_undefined(there) == std::ranges::count_if(expected, is_undefined));
    const auto first = std::ranges::find_if(expected, is_undefined);
    const auto end = std::find_if(first, expected.end(), [&](Mark mark) { return mark != *first; });
    REQUIRE(shadow.is_defined(there) == (first == end));
    if (shadow.is_surely_defined(there)) REQUIRE(first == end);
    if (const auto mark = shadow.common_mark(there))
      REQUIRE(std::ranges::count(expected, *mark) == there.size);
    const Shadow::Range run =
        shadow.first_undefined(there).value_or(Shadow::Range{there.from + there.size, 0});
    REQUIRE(run.from == there.from + (first - expected.begin()));
    REQUIRE(run.size == end - first);
  }
  shadow.forget({kBase, kSize});
  CHECK(shadow.count_undefined({kBase, kSize}) == kSize);
}

TEST_CASE("the history of stores agrees with a writer per byte") {
  constexpr int64_t kSize = 200;
  std::mt19937 random(2);
  const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % end); };
  StoreHistory history;
  std::vector<int64_t> plain(kSize, -1);
  for (int step = 0; step < 300; ++step) {
    const Access access{AccessKind::Write, {.offset = below(150)}, {1 + below(8)}, 1 + below(3), {below(16)}};
    const int64_t core = below(3);
    history.on_scalar_access({{.core = static_cast<CoreId>(core)}, access});
    for (int64_t run = 0; run < access.count; ++run) {
      std::fill_n(plain.begin() + access.start.offset + access.stride.count * run, access.length.count, core);
    }
    std::vector<int64_t> seen;
    for (int64_t offset = 0; offset < kSize; ++offset) {
      const auto store = history.last_store({.offset = offset});
      seen.push_back(store ? static_cast<int64_t>(store->ref.core) : -1);
    }
    REQUIRE(seen == plain);
  }
}

TEST_CASE("neighbouring stores of one line are remembered as the newest of them") {
  StoreHistory history;
  uint64_t sequence = 0;
  for (const int64_t offset : {8, 16, 0}) {
    history.on_scalar_access({{.sequence = ++sequence}, {AccessKind::Write, {.offset = offset}, {8}}});
    CHECK(history.last_store({.offset = 8}).value().ref.sequence == sequence);
  }
}

}  // namespace
}  // namespace aicsim::test
