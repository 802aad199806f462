// Suggests the valid name that the user probably meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aicsim {

// Returns the name in `valid` that is the fewest edits away in any letter case, among those that are near.
// Two names are near if at most a third of the letters differ, or if one is the start or the end of the
// other.
std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& valid);

// Returns a message such as "unknown key 'blokcs'; the nearest valid one is 'blocks'", where `what` is "key".
// If no name is near, the message lists the valid ones, provided that they are few.
std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& valid);

}  // namespace aicsim
