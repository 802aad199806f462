// `aicsim cmake STEP ...`: stands in for the compiler, the archiver and the linker in a user's CMake project,
// and starts the executables that result. An "object" is only a record of its compile command; the link step
// compiles all sources into one plugin (a shared library that aicsim loads). Generated build files stay on
// users' disks, so these command lines must keep working.
#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/token_functions.hpp>
#include <cstdlib>

#include "cli/commands.h"
#include "io/files.h"
#include "io/log.h"
#include "run/run_target.h"
#include "toolchain/compile_commands.h"
#include "toolchain/elf_file.h"

namespace aicsim::cli {
namespace fs = std::filesystem;
namespace {

using Words = std::span<const std::string>;

// Takes over the value that one source states for `flag`. Throws if another source has stated a different
// value, because all sources go into one plugin.
template <class T>
void agree_on(std::string_view flag, std::optional<T>& agreed, const std::optional<T>& stated,
              const fs::path& source) {
  if (agreed && stated && agreed != stated) {
    throw Fault(FindingKind::Unsupported, "{}: its {} differs from that of other sources of the executable",
                source.string(), flag);
  }
  if (stated) agreed = stated;
}

ProgramRequest request_of(std::span<const CompileCommand> commands) {
  ProgramRequest request;
  for (const CompileCommand& command : commands) {
    const CompileFlags flags = flags_of(command);
    request.inputs.push_back(flags.source);
    request.source_options.push_back(flags.options);
    agree_on("--npu-arch", request.product, flags.product, flags.source);
    agree_on("--cce-auto-sync", request.auto_sync, flags.auto_sync, flags.source);
  }
  return request;
}

void compile_step(Words words) {
  const fs::path folder = fs::current_path();
  std::vector<fs::path> response_files;
  const std::vector<CompileCommand> commands{{folder, with_response_files(words, folder, response_files)}};
  const CompileFlags flags = flags_of(commands.front());
  if (const auto dropped = sort_switches(flags.options.switches).dropped; !dropped.empty()) {
    log_warning(flags.source.string() + ": " + dropped_options_message(dropped));
  }
  if (!flags.dependency_file.empty()) {
    std::string rule = RunTarget(request_of(commands)).dependency_rule(flags.object);
    // Ninja deletes its own response file after the step, so that file must not become a dependency.
    std::erase(response_files, folder / (flags.object + ".rsp"));
    for (const fs::path& file : response_files) {
      rule.insert(rule.find_last_not_of('\n') + 1, " " + boost::replace_all_copy(file.string(), " ", "\\ "));
    }
    write_file(flags.dependency_file, rule);
  }
  write_commands(flags.object, commands);
}

// Whether a link option redirects symbols, as --wrap does. aicsim ignores all link options, but only these
// can go wrong silently; if any other option matters, a symbol is left undefined.
bool redirects_symbols(const std::string& option) {
  return option.starts_with('-') && (boost::contains(option, "-wrap") || boost::contains(option, "-defsym"));
}

// Collects the compile commands from the words "OBJECT... -- LIBRARY...". Link options, and libraries that
// the project did not build, are skipped.
std::vector<CompileCommand> linked_commands(Words inputs) {
  std::vector<CompileCommand> all;
  bool is_library = false;
  std::vector<fs::path> response_files;
  for (const std::string& input : with_response_files(inputs, fs::current_path(), response_files)) {
    is_library |= input == "--";
    if (is_library && redirects_symbols(input))
      log_warning("aicsim does not follow the link option " + input);
    const std::vector<CompileCommand> commands = read_commands(input);
    if (commands.empty() && !is_library) {
      throw Fault(fs::exists(input) ? FindingKind::Unsupported : FindingKind::BadInput,
                  "{}: not an object that aicsim made; only ASC and CXX sources can be linked", input);
    }
    for (const CompileCommand& command : commands) {
      if (std::ranges::count(all, command) == 0) all.push_back(command);
    }
  }
  if (all.empty()) throw Fault(FindingKind::BadInput, "no object is given");
  return all;
}

Status start_step(const std::string& executable, Words arguments) {
  const char* options = std::getenv("AICSIM_OPTIONS");
  std::vector<std::string> words;
  try {
    words = boost::program_options::split_unix(options == nullptr ? "" : options, " \t\n");
  } catch (const boost::escaped_list_error& error) {
    throw Fault(FindingKind::BadInput, "AICSIM_OPTIONS: {}", error.what());
  }
  words.insert(words.begin(), {"run", executable});
  words.emplace_back("--");
  words.insert(words.end(), arguments.begin(), arguments.end());
  return execute_command_line(words);
}

}  // namespace

Status execute_cmake_step(Words words) {
  const std::string step = words.size() < 2 ? "" : words.front();
  if (step == "start") return start_step(words[1], words.subspan(2));
  start_log(kLogLevels.at(kDefaultLogLevel));
  if (step == "compile") {
    compile_step(words.subspan(1));
  } else if (step == "library") {
    write_commands(words[1], linked_commands(words.subspan(2)));
  } else if (step == "link") {
    write_launcher(words[1], RunTarget(request_of(linked_commands(words.subspan(2)))).plugin_to_keep());
  } else {
    throw Fault(FindingKind::BadInput,
                "`aicsim cmake` is for the files that CMake generates; to build a project, put aicsim's "
                "installation on CMAKE_PREFIX_PATH");
  }
  return Status::Ok;
}

}  // namespace aicsim::cli
