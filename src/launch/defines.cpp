#include "launch/defines.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "diag/spelling.h"
#include "toolchain/manifest.h"

namespace aicsim {
namespace {

DefineMap texts_of(const std::vector<std::string>& defines) {
  DefineMap texts;
  for (const std::string& define : defines) set_define(texts, define);
  return texts;
}

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

bool is_identifier(std::string_view text) {
  return !text.empty() && (text[0] < '0' || text[0] > '9') && std::ranges::all_of(text, is_word_letter);
}

// Reads a define's value as the compiler would, so that the kernel and its arguments agree.
Json value_of_define(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"'))
    return text.substr(1, text.size() - 2);
  char* end = nullptr;
  const auto ends_with_suffix = [&](const char* letters) {
    return end != text.c_str() && std::string_view(end).find_first_not_of(letters) == std::string_view::npos;
  };
  errno = 0;
  Json whole = text.starts_with('-') ? Json(std::strtoll(text.c_str(), &end, 0))
                                     : Json(std::strtoull(text.c_str(), &end, 0));
  if (errno == 0 && ends_with_suffix("uUlL")) return whole;
  const double real = std::strtod(text.c_str(), &end);
  if (std::isfinite(real) && ends_with_suffix("fFlL")) return real;
  return text;
}

Json substitute(const JsonNode& node, const DefineMap& defines) {
  if (node.is_list()) {
    Json items = Json::array();
    for (const JsonNode& item : node.list()) items.push_back(substitute(item, defines));
    return items;
  }
  if (node.is_object()) {
    Json members = Json::object();
    for (const auto& [key, value] : node.members()) members[key] = substitute(value, defines);
    return members;
  }
  const std::string text = node.is_string() ? node.string() : "";
  if (!text.starts_with('$') || !is_identifier(text.substr(1))) return node.raw();
  if (const auto found = defines.find(text.substr(1)); found != defines.end()) {
    return value_of_define(found->second);
  }
  std::vector<std::string> names;
  for (const auto& [name, value] : defines) names.push_back(name);
  node.fail(unknown_name("define", text.substr(1), names));
}

}  // namespace

std::vector<std::string> collect_defines(const JsonNode& document,
                                         const std::vector<std::string>& overrides) {
  std::vector<std::string> defines;
  if (const std::optional<JsonNode> own = document.find("defines")) {
    for (const auto& [name, value] : own->members()) {
      if (!is_identifier(name)) value.fail("a define's name must be a C identifier");
      if (value.is_null() || value.is_list() || value.is_object()) {
        value.fail("a define's value must be a number, a string, true or false");
      }
      const std::string text = value.is_string() ? value.string() : value.text();
      if (text.find_first_of(std::string{'\0', '\r', '\n'}) != std::string::npos) {
        value.fail("the compiler would cut this define short, at its line break or null character");
      }
      defines.push_back(name + "=" + text);
    }
  }
  defines.insert(defines.end(), overrides.begin(), overrides.end());
  return defines;
}

JsonNode substitute_defines(const JsonNode& document, const std::vector<std::string>& defines,
                            const std::string& origin) {
  const DefineMap texts = texts_of(defines);
  // A define from the command line may hold invalid UTF-8, on which dump() throws by default.
  return JsonNode::parse(substitute(document, texts).dump(-1, ' ', false, Json::error_handler_t::replace),
                         origin);
}

std::string expand_defines(std::string_view code, const std::vector<std::string>& defines) {
  const DefineMap texts = texts_of(defines);
  std::string expanded;
  while (!code.empty()) {
    const size_t start = code.starts_with('$') ? 1 : 0;
    const size_t end = std::find_if_not(code.begin() + start, code.end(), is_word_letter) - code.begin();
    const auto found = texts.find(std::string(code.substr(start, end - start)));
    const std::string_view token = code.substr(0, std::max<size_t>(end, 1));
    expanded += found != texts.end() ? found->second : token;
    code.remove_prefix(token.size());
  }
  return expanded;
}

}  // namespace aicsim
