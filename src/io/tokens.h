// Splits C++ source, or a preprocessor's output, into tokens, finely enough to find calls and declarations.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "diag/site.h"

namespace aicsim {

struct Token {
  std::string_view text;  // a word, a literal, "::", "->", "<<" or one other character
  bool is_word = false;
  uint32_t file = 0;
  int line = 0;
};

struct TokenizedText {
  struct File {
    std::string name;
    bool is_system = false;  // a system header, or no real file, such as "<built-in>"
  };

  std::vector<Token> tokens;  // comments and directives are not among them
  std::vector<File> files;

  [[nodiscard]] SourceLine line_of(const Token& token) const { return {files[token.file].name, token.line}; }
};

// The tokens point into `text`, which must outlive them.
TokenizedText tokenize(std::string_view text);

// Returns the files that a preprocessor's line markers name. It is much quicker than tokenize().
std::vector<TokenizedText::File> files_marked_in(std::string_view preprocessed);

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);

// The tokens from `first` to `last`, both included.
struct TokenRange {
  size_t first = 0;
  size_t last = 0;

  [[nodiscard]] bool holds(size_t i) const { return i >= first && i <= last; }
};

// Owns a text and its tokens. at() gives "" for an index past either end, so callers need no bounds checks.
class TokenList {
 public:
  explicit TokenList(std::string text)
      : text_(std::make_unique<const std::string>(std::move(text))), source_(tokenize(*text_)) {}

  [[nodiscard]] std::string_view text() const { return *text_; }
  [[nodiscard]] size_t size() const { return source_.tokens.size(); }
  [[nodiscard]] std::string_view at(size_t i) const { return i < size() ? source_.tokens[i].text : ""; }
  [[nodiscard]] bool is_word(size_t i) const { return i < size() && source_.tokens[i].is_word; }
  [[nodiscard]] bool is_any(size_t i, std::initializer_list<std::string_view> choices) const {
    return is_one_of(at(i), choices);
  }
  [[nodiscard]] SourceLine line_of(size_t i) const { return source_.line_of(source_.tokens[i]); }
  [[nodiscard]] const std::vector<TokenizedText::File>& files() const { return source_.files; }
  [[nodiscard]] const TokenizedText::File& file_of(size_t i) const { return files()[source_.tokens[i].file]; }
  // Returns the round, square or curly bracket that pairs with the one at `i`, or else size().
  [[nodiscard]] size_t partner(size_t i) const;
  // Returns the angle bracket that pairs with the one at `i`, or size() for a comparison such as `a < b;`.
  [[nodiscard]] size_t angle_partner(size_t i) const;
  [[nodiscard]] std::string spelling(TokenRange range, std::string_view separator = "") const;
  // Returns the tokens of one source line, with a blank after each.
  [[nodiscard]] std::string spelling(const SourceLine& line) const;

 private:
  std::unique_ptr<const std::string> text_;  // on the heap, so that the tokens stay valid when the list moves
  TokenizedText source_;
};

}  // namespace aicsim
