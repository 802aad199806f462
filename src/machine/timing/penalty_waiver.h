// A timing model in which the instructions of some source lines do not pay one penalty, such as bank
// conflicts. `--advise` runs a launch with it to learn what that penalty costs the whole launch. The
// instructions still touch the same bytes.
#pragma once

#include <functional>

#include "machine/timing/timing_model.h"

namespace aicsim {

enum class Penalty : uint8_t {
  BankConflicts,
  Misalignment,  // the cost of bursts that straddle GM's aligned units of transfer or L2's lines
  SmallBursts,   // the minimum time of a transfer and of each burst, and the request that each burst makes
};

class PenaltyWaiver final : public TimingModel {
 public:
  // `covers` says which call sites in the kernel are spared the penalty. By default all are.
  PenaltyWaiver(
      Penalty penalty, const Product& product,
      std::function<bool(SiteId)> covers = [](SiteId) { return true; });

  Timing timing_at(SiteId site, const Instr& instr, const Accesses& accesses,
                   TimingConditions conditions) override;
  // Cuts a covered transfer's requests down to those that aligned bursts, or one long burst, would make.
  void adjust_requests(SiteId site, const Accesses& accesses, L2Cache::Outcome& outcome) const override;

 private:
  Penalty penalty_;
  Product without_penalty_;
  TimingModel waived_{without_penalty_};
  std::function<bool(SiteId)> covers_;
};

}  // namespace aicsim
