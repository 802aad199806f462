// Printing from a kernel.
#pragma once

#include <string_view>

namespace aicsim::api {

// Writes to the program's standard output once every other core has caught up with this one, so that the text
// of all cores comes out in simulated time's order.
void print_in_order(std::string_view text);

}  // namespace aicsim::api
