#include "toolchain/errors/name_clashes.h"

#include <algorithm>

#include "toolchain/compiler.h"

namespace aicsim {
namespace {

bool is_supplied_by_aicsim(const std::string& file, const std::string& own_headers) {
  return file.starts_with(own_headers) || file == kTilingStructsFile;
}

// Returns the names of the kernels, each of which follows the attribute that replaced its __global__.
std::set<std::string_view> kernels_named_in(const TokenList& tokens) {
  std::set<std::string_view> kernels;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens.at(i) != R"("aicsim.global")") continue;
    while (i < tokens.size() &&
           (!tokens.is_word(i) || tokens.at(i + 1) != "(" || tokens.is_any(i, {"__attribute__", "annotate"})))
      ++i;
    kernels.insert(tokens.at(i));
  }
  return kernels;
}

class ClashFinder {
 public:
  explicit ClashFinder(const CompiledText& text) : text_(text) {}

  // An ambiguity or a redefinition points at the name, and so does each of its notes.
  void add_cited_name(const ClangError& error, std::set<std::string>& names) const {
    const size_t token = text_.token_of(error);
    if (!text_.is_word(token)) return;
    const bool is_redefinition = error.text.starts_with("redefinition of ");
    const auto is_declared = [&](bool by_us) {
      if (is_ours(error.where.file) == by_us && (is_redefinition || text_.declarer_of(token))) return true;
      return std::ranges::any_of(error.notes, [&](const ClangMessage& note) {
        return is_ours(note.where.file) == by_us && !note.text.starts_with("in ") &&
               text_.at(text_.token_of(note)) == text_.at(token);
      });
    };
    if (is_declared(/*by_us=*/false) && is_declared(/*by_us=*/true)) names.emplace(text_.at(token));

    // An operator's kernel may be named like a function of the C library, which device code does not have.
    const auto is_in_library = [&](const ClangMessage& note) {
      const size_t other = text_.token_of(note);
      return text_.at(other) == text_.at(token) && text_.file_of(other).is_system;
    };
    if (kernels_.contains(text_.at(token)) && std::ranges::any_of(error.notes, is_in_library))
      names.emplace(text_.at(token));
  }

  // aicsim's generated code takes the address of a launch file's kernel. If our headers have a function of
  // the same name, such as vadd, the name is overloaded, and clang's error about that has no notes.
  void add_addressed_name(const ClangError& error, std::set<std::string>& names) const {
    const size_t token = text_.token_of(error);
    for (size_t i = token; i < text_.size() && !text_.is_any(i, {";", "{", "}"}); ++i) {
      if (text_.at(i) == "&" && is_function(text_.at(i + 1), /*of_ours=*/true) &&
          is_function(text_.at(i + 1), /*of_ours=*/false))
        names.emplace(text_.at(i + 1));
    }
  }

 private:
  [[nodiscard]] bool is_ours(const std::string& file) const {
    return is_supplied_by_aicsim(file, own_headers_);
  }

  [[nodiscard]] bool is_function(std::string_view name, bool of_ours) const {
    for (size_t i = 0; i < text_.size(); ++i) {
      if (text_.at(i) == name && text_.at(i + 1) == "(" && is_ours(text_.file_of(i).name) == of_ours &&
          text_.declarer_of(i))
        return true;
    }
    return false;
  }

  const CompiledText& text_;
  std::set<std::string_view> kernels_ = kernels_named_in(text_);
  std::string own_headers_ = own_headers_folder();
};

}  // namespace

std::set<std::string> names_that_clash(const std::vector<ClangError>& errors, const CompiledText& text) {
  const ClashFinder finder(text);
  std::set<std::string> names;
  for (const ClangError& error : errors) {
    finder.add_cited_name(error, names);
    finder.add_addressed_name(error, names);
  }
  return names;
}

std::string with_own_names_hidden(std::string text, const std::set<std::string>& names,
                                  const std::set<SourceLine>& only_lines) {
  const TokenList tokens(std::move(text));
  const std::string own_headers = own_headers_folder();
  const std::set<std::string_view> kernels = kernels_named_in(tokens);
  std::string renamed;
  const char* copied = tokens.text().data();
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens.is_word(i) || std::ranges::count(names, tokens.at(i)) == 0) continue;
    if (!only_lines.empty() && !only_lines.contains(tokens.line_of(i))) continue;
    const std::string_view scope = tokens.at(i - 1) == "::" ? tokens.at(i - 2) : "";
    // Our macros spell our names as ::AscendC::name, wherever they are expanded.
    const bool is_from_macro = scope == "AscendC" && tokens.at(i - 3) == "::";
    const TokenizedText::File& file = tokens.file_of(i);
    const bool is_ours = is_from_macro || is_supplied_by_aicsim(file.name, own_headers);
    // The code that aicsim generates is in pseudo-files such as "<the kernel named in the launch file>".
    const bool is_in_library = file.is_system && !file.name.starts_with('<');
    const bool is_hidden =
        kernels.contains(tokens.at(i)) ? is_ours || is_in_library : is_ours && scope != "std";
    if (!is_hidden) continue;
    renamed.append(copied, tokens.at(i).data()).append("aicsim_hidden_");
    copied = tokens.at(i).data();
  }
  return renamed.append(copied, tokens.text().data() + tokens.text().size());
}

}  // namespace aicsim
