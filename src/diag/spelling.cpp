#include "diag/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace aicsim {
namespace {

constexpr size_t kLongestName = 80;  // A longer name is cut before it is compared or shown.
constexpr size_t kShortestPart = 3;
constexpr size_t kMostNamesListed = 10;

std::string in_lower_case(std::string_view name) {
  std::string lower(name.substr(0, kLongestName));
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

// Returns the Levenshtein distance, with a swap of two neighbours as one edit.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector distance(from.size() + 1, std::vector<size_t>(to.size() + 1));
  for (size_t i = 0; i <= from.size(); ++i) {
    for (size_t j = 0; j <= to.size(); ++j) {
      size_t& best = distance[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1,
                       distance[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        best = std::min(best, distance[i - 2][j - 2] + 1);
    }
  }
  return distance.back().back();
}

bool is_either_end_of(std::string_view part, std::string_view whole) {
  return part.size() >= kShortestPart && (whole.starts_with(part) || whole.ends_with(part));
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& valid) {
  const std::string typed = in_lower_case(name);
  std::optional<std::string> nearest;
  size_t least = 0;
  for (const std::string& candidate : valid) {
    const std::string other = in_lower_case(candidate);
    const size_t distance = edit_distance(typed, other);
    const bool is_near = 3 * distance <= std::max(typed.size(), other.size()) ||
                         is_either_end_of(typed, other) || is_either_end_of(other, typed);
    if (!is_near || (nearest && distance >= least)) continue;
    nearest = candidate;
    least = distance;
  }
  return nearest;
}

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& valid) {
  std::string unknown = fmt::format("unknown {} '{:.{}}'", what, name, kLongestName);
  if (const auto nearest = nearest_name(name, valid))
    return fmt::format("{}; the nearest valid one is '{}'", unknown, *nearest);
  if (valid.empty() || valid.size() > kMostNamesListed) return unknown;
  return fmt::format("{}; expected '{}'", unknown, fmt::join(valid, "' or '"));
}

}  // namespace aicsim
