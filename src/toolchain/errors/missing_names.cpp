#include "toolchain/errors/missing_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <sstream>

#include "io/files.h"
#include "io/lines.h"
#include "toolchain/compiler.h"
#include "toolchain/errors/slips.h"

namespace aicsim {
namespace {

std::vector<std::string> identifiers_in(std::string_view code) {
  std::vector<std::string> words(1);
  for (const char letter : code.substr(0, code.find("//"))) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

// Maps each name in a list of configs/ to the unmodelled feature that it belongs to, which is empty for most.
// The name of a class member starts with a dot, and a prefix ends in a star.
std::map<std::string, std::string> read_names(const char* file) {
  std::istringstream text(read_file(resource_folder() / "configs" / file));
  std::map<std::string, std::string> features;
  std::string feature;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with('[')) {
      feature = line.substr(1, line.size() - 2);
    } else if (!line.starts_with('#')) {
      std::istringstream names(line);
      for (std::string name; names >> name;)
        features[line.starts_with('.') && !name.starts_with('.') ? "." + name : name] = feature;
    }
  }
  return features;
}

struct KnownNames {
  std::map<std::string, std::string> documented = read_names("documented-names.txt");
  std::map<std::string, std::string> undocumented = read_names("toolkit-names.txt");
  std::set<std::string> ours;  // every identifier in our headers

  KnownNames() {
    for (const std::filesystem::path& header : own_header_files()) {
      const std::string text = read_file(header);
      for (const std::string_view line : lines_of(text)) {
        for (std::string& word : identifiers_in(line)) ours.insert(std::move(word));
      }
    }
  }

