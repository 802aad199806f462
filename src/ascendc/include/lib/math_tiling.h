// The host's functions that say how much scratch the maths and activation calls need.
#pragma once

#include "aicsim/highlevel/math_configs.h"
#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

namespace aicsim::api::library {

// Describes the call whose scratch is asked for. `row` names its entry in the API tables, configs/apis.
struct SizeQuestion {
  const char* row;
  uint32_t type_size;
  uint32_t tensors = 0b001;  // Bit i is set if source i is a tensor, and not a scalar.
  bool is_integer = false;
  bool may_be_precise = false;
};

void tmp_sizes(const char* function, const SizeQuestion& question, const ge::Shape& shape, uint32_t& most,
               uint32_t& least);
void tmp_factors(const char* function, const SizeQuestion& question, uint32_t& live_nodes, uint32_t& extra);

}  // namespace aicsim::api::library

namespace AscendC {

// In each of these macros, the variable arguments initialise a SizeQuestion.
#define AICSIM_TMP_SIZES(Function, ...)                                                        \
  inline void Function(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, \
                       uint32_t& maxValue, uint32_t& minValue) {                               \
    aicsim::api::library::tmp_sizes(__func__, {__VA_ARGS__}, srcShape, maxValue, minValue);    \
  }
#define AICSIM_TMP_FACTORS(Name, ...)                                                       \
  inline void Get##Name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount, \
                                             uint32_t& extraBuf) {                          \
    aicsim::api::library::tmp_factors(__func__, {__VA_ARGS__}, maxLiveNodeCount, extraBuf); \
  }
#define AICSIM_TMP_BOTH(Name, ...) \
  AICSIM_TMP_SIZES(Get##Name##MaxMinTmpSize, __VA_ARGS__) AICSIM_TMP_FACTORS(Name, __VA_ARGS__)
#define AICSIM_TMP_UNARY(Name) AICSIM_TMP_BOTH(Name, #Name, typeSize)

// These are the forms whose first parameter is a config or the platform.
#define AICSIM_TMP_AFTER(Name, First, ...)                                                               \
  inline void Get##Name##MaxMinTmpSize([[maybe_unused]] const First& first, const TensorShape& srcShape, \
                                       uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,    \
                                       uint32_t& minValue) {                                             \
    aicsim::api::library::tmp_sizes(__func__, {__VA_ARGS__}, srcShape, maxValue, minValue);              \
  }                                                                                                      \
  inline void Get##Name##TmpBufferFactorSize([[maybe_unused]] const First& first, uint32_t typeSize,     \
                                             uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {           \
    aicsim::api::library::tmp_factors(__func__, {__VA_ARGS__}, maxLiveNodeCount, extraBuf);              \
  }

