#include "analysis/simt/sector_history.h"

namespace aicsim {

void SectorHistory::clear() {
  chunks_.clear();
  entries_.clear();
  free_ = kEnd;
}

bool SectorHistory::may_touch(ByteRange bytes) const {
  constexpr uint64_t kChunkBytes = kSectorBytes * kPageSectors * kChunkPages;
  const uint64_t end = std::min<uint64_t>((bytes.to - 1) / kChunkBytes + 1, chunks_.size());
  for (uint64_t chunk = bytes.from / kChunkBytes; chunk < end; ++chunk) {
    if (chunks_[chunk]) return true;
  }
  return false;
}

void SectorHistory::settle(uint64_t number, SectorMask bytes) {
  auto& settled = page_of(number)->settled;
  if (!settled && bytes != 0) settled = std::make_unique<std::array<SectorMask, kPageSectors>>();
  if (settled) (*settled)[number % kPageSectors] = bytes;
}

SectorHistory::Sector& SectorHistory::push(int64_t number, const SectorAccess& access) {
  Sector* sector = find(number);
  if (sector == nullptr) {
    const auto chunk = static_cast<size_t>(number / (kPageSectors * kChunkPages));
    if (chunk >= chunks_.size()) chunks_.resize(chunk + 1);
    if (!chunks_[chunk]) chunks_[chunk] = std::make_unique<Chunk>();
    page_of(number)->sectors = std::make_unique<std::array<Sector, kPageSectors>>();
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
