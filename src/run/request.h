// What the command line asks of one run, as plain values.
#pragma once

#include <csignal>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/json_input.h"
#include "isa/core_role.h"
#include "launch/caller.h"
#include "memory/global_memory.h"
#include "report/trace/trace_writer.h"
#include "toolchain/manifest.h"

namespace aicsim {

class ProjectOptionsCache;

// What to compile, and for which product.
struct ProgramRequest {
  std::vector<std::filesystem::path> inputs;  // Sources, one compiled plugin, or one JSON launch file.
  std::optional<std::string> product;
  std::optional<std::string> npu_arch;  // Chooses the product if nothing else does.
  std::vector<std::string> overrides;   // Changes to the product from --set, each as KEY=VALUE.
  std::vector<std::string> defines;     // Each is NAME or NAME=VALUE.
  std::vector<std::filesystem::path> include_folders;
  std::vector<SourceOptions> source_options;  // One for each source, or none.
  std::vector<std::string> switches;          // Compiler options for all sources, such as -fwrapv.
  std::optional<std::string> compiler;
  std::optional<bool> auto_sync;
  std::optional<KernelKind> kernel_kind;
  bool optimises = true;
  bool warm = false;  // Times a launch file as a repeated launch.
  // A launch file that is in memory, with the owner of its arrays. The one input then only lends its name.
  std::optional<JsonNode> document;
  LaunchCaller* caller = nullptr;
  ProjectOptionsCache* project_options = nullptr;  // If it is set, an operator's options are kept there.
};

struct TraceRequest {
  std::filesystem::path file;
  TraceSelection selection;
};

inline constexpr int kCompileTimeoutSignal = SIGALRM;

class ErrorTrap;
class Device;
class Module;
struct BuiltPlugin;

struct RunRequest {
  ProgramRequest program;
  std::vector<std::string> arguments;  // The arguments of main, after the program's name.
  std::optional<TraceRequest> trace;
  std::optional<double> timeout_seconds;
  std::optional<double> compile_timeout_seconds;  // After this, kCompileTimeoutSignal ends the process.
  bool check = true;                              // Whether to track races, undefined data and the like.
  bool timing_only = false;
  int threads = 1;
  bool advise = false;
  std::optional<FreshMemory> fresh_memory;
  bool traces_nan = false;             // Lifts the limit on the slow search for where a NaN first arose.
  std::filesystem::path folder = ".";  // The program runs here, wherever it is compiled.
  ErrorTrap* trap = nullptr;           // Set by --gdb.
  // The simulating process calls this before the program runs, to make listeners for every launch's events.
  std::function<std::vector<std::unique_ptr<Observer>>(Device&, const BuiltPlugin&)> make_observers;
  // If this is set, it launches a launch file's kernel, in place of the file's own blocks and arguments.
  std::function<void(Module&)> launch;
};

}  // namespace aicsim
