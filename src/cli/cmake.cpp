// `aicsim cmake STEP ...`: stands in for the compiler, the archiver and the linker in a user's CMake project,
// and starts the executables that result. An "object" is only a record of its compile command; the link step
// compiles all sources into one plugin (a shared library that aicsim loads), or into a real shared library.
// Generated build files stay on users' disks, so these command lines must keep working.
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/token_functions.hpp>
#include <cstdlib>
#include <cstring>

#include "cli/commands.h"
#include "io/files.h"
#include "io/log.h"
#include "product/catalog.h"
#include "run/run_target.h"
#include "toolchain/compile_commands.h"
#include "toolchain/compiler.h"
#include "toolchain/elf_file.h"
#include "toolchain/library.h"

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
    throw Fault(FindingKind::Unsupported, "{}: its {} differs from that of other sources of the same target",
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
  write_file(flags.object, commands_text(commands));
}

// Whether a link option redirects symbols, as --wrap does. aicsim ignores all link options, but only these
// can go wrong silently; if any other option matters, a symbol is left undefined.
bool redirects_symbols(const std::string& option) {
  return option.starts_with('-') && (boost::contains(option, "-wrap") || boost::contains(option, "-defsym"));
}

void add_new(std::span<const CompileCommand> commands, std::vector<CompileCommand>& all) {
  for (const CompileCommand& command : commands) {
    if (std::ranges::count(all, command) == 0) all.push_back(command);
  }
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
    const std::vector<CompileCommand> commands = read_link_input(input).commands;
    if (commands.empty() && !is_library) {
      throw Fault(fs::exists(input) ? FindingKind::Unsupported : FindingKind::BadInput,
                  "{}: not an object that aicsim made; only ASC and CXX sources can be linked", input);
    }
    add_new(commands, all);
  }
  if (all.empty()) throw Fault(FindingKind::BadInput, "no object is given");
  return all;
}

// Compiles the commands among the inputs, and links the rest in.
void shared_step(const fs::path& output, Words inputs) {
  std::vector<CompileCommand> own;
  std::vector<CompileCommand> all;
  LibraryLink link;
  std::vector<fs::path> response_files;
  for (const std::string& word : with_response_files(inputs, fs::current_path(), response_files)) {
    if (redirects_symbols(word)) log_warning("aicsim does not follow the link option " + word);
    const LinkInput input = read_link_input(word);
    // A static ascendc_library is a shared one inside, for the sake of other linkers.
    const bool stays_apart = input.is_shared && !word.ends_with(".a");
    if (!stays_apart) add_new(input.commands, own);
    add_new(input.commands, all);
    if (input.is_shared ? stays_apart : input.has_machine_code) link.words.push_back(word);
  }
  if (own.empty()) throw Fault(FindingKind::BadInput, "no object that aicsim made is given");
  link.commands = commands_text(all);

  const ProgramRequest program = request_of(own);
  // Host code of its own is built for the product of the kernels that it is linked with.
  std::optional<std::string> name = program.product;
  for (const CompileCommand& command : all) name = name ? name : flags_of(command).product;
  const Product product = load_product(name.value_or(std::string(kDefaultProduct)));
  build_library({.inputs = program.inputs,
                 .architecture = product.architecture,
                 .coupled_cores = !product.cores.separated(),
                 .source_options = program.source_options,
                 .auto_sync = program.auto_sync,
                 .product = name},
                link, output);
}

// Becomes aicsim's clang, for the C and C++ that a build compiles natively.
[[noreturn]] void clang_step(Words words) {
  const std::optional<Compiler> compiler = Compiler::find("");
  if (!compiler) throw Fault(FindingKind::Incomplete, "cannot find the C++ compiler {}", needed_clang());
  std::vector<std::string> command{compiler->program()};
  command.insert(command.end(), words.begin(), words.end());
  execv(command.front().c_str(), c_strings(command).data());
  throw Fault(FindingKind::Incomplete, "cannot start {}: {}", command.front(), std::strerror(errno));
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
    write_file(words[1], commands_text(linked_commands(words.subspan(2))));
  } else if (step == "shared") {
    shared_step(words[1], words.subspan(2));
  } else if (step == "headers" && words.size() == 3) {
    write_launch_headers(words[1], words[2]);
  } else if (step == "clang") {
    clang_step(words.subspan(1));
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
