// The summary that `aicsim run` prints when it is done.
#pragma once

#include <string>

#include "report/model/launch_totals.h"

namespace aicsim {

// Shows the product, each kernel's pipes and costliest stalls, the findings and the status. The launches of
// one kernel are summed, so the text stays short however many there are. If the program never ran, only the
// findings are shown.
std::string summary_text(const Report& report);

// Returns text such as "MTE2 61%", or "cube MTE2 61%" for a mix kernel. Idle cores do not count.
std::string busiest_pipe_text(const LaunchTotals& totals);

// Returns text such as "a2 (Ascend910B1, 1850 MHz), estimated timing".
std::string product_text(const ProductSummary& product);

}  // namespace aicsim
