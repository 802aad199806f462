// Sums up a thread block's accesses as a few ranges for each source line, which observers then get as the
// accesses of one instruction. Those in UB are exact. Where a line scatters over an allocation in GM, its
// ranges become one estimate that spans them, so that memory does not grow with the number of threads.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "isa/overlap.h"
#include "machine/simt/warp_step.h"
#include "memory/global_memory.h"

namespace aicsim {

class BlockFootprint {
 public:
  explicit BlockFootprint(const GlobalMemory& global) : global_(global) {}

  void add(const WarpStep& step);
  std::vector<Access> take();

 private:
  struct Ranges {
    std::vector<ByteRange> list;
    size_t merged = 0;  // How many ranges the latest merge left.
    bool is_estimate = false;

    void add(ByteRange range, Space space);
    void merge(Space space);
  };
  // The last part is the offset of the allocation.
  using Key = std::tuple<SiteId, AccessKind, Space, int64_t>;

  const GlobalMemory& global_;
  std::map<Key, Ranges> ranges_;
};

}  // namespace aicsim
