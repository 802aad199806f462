#include "toolchain/source/source_files.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "diag/finding.h"
#include "io/files.h"
#include "io/lines.h"
#include "io/tokens.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// This folder stands for "/" among the files restored from a plugin.
constexpr const char* kRestoredRoot = "aicsim-restored-root/";

// The rest of the text after each #include, #include_next and __has_include, from its operand on.
std::vector<std::string_view> include_operands(std::string_view text) {
  constexpr std::string_view kKeyword = "include";
  std::vector<std::string_view> operands;
  for (size_t at = text.find(kKeyword); at != std::string_view::npos; at = text.find(kKeyword, at + 1)) {
    const std::string_view before = text.substr(0, text.substr(0, at).find_last_not_of(" \t") + 1);
    if (!before.ends_with('#') && !before.ends_with("__has_")) continue;
    std::string_view rest = text.substr(at + kKeyword.size());
    if (rest.starts_with("_next")) rest.remove_prefix(5);
    const size_t start = rest.find_first_not_of(" \t(");
    if (start != std::string_view::npos) operands.push_back(rest.substr(start));
  }
  return operands;
}

// Whether the line ends in a // comment whose last bytes are one beyond ASCII and a backslash.
bool comment_ends_in_half_backslash(std::string_view line) {
  if (line.size() < 4 || !line.ends_with('\\') || static_cast<unsigned char>(line[line.size() - 2]) < 0x80)
    return false;
  // tokenize() would skip a whole preprocessor directive, so each '#' is blanked first.
  const std::string text = boost::replace_all_copy(std::string(line), "#", " ");
  const std::vector<Token> tokens = tokenize(text).tokens;
  return text.find("//") != std::string::npos && (tokens.empty() || !tokens.back().text.ends_with('\\'));
}

}  // namespace

std::vector<Finding> lines_lost_to_comments(const SourceFiles& files) {
  std::vector<Finding> findings;
  for (const auto& [name, text] : files) {
    const std::vector<std::string_view> lines = lines_of(text);
    for (size_t i = 0; i + 1 < lines.size(); ++i) {
      if (!comment_ends_in_half_backslash(lines[i])) continue;
      const size_t start = lines[i + 1].find_first_not_of(" \t");
      if (start == std::string_view::npos || lines[i + 1].substr(start).starts_with("//")) continue;
      Finding& finding = findings.emplace_back(Finding{
          .severity = Severity::Warning,
          .kind = FindingKind::BadInput,
          .message = "the next line is not compiled: this // comment ends in a backslash, which may be the "
                     "second byte of a GBK character",
          .fix = "end the comment with another character, such as a full stop"});
      finding.sites.push_back({SourceLine{name, static_cast<int>(i) + 1}});
    }
  }
  return findings;
}

std::vector<std::string> included_names(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view operand : include_operands(text)) {
    if (operand[0] != '"' && operand[0] != '<') continue;
    names.emplace_back(operand.substr(1, operand.find_first_of("\">\n", 1) - 1));
  }
  return names;
}

bool includes_by_macro(std::string_view text) {
  return std::ranges::any_of(include_operands(text), [](std::string_view operand) {
    return std::isalpha(static_cast<unsigned char>(operand[0])) != 0 || operand[0] == '_';
  });
}

std::string read_source(const fs::path& file) {
  std::string text = read_file(file);
  if (!fs::is_regular_file(file)) throw Fault(FindingKind::BadInput, "{}: not a regular file", file.string());
  if (text.find('\0') != std::string::npos) {
    throw Fault(FindingKind::BadInput,
                "{}: neither a plugin nor a source; if it is text in UTF-16, save it as UTF-8",
                file.string());
  }
  return text;
}

std::string header_name(const fs::path& file) {
  fs::path name;
  for (const fs::path& part : file) {
    if (part != ".") name /= part;
  }
  return name;
}

void add_included_files(SourceFiles& files, const std::vector<std::string>& include_folders) {
  std::vector<std::string> unread;
  for (const auto& [name, text] : files) unread.push_back(name);
  std::set<fs::path> met;  // ".." gives a file endless names
  while (!unread.empty()) {
    const fs::path includer = unread.back();
    unread.pop_back();
    std::vector<fs::path> folders(include_folders.begin(), include_folders.end());
    folders.push_back(includer.parent_path());
    for (const std::string& included : included_names(files.at(includer))) {
      for (const fs::path& folder : folders) {
        const std::string name = header_name(folder / included);
        std::error_code unreachable;
        if (files.contains(name) || !fs::is_regular_file(name, unreachable)) continue;
        files[name] = read_file(name);
        if (met.insert(fs::canonical(name)).second) unread.push_back(name);
      }
    }
  }
}

std::set<std::string> kernels_launched_by_name(const SourceFiles& files) {
  std::set<std::string> kernels;
  for (const auto& [name, text] : files) {
    for (const std::string& header : included_names(text)) {
      if (!header.starts_with(kLauncherPrefix) || !header.ends_with(".h") ||
          header.find('/') != std::string::npos)
        continue;
      kernels.insert(fs::path(header).stem().string().substr(kLauncherPrefix.size()));
    }
  }
  return kernels;
}

std::string launch_header(const std::string& kernel) {
  return "#pragma once\n#include \"aicsim/core/launch_by_name.h\"\nAICSIM_DECLARE_LAUNCH(" + kernel + ")\n";
}

SourceTree::SourceTree(const SourceFiles& files, const fs::path& root) : folder_(root) {
  // The folder is nested deeply enough that no name with ".." climbs out of the root.
  std::ptrdiff_t depth = 0;
  for (const auto& [name, text] : files) depth = std::max(depth, std::ranges::count(fs::path(name), ".."));
  while (depth-- > 0) folder_ /= "aicsim-level";
  fs::create_directories(folder_);

  for (const auto& [name, text] : files) {
    fs::path file = folder_;
    for (const fs::path& part : fs::path(locate(name))) {
      fs::create_directory(file);
      file /= part;
    }
    write_file(file, text);
  }
}

std::string SourceTree::locate(const std::string& name) const {
  if (name.starts_with('-') || name.starts_with('@')) return "./" + name;  // or it would read as an option
  if (folder_.empty() || !name.starts_with('/')) return name;
  return kRestoredRoot + name.substr(1);
}

std::string SourceTree::with_users_names(std::string output) const {
  if (!folder_.empty()) boost::replace_all(output, kRestoredRoot, "/");
  return output;
}

}  // namespace aicsim
