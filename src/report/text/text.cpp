#include "report/text/text.h"

#include <fmt/format.h>

namespace aicsim {

std::string printable(std::string_view text) {
  const auto byte = [&](size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0; };
  std::string shown;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\t') {
      shown += ' ';
    } else if (byte(at) < 0x20 || byte(at) == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte(at));
    } else if (byte(at) == 0xc2 && byte(at + 1) >= 0x80 && byte(at + 1) < 0xa0) {  // U+0080 to U+009F
      shown += fmt::format("\\x{:02x}", byte(++at));
    } else {
      shown += text[at];
    }
  }
  return shown;
}

std::string last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return abridged(text.substr(text.rfind('\n') + 1));
}

std::string abridged(std::string_view line) {
  constexpr int kLongest = 120;
  const std::string start = fmt::format("{:.{}}", line, kLongest);
  return start.size() < line.size() ? start + "..." : start;
}

std::string quoted_line(SourceLines& source, const SourceLine& where) {
  std::string whole = printable(source.at(where));
  whole.erase(0, whole.find_first_not_of(' '));
  return abridged(whole);
}

std::string csv_text(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0;
  if (!is_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted = is_formula ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string counted(int64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  return fmt::format("{} {}{}", count, noun, noun.ends_with("ch") ? "es" : "s");
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string microseconds_text(double microseconds) { return fmt::format("{:.2f} us", microseconds); }

}  // namespace aicsim
