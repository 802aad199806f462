// Prints the parts of a run's summary that say why a kernel is slow, and what a change would save.
#pragma once

#include <string>

#include "report/model/launch_totals.h"

namespace aicsim {

// Gives a table of the source lines that make up most of the critical path, followed by a blank line. The
// result is empty if the launches have no critical path.
std::string critical_path_text(const LaunchTotals& totals);

// Gives the stall's cycles on the critical path, or "hidden" if it has none there.
std::string critical_text(const StallTotal& stall);

// Lists the stalls that the critical path goes through, and then those hidden behind other work.
std::string critical_stalls_text(std::vector<StallTotal> stalls);

// Lists each advised edit once, with its savings summed over launches. The result is empty for a run without
// --advise.
std::string advice_text(const Report& report);

}  // namespace aicsim
