// Tells a slip of the finger from a different name.
#pragma once

#include <string_view>

namespace aicsim {

// Tells whether `typed` is `meant` with one letter wrong, missing, extra or swapped with the next, in any
// letter case. Names that an API may well have side by side, such as GetX and SetX or Int8 and Int4, are not
// slips.
bool is_slip_for(std::string_view typed, std::string_view meant);

}  // namespace aicsim
