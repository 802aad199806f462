// Any text as the preprocessor's output.
#include <algorithm>
#include <array>
#include <utility>

#include "fuzz/fuzzing.h"
#include "io/tokens.h"
#include "toolchain/source/emitter.h"

namespace aicsim::fuzz {
namespace {

// Every form that is rewritten has one of these.
bool may_hold_dialect(std::string_view text) {
  return std::ranges::any_of(
      std::array{"<<", "__", "aicore", "host", "constexpr", "KERNEL_TASK_TYPE_DEFAULT", "aicsim_task_type"},
      [&](const char* mark) { return text.find(mark) != std::string_view::npos; });
}

// The line of each semicolon. Those in brackets may be part of what is launched, which does move.
std::vector<ptrdiff_t> lines_of_semicolons(std::string_view text, bool also_in_brackets) {
  std::vector<ptrdiff_t> lines;
  const char* counted = text.data();
  ptrdiff_t line = 1;
  int round = 0;
  int square = 0;
  int angle = 0;
  for (const Token& token : tokenize(text).tokens) {
    const auto follow = [&](int& depth, std::string_view open, std::string_view close) {
      depth = std::max(depth + (token.text == open ? 1 : 0) - (token.text == close ? 1 : 0), 0);
    };
    follow(round, "(", ")");
    follow(square, "[", "]");
    follow(angle, "<", round == 0 ? ">" : "");
    line += std::count(std::exchange(counted, token.text.data()), token.text.data(), '\n');
    if (token.text == ";" && (also_in_brackets || round + square + angle == 0)) lines.push_back(line);
  }
  return lines;
}

// Without the lines that the emitter adds at the end of a kernel, between two line markers.
std::string rewrite(std::string_view input) {
  std::vector<ImageModels> models(1);
  models[0].sources.push_back(read_model(std::string(input), "/own/"));
  std::string text = emit(models[0].sources[0], plan_build({}, models), 0, CoreImage::Any);
  constexpr std::string_view kAdded = "\n# 0\nif (::aicsim";
  for (size_t at = 0;
       !models[0].sources[0].kernels.empty() && (at = text.find(kAdded, at)) != std::string::npos;)
    text.erase(at, text.find("\n}", at) + 1 - at);
  return text;
}

}  // namespace

void check(std::string_view input) {
  const auto rewritten = unless_refused([&] { return rewrite(input); });
  if (!rewritten) return;
  const std::string& text = *rewritten;
  require(may_hold_dialect(input) || text == input, "plain C++ is left as it is");
  require(std::ranges::count(text, '\n') == std::ranges::count(input, '\n'), "no line is added or lost");
  if (input.find("__simd_") != std::string_view::npos) return;  // such a body is dropped
  require(std::ranges::includes(lines_of_semicolons(text, true), lines_of_semicolons(input, false)),
          "every statement ends on the line that it did");
}

}  // namespace aicsim::fuzz
