#include "operator/cmake_project.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "io/files.h"
#include "io/lines.h"
#include "io/process.h"
#include "operator/cmake_gaps.h"
#include "operator/project_layout.h"
#include "toolchain/cache.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr size_t kKeptCMakeFolders = 256;
constexpr size_t kMostUnknownCommands = 100;

CommandResult run_cmake(std::vector<std::string> arguments) {
  const std::optional<fs::path> program = find_program("cmake");
  if (!program) {
    throw Fault({.kind = FindingKind::Incomplete,
                 .message = "cannot find cmake on PATH, to evaluate the options in the project's CMake files",
                 .fix = "install CMake 3.22 or later"});
  }
  arguments.insert(arguments.begin(), *program);
  // PWD is set to the real path: if it went through a symbolic link, CMake would spell paths with that link.
  return run_command({std::move(arguments), {}, {"CLICOLOR_FORCE=0", "PWD=" + fs::current_path().string()}});
}

// Returns a folder's CMakeLists.txt in lower case and without blanks, for searching, or "" if there is none.
std::string squeezed_lists_file(const fs::path& folder) {
  std::error_code unreachable;
  if (!fs::is_regular_file(folder / "CMakeLists.txt", unreachable)) return "";
  std::string text = '\n' + boost::to_lower_copy(read_file(folder / "CMakeLists.txt"));
  std::erase_if(text, boost::is_any_of(" \t"));
  return text;
}

fs::path root_around(const fs::path& project) {
  Paths folders = folders_above(project);
  folders.insert(folders.begin(), project);
  const auto root = std::ranges::find_if(folders, [](const fs::path& folder) {
    return boost::contains(squeezed_lists_file(folder), "\nproject(");
  });
  return root == folders.end() ? project : fs::canonical(*root);
}

// Reads CMake's trace, which has a line of JSON for the format's version, and then one for each call.
std::vector<CMakeCall> traced_calls(const fs::path& trace) {
  std::vector<CMakeCall> calls;
  const std::string ours = R"("file":")" + (resource_folder() / "operator/").string();
  std::ifstream lines(trace);
  for (std::string line; std::getline(lines, line);) {
    // Most lines are the inner workings of our stand-ins, and parsing those would take as long as CMake did.
    if (line.find(ours) != std::string::npos && line.find(R"("cmd":"aicsim_)") == std::string::npos) continue;
    const auto call = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!call.contains("cmd")) continue;
    calls.push_back({boost::to_lower_copy(call.at("cmd").get<std::string>()),
                     call.at("args").get<std::vector<std::string>>(),
                     {call.at("file").get<std::string>(), call.at("line").get<int>()}});
  }
  return calls;
}

// An option may name a header that configure_file generated. Such files move into the cache, under a digest
// of their contents, and the options are changed to match.
void keep_generated_files(const fs::path& generated, const CacheFolder& cache,
                          std::vector<CMakeCall>& calls) {
  const auto names_them = [&](const CMakeCall& call) {
    return (gives_kernel_options(call.name) || call.name == "target_compile_options") &&
           std::ranges::any_of(call.arguments, [&](const std::string& word) {
             return boost::contains(word, generated.string());
           });
  };
  if (std::ranges::none_of(calls, names_them)) return;
  std::vector<std::string> contents;
  for (const fs::path& file : files_under(generated, {""}))
    contents.insert(contents.end(), {file.lexically_relative(generated), read_file(file)});
  const std::string entry = digest(contents);
  const FolderLock lock(cache.folder());
  fs::create_directories(generated);
  if (!cache.has(entry)) cache.put(entry, generated);
  for (CMakeCall& call : calls) {
    for (std::string& word : call.arguments)
      boost::replace_all(word, generated.string(), (cache / entry).string());
  }
}

}  // namespace

CMakeWords words_of(const CMakeCall& call) {
  CMakeWords words;
  for (const std::string& argument : call.arguments) {
    words.emplace_back();
    bool is_quoted = false;
    for (size_t at = 0; at < argument.size(); ++at) {
      const char letter = argument[at];
      is_quoted ^= letter == '"';
      const size_t next = argument.find_first_not_of(" \t\n", at);
      const bool is_gap = next != at && (next == std::string::npos || argument[next] == '-' ||
                                         words.back().find_first_of("/=") == std::string::npos);
      if (!is_quoted && (letter == ';' || is_gap)) {
        words.emplace_back();
      } else {
        words.back() += letter;
      }
    }
  }
  std::erase(words, "");
  return words;
}

bool gives_kernel_options(const std::string& command) {
  return command == "add_ops_compile_options" || command == "npu_op_kernel_options" ||
         command == "npu_op_kernel_sources" || command == "add_kernel_sources" ||
         command == "ascendc_compile_options" || command == "ascendc_compile_definitions";
}

CMakeProject::CMakeProject(const fs::path& folder)
    : folder_(fs::canonical(folder)), root_(root_around(folder_)) {
  const std::string top = squeezed_lists_file(root_);
  has_files_ = boost::contains(top, "add_ops_compile_options") || boost::contains(top, "npu_op_");
  for (const char* below : {".", "op_host", "op_kernel"})
    has_files_ |= !squeezed_lists_file(folder_ / below).empty();
}

