// When CMake calls aicsim as its compiler, aicsim compiles nothing yet: it writes the compile commands into
// the object or static library. The link step reads them back, and compiles all the sources into one shared
// library: a real one, or the "plugin" that the simulator loads.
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

// Returns the contents of an object or a static library.
std::string commands_text(std::span<const CompileCommand> commands);

// A word of a link command. It has no commands unless it names a file that aicsim made, or an archive of
// such.
struct LinkInput {
  std::vector<CompileCommand> commands;
  bool has_machine_code = true;  // False if the file is nothing but commands.
  bool is_shared = false;        // It is a shared library, in which the commands have been compiled.
};

LinkInput read_link_input(const std::filesystem::path& file);

}  // namespace aicsim
