#include "toolchain/errors/compiled_text.h"

#include <algorithm>

namespace aicsim {

size_t CompiledText::token_of(const ClangMessage& message) const {
  for (size_t i = 0; i < size(); ++i) {
    if (file_of(i).name != message.where.file || line_of(i) != message.where) continue;
    const auto offset = static_cast<size_t>(at(i).data() - text().data());
    if (offset - text().rfind('\n', offset) == static_cast<size_t>(message.column)) return i;
  }
  return size();
}

std::string CompiledText::spelling(TokenSpan span) const {
  std::string text;
  for (size_t i = span.begin; i < span.end; ++i) {
    if (i > span.begin && at(i - 1).end() != at(i).begin() && at(i - 1) != "(") text += ' ';
    text += at(i);
  }
  return text;
}

size_t CompiledText::closing(size_t i) const {
  if (at(i) == "<" ? !is_word(i - 1) : !is_any(i, {"(", "[", "{"})) return i;
  const size_t close = at(i) == "<" ? angle_partner(i) : partner(i);
  return close < size() ? close : i;
}

std::vector<TokenSpan> CompiledText::items_in(size_t open) const {
  const size_t close = closing(open);
  std::vector<TokenSpan> items;
  size_t begin = open + 1;
  for (size_t i = begin; i < close; i = closing(i) + 1) {
    if (at(i) != ",") continue;
    items.push_back({begin, i});
    begin = i + 1;
  }
  if (begin < close) items.push_back({begin, close});
  return items;
}

bool CompiledText::share_block(size_t one, size_t other) const {
  if (std::max(one, other) >= size()) return false;
  int depth = 0;
  for (size_t i = std::min(one, other); i < size(); --i) {
    depth += static_cast<int>(at(i) == "}") - static_cast<int>(at(i) == "{");
    if (depth >= 0) continue;
    if (is_any(i - 1, {"namespace", "\"C\""}) || is_any(i - 2, {"namespace", "::"})) return false;
    if (closing(i) > std::max(one, other)) return true;
    depth = 0;
  }
  return false;
}

std::optional<size_t> CompiledText::declarer_of(size_t i) const {
  if (!is_any(i + 1, {";", "=", ",", ")", "(", "[", "{", ":", ">"})) return std::nullopt;
  size_t type = i - 1;
  while (at(type) == "," && is_word(type - 1) && is_any(i + 1, {";", ","})) type -= 2;  // int a, b, name;
  const bool has_sign = is_any(type, {"*", "&"});
  while (is_any(type, {"*", "&", "const"})) --type;
  for (int angles = 0; at(type) == ">" || angles > 0; --type) {
    if (type >= size() || is_any(type, {";", "{", "}"})) return std::nullopt;
    angles += static_cast<int>(at(type) == ">") - static_cast<int>(at(type) == "<");
  }
  const bool starts_expression =
      is_any(type, {"return", "else", "do", "case", "new", "delete", "throw", "sizeof", "goto", "operator"});
  const bool precedes_type = is_any(type, {"static", "inline", "constexpr", "explicit", "friend", "virtual",
                                           "template", "public", "protected", "private"});
  const bool is_product = has_sign && is_any(type - 1, {"=", "[", "+", "-", "*", "/", "%", "?", "return"});
  const bool is_directive = at(type - 1) == "using" && at(type) == "namespace";
  if (!is_word(type) || starts_expression || precedes_type || is_product || is_directive) return std::nullopt;
  return type;
}

// A class may declare its members after the functions that use them.
std::optional<size_t> CompiledText::nearest_declaration(size_t i) const {
  const auto declares = [&](size_t j) { return at(j) == at(i) && declarer_of(j); };
  std::optional<size_t> earlier;
  for (size_t j = i; j < size() && !earlier; --j) {
    if (declares(j)) earlier = j;
  }
  if (earlier && file_of(*earlier).name == file_of(i).name) return earlier;
  for (size_t j = i + 1; j < size() && file_of(j).name == file_of(i).name; ++j) {
    if (declares(j)) return j;
  }
  return earlier;
}

std::string_view CompiledText::type_name_of(size_t i) const {
  constexpr int kLongestChain = 8;
  for (int step = 0; step < kLongestChain; ++step) {
    if (is_any(i, {"auto", "void", "bool", "char", "short", "int", "long", "unsigned", "float", "double"}))
      return at(i);
    const std::optional<size_t> declaration = nearest_declaration(i);
    if (!declaration) return step == 0 ? "" : at(i);
    const size_t declarer = *declarer_of(*declaration);
    if (is_any(declarer, {"struct", "class", "enum", "union", "typename", "namespace"})) return at(i);
    if (at(*declaration - 1) == "*") return "*";
    i = declarer;
    if (at(declarer) != "using") continue;
    for (i = *declaration + 2; is_any(i, {"const", "typename", "::"}) || at(i + 1) == "::";) ++i;
  }
  return at(i);
}

}  // namespace aicsim
