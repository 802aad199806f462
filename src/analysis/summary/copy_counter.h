// Counts the bursts that a launch's copies make in GM, and how many of the bytes that they move are padding.
//
// On-chip rows take whole 32-byte blocks, so a row of 36 bytes takes 64, of which 28 are padding. A kernel
// comes by them in one of two ways, and both count alike:
//   - DataCopyPad moves 36 bytes in GM, and adds or drops the 28 on the chip.
//   - DataCopy moves all 64. The same call's next burst then starts 36 bytes further on, inside this one.
// An overlap of a whole block or more is data that the kernel uses twice, and is not padding.
#pragma once

#include <map>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

class CopyCounter {
 public:
  void add(const Scheduled& scheduled);
  [[nodiscard]] const Copies& total() const { return total_; }

 private:
  struct Burst {
    int64_t start = 0;
    int64_t end = 0;
  };

  Bytes overlap_of(const InstrRef& ref, const Access& in_gm);

  Copies total_;
  std::vector<std::map<SiteId, Burst>> latest_;  // for each core, the last burst of each call
};

}  // namespace aicsim
