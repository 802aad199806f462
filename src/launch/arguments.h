// Parses the "args" of a launch file, and checks them as far as is possible without the kernel.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/json_input.h"
#include "launch/caller.h"
#include "launch/comparison.h"
#include "launch/tensor_file.h"
#include "launch/values.h"

namespace aicsim {

struct TensorArgument {
  TensorType type;
  Bytes padding;
  Initializer initializer;  // empty for undefined memory
  std::optional<TensorFile> expected;
  Tolerance tolerance;
  std::optional<std::filesystem::path> save;
  std::optional<CallerArray> array;  // The tensor starts as this array, and is written back to it.
};

struct Argument {
  struct Null {};
  struct Workspace {
    Bytes size;
  };
  struct Alias {
    std::string target;  // the name of a tensor, a workspace or a struct with a type
  };
  struct TensorList {
    std::vector<Argument> tensors;
  };
  struct Value {
    JsonNode value;
  };
  struct Fields {
    JsonNode fields;
    std::optional<JsonNode> type;
  };
  using Form = std::variant<Null, TensorArgument, Workspace, Alias, TensorList, Value, Fields>;

  JsonNode node;
  std::string name;  // empty if not given
  Form form;
};

// Throws a BadInput Fault for a wrong argument, such as a "save" that would overwrite an input.
// A tensor may have the key "array" only if there is a caller.
std::vector<Argument> parse_arguments(const std::vector<JsonNode>& list,
                                      const std::filesystem::path& launch_file,
                                      const std::vector<std::filesystem::path>& sources,
                                      const LaunchCaller* caller = nullptr);

ElementType parse_element_type(const JsonNode& node);
Shape parse_shape(const JsonNode& node);

// Reads a path that is relative to the launch file, and returns it as seen from the current folder.
std::filesystem::path parse_path(const JsonNode& node, const std::filesystem::path& launch_file);

}  // namespace aicsim
