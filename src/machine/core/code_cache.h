// The scalar unit's instruction cache, which holds only a kernel's first instructions when a launch begins.
// The vendor's compiler inlines every Ascend C call, so each call site has code of its own, which a core must
// fetch when it first gets there. That is why a long kernel starts slowly even if it has little to do.
//
// A call is taken to have one instruction for each cycle that it costs. The oldest code is evicted first.
// Not modelled: the code between the calls, and ICachePreLoad.
#pragma once

#include <algorithm>
#include <vector>

#include "diag/site.h"
#include "isa/units.h"

namespace aicsim {

class CodeCache {
 public:
  CodeCache(Bytes size, Bytes preloaded, double cycles_per_instruction)
      : capacity_(size.count / kInstructionBytes),
        preloaded_(std::min(size, preloaded).count / kInstructionBytes),
        cycles_per_instruction_(cycles_per_instruction) {}

  // Returns the time that it takes to fetch a call, which is none if the cache holds it.
  Cycles fetch(SiteId site, Cycles call) {
    const auto index = static_cast<size_t>(site);
    if (index < evicted_after_.size() && fetched_ <= evicted_after_[index]) return {};
    return miss(index, call.count);
  }

 private:
  static constexpr int64_t kInstructionBytes = 4;
  static constexpr size_t kSitesAddedAtOnce = 16;

  [[gnu::noinline]] Cycles miss(size_t index, int64_t instructions) {
    if (index >= evicted_after_.size()) evicted_after_.resize(index + kSitesAddedAtOnce, -1);
    evicted_after_[index] = fetched_ + capacity_;
    fetched_ += instructions;
    const int64_t missing = std::clamp<int64_t>(fetched_ - preloaded_, 0, instructions);
    return whole_cycles(cycles_per_instruction_ * static_cast<double>(missing));
  }

  int64_t capacity_;   // in instructions
  int64_t preloaded_;  // the instructions that arrive while the core starts
  double cycles_per_instruction_;
  int64_t fetched_ = 0;                 // the instructions fetched so far
  std::vector<int64_t> evicted_after_;  // by site: the largest `fetched_` at which its code is still cached
};

}  // namespace aicsim
