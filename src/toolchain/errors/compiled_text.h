// Holds the tokens that clang compiled, and finds the code that a message from clang points at. It recognises
// declarations but knows no scopes, so it takes a name to mean its nearest declaration.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/tokens.h"
#include "toolchain/errors/clang_messages.h"

namespace aicsim {

// The tokens from `begin` up to, but not including, `end`.
struct TokenSpan {
  size_t begin = 0;
  size_t end = 0;
};

class CompiledText : public TokenList {
 public:
  using TokenList::TokenList;

  // Returns the index of the token that the message points at, or size() if there is none.
  [[nodiscard]] size_t token_of(const ClangMessage& message) const;
  // Returns the text of the tokens, joined on one line.
  [[nodiscard]] std::string spelling(TokenSpan span) const;

  // Returns the bracket that closes the ( [ { or < at `i`. For any other token, or a less-than, returns `i`.
  [[nodiscard]] size_t closing(size_t i) const;
  // Returns the comma-separated items inside the bracket at `open`.
  [[nodiscard]] std::vector<TokenSpan> items_in(size_t open) const;

  // Whether two tokens lie in one function or class.
  [[nodiscard]] bool share_block(size_t one, size_t other) const;

  // If the name at `i` is being declared, returns the token that says what it is: LocalTensor in
  // `const LocalTensor<T>& name`, or the keyword in `struct name` and `using name = int`.
  [[nodiscard]] std::optional<size_t> declarer_of(size_t i) const;
  // Returns the class or built-in type of the variable, function or type named at `i`, behind any aliases.
  // Returns "*" for a pointer, and "" if the name is declared nowhere.
  [[nodiscard]] std::string_view type_name_of(size_t i) const;

 private:
  [[nodiscard]] std::optional<size_t> nearest_declaration(size_t i) const;
};

}  // namespace aicsim
