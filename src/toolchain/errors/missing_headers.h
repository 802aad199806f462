// Decides, by its path, whether a header that was not found is the vendor's or the user's own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace aicsim {

// Says that aicsim lacks the header, if `name` is one of the vendor's.
std::optional<std::string> explain_missing_header(std::string_view name);

}  // namespace aicsim
