// Runs an operator's host code. Its tiling function decides how the kernel is compiled and launched.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ascendc/host/template_keys.h"
#include "io/json_input.h"
#include "launch/caller.h"
#include "report/model/report.h"
#include "runtime/device.h"

namespace aicsim {

struct TilingPlan {
  TilingSummary summary;
  std::string kernel_file;  // The file and function are empty unless the OpDef's configuration gives them.
  std::string kernel_function;
  std::string template_arguments;  // such as "<half, 1>"
  std::string template_error;      // the error, if the tiling key could not be decoded into those arguments
  api::TemplateChoice template_choice;  // the same arguments, as names and numbers
  std::vector<std::string> defines;
  std::string preamble;
  std::vector<std::string> parameters;  // the names of the inputs, and then of the outputs
  std::string entries;                  // the launch file's inputs and outputs as JSON, with types and shapes
  int64_t computed_shapes = 0;          // outputs whose shape the kernel writes
  int64_t largest_struct = 0;           // the size of the largest tiling struct
  bool launches = true;
};

// Call this in the process that has loaded `host_plugin`. Throws a BadInput Fault if tiling fails.
TilingPlan plan_tiling(const JsonNode& document, const std::filesystem::path& launch_file,
                       LaunchCaller* caller, const std::filesystem::path& host_plugin, Device& device);

// These carry a plan from the process that ran the host code to its parent.
std::string encode_plan(const TilingPlan& plan);
TilingPlan decode_plan(const std::string& text);

}  // namespace aicsim
