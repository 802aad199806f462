// A core's SIMT data cache. It keeps tags only. Its organisation is not public, and is taken as sets of four
// sectors, of which the least recently used is evicted.
#pragma once

#include <vector>

#include "machine/simt/warp_step.h"

namespace aicsim {

class SectorCache {
 public:
  void reset(Bytes size) {
    sets_.assign(std::max<int64_t>(size.count / (kSectorBytes * std::ssize(Set{})), 1), {});
  }

  // Returns when the sector is there, which may be in the future, or null if the cache lacks it.
  [[nodiscard]] const Cycles* find(int64_t sector) {
    Set& set = set_of(sector);
    auto* way = std::ranges::find(set, sector, &Way::sector);
    if (way == set.end()) return nullptr;
    for (; way != set.begin(); --way) std::iter_swap(way, way - 1);
    return &set.front().arrives;
  }

  void add(int64_t sector, Cycles arrives) {
    Set& set = set_of(sector);
    set = {Way{sector, arrives}, set[0], set[1], set[2]};
  }

 private:
  struct Way {
    int64_t sector = -1;
    Cycles arrives;
  };
  using Set = std::array<Way, 4>;  // The most recently used way comes first.

  // The host divides 32 bits faster than 64.
  Set& set_of(int64_t sector) {
    return sets_[static_cast<uint32_t>(sector) % static_cast<uint32_t>(sets_.size())];
  }

  std::vector<Set> sets_;
};

}  // namespace aicsim
