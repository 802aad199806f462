// The labels of declared buffers that change how their bounds are checked.
#pragma once

#include <string_view>

namespace aicsim {

// The manual does not say whether the size of such a tensor counts elements or pairs, and the vendor's
// examples do both. Its bounds count elements, but an overrun that pairs explain is only a warning.
inline constexpr std::string_view kStaticFloat4Tensor = "static tensor of 4-bit floats";

}  // namespace aicsim
