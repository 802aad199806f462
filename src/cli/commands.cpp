#include "cli/commands.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "cli/report_output.h"
#include "diag/spelling.h"
#include "io/files.h"
#include "io/log.h"
#include "report/json/report_file.h"
#include "report/text/finding_text.h"
#include "report/text/table.h"
#include "run/output_path.h"
#include "session/exceptions.h"
#include "toolchain/toolchain.h"
#include "worker/worker.h"

namespace aicsim::cli {
namespace fs = std::filesystem;
namespace {

constexpr Option kHelp{"--help", "", "Show this help", "-h"};
constexpr Option kVersion{"--version", "", "Show aicsim's version"};

std::string version_text() { return fmt::format("aicsim {}\n", aicsim_version()); }

std::string overview(const std::vector<Command>& commands) {
  Table table({{}, {}});
  for (const Command& command : commands) table.add_row({usage_of(command), command.summary});
  return fmt::format(
      "aicsim runs Ascend C kernels on a simulated AI Core: results, cycles, stalls and faults.\n\n"
      "Commands:\n{}\nOptions:\n{}\n`aicsim COMMAND --help` lists a command's options.\n"
      "Exit status: 0 ok, 1 fault, 2 bad input, 3 unsupported, 4 incomplete.\n",
      table.text(2), options_help({kHelp, kVersion}));
}

void check_operands(const Command& command, const Arguments& arguments) {
  const auto refuse = [&](const std::string& cause) {
    throw Fault(FindingKind::BadInput, "{}; usage: {}", cause, usage_of(command));
  };
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.size() < command.least_operands)
    refuse(operands.empty() ? "no file is given" : "a file is missing");
  if (operands.size() > command.most_operands) {
    refuse(fmt::format("unexpected argument '{}'", operands[command.most_operands]));
  }
  if (!command.passes_arguments && !arguments.passed_on().empty()) refuse("unexpected arguments after --");
}

Status execute(const Command& command, std::span<const std::string> words) {
  const Options options = command.options + Options{kHelp, kVersion};
  const Arguments arguments(words, options);
  if (arguments.has(kHelp.name)) {
    print(fmt::format("Usage: {}\n\n{}.\n\nOptions:\n{}", usage_of(command), command.summary,
                      options_help(options)));
    return Status::Ok;
  }
  if (arguments.has(kVersion.name)) {
    print(version_text());
    return Status::Ok;
  }
  check_operands(command, arguments);
  start_log(kLogLevels.at(arguments.choice("--log-level", kLogLevels).value_or(kDefaultLogLevel)));
  return command.execute(arguments);
}

// Handles a command line whose first word is not a command: --help, --version or a mistake.
Status execute_without_command(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  if (words.empty()) throw Fault(FindingKind::BadInput, "no command is given; `aicsim --help` lists them");
  const std::string& word = words.front();
  if (word == kHelp.name || word == kHelp.aliases || word == kVersion.name) {
    print(word == kVersion.name ? version_text() : overview(commands));
    return Status::Ok;
  }
  std::vector<std::string> names{std::string(kHelp.name), std::string(kVersion.name)};
  for (const Command& command : commands) names.emplace_back(command.name);
  std::error_code ignored;
  const bool is_file = fs::is_regular_file(word, ignored);
  throw Fault({.kind = FindingKind::BadInput,
               .message = unknown_name("command", word, names),
               .fix = is_file ? fmt::format("to simulate this file: aicsim run {}", word) : ""});
}

// Turns the exception being handled into findings. A Shortage, such as a full disk, reaches this point only
// while an output is written, so it is reported as bad input rather than as an incomplete run.
std::vector<Finding> current_refusal() {
  try {
    throw;
  } catch (const Shortage& shortage) {
    return {{.kind = FindingKind::BadInput, .message = shortage.what()}};
  } catch (...) {
    return current_findings();
  }
}

bool holds_other_than_report(const fs::path& file) {
  if (!fs::is_regular_file(file) || fs::is_empty(file)) return false;
  const JsonNode document = StoredReports::read(file).outline();
  const auto is_point = [](const JsonNode& point) { return is_report(point.at("report")); };
  return document.is_list() ? !std::ranges::all_of(document.list(), is_point) : !is_report(document);
}

// Writes `document` to the file that a refused command line gives for --report. The line may not even parse,
// and may have a source file in that place by mistake. So an existing file is replaced only if it is a
// report.
void write_refusal_report(const std::vector<std::string>& words, const std::string& document) {
  constexpr std::string_view kJoined = "--report=";
  std::string file;
  std::vector<fs::path> others;
  for (size_t i = 1; i < words.size() && words[i] != "--"; ++i) {
    if (words[i].starts_with(kJoined)) {
      file = words[i].substr(kJoined.size());
    } else if (words[i - 1] == "--report" && (words[i] == kStandardOutput || !words[i].starts_with('-'))) {
      file = words[i];
    } else {
      others.emplace_back(words[i]);
    }
  }
  if (file.empty()) return;
  try {
    if (file == kStandardOutput) return print(document);
    require_writable(file, others);
    if (!holds_other_than_report(file)) write_file(file, document);
  } catch (const std::exception&) {
    // The command has already printed its error, and one mistake should get only one message.
  }
}

}  // namespace

std::vector<Command> all_commands() {
  return {describe_run(),    describe_build(),  describe_compare(),   describe_diff(),
          describe_sweep(),  describe_stalls(), describe_products(),  describe_flags(),
          describe_schema(), describe_manual(), describe_completion()};
}

std::string usage_of(const Command& command) {
  return fmt::format("aicsim {}{}{}{}", command.name, command.operands.empty() ? "" : " ", command.operands,
                     command.passes_arguments ? " [-- ARGS]" : "");
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    fail_to_print();
}

void fail_to_print() {
  throw Fault(FindingKind::BadInput, "standard output: cannot write: {}", std::strerror(errno));
}

Status execute_command_line(const std::vector<std::string>& words) {
  // If the process that started aicsim ignores SIGCHLD, no child's exit status could be read.
  std::signal(SIGCHLD, SIG_DFL);
  const std::vector<Command> commands = all_commands();
  const auto command = std::ranges::find(commands, words.empty() ? "" : words.front(), &Command::name);
  try {
    if (!words.empty() && words.front() == "cmake") return execute_cmake_step(std::span(words).subspan(1));
    if (!words.empty() && words.front() == "worker") return serve_python();
    if (command == commands.end()) return execute_without_command(commands, words);
    return execute(*command, std::span(words).subspan(1));
  } catch (...) {
    const Report report{.findings = current_refusal()};
    std::fputs(findings_text(report.findings).c_str(), stderr);
    if (command != commands.end() && command->refusal_document != nullptr) {
      write_refusal_report(words, command->refusal_document(report));
    }
    return report.status();
  }
}

}  // namespace aicsim::cli
