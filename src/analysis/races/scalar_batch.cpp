#include "analysis/races/scalar_batch.h"

#include <bit>
#include <utility>

namespace aicsim {

void ScalarBatch::open_region(const AccessRecord& record) {
  Source* source = find(record.by, record.access.kind, record.is_auto_synced);
  if (source == nullptr) {
    if (used_ == sources_.size()) sources_.emplace_back();
    source = &sources_[used_++];
    source->record = record;
  }
  const size_t index = record.access.start.offset / kRegionBytes;
  if (index >= source->regions.size()) source->regions.resize(index + 1);
  source->regions[index].is_open = true;
  source->opened.push_back(index);
}

int64_t ScalarBatch::Region::find(int64_t from, bool is_touched) const {
  for (; from < kRegionBytes; from = round_up(from + 1, kWordBits)) {
    const uint64_t word = touched[from / kWordBits];
    const uint64_t found = (is_touched ? word : ~word) >> from % kWordBits;
    if (found != 0) return from + std::countr_zero(found);
  }
  return kRegionBytes;
}

void ScalarBatch::flush(const std::function<void(AccessRecord)>& take) {
  for (Source& source : std::span(sources_).first(std::exchange(used_, 0))) {
    for (const size_t index : source.opened) {
      const Region region = std::exchange(source.regions[index], {});
      for (int64_t from = region.find(0, true); from < kRegionBytes;) {
        const int64_t to = region.find(from, false);
        source.record.access.start.offset = static_cast<int64_t>(index) * kRegionBytes + from;
        source.record.access.length = {to - from};
        take(source.record);
        from = region.find(to, true);
      }
    }
    source.opened.clear();
  }
}

}  // namespace aicsim
