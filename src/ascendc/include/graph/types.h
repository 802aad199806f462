// The graph engine's statuses, element types and formats, which host code uses.
#pragma once

#include <cstdint>

// clang-format off
// Each element type's name, number and width in bits. An operator's kernel gets the same numbers as macros.
#define AICSIM_GE_DATA_TYPES(F)                                                                             \
  F(FLOAT, 0, 32) F(FLOAT16, 1, 16) F(INT8, 2, 8) F(INT32, 3, 32) F(UINT8, 4, 8) F(INT16, 6, 16)            \
  F(UINT16, 7, 16) F(UINT32, 8, 32) F(INT64, 9, 64) F(UINT64, 10, 64) F(DOUBLE, 11, 64) F(BOOL, 12, 8)      \
  F(STRING, 13, 0) F(DUAL_SUB_INT8, 14, 8) F(DUAL_SUB_UINT8, 15, 8) F(COMPLEX64, 16, 64)                    \
  F(COMPLEX128, 17, 128) F(QINT8, 18, 8) F(QINT16, 19, 16) F(QINT32, 20, 32) F(QUINT8, 21, 8)               \
  F(QUINT16, 22, 16) F(RESOURCE, 23, 64) F(STRING_REF, 24, 0) F(DUAL, 25, 40) F(VARIANT, 26, 64)            \
  F(BF16, 27, 16) F(UNDEFINED, 28, 0) F(INT4, 29, 4) F(UINT1, 30, 1) F(INT2, 31, 2) F(UINT2, 32, 2)         \
  F(COMPLEX32, 33, 32) F(HIFLOAT8, 34, 8) F(FLOAT8_E5M2, 35, 8) F(FLOAT8_E4M3FN, 36, 8)                     \
  F(FLOAT8_E8M0, 37, 8) F(FLOAT6_E3M2, 38, 6) F(FLOAT6_E2M3, 39, 6) F(FLOAT4_E2M1, 40, 4)                   \
  F(FLOAT4_E1M2, 41, 4)

// The tensor formats, which are numbered from 0 in this order.
#define AICSIM_GE_FORMATS(F)                                                                                \
  F(NCHW) F(NHWC) F(ND) F(NC1HWC0) F(FRACTAL_Z) F(NC1C0HWPAD) F(NHWC1C0) F(FSR_NCHW) F(FRACTAL_DECONV)      \
  F(C1HWNC0) F(FRACTAL_DECONV_TRANSPOSE) F(FRACTAL_DECONV_SP_STRIDE_TRANS) F(NC1HWC0_C04) F(FRACTAL_Z_C04)  \
  F(CHWN) F(FRACTAL_DECONV_SP_STRIDE8_TRANS) F(HWCN) F(NC1KHKWHWC0) F(BN_WEIGHT) F(FILTER_HWCK)             \
  F(HASHTABLE_LOOKUP_LOOKUPS) F(HASHTABLE_LOOKUP_KEYS) F(HASHTABLE_LOOKUP_VALUE) F(HASHTABLE_LOOKUP_OUTPUT) \
  F(HASHTABLE_LOOKUP_HITS) F(C1HWNCoC0) F(MD) F(NDHWC) F(FRACTAL_ZZ) F(FRACTAL_NZ) F(NCDHW) F(DHWCN)        \
  F(NDC1HWC0) F(FRACTAL_Z_3D) F(CN) F(NC) F(DHWNC) F(FRACTAL_Z_3D_TRANSPOSE) F(FRACTAL_ZN_LSTM)             \
  F(FRACTAL_Z_G) F(RESERVED) F(ALL) F(NULL) F(ND_RNN_BIAS) F(FRACTAL_ZN_RNN) F(NYUV) F(NYUV_A) F(NCL)       \
  F(FRACTAL_Z_WINO) F(C1HWC0) F(FRACTAL_NZ_C0_16) F(FRACTAL_NZ_C0_32) F(FRACTAL_NZ_C0_2) F(FRACTAL_NZ_C0_4) \
  F(FRACTAL_NZ_C0_8)
// clang-format on

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
inline constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
// Operators only compare these three with other statuses, so their numbers are aicsim's own.
inline constexpr graphStatus GRAPH_NOT_CHANGED = GRAPH_PARAM_INVALID + 100;
inline constexpr graphStatus GRAPH_NULL_PTR = GRAPH_PARAM_INVALID + 101;
inline constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = GRAPH_PARAM_INVALID + 102;

// An operator's kernel may include host headers through the header of its tiling data. There the enumerators'
// names are macros, so these two enums go without them, and no header may write `ge::DT_FLOAT`.
#ifdef DT_FLOAT
enum DataType : int {};
enum Format : int {};
#else
enum DataType : int {
#define AICSIM_ENUMERATOR(name, number, bits) DT_##name = (number),
  AICSIM_GE_DATA_TYPES(AICSIM_ENUMERATOR)
#undef AICSIM_ENUMERATOR
      DT_MAX
};

enum Format : int {
#define AICSIM_ENUMERATOR(name) FORMAT_##name,
  AICSIM_GE_FORMATS(AICSIM_ENUMERATOR)
#undef AICSIM_ENUMERATOR
      FORMAT_END,
  FORMAT_MAX = 0xFF
};
#endif

// What a tensor has until it is given something else.
inline constexpr auto kUnsetDataType = static_cast<DataType>(DT_UNDEFINED);
inline constexpr auto kUnsetFormat = static_cast<Format>(FORMAT_ND);

inline constexpr int64_t UNKNOWN_DIM = -1;
inline constexpr int64_t UNKNOWN_DIM_NUM = -2;

}  // namespace ge
