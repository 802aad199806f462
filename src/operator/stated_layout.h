// What a launch file's entry says about how a tensor's elements are arranged. Only the operator's host code
// learns of it: aicsim never rearranges the data.
#pragma once

#include <optional>

#include "aicsim/host/definition.h"
#include "io/json_input.h"
#include "launch/tensor_type.h"

namespace aicsim {

struct StatedLayout {
  // Reads the keys below from `entry`, and removes them from `copy`, which holds the same JSON.
  static StatedLayout take(const JsonNode& entry, Json& copy);

  // An operator lists the combinations of types and formats that it takes, and `listed` is the format of
  // `parameter` in one combination. Returns whether that combination allows the launch file's `format`.
  [[nodiscard]] bool fits(const ops::OpParamDef& parameter, ge::Format listed) const;
  void apply_to(gert::Tensor& tensor) const;

  std::optional<ge::Format> format;
  std::optional<ge::Format> origin_format;
  std::optional<Shape> origin_shape;
};

}  // namespace aicsim
