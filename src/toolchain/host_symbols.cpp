#include "toolchain/host_symbols.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

#include "io/process.h"
#include "io/tokens.h"
#include "toolchain/elf_file.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

bool is_vtable_symbol(const std::string& symbol) { return symbol.starts_with("_ZTV"); }
bool is_type_info_symbol(const std::string& symbol) { return symbol.starts_with("_ZTI"); }

// Returns the words of a symbol's qualified name: ns, Plan and Run for "int ns::Plan<half>::Run(long)".
std::vector<std::string> words_of_symbol(const std::string& symbol) {
  const TokenList name(boost::erase_all_copy(boost::core::demangle(symbol.c_str()), "[abi:cxx11]"));
  std::vector<std::string> words;
  for (size_t i = 0; i < name.size() && name.at(i) != "("; ++i) {
    if (name.at(i) == "<") i = name.angle_partner(i);
    if (!name.is_word(i)) continue;
    if (!name.is_any(i - 1, {"::", "~"})) words.clear();
    words.emplace_back(name.at(i));
  }
  return words;
}

// Tells whether the parameter list at `open` is followed by a function's body.
bool precedes_body(const TokenList& tokens, size_t open) {
  return tokens.at(open) == "(" &&
         tokens.is_any(tokens.partner(open) + 1, {"{", ":", "=", "->", "const", "noexcept"});
}

}  // namespace

bool is_variable_symbol(const std::string& symbol) {
  return !is_vtable_symbol(symbol) && !is_type_info_symbol(symbol) &&
         boost::core::demangle(symbol.c_str()).find('(') == std::string::npos;
}

bool is_template_symbol(const std::string& symbol) {
  const std::string name = boost::erase_all_copy(boost::core::demangle(symbol.c_str()), "operator()");
  return name.find('<') < name.find('(');
}

bool may_define(const std::string& text, const std::string& symbol) {
  const std::vector<std::string> words = words_of_symbol(symbol);
  if (words.empty() || text.find(words.back()) == std::string::npos) return false;
  const std::string scope = words.size() > 1 ? words[words.size() - 2] : "";
  const bool is_table = is_vtable_symbol(symbol) || is_type_info_symbol(symbol);
  const bool may_be_variable = is_variable_symbol(symbol);
  const TokenList tokens(text);
  bool is_in_scope = scope.empty();
  for (size_t i = 0; i < tokens.size(); ++i) {
    is_in_scope |=
        tokens.at(i) == scope && tokens.is_any(i - 1, {"namespace", "::"}) && tokens.at(i + 1) == "{";
    if (tokens.at(i) != words.back()) continue;
    if (is_table) {  // A class's tables go with one of its virtual functions.
      if (tokens.at(i + 1) == "::" && precedes_body(tokens, i + (tokens.at(i + 2) == "~" ? 4 : 3)))
        return true;
      continue;
    }
    const size_t before = tokens.at(i - 1) == "~" ? i - 2 : i - 1;
    const bool follows_type = tokens.is_word(before) || tokens.is_any(before, {"*", "&", ">"});
    const bool is_ours =
        tokens.at(before) == "::" ? tokens.is_any(before - 1, {scope, ">"}) : is_in_scope && follows_type;
    const size_t next = tokens.at(i + 1) == "<" ? tokens.angle_partner(i + 1) + 1 : i + 1;
    if (is_ours && (may_be_variable ? tokens.is_any(next, {"=", "{", "[", "(", ";"})
                                    : precedes_body(tokens, next) || words.back() == "operator"))
      return true;
  }
  return false;
}

std::optional<std::string> stand_in_for(const std::string& symbol, const Finding* cause) {
  if (is_variable_symbol(symbol)) return std::nullopt;
  if (is_type_info_symbol(symbol))
    return fmt::format(
        "struct Type{0} {{ virtual void key(); }};\nvoid Type{0}::key() {{}}\n"
        "asm(\".globl {0}\\n.set {0}, _ZTI{1}Type{0}\");\n",
        symbol, symbol.size() + 4);
  const std::string call =
      cause == nullptr ? fmt::format(R"(aicsim_undefined_function("{}"))", symbol)
                       : fmt::format(R"cpp(aicsim_unbuilt_function("{}", {}, R"aicsim({})aicsim"))cpp",
                                     symbol, cause->kind == FindingKind::Unsupported, cause->message);
  const std::string function = is_vtable_symbol(symbol) ? "aicsim_any" + symbol : symbol;
  std::string text = fmt::format(R"(extern "C" void aicsim_undefined_function(const char*);
extern "C" void aicsim_unbuilt_function(const char*, bool, const char*);
extern "C" void {}() {{ {}; }}
)",
                                 function, call);
  // Every entry of the table of virtual functions reports its call.
  if (is_vtable_symbol(symbol))
    text += fmt::format("extern \"C\" {{ void (*{}[256])() = {{[0 ... 255] = {}}}; }}\n", symbol, function);
  return text;
}

fs::path HostObjects::add(const fs::path& object) {
  const ElfFile elf(object);
  defined_.insert(elf.shared_symbols().begin(), elf.shared_symbols().end());
  needed_.insert(elf.undefined_symbols().begin(), elf.undefined_symbols().end());
  Command localize{{"objcopy"}};
  for (const std::string& symbol : elf.strong_symbols()) {
    if (!strong_.insert(symbol).second) localize.arguments.push_back("--localize-symbol=" + symbol);
  }
  if (localize.arguments.size() == 1) return object;
  fs::path copy = scratch_ / fmt::format("host{}.o", ++copies_);
  localize.arguments.insert(localize.arguments.end(), {object, copy});
  if (const CommandResult result = run_command(localize); result.status != 0)
    throw Fault(FindingKind::Incomplete, "objcopy failed:\n{}", result.errors);
  return copy;
}

std::vector<std::string> HostObjects::undefined() const {
  std::vector<std::string> symbols;
  std::ranges::copy_if(needed_, std::back_inserter(symbols), [&](const std::string& symbol) {
    return !defined_.contains(symbol) && dlsym(RTLD_DEFAULT, symbol.c_str()) == nullptr;
  });
  return symbols;
}

}  // namespace aicsim
