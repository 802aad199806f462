// Which Ascend C calls a product has, and for which element types. configs/apis/*.json holds the vendor's
// support tables, a row per call and a column per group of products:
//
//   "Abs":       {"a2 310p": "half float", "950": "half float int32_t"},
//   "Cast.rint": {"a2": "float>half half>int32_t"},
//   "SyncAll":   {"a2 950": "*"}
//
// A product that a row does not name lacks the call. "*" allows every type, and "a>b" is a source and a
// destination type.
#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "diag/name_map.h"
#include "numeric/dtype.h"

namespace aicsim {

class JsonNode;

// The element type of a call, or its source and destination types.
struct ApiTypes {
  DType first = DType::None;
  DType second = DType::None;
};

// "half", or "float to half".
std::string to_string(ApiTypes types);

class ApiSupport {
 public:
  // Adds a row for a call, which the product lacks until its cell is set.
  void declare(const std::string& api);
  // Sets one call's cell, such as "half float". An empty cell means that the product lacks the call.
  void set(const std::string& api, const JsonNode& cell);

  // The queries throw std::out_of_range for a call that has no row, which is a mistake of ours.
  [[nodiscard]] bool has(const HashedName& api) const { return row(api).has_any; }
  [[nodiscard]] bool has(const HashedName& api, ApiTypes types) const {
    return row(api).types[bit_of(types)];
  }
  [[nodiscard]] std::vector<ApiTypes> types(std::string_view api) const;

  [[nodiscard]] std::vector<std::string> names() const;

 private:
  struct Row {
    bool has_any = false;
    std::bitset<size_t{kDTypeCount} * kDTypeCount> types;
    std::string name;
  };

  static size_t bit_of(ApiTypes types) {
    return static_cast<size_t>(types.first) * kDTypeCount + static_cast<size_t>(types.second);
  }

  [[nodiscard]] const Row& row(const HashedName& api) const {
    const Row* found = rows_.find(api);
    if (found == nullptr) refuse(api.text);
    return *found;
  }
  [[noreturn]] static void refuse(std::string_view api);

  NameMap<Row> rows_;
};

}  // namespace aicsim
