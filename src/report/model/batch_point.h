// A point is one run among the many of `aicsim compare` or `aicsim sweep`: one target (such as a source
// file), on one product, with one choice of the varied values.
#pragma once

#include <utility>

#include "report/model/report.h"

namespace aicsim {

// The varied names with their values at one point, such as {{"COLS", "11"}, {"set.clock_mhz", "500"}}.
using PointValues = std::vector<std::pair<std::string, std::string>>;

struct BatchPoint {
  std::string target;
  std::string product;  // as the command line spelt it
  PointValues values;
  Report report;
  // The last line of the program's standard error, which often says why it failed. The JSON omits it.
  std::string last_error_line;
  bool is_saved = false;  // The target is a saved report, which takes no varied values. The JSON omits this.

  bool operator==(const BatchPoint&) const = default;
};

}  // namespace aicsim
