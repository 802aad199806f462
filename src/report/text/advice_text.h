// Prints the parts of a run's summary that say why a kernel is slow, and what a change would save.
#pragma once

#include <string>

#include "report/model/launch_totals.h"

namespace aicsim {

// Lists each advised edit once, with its savings summed over launches. The result is empty for a run without
// --advise.
std::string advice_text(const Report& report);

}  // namespace aicsim
