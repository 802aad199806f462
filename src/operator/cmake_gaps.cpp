#include "operator/cmake_gaps.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cctype>
#include <charconv>

#include "io/files.h"
#include "io/lines.h"
#include "io/source_lines.h"
#include "operator/project_layout.h"
#include "toolchain/compile_options.h"

namespace aicsim {
namespace {

struct CMakeMessage {
  bool is_error = false;
  SourceLine where;
  std::string text;
};

// A message is "CMake Error at FILE:LINE (command):" or "CMake Warning (dev) at ...", and then indented text.
std::vector<CMakeMessage> parse_cmake_messages(std::string_view printed) {
  std::vector<CMakeMessage> messages;
  bool in_text = false;
  for (const std::string_view line : lines_of(printed)) {
    if (line.starts_with("CMake ")) {
      CMakeMessage& message = messages.emplace_back(CMakeMessage{line.starts_with("CMake Error")});
      const size_t at = line.find(" at ");
      const size_t colon = line.rfind(':', line.size() - 2);
      in_text = at != std::string_view::npos && colon != std::string_view::npos && colon > at;
      if (!in_text) continue;
      message.where.file = line.substr(at + 4, colon - at - 4);
      std::from_chars(line.data() + colon + 1, line.data() + line.size(), message.where.line);
    } else if (in_text && line.starts_with(' ')) {
      messages.back().text += (messages.back().text.empty() ? "" : " ") + boost::trim_copy(std::string(line));
    } else if (!line.empty()) {
      in_text = false;
    }
  }
  return messages;
}

// Whether the file is the user's, not CMake's or aicsim's. Messages name aicsim's files by relative paths.
bool is_projects_file(const std::string& file) {
  static const std::string ours = (resource_folder() / "operator").lexically_normal();
  const bool is_cmakes = boost::contains(file, "/Modules/") && boost::contains(file, "/share/cmake");
  return file.starts_with('/') && !file.starts_with(ours) && !is_cmakes &&
         !boost::contains(file, "/CMakeFiles/");
}

bool looks_like_options(const std::string& argument) {
  return argument == "AUTO_SYNC" || argument == "OPTIONS" || argument.starts_with("-D") ||
         argument.starts_with("-f") || boost::contains(argument, "--cce");
}

bool is_cmake_variable_name(const std::string& word) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
         std::ranges::all_of(word, is_letter) && !parse_cmake_boolean(word);
}

bool is_cmake_condition(const CMakeCall& call) { return call.name == "if" || call.name == "elseif"; }

class GapFinder {
 public:
  GapFinder(CMakeRun& run, const std::set<std::string>& unknown_commands)
      : run_(run), unknown_commands_(unknown_commands) {}

  void find(std::string_view printed) {
    const bool is_done = std::ranges::count(run_.calls, "aicsim_done", &CMakeCall::name) != 0;
    SourceLine caller;
    for (const CMakeCall& call : run_.calls) {
      if (is_projects_file(call.where.file)) {
        caller = call.where;
        look_at(call);
      } else if (call.name == "aicsim_not_written") {
        add({fmt::format("{} is not written", call.arguments.at(0)), caller});
      }
    }
    for (const CMakeMessage& message : parse_cmake_messages(printed)) look_at(message);
    if (!is_done) add({"CMake stopped, and no later line counts", caller, true});

    std::erase_if(run_.unknowns, [&](const auto& unknown) {
      const std::string& name = unknown.first;
      return assigned_.contains(name) || name.starts_with("CMAKE_") || name.starts_with("PROJECT_") ||
             name.starts_with("ARG") || name == "BUILD_OPEN_PROJECT" || name == "UNIX" || name == "WIN32";
    });
    // If CMake could evaluate all of a complete project, an unset variable is unset in a real build too.
    if (has_top_ && !looks_for_packages_ && run_.gaps.empty()) run_.unknowns.clear();
    run_.unknowns.merge(outputs_);
  }

 private:
  void add(CMakeGap gap) {
    if (std::ranges::count(run_.gaps, gap) == 0) run_.gaps.push_back(std::move(gap));
  }

