#include "analysis/races/history/access_index.h"

#include <malloc.h>

#include <random>
#include <set>

#include "support/catch.h"

namespace aicsim::test {
namespace {

// Random loops of every shape that some storage format is meant for, and some that none is.
class LoopGenerator {
 public:
  static constexpr int64_t kBytes = 6000;

  LoopGenerator(unsigned seed, Space space) : random_(seed), space_(space) {}

  Access any_access(AccessKind kind) {
    const int64_t rows = below(2) == 0 ? 1 : 2 + below(3);
    return {kind,
            {.space = space_, .offset = 4 * below(500)},
            {4 * (1 + below(20))},
            rows,
            {rows == 1 ? 0 : 200 + 100 * below(2)}};
  }

  std::vector<AccessRecord> next_loop() {
    const bool is_scalar = below(3) == 0;
    Access access = any_access(below(2) == 0 ? AccessKind::Read : AccessKind::Write);
    if (is_scalar) access = {access.kind, access.start, {4}};
    const std::array steps{access.length.count, access.span().count, 2 * access.span().count, int64_t{0},
                           int64_t{-4}};
    const Bytes step{steps.at(below(steps.size()))};
    const InstrRef by{static_cast<CoreId>(below(2)), is_scalar ? Pipe::Scalar : Pipe::Mte2,
                      static_cast<SiteId>(below(2))};
    const int64_t sequence_step = is_scalar ? below(2) : 3;
    if (step.count < 0) access.start.offset += 2000;
    std::vector<AccessRecord> loop;
    ++sequence_;
    for (int64_t left = below(300); left > 0 && access.start.offset >= 0 && access.end() <= kBytes; --left) {
      loop.push_back({access, by});
      loop.back().by.sequence = sequence_ += sequence_step;
      access.start = access.start + step;
    }
    return loop;
  }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  std::mt19937 random_;
  Space space_;
  uint64_t sequence_ = 0;
};

// For each word and source, the sequence number of the newest access.
using NewestAccesses = std::map<std::tuple<int64_t, CoreId, Pipe, SiteId, AccessKind>, uint64_t>;

std::set<int64_t> words_of(const Access& access) {
  std::set<int64_t> words;
  for (int64_t run = 0; run < access.count; ++run) {
    for (int64_t at = 0; at < access.length.count; at += 4)
      words.insert(access.start.offset + access.stride.count * run + at);
  }
  return words;
}

// Returns how many of the words the record touches.
int note_newest(const AccessRecord& record, const std::set<int64_t>& words, NewestAccesses& newest) {
  int touched = 0;
  for (const int64_t word : words_of(record.access)) {
    if (!words.contains(word)) continue;
    uint64_t& sequence = newest[{word, record.by.core, record.by.pipe, record.by.site, record.access.kind}];
    sequence = std::max(sequence, record.by.sequence);
    ++touched;
  }
  return touched;
}

TEST_CASE("a history shows just the conflicts that a plain list of all accesses would") {
  const Space space = GENERATE(Space::Gm, Space::Ub);
  size_t conflicts = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    LoopGenerator generator(seed, space);
    AccessIndex history;
    std::vector<AccessRecord> all;
    for (int round = 0; round < 12; ++round) {
      for (const AccessRecord& record : generator.next_loop())
        history.add(AccessRecord(all.emplace_back(record)));
      const Access look = generator.any_access(round % 3 == 0 ? AccessKind::Read : AccessKind::Write);
      const std::set<int64_t> words = words_of(look);
      NewestAccesses expected;
      for (const AccessRecord& record : all) {
        if (look.kind == AccessKind::Write || record.access.kind == AccessKind::Write)
          note_newest(record, words, expected);
      }
      NewestAccesses seen;
      CAPTURE(space, seed, round);
      history.visit(look, [&](const AccessRecord& record) {
        REQUIRE(note_newest(record, words, seen) > 0);
        return Keep::Yes;
      });
      REQUIRE(seen == expected);
      conflicts += expected.size();
    }
  }
  CHECK(conflicts > 1000);
}

AccessRecord tile_read(int core, int64_t tile, uint64_t sequence) {
  return {{AccessKind::Read, {.offset = 256 * tile}, Bytes{256}},
          {static_cast<CoreId>(core), Pipe::Mte2, SiteId::Unknown, sequence}};
}

TEST_CASE("a history gives back each core's latest access to each tile, however regular the loops were") {
  using Seen = std::map<std::pair<int64_t, size_t>, uint64_t>;  // sequences, by tile and core
  constexpr int64_t kTiles = 60;
  std::mt19937 random;
  AccessIndex history;
  Seen expected;
  uint64_t sequence = 0;
  for (int loop = 0; loop < 200; ++loop) {
    const int core = static_cast<int>(random() % 2);
    const auto first = static_cast<int64_t>(random() % kTiles);
    for (int64_t tile = first; tile < kTiles && random() % 20 != 0; ++tile) {
      sequence += random() % 8 == 0 ? 5 : 3;
      expected[{tile, core}] = sequence;
      history.add(tile_read(core, tile, sequence));
    }
    const auto look = static_cast<int64_t>(random() % kTiles);
    Seen seen;
    history.visit({AccessKind::Write, {.offset = 256 * look + 255}, Bytes{258}},
                  [&](const AccessRecord& each) {
                    REQUIRE(seen.emplace(std::pair(each.access.start.offset / 256, index_of(each.by.core)),
                                         each.by.sequence)
                                .second);
                    return Keep::Yes;
                  });
    REQUIRE(seen == Seen(expected.lower_bound({look, 0}), expected.lower_bound({look + 3, 0})));
  }
}

// A small store, which carries what its pipe knew. Cores take the tiles in turns.
AccessRecord store_in_turn(int core, int cores, int64_t turn, uint64_t known) {
  AccessRecord record{
      {AccessKind::Write, {.offset = 74 * (turn * cores + core)}, Bytes{74}},
      {static_cast<CoreId>(core), Pipe::Mte3, SiteId::Unknown, static_cast<uint64_t>(9 + 12 * turn)}};
  Clock clock;
  clock.advance(slot_of(Pipe::Vector), known);
  record.clock = std::make_shared<const Clock>(clock);
  return record;
}

TEST_CASE("a history gives back each small store with its clock, when cores take tiles in turns") {
  constexpr int64_t kTurns = 40;
  const int cores = GENERATE(1, 2, 5);
  std::mt19937 random;
  AccessIndex history;
  std::vector<uint64_t> known;  // by tile
  for (int64_t turn = 0; turn < kTurns; ++turn) {
    for (int core = 0; core < cores; ++core) {
      known.push_back(12 * turn + (random() % 10 == 0 ? 1 : 4));
      history.add(store_in_turn(core, cores, turn, known.back()));
    }
  }
  for (int look = 0; look < 30; ++look) {
    const Access read{AccessKind::Read,
                      {.offset = static_cast<int64_t>(random() % (74 * known.size()))},
                      Bytes{static_cast<int64_t>(1 + random() % 200)}};
    std::map<int64_t, uint64_t> seen;
    history.visit(read, [&](const AccessRecord& each) {
      const int64_t tile = each.access.start.offset / 74;
      CHECK(each.by.sequence == static_cast<uint64_t>(9 + 12 * (tile / cores)));
      REQUIRE(seen.emplace(tile, each.clock->own[slot_of(Pipe::Vector)]).second);
      return Keep::Yes;
    });
    std::map<int64_t, uint64_t> expected;
    for (int64_t tile = read.start.offset / 74; 74 * tile < read.end() && tile < std::ssize(known); ++tile)
      expected[tile] = known[tile];
    REQUIRE(seen == expected);
  }
}

// Four rows of 22 bytes, 64 apart.
AccessRecord rows_read(int64_t tile) {
  return {{AccessKind::Read, {.offset = 256 * tile}, Bytes{22}, 4, Bytes{64}},
          {CoreId{}, Pipe::Mte2, SiteId::Unknown, static_cast<uint64_t>(1 + 3 * tile)}};
}

TEST_CASE("a history gives back each tile of several rows") {
  for (int64_t tile = 0; tile < 20; ++tile) {
    AccessIndex history;
    for (int64_t each = 0; each < 20; ++each) history.add(rows_read(each));
    std::vector<AccessRecord> seen;
    history.visit({AccessKind::Write, {.offset = 256 * tile + 3 * 64 + 21}, Bytes{1}},
                  [&](const AccessRecord& each) {
                    seen.push_back(each);
                    return Keep::Yes;
                  });
    REQUIRE(seen.size() == 1);
    CHECK(seen[0].access == rows_read(tile).access);
    CHECK(seen[0].by.sequence == rows_read(tile).by.sequence);
  }
}

// Of a matrix whose rows are 500 bytes, in tiles of 4 rows by 22 bytes, 24 apart.
AccessRecord band_tile(int core, int64_t tile, uint64_t sequence) {
  return {{AccessKind::Read, {.offset = tile / 20 * 2000 + tile % 20 * 24}, Bytes{22}, 4, Bytes{500}},
          {static_cast<CoreId>(core), Pipe::Mte2, SiteId::Unknown, sequence}};
}

TEST_CASE("a history gives back each core's latest access to each tile along the bands of a matrix") {
  using Seen = std::map<std::pair<int64_t, size_t>, uint64_t>;  // sequences, by start and core
  constexpr int64_t kTiles = 100;
  std::mt19937 random;
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  for (int round = 0; round < 60; ++round) {
    AccessIndex history;
    Seen latest;
    uint64_t sequence = 0;
    for (int loop = 0; loop < 6; ++loop) {
      const int core = static_cast<int>(below(2));
      for (int64_t tile = below(kTiles); tile < kTiles && below(40) != 0; ++tile) {
        AccessRecord record = band_tile(core, tile, sequence += below(30) == 0 ? 5 : 3);
        latest[{record.access.start.offset, core}] = sequence;
        history.add(std::move(record));
      }
      const Access look{AccessKind::Write,
                        {.offset = below(10'000)},
                        Bytes{1 + below(30)},
                        1 + below(3),
                        Bytes{499 + below(2)}};
      Seen seen;
      history.visit(look, [&](const AccessRecord& each) {
        REQUIRE(seen.emplace(std::pair(each.access.start.offset, index_of(each.by.core)), each.by.sequence)
                    .second);
        return Keep::Yes;
      });
      Seen expected = latest;
      std::erase_if(expected, [&](const Seen::value_type& each) {
        Access tile = band_tile(0, 0, 0).access;
        tile.start.offset = each.first.first;
        return !first_overlap(tile, look);
      });
      REQUIRE(seen == expected);
    }
  }
}

TEST_CASE("tiles along a band take a history one record's memory") {
  const size_t before = mallinfo2().uordblks;
  AccessIndex history;
  for (int64_t tile = 0; tile < 2000; ++tile) history.add(band_tile(0, tile, 1 + 3 * tile));
  CHECK(mallinfo2().uordblks < before + 100 * 500);  // for 100 bands; a record takes about 200 bytes
}

TEST_CASE("one line that takes tiles of many arrays in turn takes a history no memory for each") {
  constexpr int64_t kArrays = 40;
  constexpr int64_t kTiles = 2000;
  const size_t before = mallinfo2().uordblks;
  AccessIndex history;
  for (int64_t i = 0; i < kArrays * kTiles; ++i) {
    const int64_t array = i % kArrays;
    history.add(tile_read(0, array * array * kTiles + i / kArrays, 1 + 3 * i));
  }
  CHECK(mallinfo2().uordblks < before + 100'000);  // a record for each would be 16 MB
}

TEST_CASE("streaming through GM takes a history no memory for each tile") {
  const size_t before = mallinfo2().uordblks;
  AccessIndex reads;
  AccessIndex stores;
  AccessIndex rows;
  for (uint64_t step = 0; step < 20'000; ++step) {
    reads.add(tile_read(0, static_cast<int64_t>(step % 10'000), 1 + 7 * step));
    rows.add(rows_read(static_cast<int64_t>(step)));
    stores.add(store_in_turn(static_cast<int>(step % 2), 2, static_cast<int64_t>(step / 2), step / 2 * 12));
  }
  CHECK(mallinfo2().uordblks < before + 10'000);
}

}  // namespace
}  // namespace aicsim::test
