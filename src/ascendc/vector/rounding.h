#pragma once

#include <string_view>

#include "aicsim/vector/cast.h"

namespace aicsim::api {

// The rounding that a RoundMode asks for. Fails for a mode that is out of range, or that aicsim does not
// model.
Rounding rounding_of(std::string_view api, AscendC::RoundMode mode);

}  // namespace aicsim::api
