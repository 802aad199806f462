// The histories of GM against plain lists, on accesses that follow no pattern.
#include <malloc.h>

#include <random>
#include <set>

#include "analysis/host/stream_history.h"
#include "analysis/races/history/access_index.h"
#include "support/catch.h"

namespace aicsim::test {
namespace {

// Bursts of records of one shape. Each has a sequence number of its own, by which a test can know it.
class ScatterGenerator {
 public:
  // With `places` in the dozens, records of one source often replace each other.
  ScatterGenerator(unsigned seed, int64_t places) : random_(seed), places_(places) {}

  Access any_access() {
    constexpr std::array<int64_t, 6> kPitches{48, 500, 1024, 4096, 4100, 30'000};
    constexpr std::array<int64_t, 4> kLongest{4, 40, 40, 700};
    Access access{static_cast<AccessKind>(below(3)), any_start(), {1 + below(kLongest.at(below(4)))}};
    if (below(2) == 0) return access;
    access.count = 2 + below(below(3) == 0 ? 40 : 4);
    access.stride = {kPitches.at(below(kPitches.size()))};
    return access;
  }
  AtomicOp any_mode(const Access& access) {
    return access.kind == AccessKind::Atomic ? static_cast<AtomicOp>(1 + below(2)) : AtomicOp::None;
  }

  std::vector<AccessRecord> next_burst() {
    AccessRecord record{any_access(),
                        {static_cast<CoreId>(below(3)), Pipe::Mte3, static_cast<SiteId>(below(2))}};
    record.block = static_cast<int32_t>(below(2));
    record.atomic = any_mode(record.access);
    const int64_t clocks = below(4);  // none, standing still, keeping pace, or doing so by fits and starts
    const int64_t step = below(3) == 0 ? record.access.length.count : 0;
    Clock clock{.others = below(2) == 0 ? nullptr : std::make_shared<const ChipClock>()};
    clock.advance(slot_of(Pipe::Mte2), sequence_);
    std::vector<AccessRecord> burst;
    for (int64_t left = below(100); left > 0; --left) {
      record.access.start = step > 0 ? record.access.start + Bytes{step} : any_start();
      if (step == 0 && below(4) == 0)
        record.access.length = {std::max<int64_t>(record.access.length.count + below(9) - 4, 1)};
      record.by.sequence = sequence_ += step > 0 ? 5 : 1 + below(9);
      if (clocks == 2 || (clocks == 3 && below(2) == 0)) clock.advance(slot_of(Pipe::Vector), sequence_ - 1);
      if (clocks > 0) record.clock = std::make_shared<const Clock>(clock);
      if (record.atomic == AtomicOp::Add) record.nonzero = {below(2), 2 + below(2)};
      burst.push_back(record);
    }
    return burst;
  }

  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

 private:
  // The places reach over several pages and bands, and half of them crowd round the border of two pages.
  Address any_start() {
    const int64_t place = below(places_);
    return {.offset = place % 2 == 0 ? 65'000 + place * 7 % 1000 : place * 7919 % 200'000};
  }

  std::mt19937 random_;
  int64_t places_;
  uint64_t sequence_ = 1;
};

bool has_nonzero_of(const AccessRecord& record, const AccessRecord& other) {
  return record.nonzero.from <= other.nonzero.from && other.nonzero.to <= record.nonzero.to;
}

bool is_copy_of(const AccessRecord& shown, const AccessRecord& added) {
  const bool has_its_clock = shown.clock && added.clock ? shown.clock->own == added.clock->own &&
                                                              shown.clock->others == added.clock->others
                                                        : shown.clock == added.clock;
  return shown.access == added.access && shown.by == added.by && shown.block == added.block &&
         shown.atomic == added.atomic && has_its_clock && has_nonzero_of(shown, added);
}

bool stands_for(const AccessRecord& newer, const AccessRecord& older) {
  return newer.by.sequence >= older.by.sequence && newer.access.start == older.access.start &&
         is_same_source(newer, older) && newer.atomic == older.atomic &&
         surely_covers(newer.access, older.access) && has_nonzero_of(newer, older);
}

bool conflicts_with(const AccessRecord& record, const Access& look, AtomicOp mode) {
  const bool commute =
      record.access.kind == look.kind && look.kind != AccessKind::Write && record.atomic == mode;
  return !commute && first_overlap(record.access, look);
}

TEST_CASE("a history gives back scattered records whole, and leaves out only those that it may") {
  const int64_t places = GENERATE(40, 100'000);
  size_t shown_in_all = 0;
  for (unsigned seed = 0; seed < 3; ++seed) {
    ScatterGenerator generator(seed, places);
    AccessIndex history;
    std::map<uint64_t, AccessRecord> added;
    std::multimap<int64_t, AccessRecord> dropped;  // by start
    for (int round = 0; round < 80; ++round) {
      for (const AccessRecord& record : generator.next_burst())
        history.add(AccessRecord(added[record.by.sequence] = record));
      const Access look = generator.any_access();
      const AtomicOp mode = generator.any_mode(look);
      const int64_t drop_one_in = round % 10 == 9 ? 1 : 8;
      CAPTURE(places, seed, round);

      std::multimap<int64_t, AccessRecord> known = dropped;
      history.visit(look, mode, [&](const AccessRecord& record) {
        const auto [first, last] = known.equal_range(record.access.start.offset);
        const bool is_new =
            std::none_of(first, last, [&](const auto& each) { return each.second.by == record.by; });
        if (!is_new || !is_copy_of(record, added.at(record.by.sequence)) ||
            !conflicts_with(record, look, mode))
          FAIL("record " << record.by.sequence << " is wrong, or should not have been shown");
        known.emplace(record.access.start.offset, record);
        ++shown_in_all;
        if (generator.below(drop_one_in) != 0) return Keep::Yes;
        dropped.emplace(record.access.start.offset, record);
        return Keep::No;
      });
      for (const auto& entry : added) {
        const AccessRecord& record = entry.second;
        if (!conflicts_with(record, look, mode)) continue;
        const auto [first, last] = known.equal_range(record.access.start.offset);
        if (std::none_of(first, last, [&](const auto& each) { return stands_for(each.second, record); }))
          FAIL("record " << entry.first << " is missing");
      }
    }
  }
  CHECK(shown_in_all > 3000);
}

TEST_CASE("a scattered store takes a history a few bytes, and none when its line comes back") {
  constexpr int64_t kStores = 50'000;
  const auto heap = [] { return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const int64_t before = heap();
  AccessIndex history;
  for (int64_t i = 0; i < 4 * kStores; ++i) {
    const int64_t place = i % kStores * (i % kStores) % 1'000'003;
    AccessRecord store{{AccessKind::Write, {.offset = 4 * place}, {4}},
                       {CoreId{}, Pipe::Mte3, SiteId::Unknown, static_cast<uint64_t>(9 + 5 * i)}};
    Clock clock;  // A flag comes before each store.
    clock.advance(slot_of(Pipe::Vector), store.by.sequence - 2);
    store.clock = std::make_shared<const Clock>(clock);
    history.add(std::move(store));
  }
  CHECK(heap() - before < 24 * kStores);  // A whole record with its clock is over 200 bytes.
}

TEST_CASE("a stream's history names the newest task to have written each byte, however scattered") {
  constexpr int64_t kBytes = 1'500'000;
  ScatterGenerator generator(0, 100'000);
  const TaskOrigin origin;
  StreamHistory history;
  std::vector<uint64_t> newest(kBytes);
  for (uint64_t task = 1; task <= 80; ++task) {
    Access access = generator.any_access();
    for (int left = task % 10 == 0 ? 600 : 5; left > 0; --left) {
      access.start = access.start + access.length;  // Every other access lies beside the one before.
      if (left % 2 == 0) access = generator.any_access();
      access.kind = AccessKind::Write;
      history.add(access, {task, &origin}, static_cast<CoreId>(left % 2));
      for_each_range(access,
                     [&](ByteRange run) { std::fill_n(&newest.at(run.from), run.to - run.from, task); });
    }
    for (int look = 0; task % 40 == 0 && look < 1000; ++look) {
      const int64_t at = generator.below(220'000);
      uint64_t found = 0;
      history.find_conflicts(access_to({at, at + 1}), AtomicOp::None, 0,
                             [&](const StreamHistory::Conflict& conflict) { found = conflict.use.number; });
      REQUIRE(found == newest[at]);
    }
  }
}

}  // namespace
}  // namespace aicsim::test
