// Builds the graph node that an operator's host functions, such as its tiling function, are given. The node
// holds a launch file's tensors and attributes, matched with the parameters that the operator declares.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "launch/arguments.h"
#include "operator/op_def.h"
#include "operator/stated_layout.h"

namespace aicsim {

class OperatorNode {
 public:
  // Infers missing output types and shapes with the operator's own functions. Throws a BadInput Fault.
  OperatorNode(JsonNode document, std::filesystem::path launch_file, LaunchCaller* caller,
               const std::string& type, const ops::OpDef& definition, api::OperatorFunctions functions,
               const std::string& soc);
  ~OperatorNode();

  [[nodiscard]] gert::ComputeNodeInfo& info() { return info_; }
  [[nodiscard]] const OperatorParameterList& parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<ParameterType>& types() const { return combination_.types; }
  // How many tensors the parameter has: several if it is a list, and none if it is absent.
  [[nodiscard]] int64_t tensor_count(size_t parameter) const;
  // Whether the parameter is an absent input that the project's list of binaries compiles the kernel without.
  [[nodiscard]] bool is_compiled_out(size_t parameter) const { return compiled_out_.contains(parameter); }

  // Returns the launch file's "inputs" and "outputs", with a name, dtype and shape filled in for each tensor.
  // If `initialises` is true, each output starts with the InitValue that the operator declares for it.
  [[nodiscard]] Json completed_entries(bool initialises) const;

 private:
  [[nodiscard]] size_t input_count() const { return info_.inputs_.anchors.size(); }
  [[nodiscard]] gert::Tensor* tensor_of(size_t parameter, size_t item = 0);
  [[nodiscard]] std::optional<size_t> input_named(const std::string& name) const;
  [[nodiscard]] std::optional<size_t> input_followed(size_t parameter, ops::FollowType what) const;
  [[nodiscard]] std::vector<ge::DataType> known_dtypes();

  void name_entries(const char* key, size_t first, size_t count);
  void add_inputs(LaunchCaller* caller);
  void add_output(size_t parameter, const JsonNode& entry);
  void choose_dtypes(const std::filesystem::path& binary_configs);
  void choose_binary(const std::filesystem::path& binary_configs);
  void choose_formats(std::vector<TypeCombination> matches);
  void choose_shapes();
  void apply_layouts();

  struct Output;

  JsonNode document_;
  std::filesystem::path launch_file_;
  api::OperatorFunctions functions_;
  OperatorParameterList parameters_;
  AttributeValues attributes_;
  std::unique_ptr<Json> entries_;
  std::map<std::pair<size_t, size_t>, StatedLayout> layouts_;  // by parameter, and then by place in its list
  std::vector<Output> outputs_;                                // one for each output tensor
  std::vector<std::vector<std::byte>> values_;
  TypeCombination combination_;
  std::set<size_t> compiled_out_;
  gert::ComputeNodeInfo info_;
};

// Calls one of the operator's host functions. If it fails, throws a Fault with the errors that it logged.
void call_host_function(const std::string& what, const std::function<ge::graphStatus()>& function);

}  // namespace aicsim
