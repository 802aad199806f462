#pragma once

#include "analysis/launch_summary.h"

namespace aicsim {

// Counts one launch's bytes and operations. The scalar unit's own loads and stores are left out.
class TrafficCounter {
 public:
  void add(const Scheduled& scheduled, const Product& product);
  [[nodiscard]] Traffic total(const std::vector<CoreSummary>& cores, const GmLoad& gm,
                              const Product& product) const;

 private:
  struct Unit {
    int64_t ops = 0;
    double least_cycles = 0;  // for them on one core, at the best rate of each one's type

    [[nodiscard]] double peak(Pipe pipe, const std::vector<CoreSummary>& cores) const;
  };

  Bytes gm_read_;
  Bytes gm_written_;
  Unit vector_;
  Unit cube_;
};

}  // namespace aicsim
