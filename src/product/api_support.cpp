#include "product/api_support.h"

#include <sstream>
#include <unordered_map>

#include "io/json_input.h"

namespace aicsim {
namespace {

DType type_named(std::string_view name, const JsonNode& cell) {
  const std::optional<DType> type = parse_dtype(name);
  if (!type) cell.fail(fmt::format("unknown element type '{}'", name));
  return *type;
}

}  // namespace

ApiRow ApiRow::named(std::string_view name) {
  static const auto rows = [] {
    std::unordered_map<std::string_view, ApiRow> by_name;
    for (ApiRow row; row.index_ < kCount; ++row.index_) by_name.emplace(row.name(), row);
    return by_name;
  }();
  const auto found = rows.find(name);
  if (found == rows.end()) throw std::out_of_range(fmt::format("configs/apis has no row for {}", name));
  return found->second;
}

std::string to_string(ApiTypes types) {
  if (types.second == DType::None) return std::string(name_of(types.first));
  return fmt::format("{} to {}", name_of(types.first), name_of(types.second));
}

ApiTypeSet::ApiTypeSet(const JsonNode& cell) {
  std::istringstream words(cell.string());
  for (std::string word; words >> word;) {
    is_empty_ = false;
    if (word == "*") {
      bits_.set();
      continue;
    }
    const size_t arrow = word.find('>');
    const DType second = arrow == std::string::npos ? DType::None : type_named(word.substr(arrow + 1), cell);
    bits_.set(bit_of({type_named(word.substr(0, arrow), cell), second}));
  }
}

std::vector<ApiTypes> ApiTypeSet::list() const {
  std::vector<ApiTypes> list;
  for (size_t bit = 0; bit < bits_.size(); ++bit) {
    if (bits_[bit])
      list.push_back({static_cast<DType>(bit / kDTypeCount), static_cast<DType>(bit % kDTypeCount)});
  }
  return list;
}

}  // namespace aicsim
