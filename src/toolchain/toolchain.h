// Compiles Ascend C sources into a plugin: a shared library that the runtime can load and run.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diag/finding.h"
#include "product/product.h"
#include "toolchain/manifest.h"

namespace aicsim {

// If a JSON launch file names a kernel, the plugin exports a pointer to that kernel under this name. The
// address also leads to the kernel's debug information, which has its parameters' names.
inline constexpr const char* kEntryKernelVariable = "aicsim_entry_kernel";

struct BuildRequest {
  // The inputs are sources, or one plugin. A plugin is rebuilt from the sources stored in it if any other
  // field here, or the simulator's version, differs from what it was built with.
  std::vector<std::filesystem::path> inputs;
  Architecture architecture;
  bool coupled_cores = false;
  ProgramPart part = ProgramPart::Whole;
  std::string preamble;              // the text put before an operator's kernel
  std::vector<std::string> defines;  // NAME or NAME=VALUE; the last one of a name wins
  std::vector<std::filesystem::path> include_folders;
  std::vector<SourceOptions> source_options;  // one for each source, or none
  std::vector<std::string> switches;          // other options, such as -fwrapv, for all sources
  SpareSources spare_sources;                 // further sources of an operator's host code
  std::optional<std::string> compiler;
  std::optional<std::string> entry_kernel;  // for a launch file; may carry template arguments
  bool optimises = true;                    // False is for a debugger, and rebuilds even a plugin.
  // These last three fields are only recorded in the plugin, for the runtime.
  std::optional<bool> auto_sync;
  std::optional<KernelKind> kernel_kind;
  std::optional<std::string> product;  // the default for runs of this plugin
};

struct BuiltPlugin {
  std::filesystem::path file;
  std::vector<std::string> user_files;  // sources and their own headers, as the compiler saw them
  bool auto_sync = true;
  bool vf_fusion = true;  // false if any source turns --cce-simd-vf-fusion off
  std::optional<KernelKind> kernel_kind;
  std::map<std::string, std::string> texts;  // the contents of user_files when they were built
  std::vector<std::string> dropped_options;  // compile options that aicsim does not follow
  std::vector<Finding> warnings;             // warnings about the sources, for every run's report
};

// Builds into the cache, or finds the plugin there. Throws a Fault; for a source that does not
// compile, that is a CompileErrors.
BuiltPlugin build_plugin(const BuildRequest& request);

struct PreprocessedProgram {
  std::string digest;              // equal for requests that give the compiler the same text
  SourceFiles files;               // the sources and the user's headers
  std::vector<std::string> texts;  // what the compiler would get, for each source and kind of core
};

// Only preprocesses the program, which is much quicker than a build. Throws as a build would.
PreprocessedProgram preprocess_program(const BuildRequest& request);

// A rule for Make or Ninja, which says that `target` depends on the first source and the headers it reads.
std::string dependency_rule(const BuildRequest& request, const std::string& target);

// Returns the options with which clangd reads Ascend C as this request would compile it. `inputs` is unused.
std::vector<std::string> editor_flags(const BuildRequest& request);

// Tells by its contents whether a file is a plugin, or a CMake executable that holds one. Throws a Fault:
// BadInput for an unreadable file, and Unsupported for a binary from the vendor's compiler.
bool is_plugin(const std::filesystem::path& file);

// The product that a plugin was built for.
std::optional<std::string> plugin_product(const std::filesystem::path& file);

std::string_view aicsim_version();

}  // namespace aicsim
