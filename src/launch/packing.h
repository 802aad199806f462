// Packs a launch file's "value" or "fields" into the bytes of the C++ type that the kernel takes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/json_input.h"
#include "launch/signature.h"

namespace aicsim {

struct Packed {
  std::vector<std::byte> bytes;
  std::vector<std::string> omitted;  // fields that were not given, and are zero
};

// `name` names the parameter in messages. Throws a Fault of kind BadInput for a wrong value, or of kind
// Unsupported for a type that JSON cannot fill.
Packed pack(const JsonNode& node, const CType& type, const std::string& name);

}  // namespace aicsim
