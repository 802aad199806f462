#include "analysis/races/scalar_batch.h"

#include <utility>

#include "analysis/bit_words.h"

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

void ScalarBatch::flush(const std::function<void(AccessRecord)>& take) {
  for (Source& source : std::span(sources_).first(std::exchange(used_, 0))) {
    for (const size_t index : source.opened) {
      const Region region = std::exchange(source.regions[index], {});
      for_each_set_run(region.touched, [&](ByteRange run) {
        source.record.access.start.offset = static_cast<int64_t>(index) * kRegionBytes + run.from;
        source.record.access.length = {run.to - run.from};
        take(source.record);
      });
    }
    source.opened.clear();
  }
}

}  // namespace aicsim
