// Runs a launch file that names an operator project. The host code is built and run first, in a process of
// its own. What its tiling function chose then decides how the kernel is built and launched.
#pragma once

#include <filesystem>
#include <memory>

#include "io/json_input.h"
#include "launch/caller.h"
#include "report/model/report.h"
#include "runtime/module.h"
#include "toolchain/toolchain.h"

namespace aicsim {

class ProjectOptionsCache;

// Call the steps in the order of their declarations. Each may throw a BadInput Fault.
class OperatorLaunch {
 public:
  // `defines` come from the command line and override the file's, and so does `warm` if it is set.
  // The paths in `written` are relative to `file`.
  OperatorLaunch(const JsonNode& written, const std::filesystem::path& file,
                 const std::vector<std::string>& defines, bool warm, LaunchCaller* caller);
  ~OperatorLaunch();

  // Returns the product that the launch file, or else the operator's AddConfig, asks for.
  [[nodiscard]] std::optional<std::string> own_product() const;

  // Evaluates the project's CMake files, unless `cache` has their options, and returns the request that
  // builds the host code.
  BuildRequest host_build(const Product& product, ProjectOptionsCache* cache);
  // Returns each source that may hold the kernel, with its headers and the macros from its options.
  [[nodiscard]] std::vector<SourceFiles> kernel_files(
      const std::vector<std::filesystem::path>& include_folders) const;
  // Runs the tiling function. Call it in a child process that has loaded the host code.
  void run_tiling(const BuiltPlugin& built, Device& device) const;
  // Reads that child's result in the parent process, whose current folder must hold the tensors' files.
  void adopt_tiling();

  [[nodiscard]] bool is_tiled() const;
  [[nodiscard]] const TilingSummary& summary() const;
  [[nodiscard]] BuildRequest kernel_build() const;
  // Holds the tiling's template arguments against the kernel's ASCENDC_TPL_SEL, which may also give the
  // kernel's kind. It preprocesses the kernel, so `request` must be complete.
  void apply_selection(BuildRequest& request) const;
  // Reports the parts of the project's CMake files that could not be evaluated.
  std::vector<Finding> option_findings();
  // Fills GM, launches the kernel, and then saves and compares its outputs.
  void run_kernel(const BuiltPlugin& built, Module& module, Device& device) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aicsim
