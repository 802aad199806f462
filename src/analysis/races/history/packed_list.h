// Packed records in the order of their keys, at about 12 bytes each. It is a B-tree of two levels: a page for
// each 65,536 keys, and in each page sorted leaves of up to 64 records.
//
// Records with the same key start at the same byte. Of two such records from one source, the newer replaces
// the older if it covers it, so the list grows with the bytes touched and not with the length of the run.
//
// Sorting one record into a large list is mostly misses in the host's cache. So records that no search has
// come near, such as a gather's reads, are dealt to their pages in batches, and sorted in there in batches.
#pragma once

#include <map>

#include "analysis/races/history/record_templates.h"

namespace aicsim {

// A visitor's answer to whether the record that it was shown is still needed.
enum class Keep : bool { No, Yes };

class PackedList {
 public:
  static constexpr int64_t kNoKey = INT64_MAX;

  // In both functions, `templates` must be what packed the list's records.
  void add(int64_t key, PackedRecord record, RecordTemplates& templates);

  // Calls `show(key, record)` for each record in the range of keys, lowest first. Returns a key below which
  // the list has no further records, or kNoKey.
  template <class Show>
  int64_t visit(ByteRange keys, RecordTemplates& templates, Show show) {
    if (!arrivals_.empty()) deal_arrivals(templates);
    searched_ = keys;
    auto each = pages_.upper_bound(keys.from - kPageKeys);
    while (each != pages_.end() && each->first < keys.to) {
      const int64_t base = each->first;
      Page& page = each->second;
      if (!page.waiting.empty()) page.sort_in_waiting(templates);
      const int64_t next = page.visit({keys.from - base, keys.to - base}, [&](PackedRecord record) {
        const Keep keep = show(base + static_cast<int64_t>(record.key), record);
        if (keep == Keep::No) templates.release(record);
        return keep;
      });
      each = page.size == 0 ? pages_.erase(each) : std::next(each);
      if (next != kNoKey) return base + next;
    }
    return each == pages_.end() ? kNoKey : each->first;
  }

  [[nodiscard]] bool empty() const { return pages_.empty() && arrivals_.empty(); }
  [[nodiscard]] bool is_one_leaf() const {
    return arrivals_.empty() && pages_.size() == 1 && pages_.begin()->second.is_small();
  }

 private:
  static constexpr int64_t kPageKeys = 1 << PackedRecord::kKeyBits;
  static constexpr size_t kLeafRecords = 64;

  using Leaf = std::vector<PackedRecord>;

  struct Page {
    std::vector<Leaf> leaves = std::vector<Leaf>(1);
    std::vector<uint16_t> borders;  // No key of leaf i is above border i, and none of the next is below it.
    size_t size = 0;                // This counts the records in the leaves.
    // New records wait here until the page is searched or they are half as many as the others.
    std::vector<PackedRecord> waiting;

    [[nodiscard]] bool is_small() const { return size < kLeafRecords && waiting.empty(); }
    void sort_in_waiting(RecordTemplates& templates);
    void sort_in(PackedRecord record, RecordTemplates& templates);
    void insert(PackedRecord record);

    // Returns the first key past the range, or kNoKey.
    template <class Show>
    int64_t visit(ByteRange keys, Show show) {
      int64_t next = kNoKey;
      size_t index = std::ranges::lower_bound(borders, keys.from) - borders.begin();
      while (next == kNoKey && index < leaves.size()) {
        Leaf& leaf = leaves[index];
        auto each = leaf.begin() + count_below(leaf, keys.from);
        auto kept = each;
        for (; each != leaf.end() && static_cast<int64_t>(each->key) < keys.to; ++each) {
          if (show(*each) == Keep::Yes) *kept++ = *each;
        }
        if (each != leaf.end()) next = each->key;
        size -= each - kept;
        leaf.erase(kept, each);
        if (leaf.empty() && !borders.empty()) {
          borders.erase(borders.begin() + std::min(index, borders.size() - 1));
          leaves.erase(leaves.begin() + index);
        } else {
          ++index;
        }
      }
      return next;
    }
  };

  // Unlike a binary search, this has no branch to mispredict, and its cache misses overlap.
  static size_t count_below(const Leaf& leaf, int64_t key) {
    constexpr size_t kStep = 8;
    size_t count = 0;
    for (size_t i = kStep - 1; i < leaf.size(); i += kStep)
      count += static_cast<int64_t>(leaf[i].key) < key ? kStep : 0;
    for (size_t i = count, end = std::min(count + kStep, leaf.size()); i < end; ++i)
      count += static_cast<int64_t>(leaf[i].key) < key ? 1 : 0;
    return count;
  }

  void deal_arrivals(RecordTemplates& templates);

  std::map<int64_t, Page> pages_;                           // A page is listed by its lowest possible key.
  std::vector<std::pair<int64_t, PackedRecord>> arrivals_;  // These have yet to be dealt to their pages.
  ByteRange searched_;                                      // The latest search was for these keys.
};

}  // namespace aicsim
