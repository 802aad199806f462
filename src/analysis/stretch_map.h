#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

namespace aicsim {

// A state for every offset. Neighbours in the same state share an entry, and those in the default state have
// none, so a loop that walks through memory leaves one entry behind.
template <class State>
class StretchMap {
 public:
  struct Stretch {
    int64_t begin = 0;
    State state;
  };

  [[nodiscard]] bool empty() const { return by_end_.empty(); }
  void clear() { by_end_.clear(); }

  // The first stretch that ends after the offset, with its end. Null if there is none.
  [[nodiscard]] const std::pair<const int64_t, Stretch>* reaching_past(int64_t offset) const {
    const auto found = by_end_.upper_bound(offset);
    return found != by_end_.end() ? &*found : nullptr;
  }

  // Calls `change` once for each state from `begin` to just before `end`.
  template <class Change>
  void update(int64_t begin, int64_t end, Change change) {
    for (auto each = by_end_.upper_bound(begin); begin < end;) {
      each = isolate(each, begin, end);
      begin = each->first;
      change(each->second.state);
      if (each->second.state == State{}) {
        each = by_end_.erase(each);
        continue;
      }
      join_to_previous(each++);
      if (begin == end && each != by_end_.end()) join_to_previous(each);
    }
  }

 private:
  using Entries = std::map<int64_t, Stretch>;
  using Iterator = typename Entries::iterator;

  // Gives the stretch that starts at `begin` an entry of its own. `next` is the first entry to end after
  // that.
  Iterator isolate(Iterator next, int64_t begin, int64_t end) {
    if (next == by_end_.end()) return by_end_.emplace_hint(next, end, Stretch{begin});
    Stretch& stretch = next->second;
    if (stretch.begin > begin)
      return by_end_.emplace_hint(next, std::min(end, stretch.begin), Stretch{begin});
    const auto split_at = [&](int64_t offset) {
      return by_end_.emplace_hint(next, offset, Stretch{std::exchange(stretch.begin, offset), stretch.state});
    };
    if (stretch.begin < begin) split_at(begin);
    return end < next->first ? split_at(end) : next;
  }

  void join_to_previous(Iterator entry) {
    if (entry == by_end_.begin()) return;
    const auto previous = std::prev(entry);
    if (previous->first != entry->second.begin || previous->second.state != entry->second.state) return;
    entry->second.begin = previous->second.begin;
    by_end_.erase(previous);
  }

  Entries by_end_;
};

}  // namespace aicsim
