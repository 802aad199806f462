#include "diag/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace aicsim {
namespace {

constexpr size_t kLongestName = 80;  // A longer name is cut before it is compared or shown.

// Returns the Levenshtein distance, ignoring letter case.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 0; i < to.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i]));
      const size_t best = std::min({row[i] + 1, row[i + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[i + 1], best);
    }
  }
  return row.back();
}

}  // namespace

const std::string& nearest_name(std::string_view name, const std::vector<std::string>& valid) {
  name = name.substr(0, kLongestName);
  return *std::ranges::min_element(valid, {},
                                   [&](const std::string& other) { return edit_distance(name, other); });
}

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& valid) {
  std::string unknown = fmt::format("unknown {} '{:.{}}'", what, name, kLongestName);
  return valid.empty() ? unknown
                       : fmt::format("{}; the nearest valid one is '{}'", unknown, nearest_name(name, valid));
}

}  // namespace aicsim
