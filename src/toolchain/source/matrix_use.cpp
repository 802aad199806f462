#include "toolchain/source/matrix_use.h"

#include <algorithm>
#include <map>

#include "toolchain/source/declarations.h"

namespace aicsim {
namespace {

// The declarations outside every class and function, by name. Those whose name is unclear have the name "".
using Declarations = std::multimap<std::string_view, TokenRange>;

// A member that is defined outside its class goes by the class's name.
std::string_view declared_name(const TokenList& tokens, TokenRange declaration) {
  size_t name = tokens.size();
  for (size_t i = declaration.first; i <= declaration.last; ++i) {
    if (tokens.is_any(i, {"operator", "typedef", "namespace", "requires"})) return "";
    if (takes_operand(tokens.at(i))) {
      i = tokens.partner(i + 1);
    } else if (tokens.at(i) == "<") {
      i = tokens.angle_partner(i);
    } else if (tokens.at(i) == "[") {
      i = tokens.partner(i);
    } else if (tokens.is_any(i, {"(", "{", "=", ":", ";"})) {
      break;
    } else if (tokens.is_word(i) && tokens.at(i) != "final" && !tokens.is_any(i - 1, {"::", "~"})) {
      name = i;
    }
  }
  return tokens.at(name);
}

Declarations users_declarations(const SourceModel& model) {
  const TokenList& tokens = model.tokens;
  const std::set<std::string_view> files(model.user_files.begin(), model.user_files.end());
  Declarations found;
  for (size_t first = 0, i = 0; i < tokens.size(); ++i) {
    const bool is_brace = tokens.at(i) == "{";
    if (!files.contains(tokens.file_of(i).name) || tokens.at(i) == "}" ||
        (is_brace && kind_of_brace(tokens, i) == BraceKind::Namespace)) {
      first = i + 1;
      continue;
    }
    if (tokens.is_any(i, {"(", "[", "{"})) i = tokens.partner(i);
    // A function ends at its brace. After a class's or an initialiser's, the declaration goes on.
    const bool ends = is_brace ? !tokens.is_any(i + 1, {";", ",", "{"}) : tokens.at(i) == ";";
    if (!ends) continue;
    found.emplace(declared_name(tokens, {first, i}), TokenRange{first, i});
    first = i + 1;
  }
  return found;
}

}  // namespace

bool may_reach_matrix_code(const SourceModel& model, const KernelDefinition& kernel) {
  const TokenList& tokens = model.tokens;
  Declarations unmet = users_declarations(model);
  std::vector<TokenRange> unread{kernel.body};
  const auto meet = [&](std::string_view name) {
    while (const auto declaration = unmet.extract(name)) unread.push_back(declaration.mapped());
  };
  meet("");
  while (!unread.empty()) {
    const TokenRange range = unread.back();
    unread.pop_back();
    for (size_t i = range.first; i <= range.last; ++i) {
      if (tokens.is_any(i, {"Matmul", "MatmulImpl", "Mmad", "LoadData", "Fixpipe"})) return true;
      if (tokens.is_word(i)) meet(tokens.at(i));
    }
  }
  return false;
}

}  // namespace aicsim