  // Returns the feature of a name that either list has. A member's name starts with a dot.
  [[nodiscard]] std::optional<std::string> feature_of(const std::string& name) const {
    for (const auto* list : {&documented, &undocumented}) {
      if (const auto found = list->find(name); found != list->end()) return found->second;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_toolkit_prefix(std::string_view name) const {
    return std::ranges::any_of(std::views::keys(undocumented), [&](std::string_view entry) {
      return entry.ends_with('*') && name.starts_with(entry.substr(0, entry.size() - 1));
    });
  }
};

const KnownNames& known_names() {
  static const KnownNames names;
  return names;
}

// Tells whether the user or a system header declares `name`, other than at `use`. If `is_scope`, only the
// definition of a class or a namespace counts.
bool is_declared_by_others(std::string_view name, size_t use, const CompiledText& text,
                           bool is_scope = false) {
  const std::string own_headers = own_headers_folder();
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == use || text.at(i) != name || text.file_of(i).name.starts_with(own_headers)) continue;
    const std::optional<size_t> declarer = text.declarer_of(i);
    // After `use`, text such as `f(n * name)` is more likely a second use than a pointer's declaration.
    if (!declarer || (i > use && text.is_any(i - 1, {"*", "&"}))) continue;
    if (!is_scope || (text.is_any(*declarer, {"struct", "class", "enum", "union", "namespace"}) &&
                      text.is_any(i + 1, {"{", ":"})))
      return true;
  }
  return false;
}

// Whether what stands before the `.`, `->` or `::` in front of `name` could be a part of Ascend C.
bool may_belong_to_api(size_t name, const CompiledText& text) {
  if (!text.is_word(name - 2)) return true;
  if (text.at(name - 1) == "::") {
    size_t outermost = name - 2;
    while (text.at(outermost - 1) == "::" && text.is_word(outermost - 2)) outermost -= 2;
    if (text.at(outermost) == "std") return false;
    if (text.at(outermost) == "AscendC" && outermost == name - 2) return true;
  }
  return !is_declared_by_others(text.type_name_of(name - 2), name, text, /*is_scope=*/true);
}

// The namespaces of the toolkit's host API, of which aicsim has only a part.
bool is_in_host_api(std::string_view scope) {
  return is_one_of(scope.substr(0, scope.find("::")),
                   {"ge", "gert", "fe", "platform_ascendc", "matmul_tiling", "c10_npu", "at_npu"}) ||
         scope.starts_with("Ops::Base") || scope.starts_with("ops::Op");
}

// Returns the toolkit's namespace or class in which clang looked for the name at `token`, or "". clang quotes
// the name and then that scope, as in: no member named 'Foo' in 'gert::TilingContext'.
std::string_view toolkit_scope_of(const ClangError& error, size_t token, const CompiledText& text) {
  const std::string quoted_name = fmt::format("'{}'", text.at(token));
  const size_t name = error.text.find(quoted_name);
  if (name == std::string::npos) return "";
  const size_t open = error.text.find('\'', name + quoted_name.size());
  if (open == std::string::npos) return "";
  std::string_view scope = std::string_view(error.text).substr(open + 1);
  scope = scope.substr(0, scope.find_first_of("<'"));
  // The manual lists the members of Ascend C's objects, so an unlisted one is the user's mistake.
  const bool is_qualified = text.at(token - 1) == "::";
  if (!is_in_host_api(scope) && (!is_qualified || scope.substr(0, scope.find("::")) != "AscendC")) return "";
  // Programs put classes of their own in the toolkit's namespaces.
  const bool is_namespace =
      scope.find("::") == std::string_view::npos || is_one_of(scope, {"Ops::Base", "at_npu::native"});
  const bool is_users =
      !is_namespace && is_declared_by_others(scope.substr(scope.rfind(':') + 1), token, text,
                                             /*is_scope=*/true);
  return is_users ? "" : scope;
}

// Tells whether the unqualified name at `token` is called, is spelt as the toolkit's functions are, and
// follows a using-directive of the user's for one of the toolkit's namespaces.
bool may_be_toolkit_call(size_t token, const CompiledText& text) {
  const std::string_view name = text.at(token);
  const bool is_camel_case = std::isupper(static_cast<unsigned char>(name.front())) != 0 &&
                             std::ranges::any_of(name, [](unsigned char c) { return std::islower(c) != 0; });
  const size_t arguments = text.at(token + 1) == "<" ? text.closing(token + 1) + 1 : token + 1;
  if (!is_camel_case || text.at(arguments) != "(") return false;
  const std::string own_headers = own_headers_folder();
  for (size_t i = 0; i + 2 < token; ++i) {
    if (text.at(i) != "using" || text.at(i + 1) != "namespace" ||
        text.file_of(i).name.starts_with(own_headers))
      continue;
    const std::string_view used = text.at(i + 2);
    if (used == "AscendC" || is_in_host_api(used) || (used == "Ops" && text.at(i + 4) == "Base")) return true;
  }
  return false;
}

// Tells whether the name at `token` is probably a slip for one that exists. The user's own names count only
// if `counts_users_names`.
bool is_misspelt(size_t token, const CompiledText& text, bool counts_users_names) {
  const std::string_view name = text.at(token);
  const auto is_meant = [&](std::string_view other) {
    return is_slip_for(name, other.substr(other.starts_with('.') ? 1 : 0));
  };
  const KnownNames& known = known_names();
  if (std::ranges::any_of(known.ours, is_meant) ||
      std::ranges::any_of(std::views::keys(known.documented), is_meant))
    return true;
  // The text also has the names that our macros paste together.
  const std::string own_headers = own_headers_folder();
  for (size_t i = 0; i < text.size(); ++i) {
    if (!text.is_word(i) || !is_meant(text.at(i))) continue;
    const TokenizedText::File& file = text.file_of(i);
    if (file.name.starts_with(own_headers) || (counts_users_names && !file.is_system)) return true;
  }
  return false;
}

std::string lack_of(std::string_view name, std::string_view feature, bool is_documented) {
  if (!feature.empty()) return fmt::format("{}: aicsim does not model {}", name, feature);
  return fmt::format("{}: aicsim does not provide this part of {}", name,
                     is_documented ? "Ascend C" : "the vendor's toolkit");
}

// Of `vlds(x, p, 0, NORM)`, clang reports only NORM. This explains the function around such an argument, if
// it is an intrinsic or another listed name that nothing declares.
std::optional<std::string> explain_function_around(size_t argument, const CompiledText& text) {
  size_t open = argument;
  while (open > 0 && (text.at(open) != "(" || text.closing(open) < argument)) {
    if (text.is_any(--open, {";", "{", "}"})) return std::nullopt;
  }
  if (!text.is_word(open - 1) || text.is_any(open - 2, {".", "->", "::"})) return std::nullopt;
  for (size_t i = 0; i + 1 < open; ++i) {
    if (text.at(i) == text.at(open - 1) && text.at(i + 1) == "(") return std::nullopt;
  }
  return explain_missing_symbol(std::string(text.at(open - 1)));
}

}  // namespace

