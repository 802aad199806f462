#include "analysis/undefined/shadow.h"

#include <bit>

#include "analysis/bit_words.h"

namespace aicsim {

template <class Visit>
void Shadow::Page::for_each_word(Range part, Visit visit) const {
  aicsim::for_each_word(mixed_->is_undefined, {part.from, part.from + part.size}, visit);
}

inline bool Shadow::Page::is_defined(Range part) const {
  if (!mixed_) return is_defined();
  uint64_t undefined = 0;
  for_each_word(part, [&](uint64_t word, uint64_t mask) { undefined |= word & mask; });
  return undefined == 0;
}

Mark Shadow::Page::at(int64_t index) const {
  if (!mixed_) return mark_;
  if ((mixed_->is_undefined[index / kWordBits] >> index % kWordBits & 1) == 0) return Mark::Defined;
  return mixed_->marks.empty() ? mark_ : mixed_->marks[index];
}

inline int64_t Shadow::Page::count_undefined(Range part) const {
  if (undefined_ == 0) return 0;
  if (undefined_ == kPageBytes) return part.size;
  int64_t count = 0;
  for_each_word(part, [&](uint64_t word, uint64_t mask) {
    if ((word & mask) != 0) count += (word & mask) == UINT64_MAX ? kWordBits : std::popcount(word & mask);
  });
  return count;
}

void Shadow::Page::fill(Range part, Mark mark) {
  if (!mixed_ && mark == mark_) return;
  const bool defines = mark == Mark::Defined;
  const int64_t others = undefined_ - count_undefined(part);
  undefined_ = static_cast<int32_t>(others + (defines ? 0 : part.size));
  if (undefined_ == 0 || part.size == kPageBytes) {
    mixed_.reset();
    mark_ = mark;
    return;
  }
  if (!mixed_) {
    mixed_ = std::make_unique<Mixed>();
    mixed_->is_undefined.fill(mark_ == Mark::Defined ? 0 : UINT64_MAX);
  }
  for_each_word(part, [&](uint64_t& word, uint64_t mask) { word = defines ? word & ~mask : word | mask; });
  if (defines) return;
  std::vector<Mark>& marks = mixed_->marks;
  if (others == 0) mark_ = mark;
  if (marks.empty() && mark != mark_) marks.assign(kPageBytes, mark_);
  if (!marks.empty()) std::fill_n(marks.begin() + part.from, part.size, mark);
}

template <class Visit>
bool Shadow::for_each_part(Range range, Visit visit) {
  for (int64_t at = range.from, end = range.from + range.size; at < end;) {
    const int64_t from = at & (kPageBytes - 1);
    const Range part{from, std::min(end - at, kPageBytes - from)};
    if (!visit(at, part)) return false;
    at += part.size;
  }
  return true;
}

inline const Shadow::Page& Shadow::page_at(uint64_t offset) const {
  const auto chunk = chunks_.find(static_cast<int64_t>(offset / kChunkBytes));
  const size_t index = offset % kChunkBytes / kPageBytes;
  if (chunk == chunks_.end() || index >= chunk->second.pages.size()) return untouched_;
  // If all the pages are defined then any will do, and the first is likeliest to be in the host's cache.
  const auto& [pages, defined_pages] = chunk->second;
  return pages[defined_pages == pages.size() ? 0 : index];
}

Mark Shadow::at(int64_t offset) const { return page_at(offset).at(offset % kPageBytes); }

bool Shadow::is_surely_defined(Range range) const {
  const int64_t end = range.from + range.size;
  for (int64_t start = range.from / kChunkBytes * kChunkBytes; start < end; start += kChunkBytes) {
    const auto chunk = chunks_.find(start / kChunkBytes);
    if (chunk == chunks_.end()) return false;
    const auto& [pages, defined_pages] = chunk->second;
    if (defined_pages < pages.size() || std::ssize(pages) * kPageBytes < std::min(end - start, kChunkBytes))
      return false;
  }
  return true;
}

[[gnu::flatten]] bool Shadow::is_defined(Range range) const {
  return for_each_part(range, [&](int64_t at, Range part) { return page_at(at).is_defined(part); });
}

std::optional<Mark> Shadow::common_mark(Range range) const {
  const Mark mark = at(range.from);
  const bool is_common = for_each_part(range, [&](int64_t start, Range part) {
    const Page& page = page_at(start);
    return page.at(part.from) == mark && page.has_one_origin() &&
           page.count_undefined(part) == (mark == Mark::Defined ? 0 : part.size);
  });
  return is_common ? std::optional(mark) : std::nullopt;
}

int64_t Shadow::count_undefined(Range range) const {
  int64_t count = 0;
  for_each_part(range, [&](int64_t at, Range part) {
    count += page_at(at).count_undefined(part);
    return true;
  });
  return count;
}

std::optional<Shadow::Range> Shadow::first_undefined(Range range) const {
  std::optional<Range> run;
  Mark mark = Mark::Defined;
  for_each_part(range, [&](int64_t start, Range part) {
    const Page& page = page_at(start);
    if (page.count_undefined(part) == 0) return !run;
    for (int64_t i = 0; i < part.size; ++i) {
      const Mark next = page.at(part.from + i);
      if (next != mark && run) return false;
      if (next != mark) run = {start + i, 0};
      if (run) ++run->size;
      mark = next;
    }
    return true;
  });
  return run;
}

void Shadow::read(int64_t from, std::span<Mark> into) const {
  for_each_part({from, std::ssize(into)}, [&](int64_t at, Range part) {
    const Page& page = page_at(at);
    Mark* to = into.data() + (at - from);
    if (page.is_uniform()) {
      std::fill_n(to, part.size, page.at(0));
    } else {
      for (int64_t i = 0; i < part.size; ++i) to[i] = page.at(part.from + i);
    }
    return true;
  });
}

void Shadow::fill(Range range, Mark mark) {
  for_each_part(range, [&](int64_t at, Range part) {
    if (const Page& page = page_at(at); page.is_uniform() && page.at(0) == mark) return true;
    Chunk& chunk = chunks_[at / kChunkBytes];
    const size_t index = at % kChunkBytes / kPageBytes;
    if (index >= chunk.pages.size()) chunk.pages.resize(index + 1);
    Page& page = chunk.pages[index];
    chunk.defined_pages -= page.is_defined() ? 1 : 0;
    page.fill(part, mark);
    chunk.defined_pages += page.is_defined() ? 1 : 0;
    return true;
  });
}

void Shadow::write(int64_t from, std::span<const Mark> marks) {
  for_each_equal_run(marks, [&](Range run, Mark mark) { fill({from + run.from, run.size}, mark); });
}

void Shadow::forget(Range range) {
  for (int64_t chunk = range.from / kChunkBytes; chunk * kChunkBytes < range.from + range.size; ++chunk)
    chunks_.erase(chunk);
}

}  // namespace aicsim
