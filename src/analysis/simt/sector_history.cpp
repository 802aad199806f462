#include "analysis/simt/sector_history.h"

namespace aicsim {

void SectorHistory::clear() {
  chunks_.clear();
  pages_.clear();
  entries_.clear();
  free_ = kEnd;
}

SectorHistory::Sector& SectorHistory::push(int64_t number, const SectorAccess& access) {
  Sector* sector = find(number);
  if (sector == nullptr) {
    const auto chunk = static_cast<size_t>(number / (kPageSectors * kChunkPages));
    if (chunk >= chunks_.size()) chunks_.resize(chunk + 1);
    if (!chunks_[chunk]) chunks_[chunk] = std::make_unique<Chunk>();
    (*chunks_[chunk])[number / kPageSectors % kChunkPages] = &pages_.emplace_back();
    sector = find(number);
  }
  const Entry entry{access, sector->newest};
  if (free_ == kEnd) {
    sector->newest = entries_.size();
    entries_.push_back(entry);
  } else {
    sector->newest = std::exchange(free_, entries_[free_].next);
    entries_[sector->newest] = entry;
  }
  sector->bytes |= access.bytes();
  ++sector->count;
  return *sector;
}

}  // namespace aicsim