  void look_at(const CMakeCall& call) {
    const std::vector<std::string>& words = call.arguments;
    if (unknown_commands_.contains(call.name)) {
      const bool has_options = std::ranges::any_of(words, looks_like_options);
      add({fmt::format("{}({}) is not defined", call.name, has_options ? boost::join(words, " ") : ""),
           call.where, has_options});
    }
    has_top_ |= call.name == "project";
    if (words.empty()) return;
    if (is_cmake_condition(call)) return look_at_condition(call);
    if (call.name == "execute_process") return look_at_program(words);
    if (call.name == "message" && (words[0] == "FATAL_ERROR" || words[0] == "SEND_ERROR")) {
      add({fmt::format("aicsim went on past the error \"{}\"", fmt::join(words.begin() + 1, words.end(), "")),
           call.where});
    }
    looks_for_packages_ |= call.name == "find_package" && words[0] != "ASC";
    if (call.name == "set" || call.name == "option" || call.name == "foreach") assigned_.insert(words[0]);
    if (call.name == "list" || call.name == "string" || call.name == "math")
      assigned_.insert(words.begin(), words.end());
  }

  void look_at_program(const std::vector<std::string>& words) {
    for (size_t i = 0; i + 1 < words.size(); ++i) {
      if (words[i] == "OUTPUT_VARIABLE" || words[i] == "RESULT_VARIABLE") outputs_[words[i + 1]] = "1";
    }
  }

  // Notes the operands that CMake takes for variables: the first, and those after a logical operator.
  void look_at_condition(const CMakeCall& call) {
    static const std::set<std::string> leading{"NOT", "AND", "OR", "(", "DEFINED"};
    static const std::set<std::string> unary{"EXISTS", "TARGET",       "COMMAND",
                                             "POLICY", "IS_DIRECTORY", "IS_ABSOLUTE"};
    const std::vector<std::string>& words = call.arguments;
    for (size_t i = 0; i < words.size(); ++i) {
      if ((i > 0 && !leading.contains(words[i - 1])) || leading.contains(words[i]) ||
          unary.contains(words[i]))
        continue;
      const std::string test = i + 2 < words.size() ? words[i + 1] : "";
      const bool compares = test.ends_with("EQUAL") || test == "MATCHES";
      if (compares) compared_[to_string(call.where)] = words[i + 2];
      if (test == "IN_LIST") {
        run_.unknowns.try_emplace(words[i + 2], words[i]);
      } else if (is_cmake_variable_name(words[i]) && is_written_out(words[i], call.where)) {
        run_.unknowns.try_emplace(words[i], compares && !words[i + 2].empty() ? words[i + 2] : "1");
      }
    }
  }

  // Tells whether the file spells the word out, rather than as a ${NAME}. A condition may span four lines.
  bool is_written_out(const std::string& word, SourceLine where) {
    for (const int last = where.line + 4; where.line < last; ++where.line) {
      const std::string_view line = sources_.at(where);
      if (boost::contains(line, word)) return true;
      if (std::ranges::count(line, ')') > std::ranges::count(line, '(') || line.ends_with(')')) break;
    }
    return false;
  }

  void look_at(const CMakeMessage& message) {
    constexpr std::string_view kUnset = "uninitialized variable '";
    if (message.is_error && !message.text.empty() && !message.text.starts_with("aicsim: evaluated")) {
      add({message.text, is_projects_file(message.where.file) ? message.where : SourceLine{},
           message.text.starts_with("Parse error")});
    } else if (message.text.starts_with(kUnset) && is_projects_file(message.where.file)) {
      const std::string name = message.text.substr(kUnset.size(), message.text.rfind('\'') - kUnset.size());
      const std::string& value = compared_[to_string(message.where)];
      if (is_cmake_variable_name(name)) run_.unknowns.try_emplace(name, value.empty() ? "1" : value);
    }
  }

