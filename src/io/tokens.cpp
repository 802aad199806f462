#include "io/tokens.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>

#include "io/lines.h"

namespace aicsim {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

// Each of these measures the token that `rest` starts with.
size_t quoted_length(std::string_view rest) {
  size_t at = 1;
  while (at < rest.size() && rest[at] != rest[0] && rest[at] != '\n') at += rest[at] == '\\' ? 2 : 1;
  return std::min(at + 1, rest.size());
}

size_t raw_string_length(std::string_view rest) {
  const size_t quote = rest.find('"');
  const std::string closing = ")" + std::string(rest.substr(quote + 1, rest.find('(') - quote - 1)) + '"';
  const size_t end = rest.find(closing, quote);
  return end == std::string_view::npos ? rest.size() : end + closing.size();
}

size_t word_length(std::string_view rest) {
  const auto continues = [&](char c) { return is_word_character(c) || (c == '\'' && is_digit(rest[0])); };
  return std::ranges::find_if_not(rest, continues) - rest.begin();
}

Token next_token(std::string_view rest) {
  if (rest[0] == '"' || rest[0] == '\'') return {rest.substr(0, quoted_length(rest))};
  for (const std::string_view prefix : {"R\"", "u8R\"", "uR\"", "UR\"", "LR\""}) {
    if (rest.starts_with(prefix)) return {rest.substr(0, raw_string_length(rest))};
  }
  if (is_word_character(rest[0])) return {rest.substr(0, word_length(rest)), !is_digit(rest[0])};
  const bool is_pair = rest.starts_with("::") || rest.starts_with("->") || rest.starts_with("<<");
  return {rest.substr(0, is_pair ? 2 : 1)};
}

// clang escapes quotes and backslashes in a file's name, and writes other bytes in octal.
std::string unescaped(std::string_view name) {
  std::string plain;
  for (size_t at = 0; at < name.size(); ++at) {
    char c = name[at];
    if (c == '\\' && ++at < name.size()) {
      c = name[at] == 't' ? '\t' : name[at] == 'n' ? '\n' : name[at];
      const std::string_view digits = name.substr(at, 3);
      uint8_t byte = 0;
      if (std::from_chars(digits.begin(), digits.end(), byte, 8).ptr - digits.begin() == 3) {
        c = static_cast<char>(byte);
        at += 2;
      }
    }
    plain += c;
  }
  return plain;
}

class Tokenizer {
 public:
  TokenizedText run(std::string_view rest) {
    result_.files.push_back({"", true});
    while (!rest.empty()) {
      std::string_view taken = rest.substr(0, 1);
      if (rest[0] == '#') {
        taken = rest.substr(0, rest.find('\n'));
        follow_line_marker(taken);
      } else if (rest.starts_with("//")) {
        taken = rest.substr(0, rest.find('\n'));
      } else if (rest.starts_with("/*")) {
        taken = rest.substr(0, std::min(rest.find("*/", 2), rest.size()) + 2);
      } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
        const Token token = next_token(rest);
        result_.tokens.push_back({token.text, token.is_word, file_, line_});
        taken = token.text;
      }
      const int64_t next_line = line_ + std::ranges::count(taken, '\n');  // #line may have set INT_MAX.
      line_ = static_cast<int>(std::min<int64_t>(next_line, std::numeric_limits<int>::max()));
      rest.remove_prefix(taken.size());
    }
    return std::move(result_);
  }

 private:
  // A line marker has the form `# LINE "FILE" FLAGS`, where flag 3 marks a system header. One without a file
  // stays in the current file.
  void follow_line_marker(std::string_view directive) {
    if (!directive.starts_with("# ") || directive.size() < 3 || !is_digit(directive[2])) return;
    std::from_chars(&directive[2], directive.data() + directive.size(), line_);
    --line_;  // the marker's own newline is still to come
    const size_t open = directive.find('"');
    const size_t close = directive.rfind('"');
    if (open == close) return;
    std::string name = unescaped(directive.substr(open + 1, close - open - 1));
    auto& files = result_.files;
    file_ = std::ranges::find(files, name, &TokenizedText::File::name) - files.begin();
    if (file_ < files.size()) return;
    const bool is_system = name.starts_with('<') || directive.find('3', close) != std::string_view::npos;
    files.push_back({std::move(name), is_system});
  }

  TokenizedText result_;
  uint32_t file_ = 0;
  int line_ = 1;
};

}  // namespace

TokenizedText tokenize(std::string_view text) { return Tokenizer().run(text); }

std::vector<TokenizedText::File> files_marked_in(std::string_view preprocessed) {
  std::string markers;
  for (const std::string_view line : lines_of(preprocessed)) {
    if (line.starts_with("# ")) markers.append(line) += '\n';
  }
  return tokenize(markers).files;
}

size_t TokenList::partner(size_t i) const {
  constexpr std::string_view kBrackets = "()[]{}";
  const size_t which = at(i).size() == 1 ? kBrackets.find(at(i)) : std::string_view::npos;
  if (which == std::string_view::npos) return size();
  int depth = 0;
  for (size_t j = i; j < size(); which % 2 == 0 ? ++j : --j) {
    if (at(j) == at(i)) ++depth;
    if (at(j) == kBrackets.substr(which ^ 1, 1) && --depth == 0) return j;
  }
  return size();
}

size_t TokenList::angle_partner(size_t i) const {
  const bool goes_forward = at(i) == "<";
  const std::string_view entering = goes_forward ? "([{" : ")]}";
  int depth = 0;
  for (size_t j = i; j < size(); goes_forward ? ++j : --j) {
    if (entering.find(at(j)) != std::string_view::npos) {
      j = partner(j);
      if (j == size()) break;
    } else if (is_one_of(at(j), {";", "(", ")", "[", "]", "{", "}"})) {
      break;
    } else if (j != i && at(j + 1) == "=" && at(j).data() + 1 == at(j + 1).data() && at(j + 2) != "=") {
      continue;  // <= or >=, but not the > of `A<B>==c`
    } else if (at(j) == at(i)) {
      ++depth;
    } else if (at(j) == (goes_forward ? ">" : "<") && --depth == 0) {
      return j;
    }
  }
  return size();
}

std::string TokenList::spelling(TokenRange range, std::string_view separator) const {
  std::string joined;
  for (size_t i = range.first; i <= range.last; ++i)
    joined.append(i == range.first ? "" : separator).append(at(i));
  return joined;
}

std::string TokenList::spelling(const SourceLine& line) const {
  std::string joined;
  for (const Token& token : source_.tokens) {
    if (token.line == line.line && files()[token.file].name.ends_with(line.file))
      joined.append(token.text) += ' ';
  }
  return joined;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

}  // namespace aicsim
