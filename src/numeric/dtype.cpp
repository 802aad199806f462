#include "numeric/dtype.h"

#include <strings.h>

#include <array>

namespace aicsim {
namespace {

// A row per DType, in its order: the Ascend C name first, then the other spellings.
constexpr std::array<std::array<std::string_view, 4>, kDTypeCount> kSpellings{{
    {"untyped"},
    {"bool"},
    {"int4b_t", "int4"},
    {"int8_t", "int8"},
    {"uint8_t", "uint8"},
    {"int16_t", "int16"},
    {"uint16_t", "uint16"},
    {"int32_t", "int32"},
    {"uint32_t", "uint32"},
    {"int64_t", "int64"},
    {"uint64_t", "uint64"},
    {"fp8_e4m3fn_t", "float8_e4m3fn", "fp8_e4m3fn", "fp8_e4m3"},
    {"fp8_e5m2_t", "float8_e5m2", "fp8_e5m2"},
    {"hifloat8_t", "hifloat8", "hif8"},
    {"half", "float16", "fp16"},
    {"bfloat16_t", "bfloat16", "bf16"},
    {"float", "float32", "fp32"},
    {"double", "float64", "fp64"},
    {"fp4x2_e2m1_t", "float4_e2m1", "fp4_e2m1"},
    {"fp4x2_e1m2_t", "float4_e1m2", "fp4_e1m2"},
    {"fp8_e8m0_t", "float8_e8m0", "fp8_e8m0", "float8_e8m0fnu"},
}};

}  // namespace

std::string_view name_of(DType type) { return kSpellings.at(static_cast<size_t>(type)).front(); }

std::optional<DType> parse_dtype(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (size_t type = 1; type < kSpellings.size(); ++type) {
    for (const std::string_view spelling : kSpellings.at(type)) {
      if (spelling.size() == name.size() && strncasecmp(spelling.data(), name.data(), name.size()) == 0) {
        return static_cast<DType>(type);
      }
    }
  }
  return std::nullopt;
}

}  // namespace aicsim
