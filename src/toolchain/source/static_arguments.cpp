#include "toolchain/source/static_arguments.h"

#include <algorithm>
#include <set>

#include "toolchain/source/declarations.h"

namespace aicsim {
namespace {

// Returns the name in the declaration that goes on at `i`.
std::string_view declared_name(const TokenList& tokens, size_t i) {
  for (; i < tokens.size() && !tokens.is_any(i, {"=", "{", "(", "[", ";"}); ++i) {
    if (tokens.at(i) == "<") i = tokens.angle_partner(i);
  }
  return tokens.at(i - 1);
}

// Tells whether the angle brackets are those of a statement `name<...>(...);`.
bool is_call_statement(const TokenList& tokens, size_t open, size_t close) {
  return tokens.at(close + 1) == "(" && tokens.at(tokens.partner(close + 1) + 1) == ";" &&
         std::ranges::none_of(tokens_leading_to(tokens, open), [&](size_t i) {
           return tokens.is_any(i, {"=", "return"});
         });
}

}  // namespace

std::vector<size_t> static_template_arguments(const TokenList& tokens, TokenRange body) {
  std::set<std::string_view> statics;
  std::vector<size_t> arguments;
  for (size_t i = body.first; i < body.last; ++i) {
    if (tokens.at(i) == "static" && (tokens.at(i - 1) == "constexpr" || tokens.at(i + 1) == "constexpr"))
      statics.insert(declared_name(tokens, i));
    if (statics.empty() || tokens.at(i) != "<") continue;
    const size_t close = tokens.angle_partner(i);
    if (close > body.last || !is_call_statement(tokens, i, close)) continue;
    for (size_t at = i + 1; at < close; ++at) {
      if (tokens.at(at) == "<") at = tokens.angle_partner(at);
      if (tokens.is_any(at, {"(", "[", "{"})) at = tokens.partner(at);
      if (statics.contains(tokens.at(at)) && tokens.is_any(at - 1, {"<", ","}) &&
          tokens.is_any(at + 1, {">", ","}))
        arguments.push_back(at);
    }
  }
  return arguments;
}

}  // namespace aicsim
