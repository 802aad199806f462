// Which Ascend C calls a product has, and for which element types. configs/apis/*.json holds the vendor's
// support tables, with a row for each call and a column for each group of products:
//
//   "Abs":       {"a2 310p": "half float", "950": "half float int32_t"},
//   "Cast.rint": {"a2": "float>half half>int32_t"},
//   "SyncAll":   {"a2 950": "*"}
//
// A product that a row does not name lacks the call. "*" allows every type, and "a>b" is a pair of a source
// and a destination type.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "numeric/dtype.h"
#include "product/api_row.h"

namespace aicsim {

class JsonNode;

// The element type of a call, or its source and destination types.
struct ApiTypes {
  DType first = DType::None;
  DType second = DType::None;
};

// Returns "half" for one type, and "float to half" for a pair.
std::string to_string(ApiTypes types);

// One cell of a support table: the types that one call takes on one product.
class ApiTypeSet {
 public:
  ApiTypeSet() = default;
  // Reads a cell such as "half float". An empty string gives an empty set.
  explicit ApiTypeSet(const JsonNode& cell);

  [[nodiscard]] bool empty() const { return is_empty_; }
  [[nodiscard]] bool contains(ApiTypes types) const { return bits_[bit_of(types)]; }
  [[nodiscard]] std::vector<ApiTypes> list() const;

 private:
  static size_t bit_of(ApiTypes types) {
    return static_cast<size_t>(types.first) * kDTypeCount + static_cast<size_t>(types.second);
  }

  bool is_empty_ = true;
  std::bitset<size_t{kDTypeCount} * kDTypeCount> bits_;
};

// One product's column of the support tables. Code consults it only to accept or refuse a call. Where
// products behave differently, code asks Product::features instead.
class ApiSupport {
 public:
  ApiTypeSet& operator[](ApiRow row) { return cells_[row.index()]; }
  const ApiTypeSet& operator[](ApiRow row) const { return cells_[row.index()]; }

  [[nodiscard]] bool has(ApiRow row) const { return !(*this)[row].empty(); }
  [[nodiscard]] bool has(ApiRow row, ApiTypes types) const { return (*this)[row].contains(types); }

 private:
  std::vector<ApiTypeSet> cells_{ApiRow::kCount};
};

}  // namespace aicsim
