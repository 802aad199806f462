// Adds up, by the source line of each register call, what bounds a launch's vector functions.
#pragma once

#include <map>

#include "analysis/summary/launch_summary.h"
#include "machine/timing/registers/function_timer.h"

namespace aicsim {

// Merges the parts of vector functions that have the same line.
class FunctionTotals {
 public:
  void add(const FunctionLine& line) { totals_[line.where] += line.cycles; }
  [[nodiscard]] std::vector<FunctionLine> costliest_first() const;

 private:
  std::map<SourceLine, BoundCycles> totals_;
};

class FunctionCounter {
 public:
  explicit FunctionCounter(const Product& product) : timer_(product) {}

  // `call` is the site that called the function. It gets the cycles that the function takes to start.
  void add(const VectorFunction& function, SiteId call);
  // Returns the lines of the functions since the last call, the costliest first.
  std::vector<FunctionLine> take_lines(const SiteTable& sites);

 private:
  FunctionTimer timer_;
  std::map<SiteId, BoundCycles> by_site_;
};

}  // namespace aicsim
