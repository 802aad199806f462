#include "analysis/names/source_code.h"

#include <algorithm>

#include "io/tokens.h"

namespace aicsim {

SourceCode::SourceCode(std::span<const std::string> lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line) += '\n';
  std::ranges::replace(text, '#', '@');  // The tokeniser would skip only the first line of a directive.
  int directive_end = 0;
  const char* previous_end = nullptr;
  for (const Token& token : tokenize(text).tokens) {
    if (token.text == "@") {
      directive_end = token.line;
      while (directive_end < std::ssize(lines) && lines[directive_end - 1].ends_with('\\')) ++directive_end;
    }
    if (token.line <= directive_end) continue;
    // An operator such as == or += becomes one token, so that a lone = is always an assignment.
    if (token.text == "=" && token.text.data() == previous_end &&
        is_one_of(tokens_.back().text, {"=", "!", "<", "<<", ">", "+", "-", "|", "&"})) {
      tokens_.back().text += '=';
    } else {
      tokens_.push_back({std::string(token.text), token.is_word, token.line});
    }
    previous_end = token.text.data() + token.text.size();
  }
  pair_brackets();
}

void SourceCode::pair_brackets() {
  std::vector<int> open;
  std::vector<int> angles;
  const auto close = [&](std::vector<int>& stack, int at) {
    tokens_[at].partner = stack.back();
    tokens_[stack.back()].partner = at;
    stack.pop_back();
  };
  for (int at = 0; holds(at); ++at) {
    if (is_any(at, {")", "]", "}"}) && !open.empty()) close(open, at);
    tokens_[at].parent = open.empty() ? kNone : open.back();
    // A '<' that is still open at the end of its brackets or its statement was a comparison.
    while (!angles.empty() && (parent(angles.back()) > parent(at) || is_any(at, {";"}))) angles.pop_back();
    if (is_any(at, {"(", "[", "{"})) open.push_back(at);
    if (is_any(at, {"<"}) && is_name(at - 1)) angles.push_back(at);
    if (is_any(at, {">"}) && !angles.empty() && parent(angles.back()) == parent(at)) close(angles, at);
  }
}

std::string_view SourceCode::operator[](int at) const {
  return holds(at) ? std::string_view(tokens_[at].text) : std::string_view();
}

bool SourceCode::is_any(int at, std::initializer_list<std::string_view> texts) const {
  return is_one_of((*this)[at], texts);
}

bool SourceCode::is_name(int at) const {
  return holds(at) && tokens_[at].is_word &&
         !is_any(at, {"return", "if", "else", "for", "while", "do", "switch", "catch", "new", "sizeof"});
}

SourceCode::Range SourceCode::on_line(int line) const {
  const auto found = std::ranges::equal_range(tokens_, line, {}, &PairedToken::line);
  return {static_cast<int>(found.begin() - tokens_.begin()), static_cast<int>(found.end() - tokens_.begin())};
}

SourceCode::Range SourceCode::statements_around(Range range) const {
  while (range.begin > 0 && !is_any(range.begin - 1, {";", "{", "}"})) --range.begin;
  while (holds(range.end) && !is_any(range.end - 1, {";", "{", "}"})) ++range.end;
  return range;
}

std::vector<SourceCode::Range> SourceCode::items_in(int open) const {
  std::vector<Range> items;
  const int close = partner(open);
  for (int at = open + 1, begin = at; at <= close; at = std::max(at, partner(at)) + 1) {
    if (at != close && !is_any(at, {","})) continue;
    if (begin < at) items.push_back({begin, at});
    begin = at + 1;
  }
  return items;
}

std::optional<SourceCode::Function> SourceCode::function_around(int at) const {
  for (int open = parent(at); open != kNone; open = parent(open)) {
    if (!is_any(open, {"{"})) continue;
    if (std::optional<Function> function = function_opened_by(open)) return function;
  }
  return std::nullopt;
}

std::optional<SourceCode::Function> SourceCode::function_opened_by(int brace) const {
  const Range body{brace + 1, partner(brace)};
  std::optional<Function> function;
  // The tokens before the brace are read backwards, so that a constructor's name wins over its initialisers.
  for (int at = brace - 1; at > parent(brace) && !is_any(at, {";", "}"}); --at) {
    if (is_any(at, {"if", "for", "while", "switch", "catch", "=", "return"})) return function;
    if (!is_any(at, {")", "]", ">"}) || partner(at) == kNone) continue;
    const int close = at;
    at = partner(at);
    const bool is_lambda = is_any(close, {"]"}) && is_any(at - 1, {"=", "(", ",", "return"});
    if (is_lambda) {
      return Function{std::string(is_any(at - 1, {"="}) ? (*this)[at - 2] : ""),
                      is_any(close + 1, {"("}) ? items_in(close + 1) : std::vector<Range>(), body};
    }
    const int name = is_any(at - 1, {">"}) ? partner(at - 1) - 1 : at - 1;
    const bool is_specifier = (*this)[name].starts_with("__") ||
                              is_any(name, {"constexpr", "decltype", "noexcept", "alignas", "requires"});
    if (is_any(close, {")"}) && is_name(name) && !is_specifier)
      function = Function{std::string((*this)[name]), items_in(at), body};
  }
  return function;
}

}  // namespace aicsim
