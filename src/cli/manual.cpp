// `aicsim manual`: prints the man page, made from the commands' tables of options.
#include <fmt/format.h>

#include "cli/commands.h"
#include "toolchain/toolchain.h"

namespace aicsim::cli {
namespace {

constexpr std::string_view kManualPage = R"(.TH AICSIM 1 "" "aicsim {}"
.SH NAME
aicsim \- run Ascend C kernels on a simulated AI Core
.SH SYNOPSIS
.B aicsim
.I COMMAND
.RI [ OPTION ]...
.SH DESCRIPTION
aicsim compiles Ascend C with the host's compiler and runs it with no card. One run computes the real results,
estimates the cycles, shows where the pipes stalled and finds races.
.PP
A target is a source with its own main, a plugin, or a launch file that describes a kernel's arguments.
It runs as native code with your rights: aicsim is not a sandbox.
.SH COMMANDS
Each also takes
.B \-\-help
and
.BR \-\-version .
{}.SH EXIT STATUS
.IP 0
No error was found.
.IP 1
The kernel is wrong: an error finding, a mismatch or a crash, or main returned non-zero.
.IP 2
A usage error, an unreadable or invalid file, or a compile error.
.IP 3
Valid Ascend C that aicsim does not model.
.IP 4
No verdict: a timeout, out of memory, no compiler, or a bug in aicsim.
.SH ENVIRONMENT
.TP
.B AICSIM_CACHE
The folder for compiled programs; by default aicsim in $XDG_CACHE_HOME or ~/.cache.
.TP
.B AICSIM_CACHE_MB
Its size limit in MiB.
.TP
.B AICSIM_OPTIONS
Options of run, for an executable that a CMake project built.
.SH FILES
Under the installation's prefix, such as /usr:
.TP
.I share/doc/aicsim
The whole manual.
.TP
.I share/aicsim/kernels
Kernels to try and to copy.
.TP
.I share/aicsim/configs
The products' figures.
)";

// Escapes dashes and backslashes for roff. The result is not safe at the start of a line, where a dot is
// special.
std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '-' || letter == '\\') escaped += '\\';
    escaped += letter == '\\' ? 'e' : letter;
  }
  return escaped;
}

std::string manual_section(const Command& command) {
  std::string text = fmt::format(".SS {}\n\\&{}.\n", roff(usage_of(command)), roff(command.summary));
  for (const Option& option : command.options) {
    text += ".TP\n";
    for (const std::string& spelling : spellings_of(option)) {
      text += fmt::format("\\fB{}\\fR{}", roff(spelling), spelling == option.name ? "" : ", ");
    }
    text += fmt::format(" \\fI{}\\fR\n\\&{}.\n", roff(option.value), roff(option.help));
  }
  return text;
}

Status manual(const Arguments& /*arguments*/) {
  std::string sections;
  for (const Command& command : all_commands()) sections += manual_section(command);
  print(fmt::format(kManualPage, aicsim_version(), sections));
  return Status::Ok;
}

}  // namespace

Command describe_manual() {
  return {.name = "manual",
          .summary = "Print the man page, for `man -l -`",
          .most_operands = 0,
          .execute = manual};
}

}  // namespace aicsim::cli
