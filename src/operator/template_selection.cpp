#include "operator/template_selection.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "diag/finding.h"
#include "io/tokens.h"

namespace aicsim {
namespace {

// The kind of kernel for each value from ASCENDC_TPL_AIV_ONLY (0) to ASCENDC_TPL_AICORE (6).
constexpr std::array kTemplateKernelKinds{KernelKind::Vector, KernelKind::Cube,         KernelKind::Vector,
                                          KernelKind::Cube,   KernelKind::MixOneVector, KernelKind::Mix,
                                          KernelKind::Vector};

// One of the macros inside an ASCENDC_TPL_ARGS_SEL, such as ASCENDC_TPL_BOOL_SEL(B, 0, 1).
struct SelectionLimit {
  api::TemplateParameter allowed;
  bool has_unread_value = false;  // such as a name that is no macro
};
using SelectedCombination = std::vector<SelectionLimit>;

// Returns the comma-separated items inside the parenthesis at `open`.
std::vector<TokenRange> macro_arguments(const TokenList& tokens, size_t open) {
  std::vector<TokenRange> items;
  const size_t close = tokens.partner(open);
  for (size_t first = open + 1, i = first; i <= close; ++i) {
    if (tokens.at(i) == "(") {
      i = tokens.partner(i);
    } else if (i == close || tokens.at(i) == ",") {
      if (first < i) items.push_back({first, i - 1});
      first = i + 1;
    }
  }
  return items;
}

std::optional<uint64_t> selected_value(const TokenList& tokens, TokenRange item) {
  while (tokens.at(item.first) == "(" && tokens.partner(item.first) == item.last)
    item = {item.first + 1, item.last - 1};
  if (tokens.is_any(item.first, {"ASCENDC_TPL_INPUT", "ASCENDC_TPL_OUTPUT"})) return api::kValueOfTensor;
  if (item.first != item.last) return std::nullopt;
  const std::string word(tokens.at(item.first));
  if (std::isdigit(static_cast<unsigned char>(word.front())) != 0)
    return std::strtoull(word.c_str(), nullptr, 0);
#define AICSIM_TYPE(name, number, bits) {"C_DT_" #name, number},
#define AICSIM_FORMAT(name) {"C_FORMAT_" #name, C_FORMAT_##name},
  constexpr auto kNamed = std::to_array<std::pair<std::string_view, uint64_t>>(
      {{"false", 0}, {"true", 1}, AICSIM_GE_DATA_TYPES(AICSIM_TYPE) AICSIM_GE_FORMATS(AICSIM_FORMAT)});
#undef AICSIM_FORMAT
#undef AICSIM_TYPE
  const auto* named = std::ranges::find(kNamed, word, [](const auto& row) { return row.first; });
  return named != kNamed.end() ? std::optional(named->second) : std::nullopt;
}

SelectionLimit read_limit(const TokenList& tokens, size_t macro) {
  using enum api::TemplateParameter::Kind;
  const std::string_view name = tokens.at(macro);
  const bool is_unnamed = name == "ASCENDC_TPL_KERNEL_TYPE_SEL" || name == "ASCENDC_TPL_DETERMINISTIC_SEL";
  SelectionLimit limit{{.kind = Number}};
  if (name == "ASCENDC_TPL_UINT_SEL") limit.allowed.kind = Listed;
  if (name == "ASCENDC_TPL_DETERMINISTIC_SEL") limit.allowed.kind = Deterministic;
  if (name.ends_with("KERNEL_TYPE_SEL")) limit.allowed.kind = KernelType;
  for (const TokenRange item : macro_arguments(tokens, macro + 1)) {
    if (!is_unnamed && limit.allowed.name.empty()) {
      limit.allowed.name = tokens.spelling(item);
    } else if (const std::optional<uint64_t> value = selected_value(tokens, item)) {
      limit.allowed.values.push_back(*value);
    } else {
      limit.has_unread_value = true;
    }
  }
  return limit;
}

// In a kernel, ASCENDC_TPL_SEL expands to a marker and a string that holds its arguments.
std::vector<SelectedCombination> combinations_in(std::string_view text) {
  constexpr std::string_view kMarker = R"("aicsim.selection" ")";
  std::vector<SelectedCombination> combinations;
  for (size_t at = 0; (at = text.find(kMarker, at)) != std::string_view::npos;) {
    at += kMarker.size();
    const TokenList tokens(std::string(text.substr(at, text.find('"', at) - at)));
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens.at(i) != "ASCENDC_TPL_ARGS_SEL" || tokens.at(i + 1) != "(") continue;
      SelectedCombination& combination = combinations.emplace_back();
      for (const TokenRange limit : macro_arguments(tokens, i + 1)) {
        if (tokens.at(limit.first + 1) == "(" && tokens.at(limit.first) != "ASCENDC_TPL_TILING_STRUCT_SEL")
          combination.push_back(read_limit(tokens, limit.first));
      }
    }
  }
  return combinations;
}

std::optional<uint64_t> value_chosen(const api::TemplateChoice& choice, const std::string& parameter) {
  const auto found = std::ranges::find(choice, parameter, &api::TemplateChoice::value_type::first);
  return found != choice.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<KernelKind> kind_selected(const SelectedCombination& combination,
                                        const api::TemplateChoice& choice) {
  for (const SelectionLimit& limit : combination) {
    if (limit.allowed.kind != api::TemplateParameter::Kind::KernelType || limit.allowed.values.empty())
      continue;
    const uint64_t type = value_chosen(choice, limit.allowed.name).value_or(limit.allowed.values.front());
    if (type < kTemplateKernelKinds.size()) return kTemplateKernelKinds[type];
    throw Fault(FindingKind::BadInput, "ASCENDC_TPL_SEL selects {}, which is no kernel type", type);
  }
  return std::nullopt;
}

}  // namespace

TemplateSelection find_selection(const std::vector<std::string>& texts, const api::TemplateChoice& choice) {
  std::vector<SelectedCombination> combinations;
  for (const std::string& text : texts)
    std::ranges::move(combinations_in(text), std::back_inserter(combinations));

  // An unread value may be the chosen one, but a combination that surely fits comes first.
  for (const bool trusts_unread : {false, true}) {
    const auto is_met = [&](const SelectionLimit& limit) {
      // aicsim never asks for the deterministic variant.
      const std::optional<uint64_t> value = limit.allowed.kind == api::TemplateParameter::Kind::Deterministic
                                                ? 0
                                                : value_chosen(choice, limit.allowed.name);
      return !value || api::allows(limit.allowed, *value) || (trusts_unread && limit.has_unread_value);
    };
    for (const SelectedCombination& combination : combinations) {
      if (std::ranges::all_of(combination, is_met)) return {.kind = kind_selected(combination, choice)};
    }
  }
  return {.is_selected = combinations.empty()};
}

}  // namespace aicsim
