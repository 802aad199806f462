#include "machine/gm/l2_cache.h"

#include <map>
#include <random>

#include "product/catalog.h"
#include "support/catch.h"

namespace aicsim {
namespace {

// The clock algorithm as textbooks have it, on whole lines.
class TextbookClock {
 public:
  explicit TextbookClock(size_t capacity) : capacity_(capacity) {}

  // Returns whether the line is new.
  bool use(int64_t number, bool writes) {
    const bool is_new = !held_.contains(number);
    if (is_new) make_room_for(number);
    held_[number] = {true, held_[number].is_dirty || writes};
    return is_new;
  }

  int64_t written_back = 0;

 private:
  struct Line {
    bool was_used = false;
    bool is_dirty = false;
  };

  void make_room_for(int64_t number) {
    if (frames_.size() < capacity_) return frames_.push_back(number);
    while (std::exchange(held_[frames_[hand_]].was_used, false)) hand_ = (hand_ + 1) % capacity_;
    written_back += held_[frames_[hand_]].is_dirty ? 1 : 0;
    held_.erase(std::exchange(frames_[hand_], number));
    hand_ = (hand_ + 1) % capacity_;
  }

  size_t capacity_;
  std::vector<int64_t> frames_;
  size_t hand_ = 0;
  std::map<int64_t, Line> held_;
};

TEST_CASE("L2 keeps and writes back the lines that the clock algorithm does, however long the bursts") {
  constexpr int64_t kLine = kL2LineBytes;
  const int64_t capacity = GENERATE(1, 7, 50);
  Product product = load_product("a2");
  product.memory.l2_size = {capacity * kLine};
  product.gm.eviction_queue = {};
  product.gm.l2_fill = {kLine};
  L2Cache l2(product);
  TextbookClock expected(capacity);
  std::mt19937 random;
  for (int step = 0; step < 2000; ++step) {
    const auto first = static_cast<int64_t>(random() % 80);
    const auto count = static_cast<int64_t>(1 + random() % 24);
    const bool writes = random() % 3 == 0;
    int64_t new_lines = 0;
    for (int64_t line = first; line < first + count; ++line) new_lines += expected.use(line, writes) ? 1 : 0;

    // A read fetches whole lines, so it may begin and end anywhere in them.
    const auto margin = [&] { return writes ? 0 : static_cast<int64_t>(random() % (kLine / 2)); };
    const int64_t begin = first * kLine + margin();
    const Bytes length{(first + count) * kLine - margin() - begin};
    L2Cache::Outcome outcome;
    l2.access({writes ? AccessKind::Write : AccessKind::Read, {.offset = begin}, length}, {}, outcome);
    REQUIRE(outcome.misses == (writes ? 0 : new_lines));
    REQUIRE(outcome.new_lines == new_lines);
    REQUIRE(l2.write_back(outcome).count == std::exchange(expected.written_back, 0) * kLine);
  }
}

// Covers the bytes from left to right, each time with the largest aligned piece that the read fills.
int64_t pieces_to_read(int64_t begin, int64_t end) {
  int64_t pieces = 0;
  for (; begin < end; ++pieces) {
    int64_t size = kL2LineBytes;
    while (size > kL2SectorBytes && (begin % size != 0 || begin + size > end)) size /= 2;
    begin += size - begin % size;
  }
  return pieces;
}

TEST_CASE("a read asks for aligned pieces of a line, and a write for the line") {
  const Product product = load_product("a2");
  L2Cache l2(product);
  const auto requests = [&](AccessKind kind, int64_t begin, int64_t end) {
    L2Cache::Outcome outcome;
    l2.access({kind, {.offset = begin}, {end - begin}}, {}, outcome);
    return outcome.requests;
  };
  CHECK(requests(AccessKind::Read, 0, 512) == 1);
  CHECK(requests(AccessKind::Read, 128, 128 + 512) == 3);
  CHECK(requests(AccessKind::Read, 2, 2 + 512) == 4);
  for (int64_t begin = 0; begin < kL2LineBytes; begin += 32) {
    for (int64_t end = begin + 32; end <= 3 * kL2LineBytes; end += 32) {
      CAPTURE(begin, end);
      REQUIRE(requests(AccessKind::Read, begin, end) == pieces_to_read(begin, end));
      REQUIRE(requests(AccessKind::Write, begin, end) == divide_up(end, kL2LineBytes));
    }
  }
}

}  // namespace
}  // namespace aicsim
