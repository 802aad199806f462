// Remembers the accesses of one kind that SIMT threads have made to one memory. Each sector of 128 bytes has
// a list of them, newest first, and a mask of the bytes that they touch. So the common access, which meets no
// earlier one, costs one look at a mask, and 32 lanes that read neighbouring floats take one entry.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "analysis/races/history/record_tree.h"
#include "analysis/simt/warp_clock.h"

namespace aicsim {

using SectorMask = unsigned __int128;

// What decides whether an access that nothing orders is a mistake, or is how threads signal to one another.
struct AccessManner {
  bool is_volatile : 1 = false;
  bool polls : 1 = false;
  bool uses_result : 1 = false;
  bool follows_fence : 1 = false;
  bool keeps_bytes : 1 = false;
  AtomicOp atomic : 3 = AtomicOp::None;

  bool operator==(const AccessManner&) const = default;
};

// The part of one AccessRun that lies in one sector.
struct SectorAccess {
  WarpId warp = 0;
  uint32_t epoch = 0;
  SiteId site = SiteId::Unknown;
  uint32_t fence = 0;  // For a store, the warp's latest fence.
  uint8_t from = 0;
  uint8_t to = 0;
  uint8_t first_lane = 0;
  uint8_t width = 0;
  AccessManner manner;

  [[nodiscard]] SectorMask bytes() const { return ~SectorMask{0} >> (kSectorBytes - (to - from)) << from; }
  [[nodiscard]] int thread_at(int byte) const {
    return static_cast<int>(warp % kMostWarps) * kWarpLanes + first_lane + (byte - from) / width;
  }
};

class SectorHistory {
 public:
  // The group of plain accesses that nothing can ever follow. Those stand for later plain accesses too, so a
  // table that all threads read soon needs no new entries.
  static constexpr uint64_t kSettled = uint64_t{1} << 56;

  [[nodiscard]] bool empty() const { return chunks_.empty(); }
  void clear();

  // Calls `show` with each access that touches some of the bytes, newest first, and drops it on Keep::No.
  template <class Show>
  void visit(int64_t number, SectorMask bytes, Show show) {
    Sector* sector = find(number);
    if (sector == nullptr || (sector->bytes & bytes) == 0) return;
    filter(*sector, [&](SectorAccess& each) { return (each.bytes() & bytes) == 0 ? Keep::Yes : show(each); });
  }

  // Tells whether an access is there already that stands for any plain one to these bytes.
  [[nodiscard]] bool is_settled(int64_t number, SectorMask bytes) const {
    const Page* page = page_of(number);
    return page != nullptr && page->settled && (bytes & ~(*page->settled)[number % kPageSectors]) == 0;
  }
  // Returns false only if no access touches the bytes.
  [[nodiscard]] bool may_touch(ByteRange bytes) const;

  // Adds an access. A long list is thinned out: `group_of` gives equal numbers to accesses of which the
  // newest can stand for the rest, as whatever races with an older one races with that one too.
  template <class GroupOf>
  void add(int64_t number, const SectorAccess& access, GroupOf group_of) {
    if (access.manner == AccessManner{} && is_settled(number, access.bytes())) return;
    Sector& sector = push(number, access);
    if (sector.count < sector.thin_at) return;
    std::unordered_map<uint64_t, SectorMask> covered;
    filter(sector, [&](const SectorAccess& each) {
      SectorMask& newer = covered[group_of(each)];
      return (each.bytes() & ~std::exchange(newer, newer | each.bytes())) != 0 ? Keep::Yes : Keep::No;
    });
    settle(number, covered[kSettled]);
    sector.thin_at = std::max(sector.thin_at, 4 * sector.count);
  }

 private:
  static constexpr uint64_t kPageSectors = 64;
  static constexpr uint64_t kChunkPages = 256;
  static constexpr uint32_t kEnd = UINT32_MAX;

  struct Entry {
    SectorAccess access;
    uint32_t next = kEnd;
  };
  struct Sector {
    SectorMask bytes = 0;
    uint32_t newest = kEnd;
    uint32_t count = 0;
    uint32_t thin_at = 64;
  };
  struct Page {
    std::unique_ptr<std::array<Sector, kPageSectors>> sectors;
    // The bytes that accesses of the group kSettled touch. Only memory that is used again and again has any.
    std::unique_ptr<std::array<SectorMask, kPageSectors>> settled;
  };
  using Chunk = std::array<Page, kChunkPages>;

  [[nodiscard]] Page* page_of(uint64_t number) const {
    const uint64_t chunk = number / (kPageSectors * kChunkPages);
    if (chunk >= chunks_.size() || !chunks_[chunk]) return nullptr;
    return &(*chunks_[chunk])[number / kPageSectors % kChunkPages];
  }
  [[nodiscard]] Sector* find(uint64_t number) const {
    const Page* page = page_of(number);
    return page != nullptr && page->sectors ? &(*page->sectors)[number % kPageSectors] : nullptr;
  }
  void settle(uint64_t number, SectorMask bytes);
  Sector& push(int64_t number, const SectorAccess& access);

  template <class Judge>
  void filter(Sector& sector, Judge judge) {
    for (uint32_t* link = &sector.newest; *link != kEnd;) {
      Entry& entry = entries_[*link];
      if (judge(entry.access) == Keep::Yes) {
        link = &entry.next;
        continue;
      }
      const uint32_t dropped = std::exchange(*link, entry.next);
      entry.next = std::exchange(free_, dropped);
      --sector.count;
    }
  }

  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::deque<Entry> entries_;
  uint32_t free_ = kEnd;
};

}  // namespace aicsim
