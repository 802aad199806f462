#include "toolchain/source/declarations.h"

#include <algorithm>

#include "toolchain/source/static_arrays.h"

namespace aicsim {
namespace {

bool is_builtin_type(std::string_view word) {
  return is_one_of(
      word, {"void",     "bool",   "char",   "char8_t",  "char16_t", "char32_t", "wchar_t",  "short",
             "int",      "long",   "signed", "unsigned", "float",    "double",   "auto",     "__int128",
             "_Float16", "__fp16", "__bf16", "_Complex", "decltype", "typeof",   "__typeof", "__typeof__"});
}

bool is_type_qualifier(std::string_view word) {
  return is_memory_qualifier(word) ||
         is_one_of(word, {"const", "volatile", "register", "typename", "template", "struct", "class", "union",
                          "enum", "__restrict", "__restrict__", "__const", "__volatile__"});
}

// The comma or parenthesis that ends the parameter at `i`.
size_t end_of_parameter(const TokenList& tokens, size_t i, size_t close) {
  for (; i < close && tokens.at(i) != ","; ++i) {
    if (tokens.is_any(i, {"(", "[", "{"})) i = tokens.partner(i);
    if (tokens.at(i) == "<" && tokens.angle_partner(i) < close) i = tokens.angle_partner(i);
  }
  return std::min(i, close);
}

// The name is the first word after the type: x in `const ns::T<4>* x`, and in `void (*x)(int y)`.
std::optional<KernelParameter> parameter_in(const TokenList& tokens, size_t first, size_t end) {
  bool has_type = false;
  for (size_t i = first; i < end && !tokens.is_any(i, {"=", ")"}); ++i) {
    const std::string_view text = tokens.at(i);
    if (text == "[") i = tokens.partner(i);
    if (text == "<") i = tokens.angle_partner(i);
    if (!tokens.is_word(i) || is_type_qualifier(text)) continue;
    if (takes_operand(text)) {
      has_type |= is_builtin_type(text);
      i = tokens.partner(i + 1);
    } else if (has_type && !is_builtin_type(text) && tokens.at(i - 1) != "::" &&
               !tokens.is_any(i + 1, {"::", "<"})) {
      size_t last = i;
      while (last + 1 < end && tokens.at(last + 1) != "=") ++last;
      return KernelParameter{text, tokens.at(i - 1) == ".", {first, last}};
    } else {
      has_type = true;
    }
  }
  return std::nullopt;
}

}  // namespace

bool takes_operand(std::string_view word) {
  return is_one_of(word, {"__attribute__", "__attribute", "alignas", "decltype", "typeof", "__typeof",
                          "__typeof__", "noexcept", "requires", "__mix__", "__schedmode__"});
}

std::vector<size_t> tokens_leading_to(const TokenList& tokens, size_t end) {
  std::vector<size_t> found;
  for (size_t i = end - 1; i < tokens.size() && !tokens.is_any(i, {";", "(", "[", "{"}); --i) {
    const std::string_view text = tokens.at(i);
    if (text == "}" && (tokens.is_word(i + 1) || tokens.is_any(i + 1, {"::", "["}))) break;
    if (is_one_of(text, {")", "]", "}"})) i = tokens.partner(i);
    if (text == ">" && tokens.angle_partner(i) < i) i = tokens.angle_partner(i);
    if (i == tokens.size()) break;
    found.push_back(i);
  }
  return found;
}

BraceKind kind_of_brace(const TokenList& tokens, size_t open) {
  for (const size_t i : tokens_leading_to(tokens, open)) {
    const std::string_view text = tokens.at(i);
    if (text == "=" || (text == "(" && !takes_operand(tokens.at(i - 1)))) break;
    if (text == "namespace" || (text == "extern" && i + 2 == open)) return BraceKind::Namespace;
    if (is_one_of(text, {"struct", "class", "union", "enum"})) return BraceKind::Class;
  }
  for (size_t i = open + 1; i < tokens.size() && tokens.at(i) != "}"; ++i) {
    if (tokens.is_any(i, {";", "if"})) return BraceKind::Code;
    if (tokens.is_any(i, {"(", "[", "{"})) i = tokens.partner(i);
  }
  return tokens.is_any(open - 1, {")", "else", "do"}) ? BraceKind::Code : BraceKind::Initializer;
}

std::vector<KernelParameter> named_parameters(const TokenList& tokens, TokenRange list) {
  std::vector<KernelParameter> parameters;
  for (size_t first = list.first + 1; first < list.last;) {
    const size_t end = end_of_parameter(tokens, first, list.last);
    if (const auto parameter = parameter_in(tokens, first, end)) parameters.push_back(*parameter);
    first = end + 1;
  }
  return parameters;
}

}  // namespace aicsim
