// Identifies one row of the support tables in configs/apis/. A row is named after an Ascend C call, with any
// variant of the call after a dot: "Abs", "Cast.rint", "DataCopy.GM to L1".
//
// The build lists the names in api_row_names.inc, and a constant converts to an ApiRow at compile time. So
// require_api("Abz") does not compile, and require_api("Abs") costs one array access at run time.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace aicsim {

// The name of every row, in ascending order.
inline constexpr std::string_view kApiRowNames[]{
#include "api_row_names.inc"
};

class ApiRow {
 public:
  static constexpr size_t kCount = std::size(kApiRowNames);

  consteval ApiRow(const char* name) : ApiRow(std::string_view(name)) {}
  consteval ApiRow(std::string_view name)
      : index_(static_cast<uint16_t>(std::ranges::lower_bound(kApiRowNames, name) - kApiRowNames)) {
    if (index_ == kCount || kApiRowNames[index_] != name) throw std::logic_error("no row has this name");
  }

  // Looks up a name that arrives at run time, from a product file or from a compiled kernel's call. Throws
  // std::out_of_range if no row has that name.
  static ApiRow named(std::string_view name);

  [[nodiscard]] constexpr size_t index() const { return index_; }
  [[nodiscard]] constexpr std::string_view name() const { return kApiRowNames[index_]; }
  // Returns the name without its variant: "Cast" for "Cast.rint".
  [[nodiscard]] constexpr std::string_view call() const { return name().substr(0, name().find('.')); }
  constexpr operator std::string_view() const { return name(); }

  constexpr bool operator==(const ApiRow&) const = default;

 private:
  constexpr ApiRow() = default;

  uint16_t index_ = 0;
};

}  // namespace aicsim

template <>
struct fmt::formatter<aicsim::ApiRow> : fmt::formatter<std::string_view> {
  auto format(aicsim::ApiRow row, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(row.name(), context);
  }
};
