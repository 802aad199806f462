// Adds up stalls, and parts of the critical path, by source line.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

// Merges stalls that have the same cause, waiter and awaited line.
class StallTotals {
 public:
  void add(const StallTotal& stall);

  // Equal totals come in source order, so the result does not depend on the order of adding.
  [[nodiscard]] std::vector<StallTotal> costliest_first() const;

 private:
  std::map<std::tuple<SourceLine, Pipe, StallCause, std::optional<PipeLine>>, StallTotal> totals_;
};

// Orders stalls by what they cost the run: those that never ended come first, and the rest follow by their
// critical cycles. Equals keep their order.
std::vector<StallTotal> most_critical_first(std::vector<StallTotal> stalls);

// Merges parts of the critical path that have the same pipe and line.
class PathTotals {
 public:
  void add(const PathTotal& part);
  [[nodiscard]] std::vector<PathTotal> costliest_first() const;

 private:
  std::map<PipeLine, PathTotal> totals_;
};

// Merges parts of the critical path that lie under the same calling line.
class CallTotals {
 public:
  void add(const PathCall& call);
  [[nodiscard]] std::vector<PathCall> costliest_first() const;

 private:
  std::map<SourceLine, PathCall> totals_;
};

}  // namespace aicsim
