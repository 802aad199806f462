#pragma once

#include <algorithm>

#include "support/catch.h"

namespace aicsim::test {

// With each run of spaces made one, so that a check does not depend on the widths of columns.
inline std::string squeezed(std::string text) {
  const auto surplus = std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; });
  text.erase(surplus.begin(), surplus.end());
  return text;
}

inline void check_in_order(const std::string& text, const std::vector<std::string>& parts) {
  std::string rest = squeezed(text);
  for (const std::string& part : parts) {
    REQUIRE_THAT(rest, contains(part));
    rest.erase(0, rest.find(part) + part.size());
  }
}

}  // namespace aicsim::test
