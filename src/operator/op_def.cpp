#include "operator/op_def.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/container/vector.hpp>
#include <cstdlib>

namespace aicsim {
namespace {

void read_attribute(const JsonNode& node, int64_t& value) { value = node.integer(); }
void read_attribute(const JsonNode& node, bool& value) { value = node.boolean(); }
void read_attribute(const JsonNode& node, std::string& value) { value = node.string(); }

void read_attribute(const JsonNode& node, float& value) {
  const std::string word = node.is_string() ? node.string() : "";
  const bool is_special = word == "inf" || word == "-inf" || word == "nan";
  value = is_special ? std::strtof(word.c_str(), nullptr) : static_cast<float>(node.number());
}

template <class T>
void read_attribute(const JsonNode& node, std::vector<T>& values) {
  values.clear();
  for (const JsonNode& item : node.list()) {
    T value{};
    read_attribute(item, value);
    values.push_back(value);
  }
}

using GeTypeRow = std::pair<ge::DataType, ElementType>;
constexpr auto kGeTypes = std::to_array<GeTypeRow>({
    {ge::DT_BOOL, DType::Bool},
    {ge::DT_INT4, DType::Int4},
    {ge::DT_INT8, DType::Int8},
    {ge::DT_UINT8, DType::UInt8},
    {ge::DT_INT16, DType::Int16},
    {ge::DT_UINT16, DType::UInt16},
    {ge::DT_INT32, DType::Int32},
    {ge::DT_UINT32, DType::UInt32},
    {ge::DT_INT64, DType::Int64},
    {ge::DT_UINT64, DType::UInt64},
    {ge::DT_FLOAT8_E4M3FN, DType::Float8E4M3},
    {ge::DT_FLOAT8_E5M2, DType::Float8E5M2},
    {ge::DT_FLOAT8_E8M0, DType::Float8E8M0},
    {ge::DT_FLOAT4_E2M1, DType::Float4E2M1},
    {ge::DT_FLOAT4_E1M2, DType::Float4E1M2},
    {ge::DT_HIFLOAT8, DType::HiFloat8},
    {ge::DT_FLOAT16, DType::Half},
    {ge::DT_BF16, DType::BFloat16},
    {ge::DT_FLOAT, DType::Float},
    {ge::DT_DOUBLE, DType::Double},
    {ge::DT_COMPLEX32, {DType::Half, true}},
    {ge::DT_COMPLEX64, {DType::Float, true}},
    {ge::DT_COMPLEX128, {DType::Double, true}},
});

// Each parameter of an OpDef has a list of types, and entry `column` of every list makes one allowed
// combination. A short list repeats its last entry.
template <class T>
T in_column(const std::vector<T>& entries, size_t column, T otherwise) {
  return entries.empty() ? otherwise : entries[std::min(column, entries.size() - 1)];
}

std::optional<ParameterType> type_in_column(const ops::OpParamDef& parameter, size_t column,
                                            ge::DataType given) {
  ParameterType type{in_column(parameter.dtypes_, column, given),
                     in_column(parameter.formats_, column, ge::FORMAT_ND)};
  if (parameter.any_dtype_ && parameter.dtypes_.size() > 1) {
    type.dtype = std::ranges::count(parameter.dtypes_, given) != 0 ? given : ge::DT_UNDEFINED;
  }
  if (parameter.any_format_ && std::ranges::count(parameter.formats_, ge::FORMAT_ND) != 0)
    type.format = ge::FORMAT_ND;
  return given == ge::DT_UNDEFINED || given == type.dtype ? std::optional(type) : std::nullopt;
}

}  // namespace

ge::DataType to_ge_type(ElementType type) {
  const auto* found = std::ranges::find(kGeTypes, type, &GeTypeRow::second);
  return found != kGeTypes.end() ? found->first : ge::DT_UNDEFINED;
}

std::optional<ElementType> from_ge_type(ge::DataType type) {
  const auto* found = std::ranges::find(kGeTypes, type, &GeTypeRow::first);
  return found != kGeTypes.end() ? std::optional(found->second) : std::nullopt;
}

OperatorParameterList parameters_in_order(const ops::OpDef& definition) {
  OperatorParameterList parameters(definition.inputs_.begin(), definition.inputs_.end());
  parameters.insert(parameters.end(), definition.outputs_.begin(), definition.outputs_.end());
  for (ops::OpParamDef& parameter : parameters) {
    for (const auto& [what, name] : parameter.follows_) {
      const auto leader = std::ranges::find(parameters, name, &ops::OpParamDef::name_);
      if (leader == parameters.end()) continue;
      if (what == ops::FollowType::ALL || what == ops::FollowType::DTYPE) {
        parameter.DataType(leader->dtypes_).any_dtype_ = leader->any_dtype_;
      }
      if (what == ops::FollowType::ALL || what == ops::FollowType::FORMAT) {
        parameter.Format(leader->formats_).any_format_ = leader->any_format_;
      }
    }
  }
  return parameters;
}

std::vector<TypeCombination> matching_combinations(const OperatorParameterList& parameters,
                                                   const std::vector<ge::DataType>& dtypes) {
  size_t columns = 1;
  for (const ops::OpParamDef& parameter : parameters) {
    if (!parameter.any_dtype_) columns = std::max(columns, parameter.dtypes_.size());
  }
  std::vector<TypeCombination> matches;
  for (size_t column = 0; column < columns; ++column) {
    TypeCombination combination{column};
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (const auto type = type_in_column(parameters[i], column, dtypes[i]))
        combination.types.push_back(*type);
    }
    if (combination.types.size() == parameters.size()) matches.push_back(std::move(combination));
  }
  std::ranges::stable_sort(matches, std::greater{}, [](const TypeCombination& match) {
    return std::ranges::count(match.types, ge::FORMAT_ND, &ParameterType::format);
  });
  return matches;
}

