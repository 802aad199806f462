#include "toolchain/errors/device_idioms.h"

#include <map>

namespace aicsim {
namespace {

// ASCENDC_ASSERT expands to (void("ASCENDC_ASSERT"), CHECK).
bool opens_assertion(const TokenList& tokens, size_t i) {
  return tokens.at(i + 3) == R"("ASCENDC_ASSERT")" && tokens.at(i) == "(" && tokens.at(i + 1) == "void";
}

// Returns the token just after the operand of a `?:` that starts at `i`.
size_t end_of_branch(const CompiledText& text, size_t i) {
  for (int inner = 0; !text.is_any(i, {";", ",", ")", "]", "}", ""}); i = text.closing(i) + 1) {
    if (text.at(i) == "?") ++inner;
    if (text.at(i) == ":" && --inner < 0) break;
  }
  return i;
}

}  // namespace

std::set<SourceLine> lines_of_device_idioms(const std::vector<ClangError>& errors, const CompiledText& text) {
  std::set<SourceLine> lines;
  for (const ClangError& error : errors) {
    const size_t token = text.token_of(error);
    if (text.at(token) == "?") lines.insert(error.where);
    for (size_t i = token; i < text.size() && text.at(i) != ";"; --i) {
      if (opens_assertion(text, i) && text.partner(i) > token) lines.insert(text.line_of(i));
    }
  }
  return lines;
}

std::string with_idioms_rewritten(std::string preprocessed, const std::set<SourceLine>& lines) {
  const CompiledText text(std::move(preprocessed));
  std::map<size_t, std::string> edits;  // what to print in place of a token
  const auto edit_of = [&](size_t i) -> std::string& {
    return edits.try_emplace(i, text.at(i)).first->second;
  };
  for (size_t i = 0; i < text.size(); ++i) {
    if ((text.at(i) != "?" && !opens_assertion(text, i)) || !lines.contains(text.line_of(i))) continue;
    if (text.at(i) != "?") {
      const size_t close = text.closing(i);
      edits[i] = "(void()";
      while (i + 1 < close) edits[++i].clear();
    } else if (const size_t colon = end_of_branch(text, i + 1); text.at(colon) == ":") {
      edit_of(i) += " +(";
      edit_of(colon - 1) += ")";
      edit_of(colon) += " +(";
      edit_of(end_of_branch(text, colon + 1) - 1) += ")";
    }
  }
  std::string rewritten;
  const char* copied = text.text().data();
  for (const auto& [i, replacement] : edits) {
    rewritten.append(copied, text.at(i).data()).append(replacement);
    copied = text.at(i).data() + text.at(i).size();
  }
  return rewritten.append(copied, text.text().data() + text.text().size());
}

}  // namespace aicsim
