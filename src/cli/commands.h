// The commands of `aicsim`. Each has a file that describes it in a `Command`, from which the help, the man
// page and the shell's completion are all made.
#pragma once

#include <limits>

#include "cli/arguments.h"
#include "report/model/report.h"

namespace aicsim::cli {

inline constexpr size_t kAnyNumber = std::numeric_limits<size_t>::max();

struct Command {
  std::string_view name;
  std::string_view operands;  // the operands as the usage line shows them, such as "TARGET..."
  std::string_view summary;
  size_t least_operands = 0;
  size_t most_operands = kAnyNumber;
  bool passes_arguments = false;  // whether the command takes "-- ARGS" for the user's program
  Options options;
  // Carries out the command. It throws a Fault if it has no result to print.
  Status (*execute)(const Arguments&) = nullptr;
  // Makes the file for --report when `execute` has thrown, or the command line could not be parsed.
  std::string (*refusal_document)(const Report&) = nullptr;
};

Command describe_run();
Command describe_build();
Command describe_compare();
Command describe_diff();
Command describe_stalls();
Command describe_sweep();
Command describe_products();
Command describe_flags();
Command describe_schema();
Command describe_manual();
Command describe_completion();

// The commands come in the order in which the help lists them.
std::vector<Command> all_commands();
std::string usage_of(const Command& command);

// Carries out `aicsim cmake WORDS...`, which a user's CMake build calls in place of the compiler, archiver
// and linker. The words are meant for that tool, so no table of our options describes them.
Status execute_cmake_step(std::span<const std::string> words);

// Carries out `aicsim WORDS...`, and prints any error.
Status execute_command_line(const std::vector<std::string>& words);

// Prints a command's result on standard output. Throws if that fails.
void print(std::string_view text);
// Throws the Fault for a write to standard output that has just failed.
[[noreturn]] void fail_to_print();

}  // namespace aicsim::cli
