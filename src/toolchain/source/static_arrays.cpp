#include "toolchain/source/static_arrays.h"

#include <algorithm>

#include "diag/finding.h"
#include "toolchain/source/declarations.h"

namespace aicsim {
namespace {

// One of the comma-separated parts of a declaration. The first also holds the rest of the type.
struct Declarator {
  size_t name = 0;
  size_t end = 0;            // the token after it
  bool is_in_memory = true;  // It is no pointer, reference or function, and no copy of a value.
  bool is_array = false;
  bool has_bound = false;
  bool has_values = false;  // It has an initialiser other than `{}`.
};

size_t end_of_declarator(const TokenList& tokens, size_t i) {
  for (; !tokens.is_any(i, {",", ";", ")", "}", ""}); ++i) {
    if (tokens.is_any(i, {"(", "[", "{"})) i = tokens.partner(i);
  }
  return i;
}

Declarator declarator_from(const TokenList& tokens, size_t i) {
  Declarator found;
  for (; !tokens.is_any(i, {",", ";", "=", "{", ""}); ++i) {
    const std::string_view text = tokens.at(i);
    if (takes_operand(text)) {
      i = tokens.partner(i + 1);
    } else if (text == "<") {
      i = tokens.angle_partner(i);
    } else if (text == "[") {
      if (!found.is_array) found.has_bound = tokens.at(i + 1) != "]";
      found.is_array = true;
      i = tokens.partner(i);
    } else if (tokens.is_word(i)) {
      found.name = i;
    } else if (text != "::") {
      found.is_in_memory = false;
      break;
    }
  }
  found.end = end_of_declarator(tokens, i);
  if (!found.is_in_memory || i == found.end) return found;
  found.has_values = !is_one_of(tokens.spelling({i, found.end - 1}), {"{}", "={}"});
  found.is_in_memory = found.is_array || !found.has_values;
  return found;
}

}  // namespace

bool is_memory_qualifier(std::string_view word) {
  return is_one_of(word, {"__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__fbuf__", "__biasbuf__"});
}

std::optional<StaticArrays> static_arrays_at(const TokenList& tokens, size_t qualifier,
                                             std::optional<size_t> bracket) {
  if (bracket && tokens.at(*bracket) != "{") return std::nullopt;
  std::vector<Declarator> declarators{declarator_from(tokens, qualifier + 1)};
  while (tokens.at(declarators.back().end) == ",")
    declarators.push_back(declarator_from(tokens, declarators.back().end + 1));
  StaticArrays arrays{.qualifier = qualifier, .end = declarators.back().end};
  const auto is_variable = [](const Declarator& each) { return each.is_in_memory && each.name != 0; };
  if (tokens.at(arrays.end) != ";" || std::ranges::none_of(declarators, is_variable)) return std::nullopt;

  std::vector<size_t> specifiers = tokens_leading_to(tokens, qualifier);
  for (size_t i = qualifier; i < declarators.front().name; ++i) specifiers.push_back(i);
  const auto says = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(specifiers, [&](size_t i) { return tokens.is_any(i, words); });
  };
  // After a `<` that is still open, the qualifier belongs to a template's argument.
  const auto opens_arguments = [&](size_t i) {
    return i < qualifier && tokens.at(i) == "<" && tokens.angle_partner(i) > qualifier;
  };
  if (says({"typedef", "using", "->"}) || std::ranges::any_of(specifiers, opens_arguments))
    return std::nullopt;

  const auto refuse = [&](std::string_view form) {
    throw Fault(Finding{.kind = FindingKind::Unsupported,
                        .message = fmt::format("{}: aicsim does not model {}", tokens.at(qualifier), form),
                        .sites = {{tokens.line_of(qualifier)}}});
  };
  const BraceKind scope = bracket ? kind_of_brace(tokens, *bracket) : BraceKind::Namespace;
  if (scope == BraceKind::Class) refuse("an array in on-chip memory that is a member of a class");
  for (const Declarator& each : declarators) {
    if (!is_variable(each)) refuse("an array in on-chip memory that is declared together with a pointer");
    if (each.has_values) refuse("initial values for an array in on-chip memory");
    if (says({"extern"}) && (!each.is_array || each.has_bound || tokens.at(qualifier) != "__ubuf__"))
      refuse("an extern variable in on-chip memory, other than an array in UB that has no size");
    arrays.names.push_back(each.name);
  }
  arrays.has_storage_class = says({"static", "extern"});
  arrays.is_in_function = scope != BraceKind::Namespace;
  return arrays;
}

}  // namespace aicsim
