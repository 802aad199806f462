#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace aicsim {

// A name from one of our own tables that is looked up for every instruction. A literal's hash costs nothing
// at run time, and the tables are small enough for it to stand for the name.
struct HashedName {
  template <size_t Size>
  consteval HashedName(const char (&literal)[Size]) : HashedName(std::string_view(literal)) {}

  template <class Text>
  requires(!std::is_array_v<Text> &&
           std::is_convertible_v<const Text&, std::string_view>) constexpr HashedName(const Text& name)
      : text(name) {
    for (const char letter : text) hash = hash * 129 + static_cast<uint8_t>(letter);
  }

  std::string_view text;
  uint64_t hash = 0;
};

}  // namespace aicsim
