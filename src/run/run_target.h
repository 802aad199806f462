// The thing that the user asked to run: sources, a plugin (a compiled program), a JSON launch file or an
// operator project. A RunTarget knows which product the target runs on and how it is compiled.
#pragma once

#include <optional>

#include "launch/launch_file.h"
#include "operator/operator_launch.h"
#include "run/request.h"

namespace aicsim {

class RunTarget {
 public:
  // A launch file's data is looked for from `run_folder`. Throws a BadInput Fault.
  explicit RunTarget(const ProgramRequest& request, const std::filesystem::path& run_folder = ".");

  [[nodiscard]] const Product& product() const { return product_; }
  [[nodiscard]] ProductSummary product_summary() const;
  // Returns the defines of a plugin or a launch file, overridden by those of the request.
  [[nodiscard]] DefineMap defines() const;
  [[nodiscard]] bool is_launch_file() const { return launch_file_ || operator_; }
  // Does what the launch file says. `module` is the plugin `built` after it has been loaded.
  void run_launch_file(const BuiltPlugin& built, Module& module) const;

  // An operator project runs twice: first its tiling function, and then its kernel. While this returns true,
  // build() and run_launch_file() are about the tiling function.
  [[nodiscard]] bool awaits_tiling() const { return operator_ && !operator_->is_tiled(); }
  // Turns to the kernel, once the tiling function has run well. Adds to the report what that function chose,
  // and what of the project's CMake files could not be evaluated.
  void adopt_tiling(Report& report);

  // Compiles into the cache. One plugin there serves all the products of an architecture.
  [[nodiscard]] BuiltPlugin build() const { return build_plugin(build_); }
  // Preprocesses what build() would compile.
  [[nodiscard]] PreprocessedProgram preprocessed() const { return preprocess_program(build_); }
  // Returns each source that may hold an operator's kernel, with its headers. Any other target has none.
  [[nodiscard]] std::vector<SourceFiles> operator_kernel_files() const;
  // Builds a plugin for the user to keep, which runs on this product by default, and returns its bytes.
  [[nodiscard]] std::string plugin_to_keep() const;
  // Returns a rule for Make or Ninja, which says that `output` depends on the first source and its headers.
  [[nodiscard]] std::string dependency_rule(const std::string& output) const {
    return aicsim::dependency_rule(build_, output);
  }

 private:
  // Makes `build` the thing to compile, with the command line's options laid over its own.
  void set_build(BuildRequest build);

  ProgramRequest request_;
  std::filesystem::path run_folder_;
  std::optional<LaunchFile> launch_file_;
  std::optional<OperatorLaunch> operator_;
  BuildRequest build_;
  std::string product_name_;
  Product product_;
};

}  // namespace aicsim
