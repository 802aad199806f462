// Looks for a gap between UB's buffers that would ease a line's bank conflicts, and times a launch as if the
// gap were there.
#pragma once

#include <map>

#include "advice/edit.h"
#include "analysis/check_context.h"
#include "machine/timing/timing_model.h"

namespace aicsim {

// The instructions still touch the same bytes. Only the banks that they are timed in change.
class GappedTiming final : public TimingModel {
 public:
  GappedTiming(const Product& product, UbGap gap) : TimingModel(product), gap_(std::move(gap)) {}

  Timing timing_at(SiteId site, const Instr& instr, const Accesses& accesses,
                   TimingConditions conditions) override;

 private:
  UbGap gap_;
};

class GapFinder {
 public:
  static constexpr std::array kSizes{Bytes{32}, Bytes{64}, Bytes{128}, Bytes{256}};

  struct Found {
    UbGap gap;
    Cycles gain;  // the vector pipe's, on all lines and cores
  };

  explicit GapFinder(CheckContext& context) : context_(context) {}

  // Hears every vector instruction, since a gap that helps one line may hurt another.
  void note(const Scheduled& scheduled, bool has_conflicts);
  // Returns the best gap before one of the line's operands, if any helps and fits in UB.
  [[nodiscard]] std::optional<Found> best_for(const SourceLine& line) const;

 private:
  struct Sample {
    SiteId site = SiteId::Unknown;
    Instr instr;
    Accesses accesses;
    int64_t count = 0;
  };

  void note_buffer(const InstrRef& user, Address operand);
  [[nodiscard]] std::string describe(CoreId core, Address operand);
  [[nodiscard]] Cycles occupancy_with(const UbGap& gap) const;

  CheckContext& context_;
  std::map<std::vector<int64_t>, Sample> samples_;                // by site, occupancy and operands' offsets
  std::map<SourceLine, std::map<int64_t, std::string>> buffers_;  // each line's operands, by offset
  int64_t used_ = 0;                                              // the end of the highest buffer
};

}  // namespace aicsim
