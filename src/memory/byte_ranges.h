// A set of byte offsets, stored as the fewest ranges that cover it: adding [0, 4) and [4, 8) leaves [0, 8).
// Every range runs from `begin` to just before `end`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>

namespace aicsim {

class ByteRanges {
 public:
  [[nodiscard]] bool empty() const { return end_by_begin_.empty(); }

  // Returns the pairs of `begin` and `end`, with the highest range first.
  [[nodiscard]] const auto& ranges() const { return end_by_begin_; }

  [[nodiscard]] bool overlaps(int64_t begin, int64_t end) const {
    if (is_within_latest(begin, end)) return true;
    const auto last = end_by_begin_.upper_bound(end);
    return last != end_by_begin_.end() && last->second > begin;
  }

  void add(int64_t begin, int64_t end) {
    if (is_within_latest(begin, end)) return;
    auto last = end_by_begin_.lower_bound(end);
    while (last != end_by_begin_.end() && last->first > begin) {
      end = std::max(end, last->second);
      last = end_by_begin_.erase(last);
    }
    if (last != end_by_begin_.end() && last->second >= begin) {
      last->second = std::max(last->second, end);
    } else {
      last = end_by_begin_.emplace_hint(last, begin, end);
    }
    latest_ = *last;
  }

  void remove(int64_t begin, int64_t end) {
    if (!overlaps(begin, end)) return;
    add(begin, end);  // Now a single range holds all the bytes to remove.
    latest_ = {};
    const auto whole = end_by_begin_.lower_bound(begin);
    if (end < whole->second) end_by_begin_.emplace_hint(whole, end, whole->second);
    if (whole->first < begin) {
      whole->second = begin;
    } else {
      end_by_begin_.erase(whole);
    }
  }

 private:
  [[nodiscard]] bool is_within_latest(int64_t begin, int64_t end) const {
    return latest_.first <= begin && end <= latest_.second && begin < end;
  }

  // This copies the range that the latest `add` made or grew. Loops mostly ask about the same bytes again,
  // and without the copy the `instructions-timing` row of tools/bench takes 5% longer.
  std::pair<int64_t, int64_t> latest_;
  // The keys descend, so lower_bound(x) finds the last range that begins at or before x.
  std::map<int64_t, int64_t, std::greater<>> end_by_begin_;
};

}  // namespace aicsim
