#include "analysis/offset_set.h"

#include "analysis/bit_words.h"

namespace aicsim {

void OffsetSet::become_bitmap() {
  bitmap_ = std::make_unique<Bitmap>();
  for (const auto& [from, to] : ranges_.ranges()) bitmap_->add({from, to});
  ranges_ = {};
}

void OffsetSet::for_each(const std::function<void(ByteRange)>& visit) {
  for (const auto& [from, to] : ranges_.ranges()) visit({from, to});
  if (bitmap_) bitmap_->for_each(visit);
}

template <class Visit>
void OffsetSet::Bitmap::for_each_part(ByteRange range, Visit visit) const {
  const int64_t end = std::min(range.to, hull_.to);
  for (int64_t at = std::max(range.from, hull_.from); at < end;) {
    const int64_t base = at & -kPageBits;
    visit(base / kPageBits, ByteRange{at - base, std::min(end - base, kPageBits)});
    at = base + kPageBits;
  }
}

bool OffsetSet::Bitmap::overlaps(ByteRange range) const {
  bool is_found = false;
  for_each_part(range, [&](int64_t number, ByteRange part) {
    const auto page = is_found ? pages_.end() : pages_.find(number);
    if (page == pages_.end()) return;
    const Words* words = page->second.words.get();
    is_found = words == nullptr;
    if (!is_found)
      for_each_word(*words, part, [&](uint64_t word, uint64_t mask) { is_found |= (word & mask) != 0; });
  });
  return is_found || std::ranges::any_of(waiting_, [&](ByteRange each) {
           return each.from < range.to && range.from < each.to;
         });
}

void OffsetSet::Bitmap::add(ByteRange range) {
  constexpr size_t kMostWaiting = 16;
  hull_ = hull_of(hull_, range);
  waiting_.push_back(range);
  if (waiting_.size() == kMostWaiting) set_waiting();
}

void OffsetSet::Bitmap::set_waiting() {
  for (const ByteRange range : waiting_) {
    for_each_part(range, [&](int64_t number, ByteRange part) {
      const auto [entry, is_new] = pages_.try_emplace(number);
      auto& [words, added] = entry->second;
      if (is_new) words = std::make_unique<Words>();
      if (!words) return;
      for_each_word(*words, part, [](uint64_t& word, uint64_t mask) { word |= mask; });
      added += part.to - part.from;
      if (added < kPageBits) return;
      added = 0;
      if (std::ranges::all_of(*words, [](uint64_t word) { return word == UINT64_MAX; })) words.reset();
    });
  }
  waiting_.clear();
}

void OffsetSet::Bitmap::remove(ByteRange range) {
  set_waiting();
  for_each_part(range, [&](int64_t number, ByteRange part) {
    const auto page = pages_.find(number);
    if (page == pages_.end()) return;
    std::unique_ptr<Words>& words = page->second.words;
    if (!words) (words = std::make_unique<Words>())->fill(UINT64_MAX);
    for_each_word(*words, part, [](uint64_t& word, uint64_t mask) { word &= ~mask; });
  });
}

void OffsetSet::Bitmap::for_each(const std::function<void(ByteRange)>& visit) {
  set_waiting();
  for (const auto& [number, page] : pages_) {
    const int64_t base = number * kPageBits;
    if (!page.words) {
      visit({base, base + kPageBits});
      continue;
    }
    for_each_set_run(*page.words, [&](ByteRange run) { visit({base + run.from, base + run.to}); });
  }
}

}  // namespace aicsim
