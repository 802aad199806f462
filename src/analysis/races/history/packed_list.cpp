#include "analysis/races/history/packed_list.h"

#include <utility>

namespace aicsim {

void PackedList::add(int64_t key, PackedRecord record, RecordTemplates& templates) {
  constexpr size_t kArrivalsPerPage = 16;
  record.key = key % kPageKeys;
  if (arrivals_.empty() && searched_.from <= key && key < searched_.to) {
    Page& page = pages_[key & -kPageKeys];
    if (page.waiting.empty()) return page.sort_in(record, templates);
  }
  arrivals_.emplace_back(key & -kPageKeys, record);
  if (arrivals_.size() > kArrivalsPerPage * pages_.size()) deal_arrivals(templates);
}

void PackedList::deal_arrivals(RecordTemplates& templates) {
  for (const auto& [base, record] : arrivals_) {
    Page& page = pages_[base];
    if (page.is_small()) {
      page.sort_in(record, templates);
      continue;
    }
    page.waiting.push_back(record);
    if (page.waiting.size() > page.size / 2) page.sort_in_waiting(templates);
  }
  arrivals_.clear();
}

void PackedList::Page::sort_in_waiting(RecordTemplates& templates) {
  for (const PackedRecord record : waiting) sort_in(record, templates);
  waiting.clear();
  if (waiting.capacity() > kLeafRecords) waiting.shrink_to_fit();
}

void PackedList::Page::sort_in(PackedRecord record, RecordTemplates& templates) {
  const auto key = static_cast<int64_t>(record.key);
  const Access bytes = templates.access_of(record, 0);
  const uint64_t sequence = templates.sequence_of(record);
  bool is_done = false;
  visit({key, key + 1}, [&](PackedRecord& earlier) {
    if (is_done || !is_same_source(templates.template_of(earlier), templates.template_of(record)))
      return Keep::Yes;
    const Access its_bytes = templates.access_of(earlier, 0);
    if (templates.sequence_of(earlier) <= sequence && surely_covers(bytes, its_bytes)) {
      const PackedRecord both = templates.widened(record, templates.template_of(earlier).nonzero);
      templates.release(std::exchange(earlier, both));
      is_done = true;
    } else if (templates.sequence_of(earlier) == sequence && surely_covers(its_bytes, bytes)) {
      templates.release(record);
      is_done = true;
    }
    return Keep::Yes;
  });
  if (!is_done) insert(record);
}

// The record goes after all others with its key.
void PackedList::Page::insert(PackedRecord record) {
  const auto key = static_cast<int64_t>(record.key);
  size_t index = std::ranges::upper_bound(borders, key) - borders.begin();
  if (leaves[index].size() == kLeafRecords) {
    Leaf upper(leaves[index].begin() + kLeafRecords / 2, leaves[index].end());
    leaves[index].resize(kLeafRecords / 2);
    borders.insert(borders.begin() + index, static_cast<uint16_t>(upper.front().key));
    leaves.insert(leaves.begin() + index + 1, std::move(upper));
    if (key >= borders[index]) ++index;
  }
  Leaf& leaf = leaves[index];
  leaf.insert(leaf.begin() + count_below(leaf, key + 1), record);
  ++size;
}

}  // namespace aicsim
