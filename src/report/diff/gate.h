// The verdict of `aicsim diff --max-slowdown`. The gate passes only if it has seen that every launch of every
// old run that was ok is still there, still ok and within the limit. What it cannot check is a failure.
#pragma once

#include "report/diff/run_diff.h"

namespace aicsim {

struct Gate {
  double max_slowdown = 0;  // in per cent
  int64_t launches_checked = 0;
  std::vector<std::string> failures;

  [[nodiscard]] bool passes() const { return failures.empty(); }
};

Gate judge_slowdown(const std::vector<RunDiff>& runs, double max_slowdown);

}  // namespace aicsim
