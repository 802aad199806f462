// Counts the bytes that a launch moves to and from GM, and its vector and cube operations, for a roofline
// plot. The scalar unit's own loads and stores are left out.
#pragma once

#include "analysis/summary/launch_summary.h"

namespace aicsim {

struct WarpStep;

class TrafficCounter {
 public:
  void add(const Scheduled& scheduled, const Product& product);
  void add(const WarpStep& step);
  [[nodiscard]] Traffic total(const std::vector<CoreSummary>& cores, const GmLoad& gm,
                              const Product& product) const;

 private:
  struct Unit {
    int64_t ops = 0;
    double least_cycles = 0;  // the time that one core would need for `ops` at its best rate

    [[nodiscard]] double peak(Pipe pipe, const std::vector<CoreSummary>& cores) const;
  };

  Bytes gm_read_;
  Bytes gm_written_;
  Unit vector_;
  Unit cube_;
};

}  // namespace aicsim
