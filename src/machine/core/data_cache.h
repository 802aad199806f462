// The scalar unit's private cache of GM. It keeps tags only: it says what an access costs, and the bytes
// always come from GM. Its organisation is not public, so it is taken as direct-mapped.
#pragma once

#include <utility>
#include <vector>

#include "product/product.h"

namespace aicsim {

class DataCache {
 public:
  explicit DataCache(const ScalarFigures& figures)
      : line_bytes_(figures.cache_line.count), lines_(figures.cache_size.count / line_bytes_) {}

  // Brings in the access's lines, and returns how many were missing.
  int64_t fetch(const Access& access) {
    if (tags_.empty()) tags_.assign(lines_, kEmpty);
    int64_t misses = 0;
    for (int64_t line = access.start.offset / line_bytes_; line * line_bytes_ < access.end(); ++line) {
      if (std::exchange(slot_of(line), line) != line) ++misses;
    }
    return misses;
  }

  void drop(Address address) {
    const int64_t line = address.offset / line_bytes_;
    if (!tags_.empty() && slot_of(line) == line) slot_of(line) = kEmpty;
  }

  void drop_all() { tags_.clear(); }

 private:
  static constexpr int64_t kEmpty = -1;

  int64_t& slot_of(int64_t line) { return tags_[static_cast<size_t>(line) % tags_.size()]; }

  int64_t line_bytes_;
  size_t lines_;
  std::vector<int64_t> tags_;  // empty until the first access, which many kernels never make
};

}  // namespace aicsim
