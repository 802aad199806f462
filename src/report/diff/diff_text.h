// What `aicsim diff` prints.
#pragma once

#include "report/diff/gate.h"

namespace aicsim {

// One pair of runs is shown in full: totals, pipes, launches and lines. Of several pairs, those that changed
// are listed, and the one that changed most is shown in full. The gate's verdict comes last.
std::string diff_text(const std::vector<RunDiff>& runs, const std::optional<Gate>& gate);

}  // namespace aicsim
