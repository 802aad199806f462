// One of the user's files as tokens, with just enough of C++'s shape to find a call, its arguments and the
// function around it. Macros are not expanded, and both sides of an #if are read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace aicsim {

class SourceCode {
 public:
  // The tokens from `begin` to just before `end`.
  struct Range {
    int begin = 0;
    int end = 0;
  };

  struct Function {
    std::string name;  // A lambda has the name of the variable that holds it, if any.
    std::vector<Range> parameters;
    Range body;
  };

  static constexpr int kNone = -1;

  explicit SourceCode(std::span<const std::string> lines);

  // Returns the text of a token, or "" for an index outside the file.
  [[nodiscard]] std::string_view operator[](int at) const;
  [[nodiscard]] bool is_any(int at, std::initializer_list<std::string_view> texts) const;
  // Tells whether the token is an identifier, or a keyword that may be part of a type.
  [[nodiscard]] bool is_name(int at) const;
  [[nodiscard]] int line_of(int at) const { return holds(at) ? tokens_[at].line : 0; }

  // Returns the other bracket of a pair, or kNone. '<' and '>' pair if they could hold a template's
  // arguments.
  [[nodiscard]] int partner(int at) const { return holds(at) ? tokens_[at].partner : kNone; }
  // Returns the innermost '(', '[' or '{' that is open at the token `at`, or kNone.
  [[nodiscard]] int parent(int at) const { return holds(at) ? tokens_[at].parent : kNone; }

  [[nodiscard]] Range on_line(int line) const;
  // Widens a range to whole statements.
  [[nodiscard]] Range statements_around(Range range) const;
  // Returns the comma-separated items between the bracket at `open` and its partner.
  [[nodiscard]] std::vector<Range> items_in(int open) const;
  [[nodiscard]] std::optional<Function> function_around(int at) const;

 private:
  struct PairedToken {
    std::string text;
    bool is_word = false;
    int line = 0;
    int partner = kNone;
    int parent = kNone;
  };

  [[nodiscard]] bool holds(int at) const { return at >= 0 && at < std::ssize(tokens_); }
  void pair_brackets();
  [[nodiscard]] std::optional<Function> function_opened_by(int brace) const;

  std::vector<PairedToken> tokens_;
};

}  // namespace aicsim
