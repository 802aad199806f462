// Finds and runs other programs, such as the compiler.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace aicsim {

struct Command {
  std::vector<std::string> arguments;    // the first is the program, looked up in PATH if it has no slash
  std::filesystem::path folder;          // where it runs; the current one if empty
  std::vector<std::string> environment;  // NAME=VALUE, on top of our own
};

struct CommandResult {
  int status = 0;  // the exit status, or 128 plus the signal that ended it
  std::string output;
  std::string errors;
};

// Runs a program to its end, with no shell and an empty standard input. One that cannot be started is a Fault
// of kind Incomplete.
CommandResult run_command(const Command& command);

// Returns the absolute path of a program, if it exists. `name` is a path, or a name to look up in PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

// The strings as an argv: pointers into them, and a null one.
std::vector<char*> c_strings(std::vector<std::string>& strings);

}  // namespace aicsim
