#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>

namespace aicsim {

// A set of offsets, as few ranges as can be. Each runs from `begin` to just before `end`.
class ByteRanges {
 public:
  [[nodiscard]] bool empty() const { return end_by_begin_.empty(); }

  // Pairs of `begin` and `end`.
  [[nodiscard]] const auto& ranges() const { return end_by_begin_; }

  [[nodiscard]] bool overlaps(int64_t begin, int64_t end) const {
    if (has_lately_held(begin, end)) return true;
    const auto last = end_by_begin_.upper_bound(end);
    return last != end_by_begin_.end() && last->second > begin;
  }

  void add(int64_t begin, int64_t end) {
    if (has_lately_held(begin, end)) return;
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
    add(begin, end);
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
  [[nodiscard]] bool has_lately_held(int64_t begin, int64_t end) const {
    return latest_.first <= begin && end <= latest_.second && begin < end;
  }

  std::pair<int64_t, int64_t> latest_;  // the range last added to, which loops mostly ask for again
  // The highest first, so that a search finds the last range to begin by an offset.
  std::map<int64_t, int64_t, std::greater<>> end_by_begin_;
};

}  // namespace aicsim
