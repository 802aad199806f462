#include "toolchain/errors/variable_arrays.h"

#include <fmt/format.h>

namespace aicsim {
namespace {

// If the token at `name` begins `name[size] = {};` or `name[size]{0};`, returns the initialiser's tokens.
std::optional<TokenRange> zero_initialiser(const TokenList& tokens, size_t name) {
  if (!tokens.is_word(name) || tokens.at(name + 1) != "[") return std::nullopt;
  if (!tokens.is_word(name - 1) && !tokens.is_any(name - 1, {"*", ">", ","})) return std::nullopt;
  size_t first = name + 1;
  while (tokens.at(first) == "[") first = tokens.partner(first) + 1;
  const size_t open = tokens.at(first) == "=" ? first + 1 : first;
  const size_t close =
      tokens.is_any(open + 1, {"0", "0.0", "0.0f", "false", "nullptr"}) ? open + 2 : open + 1;
  if (tokens.at(open) != "{" || tokens.at(close) != "}" || tokens.at(close + 1) != ";") return std::nullopt;
  if (tokens.line_of(close) != tokens.line_of(name)) return std::nullopt;
  return TokenRange{first, close};
}

}  // namespace

std::set<SourceLine> lines_of_refused_arrays(const std::vector<ClangError>& errors,
                                             const CompiledText& text) {
  std::set<SourceLine> lines;
  for (const ClangError& error : errors) {
    // clang points at the array's name or into its size, depending on the release.
    const size_t token = text.token_of(error);
    for (size_t i = token; i < text.size() && !text.is_any(i, {";", "{", "}"}); --i) {
      if (zero_initialiser(text, i)) lines.insert(text.line_of(i));
    }
  }
  return lines;
}

std::string with_arrays_cleared(std::string text, const std::set<SourceLine>& lines) {
  const TokenList tokens(std::move(text));
  std::string cleared;
  const char* copied = tokens.text().data();
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::optional<TokenRange> zero = zero_initialiser(tokens, i);
    if (!zero || !lines.contains(tokens.line_of(i))) continue;
    cleared.append(copied, tokens.at(zero->first).data());
    // Zero bytes are the value of `{}` only for a trivial type.
    cleared += fmt::format(
        "; static_assert(__is_trivial(__remove_all_extents(__typeof__({0})))); __builtin_memset({0}, 0, "
        "sizeof {0})",
        tokens.at(i));
    copied = tokens.at(zero->last).data() + 1;
  }
  return cleared.append(copied, tokens.text().data() + tokens.text().size());
}

}  // namespace aicsim
