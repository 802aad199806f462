// Puts off the race check of one core's scalar accesses to UB, where no race is possible.
//
// UB is divided into regions of 256 bytes. When a line of scalar code first touches a region, the race
// checker looks whether everything in that region's history is ordered before the line. If so it opens the
// region to the line, whose further accesses there only set a bit for each byte. The bits become ordinary
// access records before an instruction next touches UB. So the records are the same whether the machine
// announced a loop's accesses all at once (as a "run"), or element by element in any order.
//
// Without the batch, the `scalar` row of tools/bench takes 1.3 times as long. Loops for which the machine
// forms no runs gain more: one through raw pointers would take 3.3 times as long, and a histogram 10 times.
#pragma once

#include <functional>

#include "analysis/races/access_record.h"

namespace aicsim {

class ScalarBatch {
 public:
  static constexpr int64_t kWordBits = 64;

  // An access fits if it is to UB and does not cross a multiple of 64 bytes.
  static bool fits(const Access& access) {
    return access.start.space == Space::Ub &&
           access.start.offset % kWordBits + access.length.count <= kWordBits;
  }
  static Access region_of(const Access& access) {
    return {access.kind, access.start + Bytes{-(access.start.offset % kRegionBytes)}, {kRegionBytes}};
  }

  // Fails unless the access fits and its region is open to its line.
  bool try_add(const ScalarAccess& scalar) {
    if (!fits(scalar.access)) return false;
    Source* source = find(scalar.ref, scalar.access.kind, scalar.is_auto_synced);
    const auto offset = static_cast<uint64_t>(scalar.access.start.offset);
    const size_t index = offset / kRegionBytes;
    if (source == nullptr || index >= source->regions.size() || !source->regions[index].is_open) return false;
    source->regions[index].touched[offset % kRegionBytes / kWordBits] |=
        UINT64_MAX >> (kWordBits - scalar.access.length.count) << offset % kWordBits;
    return true;
  }

  // A batch holds up to 32 lines, all of which ran between the same two instructions.
  [[nodiscard]] bool has_room_for(const InstrRef& ref) const {
    return empty() || (used_ < kMostSources && sources_.front().record.by.sequence == ref.sequence);
  }
  void open_region(const AccessRecord& record);

  [[nodiscard]] bool empty() const { return used_ == 0; }
  // Empties the batch, calling `take` with a record for each unbroken range of touched bytes in a region.
  void flush(const std::function<void(AccessRecord)>& take);

 private:
  static constexpr int64_t kRegionBytes = 256;
  static constexpr size_t kMostSources = 32;

  struct Region {
    std::array<uint64_t, kRegionBytes / kWordBits> touched{};
    bool is_open = false;
  };

  // Holds the loads, or the stores, of one line.
  struct Source {
    AccessRecord record;  // The records that `flush` makes differ from this one only in their bytes.
    std::vector<Region> regions;
    std::vector<size_t> opened;
  };

  Source* find(const InstrRef& ref, AccessKind kind, bool is_auto_synced) {
    for (Source& source : std::span(sources_).first(used_)) {
      const AccessRecord& record = source.record;
      if (record.by.site == ref.site && record.access.kind == kind &&
          record.is_auto_synced == is_auto_synced && record.by.sequence == ref.sequence) {
        return &source;
      }
    }
    return nullptr;
  }

  std::vector<Source> sources_;  // Only the first `used_` are in use. The others keep their memory for reuse.
  size_t used_ = 0;
};

}  // namespace aicsim