// With -N, CMake only prints a preset: NAME="VALUE" or NAME:TYPE="VALUE", indented, and then its environment.
CMakeVariables CMakeProject::preset_variables() {
  CMakeVariables variables;
  preset_error_.clear();
  if (!has_files_ || !fs::exists(root_ / "CMakePresets.json")) return variables;
  const CommandResult listed = run_cmake({"-S", root_, "--list-presets"});
  if (listed.status != 0) {
    preset_error_ = boost::replace_all_copy(boost::trim_copy(listed.errors), "\n", " ");
    return variables;
  }
  std::vector<std::string> parts;
  boost::split(parts, listed.output, boost::is_any_of("\""));
  if (parts.size() < 2) return variables;
  const std::string preset = boost::contains(listed.output, "\n  \"default\"") ? "default" : parts[1];
  const TemporaryFolder unused;
  const std::string printed =
      run_cmake({"-S", root_, "-B", unused.path(), "--preset=" + preset, "-N", "--log-level=VERBOSE"}).output;
  for (const std::string_view line : lines_of(printed)) {
    if (line.starts_with("Preset environment")) break;
    const size_t equals = line.find("=\"");
    if (!line.starts_with("  ") || equals == std::string_view::npos) continue;
    variables[std::string(line.substr(2, line.find_first_of(":=") - 2))] =
        line.substr(equals + 2, line.size() - equals - 3);
  }
  return variables;
}

CMakeProject::Output CMakeProject::configure(const CMakeVariables& variables) const {
  const CacheFolder cache("cmake", kKeptCMakeFolders);
  const TemporaryFolder work(cache.folder());
  const fs::path scratch = fs::canonical(work.path());
  std::vector<std::string> arguments{"-S",
                                     resource_folder() / "operator",
                                     "-B",
                                     scratch,
                                     "-G",
                                     "Unix Makefiles",
                                     "--trace-expand",
                                     "--trace-format=json-v1",
                                     "--trace-redirect=" + (scratch / "trace").string(),
                                     "--warn-uninitialized",
                                     "--check-system-vars"};
  CMakeVariables all = variables;
  all["AICSIM_PROJECT"] = folder_;
  all["AICSIM_ROOT"] = root_;
  all["AICSIM_UNKNOWN_COMMANDS"] = boost::join(unknown_commands_, ";");
  all.try_emplace("CMAKE_BUILD_TYPE", "Release");
  for (const auto& [name, value] : all) arguments.push_back(fmt::format("-D{}:STRING={}", name, value));

  Output output{.messages = run_cmake(arguments).errors};
  output.calls = traced_calls(scratch / "trace");
  if (std::ranges::count(output.calls, "aicsim_begin", &CMakeCall::name) == 0) {
    throw Fault(FindingKind::Incomplete, "CMake cannot evaluate the project's options:\n{}", output.messages);
  }
  keep_generated_files(scratch / "project", cache, output.calls);
  return output;
}

// CMake stops at a command that it does not know, so CMake is run again with a stub for each such command.
CMakeProject::Output CMakeProject::configure_past_unknown_commands(const CMakeVariables& variables) {
  constexpr std::string_view kUnknown = "Unknown CMake command \"";
  while (true) {
    Output output = configure(variables);
    const size_t found = output.messages.find(kUnknown);
    if (found == std::string::npos || unknown_commands_.size() == kMostUnknownCommands) return output;
    const size_t start = found + kUnknown.size();
    const std::string name = output.messages.substr(start, output.messages.find('"', start) - start);
    if (!unknown_commands_.insert(boost::to_lower_copy(name)).second) return output;
  }
}

bool CMakeProject::leave_unrelated_root(const CMakeRun& run) {
  if (!has_files_ || root_ == folder_) return false;
  const auto bears_on_us = [&](const CMakeCall& call) {
    return gives_kernel_options(call.name) || call.where.file.starts_with(folder_.string() + '/');
  };
  const auto end = std::ranges::find(run.calls, "aicsim_root_done", &CMakeCall::name);
  if (end != run.calls.end() && std::any_of(run.calls.begin(), end, bears_on_us)) return false;
  root_ = folder_;
  unknown_commands_.clear();
  return true;
}

CMakeRun CMakeProject::evaluate(const CMakeVariables& variables) {
  if (!has_files_) return {};
  Output output = configure_past_unknown_commands(variables);
  CMakeRun run{.calls = std::move(output.calls)};
  if (!preset_error_.empty()) run.gaps.push_back({preset_error_, {root_ / "CMakePresets.json"}, true});
  find_gaps(run, output.messages, unknown_commands_);
  for (const auto& [name, value] : variables) {
    run.unknowns.erase(name);
    run.unknowns.erase(value);  // if(${NAME} ...) looks for a variable that is named like the value
  }
  return run;
}

}  // namespace aicsim
