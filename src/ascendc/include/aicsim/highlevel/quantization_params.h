// The policies, settings and shapes of the high-level quantisation calls.
#pragma once

#include "aicsim/vector/cast.h"

namespace aicsim::api::tensor_ops {

// Says which elements share a scale: all, those of a column, those of a row, or a group. Each call's own
// policy enum has the same numbers.
enum class Sharing : int32_t { Tensor, Channel, Token, Group };

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

// Declares the policy and the shape (`m` rows of `n` elements) of a call and its older form.
#define AICSIM_QUANTIZATION(Name, OlderName)                                                      \
  enum class Name##Policy : int32_t{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP};               \
  struct Name##Params {                                                                           \
    uint32_t m = 0;                                                                               \
    uint32_t n = 0;                                                                               \
    uint32_t groupSize = 0;                                                                       \
  };                                                                                              \
  enum class OlderName##Policy : int32_t{PER_TENSOR, PER_CHANNEL,           PER_TOKEN,            \
                                         PER_GROUP,  PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP}; \
  struct OlderName##Param {                                                                       \
    uint32_t m = 0;                                                                               \
    uint32_t n = 0;                                                                               \
    uint32_t calCount = 0;                                                                        \
    uint32_t groupSize = 0;                                                                       \
  };
AICSIM_QUANTIZATION(Quantize, AscendQuant)
AICSIM_QUANTIZATION(AntiQuantize, AscendAntiQuant)
AICSIM_QUANTIZATION(Dequantize, AscendDeQuant)
#undef AICSIM_QUANTIZATION

// In each config, the elements of a group lie along the axis `kDim`.
struct QuantizeConfig {
  QuantizePolicy policy;
  bool hasOffset;
  RoundMode roundMode = RoundMode::CAST_RINT;
  int32_t kDim = 1;
};

struct AntiQuantizeConfig {
  AntiQuantizePolicy policy;
  bool hasOffset;
  int32_t kDim = 1;
};

struct DequantizeConfig {
  DequantizePolicy policy;
  bool hasOffset = false;
  int32_t kDim = 1;
};

// The vendor's manual defines two different structs with this name, so this one has the members of both.
struct AscendQuantConfig {
  constexpr AscendQuantConfig() = default;
  constexpr AscendQuantConfig(uint32_t elements, uint32_t offsets, uint32_t scales, uint32_t tmp_bytes)
      : calcCount(elements), offsetCount(offsets), scaleCount(scales), workLocalSize(tmp_bytes) {}
  constexpr AscendQuantConfig(bool has_offset, int32_t group_axis = 1, RoundMode mode = RoundMode::CAST_RINT)
      : hasOffset(has_offset), kDim(group_axis), roundMode(mode) {}

  uint32_t calcCount = 0;
  uint32_t offsetCount = 0;
  uint32_t scaleCount = 0;
  uint32_t workLocalSize = 0;
  bool hasOffset = false;
  int32_t kDim = 1;
  RoundMode roundMode = RoundMode::CAST_RINT;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};

struct AscendAntiQuantConfig {
  bool hasOffset;
  bool isTranspose;
  int32_t kDim = 1;
};

struct AscendDeQuantConfig {
  bool hasOffset;
  int32_t kDim = 1;
};

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

// The matrix has `m` rows of `n` elements. Only the first `calCount` of each row are converted.
struct DequantParams {
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t calCount = 0;
};

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

}  // namespace AscendC
