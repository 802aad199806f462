// The tables that `aicsim stalls` prints: stalled cycles by cause, by pipe and by source line.
#pragma once

#include "report/model/stall_listing.h"

namespace aicsim {

std::string stalls_text(const StallListing& stalls);

// Lists the stalls that the critical path goes through, and then those hidden behind other work.
std::string critical_stalls_text(const StallListing& stalls);

// Gives the stall's cycles on the critical path, or "hidden" if it has none there, or "never ended".
std::string critical_text(const StallTotal& stall);

// Says what a stall waited for, such as "MTE2 at line 41". The file is named only if it is not the waiter's.
std::string awaited_text(const StallTotal& stall);

}  // namespace aicsim
