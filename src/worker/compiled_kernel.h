// A kernel that Python calls, with all that need not be worked out again for each call. Finding a plugin in
// the compile cache takes about 15 ms and reading a product 3 ms, which is many times a small launch.
#pragma once

#include <list>
#include <map>

#include "launch/signature.h"
#include "run/run_target.h"
#include "toolchain/path_stamps.h"

namespace aicsim {

class CompiledKernel {
 public:
  // The request's document is a launch file without arguments. Throws if the kernel does not compile.
  explicit CompiledKernel(const ProgramRequest& request);

  [[nodiscard]] const RunTarget& target() const { return target_; }
  [[nodiscard]] const BuiltPlugin& built() const { return built_; }
  // Returns what a report says before the launch: the product, the defines and the compiler's warnings.
  [[nodiscard]] const Report& opening() const { return opening_; }

  // Returns false if a source or the product's file was edited, or a new header may hide an old one.
  [[nodiscard]] bool is_current() const;

  // Launches the kernel of `module`, which is built() as loaded. `call` has the launch's size and "warm" as
  // a launch file has them, the arguments by position in "args", and those by name in "keywords".
  void launch(Module& module, const JsonNode& call, LaunchCaller& caller);
  // Returns the position of each parameter for scratch space, by its name. Call it after launch().
  [[nodiscard]] std::map<std::string, size_t> workspaces() const;

 private:
  [[nodiscard]] std::vector<JsonNode> arguments_in_order(const JsonNode& call) const;

  std::string name_;
  PathStamps stamps_;  // It must be made before the build.
  RunTarget target_;
  BuiltPlugin built_;
  Report opening_;
  DebugInfo debug_info_;
  std::vector<Parameter> parameters_;  // They are known once the plugin has been loaded.
};

// The kernels that were called last.
class KernelCache {
 public:
  // The result is valid until the next call.
  CompiledKernel& find_or_compile(const ProgramRequest& request);

 private:
  std::list<std::pair<std::string, CompiledKernel>> kernels_;  // the latest first, each with its request
};

}  // namespace aicsim
