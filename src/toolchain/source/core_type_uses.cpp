#include "toolchain/source/core_type_uses.h"

#include <algorithm>

#include "toolchain/source/declarations.h"

namespace aicsim {

void CoreTypeUses::visit(size_t word, std::span<const size_t> brackets) {
  if (need_constant_) return;
  const std::string_view text = tokens_.at(word);
  const auto is_named = [&](const Carrier& carrier) {
    return carrier.name == text && word < carrier.scope_end;
  };
  // g_coreType expands to a call of this function.
  const bool is_core_type = text == "core_type" && tokens_.at(word - 2) == "api";
  const auto is_condition = [&](size_t open) {
    return tokens_.at(open - 1) == "if" && tokens_.at(open) == "(";
  };
  decide_branch_ |= is_core_type && std::ranges::any_of(brackets, is_condition);
  if (is_core_type || std::ranges::any_of(carriers_, is_named))
    need_constant_ = !is_run_time_use(word, brackets);
}

// Goes outwards from the use: through its own statement, and then through the blocks around that.
bool CoreTypeUses::is_run_time_use(size_t use, std::span<const size_t> brackets) {
  bool is_in_own_statement = true;
  for (size_t inner = use; !brackets.empty() || !is_in_own_statement;) {
    const std::vector<size_t> lead = tokens_leading_to(tokens_, inner);
    if (is_in_own_statement ? makes_operand_constant(lead, inner) : makes_block_constant(lead)) return false;
    const bool is_lambda =
        std::ranges::any_of(lead, [&](size_t i) { return tokens_.at(i) == "[" && tokens_.at(i - 1) == "="; });
    const bool is_const = std::ranges::any_of(lead, [&](size_t i) { return tokens_.at(i) == "const"; });
    if (is_in_own_statement ? is_const : is_lambda) {
      const auto scope =
          std::find_if(brackets.rbegin(), brackets.rend(), [&](size_t i) { return tokens_.at(i) == "{"; });
      note_carriers(lead, scope == brackets.rend() ? tokens_.size() : tokens_.partner(*scope));
    }
    if (brackets.empty()) return true;

    inner = brackets.back();
    brackets = brackets.first(brackets.size() - 1);
    if (tokens_.at(inner) == "[" && is_in_own_statement && !is_subscript(inner)) return false;
    if (tokens_.at(inner) != "{") continue;
    const BraceKind kind = kind_of_brace(tokens_, inner);
    if (kind == BraceKind::Namespace || kind == BraceKind::Class) return !is_in_own_statement;
    if (kind == BraceKind::Code) is_in_own_statement = false;
  }
  return false;  // outside every function
}

// Tells whether the tokens before the operand, `lead`, make it a compile-time constant. `static` does,
// because each kind of core has its own statics.
bool CoreTypeUses::makes_operand_constant(std::span<const size_t> lead, size_t operand) const {
  bool follows_colon = false;
  return std::ranges::any_of(lead, [&](size_t i) {
    const std::string_view text = tokens_.at(i);
    follows_colon |= text == ":";
    if (text == "case") return !follows_colon;
    if (text == "constexpr") return tokens_.at(i - 1) != "if" || i + 1 == operand;
    if (text == "<") {
      const size_t close = tokens_.angle_partner(i);
      return tokens_.is_word(i - 1) && tokens_.at(i + 1) != "=" && close > operand && close < tokens_.size();
    }
    if (takes_operand(text) || text == "sizeof") return i + 1 == operand;
    return is_one_of(text, {"static_assert", "static", "constinit", "using", "typedef", "asm", "__asm__"});
  });
}

// Tells whether the tokens before a block need g_coreType to be a constant inside it. A deduced return type
// does, because each kind of core may return another type.
bool CoreTypeUses::makes_block_constant(std::span<const size_t> lead) const {
  const auto has = [&](std::string_view text) {
    return std::ranges::any_of(lead,
                               [&](size_t i) { return tokens_.at(i) == text && tokens_.at(i - 1) != "if"; });
  };
  return has("constexpr") || has("consteval") || has("static_assert") ||
         (has("auto") && !has("=") && !has("->"));
}

// Tells a subscript from the bound in an array's declaration, where the name follows a type.
bool CoreTypeUses::is_subscript(size_t open) const {
  size_t name = open - 1;
  while (tokens_.at(name) == "]") name = tokens_.partner(name) - 1;
  return tokens_.is_word(name) && tokens_.is_any(name - 1, {";", "{", "}", "(", ")", "[", "=", ".", "->", "+",
                                                            "-", "?", "return", "else"});
}

void CoreTypeUses::note_carriers(std::span<const size_t> lead, size_t scope_end) {
  for (const size_t i : lead) {
    if (!tokens_.is_word(i) || !tokens_.is_any(i + 1, {"=", "(", "{", "["})) continue;
    // In `const int n = f(g_coreType)`, the name that carries the core's type is n, not f.
    if (tokens_.is_word(i - 1) || tokens_.is_any(i - 1, {",", ">", "&", "*"}))
      carriers_.push_back({tokens_.at(i), scope_end});
  }
}

}  // namespace aicsim
