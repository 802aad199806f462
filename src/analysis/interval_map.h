// Maps every byte offset to a state. Neighbouring bytes in the same state share one entry, and bytes in the
// default state have none. So a loop that gives a million bytes the same state leaves one entry behind.
#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "isa/overlap.h"

namespace aicsim {

template <class State>
class IntervalMap {
 public:
  struct Interval {
    ByteRange bytes;
    State state;
  };

  [[nodiscard]] bool empty() const { return by_end_.empty(); }
  void clear() { by_end_.clear(); }

  // Returns the first interval that has a byte in the range, or null.
  [[nodiscard]] const Interval* first_in(ByteRange range) const {
    const auto found = by_end_.upper_bound(range.from);
    const bool is_in = found != by_end_.end() && std::max(found->second.bytes.from, range.from) < range.to;
    return is_in ? &found->second : nullptr;
  }
  [[nodiscard]] const Interval* at(int64_t offset) const { return first_in({offset, offset + 1}); }

  // Calls `visit(bytes, state)` for each interval's part of the range, lowest first.
  template <class Visit>
  void for_each(ByteRange range, Visit visit) const {
    for (const Interval* each = first_in(range); each != nullptr; each = first_in({each->bytes.to, range.to}))
      visit(ByteRange{std::max(range.from, each->bytes.from), std::min(range.to, each->bytes.to)},
            each->state);
  }

  // Calls `change(state)` once for each state in the range, the default one included. When a changed interval
  // merges with a neighbour whose state compares equal, the changed state is the one that is kept.
  template <class Change>
  void update(ByteRange range, Change change) {
    for (auto each = by_end_.upper_bound(range.from); range.from < range.to;) {
      each = isolate(each, range);
      range.from = each->first;
      change(each->second.state);
      if (each->second.state == State{}) {
        each = by_end_.erase(each);
        continue;
      }
      if (each != by_end_.begin() && can_merge(std::prev(each), each)) merge(std::prev(each), each);
      const Iterator changed = each++;
      if (range.from < range.to || each == by_end_.end() || !can_merge(changed, each)) continue;
      each->second.state = std::move(changed->second.state);
      merge(changed, each);
    }
  }

 private:
  using Iterator = typename std::map<int64_t, Interval>::iterator;

  // Returns an entry that starts where the range does and ends within it, splitting or adding one if needed.
  // `next` is the first entry that ends after the range's start.
  Iterator isolate(Iterator next, ByteRange range) {
    const auto add = [&](int64_t from, int64_t to, const State& state) {
      return by_end_.emplace_hint(next, to, Interval{{from, to}, state});
    };
    if (next == by_end_.end()) return add(range.from, range.to, {});
    auto& [bytes, state] = next->second;
    if (bytes.from > range.from) return add(range.from, std::min(range.to, bytes.from), {});
    if (bytes.from < range.from) add(std::exchange(bytes.from, range.from), range.from, state);
    return range.to < bytes.to ? add(std::exchange(bytes.from, range.to), range.to, state) : next;
  }

  static bool can_merge(Iterator left, Iterator right) {
    return left->first == right->second.bytes.from && left->second.state == right->second.state;
  }
  void merge(Iterator left, Iterator right) {
    right->second.bytes.from = left->second.bytes.from;
    by_end_.erase(left);
  }

  std::map<int64_t, Interval> by_end_;
};

}  // namespace aicsim