#define AICSIM_TMP_ON_PLATFORM(Name, tensors) \
  AICSIM_TMP_AFTER(Name, platform_ascendc::PlatformAscendC, #Name, typeSize, tensors)

AICSIM_PLAIN_MATH_CALLS(AICSIM_TMP_UNARY)
AICSIM_TMP_UNARY(Erf)
AICSIM_TMP_UNARY(Sin)
AICSIM_TMP_UNARY(Cos)
AICSIM_TMP_UNARY(Atan)
AICSIM_TMP_UNARY(Tanh)
AICSIM_TMP_AFTER(Sin, SinConfig, first.algo == SinAlgo{} ? "Sin" : "Sin.RADIAN_REDUCTION", typeSize)
AICSIM_TMP_AFTER(Cos, CosConfig, first.algo == CosAlgo{} ? "Cos" : "Cos.RADIAN_REDUCTION", typeSize)
AICSIM_TMP_ON_PLATFORM(Round, 0b001)
AICSIM_TMP_ON_PLATFORM(Rint, 0b001)
AICSIM_TMP_ON_PLATFORM(SinCos, 0b001)
AICSIM_TMP_ON_PLATFORM(IsNan, 0b001)
AICSIM_TMP_ON_PLATFORM(IsInf, 0b001)
AICSIM_TMP_ON_PLATFORM(BitwiseNot, 0b001)
AICSIM_TMP_ON_PLATFORM(LogicalNot, 0b001)
AICSIM_TMP_ON_PLATFORM(LogicalAnds, 0b001)
AICSIM_TMP_ON_PLATFORM(LogicalOrs, 0b001)
AICSIM_TMP_ON_PLATFORM(BitwiseAnd, 0b011)
AICSIM_TMP_ON_PLATFORM(BitwiseOr, 0b011)
AICSIM_TMP_ON_PLATFORM(BitwiseXor, 0b011)
AICSIM_TMP_ON_PLATFORM(LogicalAnd, 0b011)
AICSIM_TMP_ON_PLATFORM(LogicalOr, 0b011)
AICSIM_TMP_ON_PLATFORM(LogicalXor, 0b011)
AICSIM_TMP_ON_PLATFORM(Fma, 0b111)
AICSIM_TMP_ON_PLATFORM(Where, 0b110)
AICSIM_TMP_BOTH(Hypot, "Hypot", typeSize, 0b011)
AICSIM_TMP_BOTH(Clamp, "ClampMax", typeSize)
AICSIM_TMP_BOTH(Fmod, "Fmod", typeSize, 0b011)
AICSIM_TMP_BOTH(Xor, "Xor", typeSize, 0b011, true)
AICSIM_TMP_BOTH(Axpy, "Axpy.composite", typeSize, 0b101)
AICSIM_TMP_BOTH(GeGLU, "GeGLU", typeSize, 0b011)
AICSIM_TMP_SIZES(GetReGluMaxMinTmpSize, "ReGlu", typeSize, 0b011)
AICSIM_TMP_SIZES(GetSigmoidMaxMinTmpSize, "Sigmoid", typeSize)
AICSIM_TMP_SIZES(GetSiluTmpSize, "Silu", typeSize)
AICSIM_TMP_SIZES(GetSwishTmpSize, "Swish", typeSize)
AICSIM_TMP_FACTORS(SwiGLU, "SwiGLU", typeSize, 0b011)
AICSIM_TMP_FACTORS(Exp, "Exp.series", typeSize)

#undef AICSIM_TMP_ON_PLATFORM
#undef AICSIM_TMP_AFTER
#undef AICSIM_TMP_UNARY
#undef AICSIM_TMP_BOTH
#undef AICSIM_TMP_FACTORS
#undef AICSIM_TMP_SIZES

void GetCumSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isLastAxis,
                            bool isReuseSource, uint32_t& maxValue, uint32_t& minValue);

inline bool GetExpMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                uint32_t& maxValue, uint32_t& minValue) {
  aicsim::api::library::tmp_sizes(__func__, {"Exp.series", typeSize}, srcShape, maxValue, minValue);
  return true;
}

inline void GetSwiGLUMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                   uint32_t& minValue, bool /*isReuseSource*/) {
  aicsim::api::library::tmp_sizes(__func__, {"SwiGLU", typeSize, 0b011}, srcShape, maxValue, minValue);
}

// These serve Gelu, FasterGelu and FasterGeluV2, so they answer for FasterGeluV2, which needs most.
inline void GetGeluMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                 uint32_t& minValue) {
  aicsim::api::library::tmp_sizes(__func__, {"FasterGeluV2", typeSize, 0b001, false, true}, srcShape,
                                  maxValue, minValue);
}
inline uint32_t GetGeluMaxTmpSize(const TensorShape& srcShape, uint32_t typeSize) {
  uint32_t most = 0;
  uint32_t least = 0;
  GetGeluMaxMinTmpSize(srcShape, typeSize, most, least);
  return most;
}
inline uint32_t GetGeluMinTmpSize(const TensorShape& srcShape, uint32_t typeSize) {
  uint32_t most = 0;
  uint32_t least = 0;
  GetGeluMaxMinTmpSize(srcShape, typeSize, most, least);
  return least;
}

// A shape of one element means a scalar, which Power must first spread into a temporary.
inline void GetPowerMaxMinTmpSize(const TensorShape& srcShape1, const TensorShape& srcShape2, bool typeIsInt,
                                  uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,
                                  uint32_t& minValue) {
  const bool base_is_scalar = srcShape1.GetShapeSize() < srcShape2.GetShapeSize();
  const uint32_t tensors = base_is_scalar ? 0b10 : srcShape2.GetShapeSize() > 1 ? 0b11 : 0b01;
  aicsim::api::library::tmp_sizes(__func__, {"Power", typeSize, tensors, typeIsInt},
                                  base_is_scalar ? srcShape2 : srcShape1, maxValue, minValue);
}
inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt,
                                        uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
  const uint32_t tensors = !baseIsTensor ? 0b10 : expIsTensor ? 0b11 : 0b01;
  aicsim::api::library::tmp_factors(__func__, {"Power", typeSize, tensors, typeIsInt}, maxLiveNodeCount,
                                    extraBuf);
}

}  // namespace AscendC
