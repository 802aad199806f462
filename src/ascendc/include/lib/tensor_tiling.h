// The host's size and tiling functions for the calls that quantise, reduce, sort, filter and transpose.
#pragma once

#include "aicsim/highlevel/tensor_configs.h"
#include "graph/tensor.h"
#include "kernel_tiling/tensor_tiling.h"
#include "lib/row_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TopkTiling)
AICSIM_TOPK_TILING_FIELDS(TILING_DATA_FIELD_DEF)
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(ConfusionTransposeTiling)
AICSIM_TRANSPOSE_TILING_FIELDS(TILING_DATA_FIELD_DEF)
END_TILING_DATA_DEF;

}  // namespace optiling

namespace aicsim::api::tensor_ops {

using AnyTopkTiling = AnyTiling<AscendC::tiling::TopkTiling, optiling::TopkTiling>;
using AnyTransposeTiling =
    AnyTiling<AscendC::tiling::ConfusionTransposeTiling, optiling::ConfusionTransposeTiling>;

// The bytes of scratch that let a call take its data in one piece, and the fewest that it can work with.
struct SizeRange {
  uint32_t most = 0;
  uint32_t least = 0;

  void report(uint32_t& max_value, uint32_t& min_value) const {
    max_value = most;
    min_value = least;
  }
};

// `function` is the name that the program called, for error messages.
SizeRange scaling_sizes(const char* function, const ge::Shape& shape);
void scaling_factors(int64_t element_bits, uint32_t& live_nodes, uint32_t& extra);
SizeRange selection_sizes(const char* function, const ge::Shape& shape);
SizeRange axis_sizes(const char* function, const ge::Shape& shape, ge::DataType type,
                     AscendC::ReducePattern pattern, bool may_spoil_source, bool multiplies);
SizeRange transpose_sizes(const char* function, const ge::Shape& shape, uint32_t type_size, uint32_t scene);
void transpose_tiling(const char* function, const ge::Shape& shape, uint32_t type_size, uint32_t scene,
                      AnyTransposeTiling tiling);

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

using TensorDataType = ge::DataType;

#define AICSIM_SCALING_SIZES(Name)                                                         \
  inline void Get##Name##MaxMinTmpSize(const TensorShape& srcShape, uint32_t /*typeSize*/, \
                                       uint32_t& maxValue, uint32_t& minValue) {           \
    aicsim::api::tensor_ops::scaling_sizes(__func__, srcShape).report(maxValue, minValue); \
  }
#define AICSIM_QUANTIZE_SIZES(Name)                                                            \
  AICSIM_SCALING_SIZES(Name)                                                                   \
  inline void Get##Name##TmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf) { \
    aicsim::api::tensor_ops::scaling_factors(16, maxLiveNodeCount, extraBuf);                  \
  }
#define AICSIM_DEQUANTIZE_SIZES(Name)                                                        \
  AICSIM_SCALING_SIZES(Name)                                                                 \
  inline void Get##Name##TmpBufferFactorSize(const TensorShape&, uint32_t& maxLiveNodeCount, \
                                             uint32_t& extraBuf) {                           \
    aicsim::api::tensor_ops::scaling_factors(32, maxLiveNodeCount, extraBuf);                \
  }
#define AICSIM_ANTI_QUANTIZE_SIZES(Name)                                                      \
  inline void Get##Name##MaxMinTmpSize(const TensorShape& srcShape, const TensorShape&, bool, \
                                       TensorDataType, TensorDataType, uint32_t& maxValue,    \
                                       uint32_t& minValue) {                                  \
    aicsim::api::tensor_ops::scaling_sizes(__func__, srcShape).report(maxValue, minValue);    \
  }
AICSIM_QUANTIZE_SIZES(AscendQuant)
AICSIM_QUANTIZE_SIZES(Quantize)
AICSIM_DEQUANTIZE_SIZES(AscendDequant)
AICSIM_DEQUANTIZE_SIZES(Dequantize)
AICSIM_ANTI_QUANTIZE_SIZES(AscendAntiQuant)
AICSIM_ANTI_QUANTIZE_SIZES(AntiQuantize)
#undef AICSIM_SCALING_SIZES
#undef AICSIM_QUANTIZE_SIZES
#undef AICSIM_DEQUANTIZE_SIZES
#undef AICSIM_ANTI_QUANTIZE_SIZES

uint32_t GetAscendAntiQuantMaxTmpSize(const TensorShape& srcShape, const TensorShape& scaleShape,
                                      bool isTranspose, TensorDataType inputDataType,
                                      TensorDataType outputDataType);
uint32_t GetAscendAntiQuantMinTmpSize(const TensorShape& srcShape, const TensorShape& scaleShape,
                                      bool isTranspose, TensorDataType inputDataType,
                                      TensorDataType outputDataType);
void GetAscendAntiQuantTmpBufferFactorSize(const TensorShape& srcShape, const TensorShape& scaleShape,
                                           bool isTranspose, TensorDataType inputDataType,
                                           TensorDataType outputDataType, uint32_t& maxLiveNodeCount,
                                           uint32_t& extraBuf);
void GetAntiQuantizeTmpBufferFactorSize(const TensorShape& srcShape, const TensorShape& scaleShape,
                                        TensorDataType inputDataType, TensorDataType outputDataType,
                                        uint32_t& maxLiveNodeCount, uint32_t& extraBuf);

