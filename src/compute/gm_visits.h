#pragma once

#include <span>
#include <vector>

#include "isa/address.h"
#include "memory/topology.h"

namespace aicsim {

// Where the cores go in GM over some time.
class GmVisits {
 public:
  void add(CoreId core, const Access& access);
  void clear() { visits_.clear(); }

  // Whether one core writes a byte that another touches. Errs towards yes, but not for tiles of one matrix.
  bool do_cores_meet();

 private:
  struct Visit {
    int64_t begin = 0;
    int64_t end = 0;
    CoreId core{};
    bool writes = false;
    int64_t length = 0;  // of each run
    int64_t stride = 0;  // 0 if there is only one
  };

  // Offers `confirm` each stretch of overlapping visits that has a write and two cores, until it agrees.
  static bool any_meeting(std::span<Visit> visits, auto confirm);
  static bool share_columns(std::span<const Visit> visits);

  std::vector<Visit> visits_;
};

}  // namespace aicsim
