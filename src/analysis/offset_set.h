// A set of offsets that stays small and quick however scattered they are. It starts as a list of ranges, and
// becomes a bitmap once there are many. A page of the bitmap takes no bits if it is all in or all out.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "analysis/access_bytes.h"
#include "memory/byte_ranges.h"

namespace aicsim {

class OffsetSet {
 public:
  // A set that has become a bitmap never counts as empty.
  [[nodiscard]] bool empty() const { return !bitmap_ && ranges_.empty(); }
  [[nodiscard]] bool overlaps(ByteRange range) const {
    return bitmap_ ? bitmap_->overlaps(range) : ranges_.overlaps(range.from, range.to);
  }

  void add(ByteRange range) {
    if (bitmap_) return bitmap_->add(range);
    ranges_.add(range.from, range.to);
    if (is_scattered()) become_bitmap();
  }
  void remove(ByteRange range) {
    if (bitmap_) return bitmap_->remove(range);
    ranges_.remove(range.from, range.to);
    if (is_scattered()) become_bitmap();
  }

  // Calls `visit` with ranges that hold each member once, in no fixed order.
  void for_each(const std::function<void(ByteRange)>& visit);

 private:
  class Bitmap {
   public:
    [[nodiscard]] bool overlaps(ByteRange range) const;
    void add(ByteRange range);
    void remove(ByteRange range);
    void for_each(const std::function<void(ByteRange)>& visit);

   private:
    static constexpr int64_t kPageBits = 32768;
    using Words = std::array<uint64_t, kPageBits / 64>;

    struct Page {
      std::unique_ptr<Words> words;  // The pointer is null if the page is full.
      int64_t added = 0;             // This many bits have been set since the page was last found not full.
    };

    // Calls `visit(number, part)` for each page that the range meets, with its part relative to that page.
    template <class Visit>
    void for_each_part(ByteRange range, Visit visit) const;
    void set_waiting();

    std::unordered_map<int64_t, Page> pages_;
    ByteRange hull_ = kNoBytes;  // No member lies outside this range.
    // A few ranges wait here to be added together, so that their misses in the host's cache overlap.
    std::vector<ByteRange> waiting_;
  };

  // A range takes 384 bits, so the ranges stay while they are smaller than a bitmap, unless they are many.
  [[nodiscard]] bool is_scattered() const {
    const int64_t count = std::ssize(ranges_.ranges());
    if (count <= 256) return false;
    const int64_t span = ranges_.ranges().begin()->second - ranges_.ranges().rbegin()->first;
    return count > std::min<int64_t>(span / 384, 16384);
  }
  void become_bitmap();

  ByteRanges ranges_;
  std::unique_ptr<Bitmap> bitmap_;
};

}  // namespace aicsim
