#pragma once

#include <string_view>
#include <vector>

namespace aicsim {

// Splits a text into lines, and drops the line ends, which may be LF or CRLF.
std::vector<std::string_view> lines_of(std::string_view text);

}  // namespace aicsim
