// Lists the runs (points) of a sweep, and gives each an id by which a later sweep finds its stored result.
#pragma once

#include "batch/batch.h"

namespace aicsim {

inline constexpr size_t kMostSweepPoints = 100'000;

// One share of a sweep, as in `--shard 2/8`. A shard takes every `count`th point, which spreads the work
// evenly because neighbouring points tend to cost about the same.
struct Shard {
  size_t index = 0;
  size_t count = 1;

  [[nodiscard]] bool holds(size_t position) const { return position % count == index; }
};

struct PlannedPoint {
  BatchPoint point;
  std::string id;  // a digest of the point's target, product and values
};

using SweepPlan = std::vector<PlannedPoint>;

// Returns the shard's points, ordered by target, then product, then values. Throws for a product or a --set
// key that does not exist, and for a define that is varied to no effect. Anything else that is wrong with a
// point will be that point's result.
SweepPlan plan_sweep(const Batch& batch, Shard shard);

}  // namespace aicsim