void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, uint32_t& maxSize,
                         uint32_t& minSize);
void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool isReuseSource,
                          uint32_t& maxSize, uint32_t& minSize);
void GetMeanTmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer);
void GetReduceXorSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t& maxValue, uint32_t& minValue);

#define AICSIM_AXIS_SIZES(Name, multiplies)                                                               \
  inline void Get##Name##MaxMinTmpSize(const TensorShape& srcShape, TensorDataType dataType,              \
                                       ReducePattern pattern, bool /*isSrcInnerPad*/, bool isReuseSource, \
                                       uint32_t& maxValue, uint32_t& minValue) {                          \
    aicsim::api::tensor_ops::axis_sizes(__func__, srcShape, dataType, pattern, isReuseSource, multiplies) \
        .report(maxValue, minValue);                                                                      \
  }
AICSIM_AXIS_SIZES(ReduceSum, false)
AICSIM_AXIS_SIZES(ReduceMean, false)
AICSIM_AXIS_SIZES(ReduceProd, true)
AICSIM_AXIS_SIZES(ReduceMax, false)
AICSIM_AXIS_SIZES(ReduceMin, false)
AICSIM_AXIS_SIZES(ReduceAny, false)
AICSIM_AXIS_SIZES(ReduceAll, false)
#undef AICSIM_AXIS_SIZES

uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, uint32_t elemCount,
                          uint32_t dataTypeSize);
uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, uint32_t elemCount,
                        uint32_t dataTypeSize);
void GetSortMaxMinTmpSize(const TensorShape& srcShape, TensorDataType valueType, TensorDataType indexType,
                          bool isReuseSource, const SortConfig& config, uint32_t& maxValue,
                          uint32_t& minValue);

// These return false for a shape that TopK does not take.
bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, int32_t inner,
                          int32_t outter, bool isReuseSource, bool isInitIndex, TopKMode mode, bool isLargest,
                          uint32_t dataTypeSize, uint32_t& maxValue, uint32_t& minValue);
bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex,
                          TopKMode mode, bool isLargest, TensorDataType dataType, const TopKConfig& config,
                          uint32_t& maxValue, uint32_t& minValue);
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter,
                    int32_t k, uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                    aicsim::api::tensor_ops::AnyTopkTiling topKTiling);

void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue);
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) {
  GetArangeMaxMinTmpSize(maxValue, minValue);
}

void GetDropOutMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                             uint32_t& maxValue, uint32_t& minValue);
uint32_t GetDropOutMaxTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource);
uint32_t GetDropOutMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource);

// These go by the mask's shape, since the mask has at least as many elements as the source.
#define AICSIM_SELECT_SIZES(Name)                                                                        \
  inline uint32_t Get##Name##MaxTmpSize(const TensorShape&, const TensorShape&, uint32_t,                \
                                        const TensorShape& maskShape, uint32_t, bool) {                  \
    return aicsim::api::tensor_ops::selection_sizes(__func__, maskShape).most;                           \
  }                                                                                                      \
  inline uint32_t Get##Name##MinTmpSize(const TensorShape&, const TensorShape&, uint32_t,                \
                                        const TensorShape& maskShape, uint32_t, bool) {                  \
    return aicsim::api::tensor_ops::selection_sizes(__func__, maskShape).least;                          \
  }                                                                                                      \
  inline void Get##Name##MaxMinTmpSize(const TensorShape&, const TensorShape&, uint32_t,                 \
                                       const TensorShape& maskShape, uint32_t, bool, uint32_t& maxValue, \
                                       uint32_t& minValue) {                                             \
    aicsim::api::tensor_ops::selection_sizes(__func__, maskShape).report(maxValue, minValue);            \
  }
AICSIM_SELECT_SIZES(Select)
AICSIM_SELECT_SIZES(SelectWithBytesMask)
#undef AICSIM_SELECT_SIZES

#define AICSIM_TRANSPOSE_SIZES(Name)                                                                       \
  inline void Get##Name##MaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize,                     \
                                       uint32_t transposeTypeIn, uint32_t& maxValue, uint32_t& minValue) { \
    aicsim::api::tensor_ops::transpose_sizes(__func__, srcShape, typeSize, transposeTypeIn)                \
        .report(maxValue, minValue);                                                                       \
  }                                                                                                        \
  inline void Get##Name##TilingInfo(const TensorShape& srcShape, uint32_t /*stackBufferSize*/,             \
                                    uint32_t typeSize, uint32_t transposeTypeIn,                           \
                                    aicsim::api::tensor_ops::AnyTransposeTiling tiling) {                  \
    aicsim::api::tensor_ops::transpose_tiling(__func__, srcShape, typeSize, transposeTypeIn, tiling);      \
  }
AICSIM_TRANSPOSE_SIZES(Transpose)
AICSIM_TRANSPOSE_SIZES(ConfusionTranspose)
#undef AICSIM_TRANSPOSE_SIZES
void GetConfusionTransposeOnlyTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize,
                                         uint32_t typeSize,
                                         aicsim::api::tensor_ops::AnyTransposeTiling tiling);

// Returns false if TransData does not convert between the config's formats.
bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const TensorShape& srcShape,
                               const TensorShape& dstShape, TensorDataType dataType,
                               const TransDataConfig& config, uint32_t& maxValue, uint32_t& minValue);

}  // namespace AscendC