std::optional<std::string> explain_missing_name(const ClangError& error, const CompiledText& text) {
  size_t token = text.token_of(error);
  // Where clang suggests a name from another namespace, it points at the qualifier.
  while (text.at(token + 1) == "::" && !error.notes.empty() &&
         (is_one_of(text.at(token), {"AscendC", "Ops", "Base"}) || is_in_host_api(text.at(token))))
    token += 2;
  if (!text.is_word(token)) return std::nullopt;
  const std::string name(text.at(token));
  const bool is_scoped = text.is_any(token - 1, {".", "->", "::"});
  const bool is_in_namespace = text.at(token - 1) == "::" && text.at(token - 2) == "AscendC";

  const auto shows_declaration = [&](const ClangMessage& note) {
    const size_t other = text.token_of(note);
    return text.at(other) == name && text.declarer_of(other);
  };
  const KnownNames& known = known_names();
  std::optional<std::string> feature = known.feature_of(name);
  if (!feature && is_scoped && !is_in_namespace) feature = known.feature_of("." + name);
  const bool is_documented = known.documented.contains(name) || known.documented.contains("." + name);
  const std::string_view scope = is_scoped ? toolkit_scope_of(error, token, text) : "";
  const bool looks_like_toolkit =
      !is_scoped && (known.has_toolkit_prefix(name) || may_be_toolkit_call(token, text));
  if (!feature && scope.empty() && !looks_like_toolkit) {
    const bool is_undeclared = error.text.find("undeclared identifier") != std::string::npos;
    return is_undeclared ? explain_function_around(token, text) : std::nullopt;
  }

  // If our headers have the name, the user has misused it or left out its namespace or header. There are two
  // exceptions. A name of an unmodelled feature is only a placeholder in our headers. And the host API's
  // classes share many member names, so we may have the name in one class and lack it in another.
  const bool is_ours = known.ours.contains(name);
  if (is_ours && feature.value_or("").empty() && !is_in_host_api(scope)) return std::nullopt;
  const bool is_being_declared = text.declarer_of(token) && !text.is_any(token - 1, {"*", "&"});
  if (is_being_declared || std::ranges::any_of(error.notes, shows_declaration)) return std::nullopt;
  if (scope.empty() &&
      (is_scoped ? !may_belong_to_api(token, text) : is_declared_by_others(name, token, text)))
    return std::nullopt;

  const std::string shown = is_in_namespace ? "AscendC::" + name : name;
  if (feature)
    return lack_of(is_in_host_api(scope) ? fmt::format("{}::{}", scope, name) : shown, *feature,
                   is_documented);
  // No list has the name, so only its scope, prefix or spelling says that it is the toolkit's.
  if (!is_ours && is_misspelt(token, text,
                              /*counts_users_names=*/text.at(token - 1) != "." && text.at(token - 1) != "->"))
    return std::nullopt;
  return lack_of(scope.empty() ? name : fmt::format("{}::{}", scope, name), "", false) +
         ", if the name is right";
}

std::optional<std::string> explain_missing_symbol(const std::string& symbol) {
  const KnownNames& known = known_names();
  if (!known.has_toolkit_prefix(symbol) && !known.undocumented.contains(symbol)) return std::nullopt;
  return lack_of(symbol, known.feature_of(symbol).value_or(""), known.documented.contains(symbol));
}

}  // namespace aicsim
