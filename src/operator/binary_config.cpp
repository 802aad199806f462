#include "operator/binary_config.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

namespace aicsim {
namespace {

ge::DataType binary_dtype(const std::string& name) {
  if (name == "float32") return ge::DT_FLOAT;
  if (name == "bfloat16") return ge::DT_BF16;
  const std::string upper = boost::to_upper_copy(name);
#define AICSIM_ROW(type, number, bits) \
  if (upper == #type) return ge::DT_##type;
  AICSIM_GE_DATA_TYPES(AICSIM_ROW)
#undef AICSIM_ROW
  return ge::DT_UNDEFINED;
}

// An absent optional tensor is null, and a dynamic one is a list.
ParameterType binary_parameter(const JsonNode& entry) {
  if (entry.is_list() && !entry.list().empty()) return binary_parameter(entry.list().front());
  if (!entry.is_object()) return {};
  ParameterType type{binary_dtype(entry.at("dtype").string())};
  const std::optional<JsonNode> name = entry.find("format");
  for (int number = 0; name && number < ge::FORMAT_END; ++number) {
    const auto format = static_cast<ge::Format>(number);
    if (name->string() == ge::GetFormatName(format)) type.format = format;
  }
  return type;
}

}  // namespace

std::vector<TypeCombination> matching_binaries(const std::filesystem::path& folder,
                                               const std::vector<ge::DataType>& dtypes) {
  std::error_code missing;
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder, missing), {});
  const auto fits = [](const ParameterType& type, ge::DataType given) {
    return given == ge::DT_UNDEFINED || given == type.dtype;
  };
  std::vector<TypeCombination> matches;
  for (const std::filesystem::path& file : files) {
    if (!file.string().ends_with("_binary.json")) continue;
    for (const JsonNode& binary : JsonNode::read(file).at("op_list").list()) {
      TypeCombination combination;
      for (const char* key : {"inputs", "outputs"}) {
        if (const std::optional<JsonNode> entries = binary.find(key))
          std::ranges::transform(entries->list(), std::back_inserter(combination.types), binary_parameter);
      }
      if (std::ranges::equal(combination.types, dtypes, fits)) matches.push_back(std::move(combination));
    }
  }
  return matches;
}

}  // namespace aicsim
