#include "operator/stated_layout.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "diag/spelling.h"
#include "launch/arguments.h"

namespace aicsim {
namespace {

std::optional<ge::Format> format_at(const JsonNode& entry, std::string_view key) {
  const std::optional<JsonNode> node = entry.find(key);
  if (!node) return std::nullopt;
  std::vector<std::string> names(ge::FORMAT_END);
  for (int i = 0; i < ge::FORMAT_END; ++i) names[i] = ge::GetFormatName(static_cast<ge::Format>(i));
  const auto found = std::ranges::find(names, node->string());
  if (found == names.end()) node->fail(unknown_name("format", node->string(), names));
  return static_cast<ge::Format>(found - names.begin());
}

}  // namespace

StatedLayout StatedLayout::take(const JsonNode& entry, Json& copy) {
  if (!entry.is_object()) return {};
  StatedLayout layout{format_at(entry, "format"), format_at(entry, "origin_format")};
  if (const std::optional<JsonNode> shape = entry.find("origin_shape")) {
    layout.origin_shape = parse_shape(*shape);
    if (layout.origin_shape->size() > gert::Shape::kMaxDimNum)
      shape->fail("has more dimensions than an operator takes");
  }
  for (const char* key : {"format", "origin_format", "origin_shape"}) copy.erase(key);
  return layout;
}

bool StatedLayout::fits(const ops::OpParamDef& parameter, ge::Format listed) const {
  return !format || *format == listed ||
         (parameter.any_format_ && std::ranges::count(parameter.formats_, *format) != 0);
}

void StatedLayout::apply_to(gert::Tensor& tensor) const {
  if (format) tensor.format_ = *format;
  if (origin_shape) {
    gert::Shape& dims = tensor.MutableOriginShape();
    dims.SetScalar();
    for (const int64_t length : *origin_shape) dims.AppendDim(length);
    tensor.SetOriginFormat(ge::FORMAT_ND);
  }
  if (origin_format) tensor.SetOriginFormat(*origin_format);
}

}  // namespace aicsim
