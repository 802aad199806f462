#include "toolchain/errors/overloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace aicsim {
namespace {

constexpr size_t kShownOverloads = 2;

// This name stands for every built-in arithmetic type, since they convert to each other.
constexpr std::string_view kAnyNumberType = "int";

struct CallArgument {
  std::string spelling;
  std::string_view type;  // empty if the tokens do not tell
};

struct Overload {
  std::string signature;
  std::string reason;
  int nearness = 0;
};

// Finds the bracket that opens the arguments in `ns::f<T>(...)` or `variable{...}`.
std::optional<size_t> arguments_after(size_t callee, const CompiledText& text) {
  size_t i = callee;
  while (text.is_word(i) || text.at(i) == "::" || (text.at(i) == "<" && text.closing(i) != i))
    i = text.closing(i) + 1;
  return i != callee && text.is_any(i, {"(", "{"}) ? std::optional(i) : std::nullopt;
}

// Guesses the type of an argument or parameter from its last name outside brackets: Get in
// `buffer.Get<T>()[8]`, and `params` in `const DataCopyParams& params = {}`.
std::string_view type_of_item(TokenSpan item, const CompiledText& text) {
  std::optional<size_t> last;
  for (size_t i = item.begin; i < item.end && text.at(i) != "="; i = text.closing(i) + 1) {
    if (std::isdigit(static_cast<unsigned char>(text.at(i).front())) != 0 ||
        text.is_any(i, {"sizeof", "true", "false"}))
      return kAnyNumberType;
    if (text.is_word(i)) last = i;
  }
  if (!last) return "";
  const std::string_view type = text.type_name_of(*last);
  if (type == "auto") return "";
  for (const std::string_view number : {"bool", "short", "long", "unsigned", "float", "double"}) {
    if (type == number) return kAnyNumberType;
  }
  return type;
}

bool has_default_value(TokenSpan parameter, const CompiledText& text) {
  size_t i = parameter.begin;
  while (i < parameter.end && text.at(i) != "=") i = text.closing(i) + 1;
  return i < parameter.end;
}

// An argument of the parameter's type counts for an overload, and one too many or too few counts against it.
Overload weigh_overload(const ClangMessage& note, const std::vector<CallArgument>& arguments,
                        const CompiledText& text) {
  const size_t name = text.token_of(note);
  const size_t colon = note.text.find(": ");
  Overload overload{signature_at(name, text), colon == std::string::npos ? "" : note.text.substr(colon + 2)};
  if (overload.signature.empty()) return overload;

  const std::vector<TokenSpan> parameters = text.items_in(name + 1);
  const size_t quote = overload.reason.find('\'');
  std::vector<size_t> suspects;  // arguments that do not fit a parameter of the type that clang names first
  for (size_t i = 0; i < std::max(parameters.size(), arguments.size()); ++i) {
    if (i >= parameters.size() || i >= arguments.size()) {
      if (i >= parameters.size() || !has_default_value(parameters[i], text)) overload.nearness -= 3;
      continue;
    }
    const std::string_view type = type_of_item(parameters[i], text);
    if (type.empty()) continue;
    if (type == arguments[i].type) {
      overload.nearness += 2;
    } else if (overload.reason.compare(quote + 1, type.size() + 1, std::string(type) + '<') == 0) {
      suspects.push_back(i);
    }
  }
  if (suspects.size() == 1) {
    overload.reason = fmt::format("argument {}, {}: {}", suspects.front() + 1,
                                  arguments[suspects.front()].spelling, overload.reason);
  }
  return overload;
}

}  // namespace

bool is_overload_note(const ClangMessage& note) {
  return note.text.starts_with("candidate") || note.text.starts_with("built-in candidate");
}

std::string signature_at(size_t name, const CompiledText& text) {
  if (!text.is_word(name) || text.at(name + 1) != "(") return "";
  return text.spelling({name, text.closing(name + 1) + 1});
}

std::vector<std::string> nearest_overloads(const ClangError& error, const CompiledText& text) {
  // For an operator or a conversion, the error itself names the types.
  const std::optional<size_t> open = arguments_after(text.token_of(error), text);
  if (!open || std::ranges::none_of(error.notes, is_overload_note)) return {};
  std::vector<CallArgument> arguments;
  for (const TokenSpan item : text.items_in(*open))
    arguments.push_back({text.spelling(item), type_of_item(item, text)});

  std::vector<Overload> overloads;
  for (const ClangMessage& note : error.notes) {
    if (!is_overload_note(note)) continue;
    Overload overload = weigh_overload(note, arguments, text);
    if (!overload.signature.empty()) overloads.push_back(std::move(overload));
  }
  // Overloads of equal nearness keep clang's order, since clang lists the nearer first.
  std::ranges::stable_sort(overloads, std::greater(), &Overload::nearness);

  std::vector<std::string> lines;
  for (size_t i = 0; i < std::min(overloads.size(), kShownOverloads); ++i) {
    if (overloads[i].nearness < overloads.front().nearness) break;
    lines.push_back((i == 0 ? "nearest: " : "or: ") + overloads[i].signature);
    if (!overloads[i].reason.empty()) lines.push_back("  " + overloads[i].reason);
  }
  return lines;
}

}  // namespace aicsim