std::string dtypes_text(const std::vector<ge::DataType>& dtypes) {
  std::vector<std::string> names;
  for (const ge::DataType type : dtypes) {
    const std::optional<ElementType> dtype = from_ge_type(type);
    const std::string foreign = type == ge::DT_UNDEFINED ? "-" : ge::TypeUtils::DataTypeToSerialString(type);
    names.push_back(dtype ? name_of(*dtype) : foreign);
  }
  return fmt::format("({})", fmt::join(names, ", "));
}

template <class T>
const T* AttributeValues::keep(T value) {
  return static_cast<const T*>(storage_.emplace_back(std::make_shared<T>(std::move(value))).get());
}

template <class T>
gert::ContinuousVector AttributeValues::lay_out_list(const std::vector<T>& items) {
  if constexpr (std::is_class_v<T>) {
    std::vector<gert::ContinuousVector> rows;
    rows.reserve(items.size());
    for (const T& row : items) rows.push_back(lay_out_list(row));
    return {items.size(), keep(std::move(rows))->data()};
  } else {
    // Unlike std::vector, Boost's vector keeps bools in a plain array.
    return {items.size(), keep(boost::container::vector<T>(items.begin(), items.end()))->data()};
  }
}

template <class T>
const void* AttributeValues::lay_out_value(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return keep(value)->c_str();
  } else if constexpr (std::is_class_v<T>) {
    return keep(lay_out_list(value));
  } else {
    return keep(value);
  }
}

AttributeValues::AttributeValues(const JsonNode& document, const ops::OpDef& definition,
                                 const std::vector<api::AttributeValue>& appended) {
  const auto add = [&]<class T>(const T& value) {
    if constexpr (std::is_same_v<T, float>) view_.doubles_[view_.values_.size()] = value;
    view_.values_.push_back(lay_out_value(value));
  };
  const std::optional<JsonNode> given = document.find("attrs");
  std::vector<std::string> names;
  names.reserve(definition.attributes_.size());
  for (const ops::OpAttrDef& attribute : definition.attributes_) names.push_back(attribute.name_);
  if (given && names.empty() && !given->members().empty()) given->fail("the operator has no attributes");
  if (given) given->allow_only(names);

  for (ops::OpAttrDef attribute : definition.attributes_) {
    if (const std::optional<JsonNode> node = given ? given->find(attribute.name_) : std::nullopt) {
      std::visit([&](auto& value) { read_attribute(*node, value); }, attribute.value_);
    } else if (attribute.IsRequired() && !attribute.has_default_) {
      given.value_or(document).fail(
          fmt::format("'attrs' must give '{}', which has no default", attribute.name_));
    }
    std::visit(add, attribute.value_);
  }
  for (const api::AttributeValue& value : appended) std::visit(add, value);
}

}  // namespace aicsim
