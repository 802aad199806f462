// The macros for an operator whose kernel is a template. A header that both the kernel and the host code
// include declares the template's parameters, and the host code packs their values into the tiling key.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Kernels test some of these with #if.
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5
#define ASCENDC_TPL_AICORE 6

#ifdef __CCE_AICORE__

#define ASCENDC_TPL_ARGS_DECL(...)
// aicsim reads this string from the kernel's preprocessed text. The second macro lets the values expand.
#define ASCENDC_TPL_SEL(...) AICSIM_QUOTE_SELECTION(__VA_ARGS__)
#define AICSIM_QUOTE_SELECTION(...) static_assert(true, "aicsim.selection" #__VA_ARGS__);

#else

#include "graph/types.h"

#define AICSIM_ENUMERATOR(name, number, bits) C_DT_##name = (number),
enum C_DataType { AICSIM_GE_DATA_TYPES(AICSIM_ENUMERATOR) };
#undef AICSIM_ENUMERATOR
#define AICSIM_ENUMERATOR(name) C_FORMAT_##name,
enum C_Format { AICSIM_GE_FORMATS(AICSIM_ENUMERATOR) };
#undef AICSIM_ENUMERATOR

namespace aicsim::api {

// Among a parameter's allowed values, this stands for whatever type or format an input or output has.
inline constexpr uint64_t kValueOfTensor = ~uint64_t{0};

struct TemplateParameter {
  // Deterministic occurs only in ASCENDC_TPL_SEL's combinations.
  enum class Kind : uint8_t { Number, Type, Listed, KernelType, Deterministic };

  std::string name;
  Kind kind;
  uint32_t bits;
  std::vector<uint64_t> values;  // For a Listed parameter, an ASCENDC_TPL_UI_ mode, then ranges or values.
};
using TemplateParameters = std::vector<TemplateParameter>;

struct KernelTemplate {
  std::string type;  // The name of the template's operator.
  TemplateParameters parameters;
};

// Registers a template. The returned reference stays valid as long as the operator's host code is loaded.
KernelTemplate& declare_template(KernelTemplate declared);
uint64_t encode_tiling_key(const KernelTemplate& kernel, const std::vector<uint64_t>& values);

}  // namespace aicsim::api

#define AICSIM_TPL(name, kind, bits, ...)                                      \
  ::aicsim::api::TemplateParameter {                                           \
#name, ::aicsim::api::TemplateParameter::Kind::kind, bits, { __VA_ARGS__ } \
  }

#define ASCENDC_TPL_INPUT(index) ::aicsim::api::kValueOfTensor
#define ASCENDC_TPL_OUTPUT(index) ::aicsim::api::kValueOfTensor

#define ASCENDC_TPL_DTYPE_DECL(name, ...) AICSIM_TPL(name, Number, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) AICSIM_TPL(name, Type, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) AICSIM_TPL(name, Number, 8, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) AICSIM_TPL(name, Listed, bits, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) AICSIM_TPL(name, Number, 1, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) AICSIM_TPL(name, KernelType, 8, __VA_ARGS__)

#define ASCENDC_TPL_ARGS_DECL(type, ...)                         \
  static ::aicsim::api::KernelTemplate& aicsim_kernel_template = \
      ::aicsim::api::declare_template({#type, {__VA_ARGS__}})
   // Only the kernel's selection counts, and it need not be valid C++.
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::aicsim::api::encode_tiling_key(aicsim_kernel_template, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
