// Counts, for each source line, how well its warps use the lanes, the sectors of GM and the banks of UB.
#pragma once

#include <vector>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

struct WarpStep;

class WarpLineCounter {
 public:
  void add(const WarpStep& step);
  // Returns the lines in order of file and line, and starts afresh.
  std::vector<WarpLine> take(const SiteTable& sites);

 private:
  std::vector<std::array<WarpLine, 3>> sites_;  // By site, and then by AccessKind.
};

}  // namespace aicsim
