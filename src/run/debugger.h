// Implements `aicsim run --gdb`. A first run learns which instruction makes the first error. Then gdb starts
// aicsim again with the same command line, and an environment variable tells that second aicsim where to
// stop.
#pragma once

#include <functional>

#include "report/model/report.h"
#include "run/request.h"

namespace aicsim {

// Simulates an unoptimised build and passes its report to `show`. If the program could be run, it is then run
// again under gdb, and this function returns when gdb ends.
Report debug(RunRequest request, const std::function<void(const Report&)>& show);

}  // namespace aicsim
