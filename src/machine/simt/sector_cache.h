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

  // The other cores' blocks have pushed the tags out of the host's cache, and scattered lanes would fetch
  // them back one miss at a time.
  void prefetch() const {
    for (const Set& set : sets_) __builtin_prefetch(&set);
  }

  // Returns when the sector is there, which may be in the future, or null if the cache lacks it.
  [[nodiscard]] const Cycles* find(int64_t sector) {
    Set& set = set_of(sector);
    // Scattered lanes hit in any of the ways, so these loops take no branch on which.
    size_t hit = set.size();
    for (size_t way = 0; way < set.size(); ++way) hit = set[way].sector == sector ? way : hit;
    if (hit == set.size()) return nullptr;
    const Way found = set[hit];
    for (size_t way = set.size() - 1; way > 0; --way) set[way] = set[way - static_cast<size_t>(way <= hit)];
    set.front() = found;
    return &set.front().arrives;
  }

  void add(int64_t sector, Cycles arrives) {
    Set& set = set_of(sector);
    set = {{Way{sector, arrives}, set[0], set[1], set[2]}};
  }

 private:
  struct Way {
    int64_t sector = -1;
    Cycles arrives;
  };
  // The most recently used way comes first. A set fills one line of the host's cache.
  struct alignas(64) Set : std::array<Way, 4> {};

  // The host divides 32 bits faster than 64.
  Set& set_of(int64_t sector) {
    return sets_[static_cast<uint32_t>(sector) % static_cast<uint32_t>(sets_.size())];
  }

  std::vector<Set> sets_;
};

}  // namespace aicsim
