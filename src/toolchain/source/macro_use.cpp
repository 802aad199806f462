#include "toolchain/source/macro_use.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "io/files.h"
#include "io/lines.h"
#include "io/tokens.h"
#include "toolchain/compiler.h"

namespace aicsim {
namespace {

struct CodeLine {
  int number = 0;
  int first_number = 0;   // less than `number` if backslashes continue the line
  std::string directive;  // such as "ifdef"; empty for code
  std::vector<std::string> words;
  std::string spelling;  // all its tokens, joined, with @ for #
};

// Splits a file into logical lines, without its comments. A line's `words` leave out literals.
std::vector<CodeLine> code_lines(std::string text) {
  std::ranges::replace(text, '#', '@');  // or the tokenizer would skip the directives
  std::vector<CodeLine> lines;
  std::string_view previous;
  for (const Token& token : tokenize(text).tokens) {
    const bool is_first = lines.empty() || token.line > lines.back().number + (previous == "\\" ? 1 : 0);
    if (is_first) lines.push_back({token.line, token.line});
    CodeLine& line = lines.back();
    line.number = token.line;
    line.spelling += token.text;
    if (token.is_word && previous == "@" && line.words.empty() && line.directive.empty()) {
      line.directive = token.text;
    } else if (token.is_word) {
      line.words.emplace_back(token.text);
    }
    previous = token.text;
  }
  return lines;
}

bool has_word(const CodeLine& line, const std::string& name) {
  return std::ranges::count(line.words, name) != 0;
}

bool tests_macro(const CodeLine& line, const std::string& name) {
  return (line.directive.starts_with("if") || line.directive.starts_with("elif")) && has_word(line, name);
}

bool own_headers_test(const std::string& name) {
  return std::ranges::any_of(own_header_files(), [&](const std::filesystem::path& header) {
    const std::string text = read_file(header);
    return std::ranges::any_of(lines_of(text), [&](std::string_view line) {
      return (line.starts_with("#if") || line.starts_with("#elif")) &&
             tests_macro(code_lines(std::string(line)).at(0), name);
    });
  });
}

// The line that first names the macro, if it sets the macro under no condition but an include guard.
std::optional<int> unconditional_definition(const std::vector<CodeLine>& lines, const std::string& name) {
  const bool has_guard = lines.size() > 2 && lines[0].directive == "ifndef" &&
                         lines[1].directive == "define" && lines[0].words == lines[1].words &&
                         lines.back().directive == "endif";
  int depth = has_guard ? -1 : 0;
  for (const CodeLine& line : lines) {
    if (has_word(line, name)) {
      const bool sets_it =
          (line.directive == "define" || line.directive == "undef") && line.words.front() == name;
      return sets_it && depth == 0 ? std::optional(line.number) : std::nullopt;
    }
    depth += static_cast<int>(line.directive.starts_with("if")) - static_cast<int>(line.directive == "endif");
  }
  return std::nullopt;
}

// Returns the lines of a file, except those under #if 0.
std::vector<CodeLine> live_lines(const std::string& text) {
  std::vector<CodeLine> live;
  int dead_depth = 0;
  for (CodeLine& line : code_lines(text)) {
    if (dead_depth == 0) {
      dead_depth = line.spelling == "@if0" || line.spelling == "@iffalse" ? 1 : 0;
    } else if (line.directive.starts_with("if")) {
      ++dead_depth;
    } else if (line.directive == "endif" || (dead_depth == 1 && line.directive.starts_with("el"))) {
      --dead_depth;
    }
    if (dead_depth == 0) live.push_back(std::move(line));
  }
  return live;
}

// Whether the line needs the macro's value, as against defining it or asking whether it is defined.
bool reads_value(const CodeLine& line, const std::string& name) {
  if (line.directive.ends_with("def")) return false;
  for (size_t i = line.directive == "define" ? 1 : 0; i < line.words.size(); ++i) {
    if (line.words[i] == name && (i == 0 || line.words[i - 1] != "defined")) return true;
  }
  return false;
}

bool own_headers_name(const std::string& name) {
  return std::ranges::any_of(own_header_files(), [&](const std::filesystem::path& header) {
    const std::string text = read_file(header);
    return text.find(name) != std::string::npos &&
           std::ranges::any_of(code_lines(text), [&](const CodeLine& line) { return has_word(line, name); });
  });
}

// Tells whether token pasting with ## could build the name from a shorter word.
bool may_be_pasted(const std::string& name, const std::vector<CodeLine>& lines) {
  const auto pastes = [](const CodeLine& line) { return line.spelling.find("@@") != std::string::npos; };
  const auto has_start = [&](const CodeLine& line) {
    return std::ranges::any_of(
        line.words, [&](const std::string& word) { return word != name && name.starts_with(word); });
  };
  return std::ranges::any_of(lines, pastes) && std::ranges::any_of(lines, has_start);
}

bool names_any(const CodeLine& line, const std::vector<std::string>& macros) {
  return std::ranges::any_of(macros, [&](std::string_view macro) {
    return std::ranges::any_of(line.words, [&](const std::string& word) {
      return macro.ends_with('*') ? word.starts_with(macro.substr(0, macro.size() - 1)) : word == macro;
    });
  });
}

// Adds a file's conditionals on `macros` to `found`, and the macros that it derives from them to `macros`.
void add_conditionals(const std::string& file, const std::vector<CodeLine>& lines,
                      std::vector<std::string>& macros, std::vector<Conditional>& found) {
  std::vector<Conditional> open;
  const auto is_wanted = [](const Conditional& conditional) { return !conditional.tests.empty(); };
  for (const CodeLine& line : lines) {
    if (line.directive.starts_with("if")) open.push_back({file, line.first_number});
    if (line.directive == "define" && !line.words.empty() && std::ranges::count(macros, line.words[0]) == 0 &&
        (std::ranges::any_of(open, is_wanted) || names_any(line, macros))) {
      macros.push_back(line.words[0]);
    }
    if (open.empty()) continue;
    if ((line.directive.starts_with("if") || line.directive.starts_with("elif")) && names_any(line, macros)) {
      open.back().tests.push_back(line.first_number);
      open.back().reads_value |=
          std::ranges::any_of(macros, [&](const std::string& macro) { return reads_value(line, macro); });
    }
    if (line.spelling.find("<<<") != std::string::npos || has_word(line, "ACLRT_LAUNCH_KERNEL")) {
      for (Conditional& around : open) around.holds_launch = true;
      for (Conditional& around : open) around.defines_launch |= line.directive == "define";
    }
    if (line.directive != "endif") continue;
    open.back().last_line = line.number;
    if (is_wanted(open.back())) found.push_back(open.back());
    open.pop_back();
  }
}

}  // namespace

std::vector<Conditional> conditionals_on(std::vector<std::string> macros, const SourceFiles& files) {
  std::map<std::string, std::vector<CodeLine>> naming_files;  // splitting a file is the slow step
  std::vector<Conditional> found;
  for (size_t searched = 0; searched < macros.size();) {
    for (; searched < macros.size(); ++searched) {
      const std::string stem = macros[searched].substr(0, macros[searched].find('*'));
      for (const auto& [file, text] : files) {
        if (!naming_files.contains(file) && text.find(stem) != std::string::npos)
          naming_files[file] = code_lines(text);
      }
    }
    found.clear();
    for (const auto& [file, lines] : naming_files) add_conditionals(file, lines, macros, found);
  }
  return found;
}

bool may_reach_code(const std::string& name, const SourceFiles& files, bool is_always_defined) {
  std::vector<CodeLine> lines;
  for (const auto& [file, text] : files) std::ranges::move(live_lines(text), std::back_inserter(lines));
  const auto tests_it = [&](const CodeLine& line) { return tests_macro(line, name); };
  if (!is_always_defined && std::ranges::any_of(lines, tests_it)) return true;
  std::vector<std::string> carriers{name};  // the macros whose expansion holds the value
  for (size_t i = 0; i < carriers.size(); ++i) {
    const std::string carrier = carriers[i];
    for (const CodeLine& line : lines) {
      if (!reads_value(line, carrier)) continue;
      if (line.directive != "define") return true;
      if (std::ranges::count(carriers, line.words.front()) == 0) carriers.push_back(line.words.front());
    }
    if (may_be_pasted(carrier, lines) || own_headers_name(carrier)) return true;
  }
  return false;
}

MacroUse use_of_macro(const std::string& name, const SourceFiles& files) {
  MacroUse use{.is_named = own_headers_test(name)};
  bool is_tested = use.is_named;
  for (const auto& [file, text] : files) {
    if (text.find(name) == std::string::npos) continue;
    const std::vector<CodeLine> lines = code_lines(text);
    use.is_named |= std::ranges::any_of(lines, [&](const CodeLine& line) { return has_word(line, name); });
    if (const std::optional<int> number = unconditional_definition(lines, name)) {
      use.redefined = {file, *number};
    } else {
      is_tested |= std::ranges::any_of(lines, [&](const CodeLine& line) { return tests_macro(line, name); });
    }
  }
  // A test of the macro in another file may come before the redefinition, or even skip its #include.
  if (is_tested) use.redefined.reset();
  return use;
}

std::vector<std::string> likely_macros(const SourceFiles& files) {
  std::set<std::string> names;
  for (const auto& [file, text] : files) {
    for (const CodeLine& line : code_lines(text)) {
      for (const std::string& word : line.words) {
        if (std::ranges::none_of(word, [](unsigned char letter) { return std::islower(letter) != 0; }))
          names.insert(word);
      }
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace aicsim
