// Runs a kernel that has no host program, from a launch file: JSON that names it and describes its arguments.
#pragma once

#include <filesystem>

#include "launch/arguments.h"
#include "runtime/module.h"
#include "toolchain/toolchain.h"

namespace aicsim {

struct LaunchSize {
  int64_t blocks = 0;
  SimtLaunch simt;
};

class LaunchFile {
 public:
  // `defines` come from the command line and override the file's, and so does `warm` if it is set. Throws a
  // Fault of kind BadInput.
  LaunchFile(const std::filesystem::path& file, const std::vector<std::string>& defines, bool warm = false)
      : LaunchFile(JsonNode::read(file), file, defines, warm) {}
  // Takes a document that is in memory already. Its paths are relative to `file`.
  LaunchFile(JsonNode document, const std::filesystem::path& file, const std::vector<std::string>& defines,
             bool warm);

  // Says what to compile. The caller adds the architecture and the command line's other options.
  [[nodiscard]] BuildRequest build_request() const { return request_; }

  // Checks the arguments against the kernel's signature, fills GM, launches, then saves and compares. A
  // mismatch goes to the device's findings; anything that ends the run is thrown.
  void run(const BuiltPlugin& built, Module& module, Device& device) const;

 private:
  JsonNode document_;
  BuildRequest request_;
  LaunchSize size_;
  bool is_warm_ = false;
  std::vector<Argument> arguments_;
};

inline constexpr int kLaunchFileFormat = 1;

// Reads one path or a list of them. Each must be an existing file, or a folder if `folders` is set.
std::vector<std::filesystem::path> parse_paths(const JsonNode& node, const std::filesystem::path& launch_file,
                                               bool folders);

std::string parse_kernel_name(const JsonNode& node);

// Reads "blocks", "threads" and "dynamic_ub".
LaunchSize parse_launch_size(const JsonNode& document);

// Reads "warm", which is false if it is absent.
bool parse_warm(const JsonNode& document);

// Reads "include", "auto_sync", "kind" and "product", which an operator project's launch file has too.
BuildRequest parse_build_options(const JsonNode& document, const std::filesystem::path& launch_file);

}  // namespace aicsim
