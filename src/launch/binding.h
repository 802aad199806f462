// Matches a launch file's arguments with the kernel's parameters, and lays them out in GM.
#pragma once

#include <map>

#include "analysis/results/non_finite_watch.h"
#include "analysis/results/store_history.h"
#include "ascendc/core/typed_arrays.h"
#include "launch/arguments.h"
#include "launch/signature.h"
#include "runtime/module.h"

namespace aicsim {

class BoundArguments {
 public:
  // Each argument is for the parameter at its position. A wrong one throws before any memory is filled.
  // A caller is held to stricter rules than a launch file, and its arrays are copied into GM and back.
  BoundArguments(const std::vector<Argument>& arguments, const std::vector<Parameter>& parameters,
                 DebugInfo& debug_info, Device& device, LaunchCaller* caller = nullptr);
  ~BoundArguments();
  BoundArguments(const BoundArguments&) = delete;
  BoundArguments& operator=(const BoundArguments&) = delete;

  // A pointer to each argument's value.
  [[nodiscard]] std::vector<const void*> values() const;

  // A caller's arrays in GM, with each dtype that the kernel's signature could not vouch for.
  [[nodiscard]] std::span<const api::TypedArray> typed_arrays() const { return typed_arrays_; }

  // Launches the module's entry kernel on these arguments. A warm launch is timed as a repeated one.
  void launch(Module& module, int64_t blocks, bool is_warm, const SimtLaunch& simt = {}) const;

  // Compares the tensors that have "expect", saves those that have "save", and writes a caller's arrays
  // back. The kernel must have run.
  void collect_results() const;

 private:
  struct Region {
    std::string name;
    std::byte* start = nullptr;
    Bytes size;
    Bytes padding;
    Initializer initializer;
    const TensorArgument* tensor = nullptr;
    const CallerBuffer* buffer = nullptr;
    bool is_scratch = false;  // The buffer may be left undefined.
  };

  std::vector<std::byte> bind(const Argument& argument, const Parameter& parameter);
  std::vector<std::byte> bind_fields(const Argument& argument, const Parameter& parameter);
  std::byte* place_tensor(const Argument& argument, const Parameter& parameter,
                          const std::string& default_name);
  std::byte* place_array(const Argument& argument, const Parameter& parameter, const std::string& name);
  std::byte* place_list(const Argument& argument, const Parameter& parameter);
  std::byte* place_bytes(const Argument& argument, const std::string& default_name,
                         std::vector<std::byte> bytes);
  std::byte* place(const Argument& argument, Region region);
  void fill() const;
  void write_back() const;
  void compare(const Region& region, std::span<const std::byte> actual) const;

  DebugInfo& debug_info_;
  Device& device_;
  LaunchCaller* caller_;
  std::vector<Region> regions_;
  std::vector<api::TypedArray> typed_arrays_;
  std::map<std::string, std::byte*> named_;  // the address of each argument that the launch file names
  std::vector<std::vector<std::byte>> values_;
  // These observers run only if a tensor has expected values. They explain where a wrong element came from.
  std::optional<StoreHistory> stores_;
  std::optional<NonFiniteWatch> non_finite_;
};

// Whether the parameter is for scratch space. Ascend C has no type for that, only a name by convention.
bool is_workspace(const Parameter& parameter);

// Returns text such as "scale(uint8_t * x, float factor)".
std::string signature_text(std::string_view kernel, const std::vector<Parameter>& parameters);

}  // namespace aicsim
