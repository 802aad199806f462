#include "toolchain/errors/slips.h"

#include <algorithm>
#include <cctype>

namespace aicsim {

bool is_slip_for(std::string_view typed, std::string_view meant) {
  if (typed == meant ||
      (typed.substr(0, 3) != meant.substr(0, 3) && (typed.starts_with("Get") || typed.starts_with("Set")) &&
       (meant.starts_with("Get") || meant.starts_with("Set"))))
    return false;
  const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  // Without the common start and end, only the differing letters remain.
  while (!typed.empty() && !meant.empty() && same(typed.front(), meant.front())) {
    typed.remove_prefix(1);
    meant.remove_prefix(1);
  }
  while (!typed.empty() && !meant.empty() && same(typed.back(), meant.back())) {
    typed.remove_suffix(1);
    meant.remove_suffix(1);
  }
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  if (std::ranges::any_of(typed, is_digit) && std::ranges::any_of(meant, is_digit)) return false;
  if (typed.size() <= 1 && meant.size() <= 1) return true;
  return typed.size() == 2 && meant.size() == 2 && same(typed[0], meant[1]) && same(typed[1], meant[0]);
}

}  // namespace aicsim
