// Suggests the valid name that the user probably meant.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aicsim {

// Returns the name in `valid`, which must not be empty, that is the fewest edits away in any letter case.
const std::string& nearest_name(std::string_view name, const std::vector<std::string>& valid);

// Returns a message such as "unknown key 'blokcs'; the nearest valid one is 'blocks'", where `what` is "key".
std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& valid);

}  // namespace aicsim
