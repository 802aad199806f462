// When CMake calls aicsim as its compiler, aicsim compiles nothing yet: it writes the compile commands into
// the object or library file. The link step reads them back, and compiles all the sources into one shared
// library, the "plugin" that the simulator loads.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "toolchain/compile_options.h"

namespace aicsim {

struct CompileCommand {
  std::filesystem::path folder;    // the working folder of the command
  std::vector<std::string> words;  // the arguments for the vendor's compiler or a C++ compiler

  bool operator==(const CompileCommand&) const = default;
};

// Parses the command. Throws a BadInput Fault unless it names a source and an object.
CompileFlags flags_of(const CompileCommand& command);

void write_commands(const std::filesystem::path& file, std::span<const CompileCommand> commands);

// Returns no commands if write_commands did not write the file.
std::vector<CompileCommand> read_commands(const std::filesystem::path& file);

}  // namespace aicsim
