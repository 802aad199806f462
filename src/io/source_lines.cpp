#include "io/source_lines.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "io/lines.h"

namespace aicsim {

void SourceLines::provide(const std::string& file, std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const std::vector<std::string_view> lines = lines_of(text);
  files_[file] = std::vector<std::string>(lines.begin(), lines.end());
}

std::string_view SourceLines::at(const SourceLine& where) {
  if (where.line <= 0) return {};
  const std::vector<std::string>& all = lines(where.file);
  return std::cmp_greater(where.line, all.size()) ? std::string_view() : all[where.line - 1];
}

const std::vector<std::string>& SourceLines::lines(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  std::error_code unreadable;
  if (is_new && std::filesystem::is_regular_file(file, unreadable)) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    provide(file, text.str());
  }
  return entry->second;
}

}  // namespace aicsim
