#include "ascendc/host/template_keys.h"

#include <algorithm>

#include "ascendc/host/registry.h"
#include "diag/finding.h"

namespace aicsim::api {
namespace {

using ParameterKind = TemplateParameter::Kind;

// Lists the values that a template parameter may take. Those of ASCENDC_TPL_UINT_DECL (the kind Listed) start
// with a mode. Unless that is UI_LIST, a count of ranges and their bounds come next, and then single values.
// So {UI_MIX, 1, 2, 4, 9} is one range, 2 to 4, and the value 9.
std::vector<uint64_t> allowed_values(const TemplateParameter& parameter) {
  constexpr size_t kMostTemplateValues = 1 << 16;
  const std::vector<uint64_t>& words = parameter.values;
  if (parameter.kind != ParameterKind::Listed || words.empty()) return words;
  std::vector<uint64_t> values;
  size_t next = 1;
  if (words[0] != ASCENDC_TPL_UI_LIST && words.size() > 1) {
    for (next = 2; next / 2 <= words[1] && next + 1 < words.size(); next += 2) {
      for (uint64_t value = words[next]; value <= words[next + 1] && values.size() < kMostTemplateValues;
           ++value)
        values.push_back(value);
    }
  }
  values.insert(values.end(), words.begin() + static_cast<std::ptrdiff_t>(next), words.end());
  return values;
}

uint64_t low_bits(uint64_t word, uint32_t bits) { return bits < 64 ? word % (uint64_t{1} << bits) : word; }

}  // namespace

bool allows(const TemplateParameter& parameter, uint64_t value) {
  return std::ranges::any_of(allowed_values(parameter),
                             [&](uint64_t allowed) { return allowed == value || allowed == kValueOfTensor; });
}

uint64_t encode_tiling_key(const KernelTemplate& kernel, const std::vector<uint64_t>& values) {
  if (values.size() != kernel.parameters.size()) {
    throw Fault(FindingKind::BadInput, "GET_TPL_TILING_KEY is given {} values, but {} declares {} parameters",
                values.size(), kernel.type, kernel.parameters.size());
  }
  uint64_t key = 0;
  uint32_t shift = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const TemplateParameter& parameter = kernel.parameters[i];
    if (!allows(parameter, values[i])) {
      throw Fault(FindingKind::BadInput, "GET_TPL_TILING_KEY is given {} for {}, which {} does not declare",
                  values[i], parameter.name, kernel.type);
    }
    const std::vector<uint64_t> allowed = allowed_values(parameter);
    const uint64_t code = parameter.kind == ParameterKind::Listed
                              ? std::ranges::find(allowed, values[i]) - allowed.begin()
                              : values[i];
    if (low_bits(code, parameter.bits) != code || shift + parameter.bits > 64) {
      throw Fault(FindingKind::BadInput, "the tiling key of {} has no room for {} = {}", kernel.type,
                  parameter.name, values[i]);
    }
    key |= shift < 64 ? code << shift : 0;
    shift += parameter.bits;
  }
  operator_registry().latest_encoded = &kernel;
  return key;
}

TemplateChoice decode_tiling_key(const KernelTemplate& kernel, uint64_t key) {
  TemplateChoice choice;
  uint64_t rest = key;
  bool is_declared = true;
  for (const TemplateParameter& parameter : kernel.parameters) {
    uint64_t value = low_bits(rest, parameter.bits);
    rest = parameter.bits < 64 ? rest >> parameter.bits : 0;
    if (parameter.kind == ParameterKind::Listed) {
      const std::vector<uint64_t> allowed = allowed_values(parameter);
      is_declared &= value < allowed.size();
      if (is_declared) value = allowed[value];
    }
    choice.emplace_back(parameter.name, value);
  }
  if (!is_declared || rest != 0) {
    throw Fault(FindingKind::BadInput, "the tiling key {} stands for no template arguments that {} declares",
                key, kernel.type);
  }
  return choice;
}

}  // namespace aicsim::api