  CMakeRun& run_;
  const std::set<std::string>& unknown_commands_;
  std::set<std::string> assigned_;
  CMakeVariables outputs_;                       // the output variables of programs that were not run
  std::map<std::string, std::string> compared_;  // by line: what its condition compares with
  SourceLines sources_;
  bool has_top_ = false;
  bool looks_for_packages_ = false;
};

bool may_turn_auto_sync_off(std::string_view text) {
  const auto word_after = [&](std::string_view key) {
    const std::string_view rest = text.substr(text.find(key) + key.size());
    return std::string(rest.substr(0, rest.find_first_of(" \t;\")>")));
  };
  if (boost::contains(text, "--cce-auto-sync="))
    return parse_cmake_boolean(word_after("--cce-auto-sync=")) != true;
  return boost::contains(text, " AUTO_SYNC ") && parse_cmake_boolean(word_after(" AUTO_SYNC ")) == false;
}

bool call_may_turn_auto_sync_off(const CMakeCall& call) {
  return may_turn_auto_sync_off(boost::join(call.arguments, " "));
}

// Whether a real build could read a CMake file that this run did not.
bool may_have_skipped_files(const CMakeRun& run) {
  const auto is_top = [](const CMakeCall& call) {
    return call.name == "project" && is_projects_file(call.where.file);
  };
  const auto is_doubtful = [](const CMakeCall& call) {
    if (!is_projects_file(call.where.file) || call.arguments.empty()) return false;
    return call.name == "execute_process" || (call.name == "find_package" && call.arguments[0] != "ASC") ||
           std::ranges::count(call.arguments, call.name == "include" ? "OPTIONAL" : "TARGET") != 0;
  };
  return !run.gaps.empty() || std::ranges::none_of(run.calls, is_top) ||
         std::ranges::any_of(run.calls, is_doubtful);
}

// Whether CMake skipped a line because of a test, such as if(TARGET), that may differ with CANN installed.
// `calls` are those of the line's file.
bool is_skipped_in_doubt(const std::map<int, const CMakeCall*>& calls, int line) {
  static const std::set<std::string> probes{"TARGET", "COMMAND", "EXISTS", "IS_DIRECTORY"};
  for (auto at = std::make_reverse_iterator(calls.upper_bound(line)); at != calls.rend(); ++at) {
    const CMakeCall& call = *at->second;
    if (call.name == "return" || call.name == "else") continue;
    return is_cmake_condition(call) && std::ranges::any_of(call.arguments, [](const std::string& word) {
             return probes.contains(word) || word.ends_with("_FOUND");
           });
  }
  return false;
}

Paths cmake_files_of(const std::filesystem::path& project) {
  Paths files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(project, unreadable)) {
    const std::string name = entry.path().filename();
    if (name == "cmake" || name == "op_host" || name == "op_kernel") {
      std::ranges::copy(files_under(entry, {".cmake", "/CMakeLists.txt"}), std::back_inserter(files));
    } else if (name.ends_with(".cmake")) {
      files.push_back(entry);
    }
  }
  return files;
}

}  // namespace

std::vector<CMakeGap> missed_auto_sync(const CMakeRun& run, const std::filesystem::path& project) {
  std::vector<CMakeGap> gaps;
  // This operator got no auto-sync setting. So if a command that takes kernel options did receive a setting,
  // nothing was lost on the way: the setting is for another operator or chip.
  const bool arrives = std::ranges::any_of(run.calls, [](const CMakeCall& call) {
    return gives_kernel_options(call.name) && call_may_turn_auto_sync_off(call);
  });
  std::map<std::string, std::map<int, const CMakeCall*>> calls_by_file;
  for (const CMakeCall& call : run.calls) {
    if (!is_projects_file(call.where.file)) continue;
    calls_by_file[call.where.file][call.where.line] = &call;
    if (arrives || call.name == "message" || call.name == "option" || is_cmake_condition(call)) continue;
    const auto is_here = [&](const CMakeGap& gap) { return gap.where == call.where; };
    if (call_may_turn_auto_sync_off(call) && std::ranges::none_of(run.gaps, is_here))
      gaps.push_back(
          {fmt::format("the auto-sync setting in {}() does not reach the kernel", call.name), call.where});
  }
  if (may_have_skipped_files(run)) {
    for (const std::filesystem::path& file : cmake_files_of(project)) calls_by_file.try_emplace(file);
  }
  for (const auto& [file, calls] : calls_by_file) {
    std::error_code gone;  // The scratch build folder is gone by now.
    if (!std::filesystem::is_regular_file(file, gone)) continue;
    const std::string text = read_file(file);
    int number = 0;
    for (const std::string_view line : lines_of(text)) {
      ++number;
      if (!may_turn_auto_sync_off(line.substr(0, line.find('#')))) continue;
      if (calls.empty() || is_skipped_in_doubt(calls, number))
        gaps.push_back({"a line that sets auto-sync was not reached", {file, number}});
    }
  }
  return gaps;
}

void find_gaps(CMakeRun& run, std::string_view messages, const std::set<std::string>& unknown_commands) {
  GapFinder(run, unknown_commands).find(messages);
}

}  // namespace aicsim
