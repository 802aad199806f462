// The host's size and tiling functions for the softmax and normalisation calls.
#pragma once

#include "graph/tensor.h"
#include "kernel_tiling/row_tiling.h"
#include "register/tilingdata_base.h"

namespace aicsim::api {

// Refers to a tiling in either of its forms: the kernel's plain struct, or the host's class with getters and
// setters. The two have the same bytes.
template <class Plain, class Host>
class AnyTiling {
 public:
  AnyTiling(Plain& tiling) : bytes_(&tiling) {}
  AnyTiling(Host& tiling) : bytes_(&tiling) { static_assert(sizeof(Host) == sizeof(Plain)); }

  void set(const Plain& tiling) const { std::memcpy(bytes_, &tiling, sizeof(Plain)); }
  [[nodiscard]] Plain get() const {
    Plain tiling;
    std::memcpy(static_cast<void*>(&tiling), bytes_, sizeof(Plain));
    return tiling;
  }

 private:
  void* bytes_;
};

}  // namespace aicsim::api

#define AICSIM_HOST_TILING(Name, FIELDS)                                         \
  namespace optiling {                                                           \
  BEGIN_TILING_DATA_DEF(Name) FIELDS(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF; \
  }                                                                              \
  namespace aicsim::api {                                                        \
  using Any##Name = AnyTiling<::Name, optiling::Name>;                           \
  }
AICSIM_ROW_TILINGS(AICSIM_HOST_TILING)
#undef AICSIM_HOST_TILING

namespace AscendC {

uint32_t GetSoftMaxMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
uint32_t GetSoftMaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
void SoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                       aicsim::api::AnySoftMaxTiling softmaxTiling);
bool IsBasicBlockInSoftMax(aicsim::api::AnySoftMaxTiling softmaxTiling, uint32_t dataTypeSize = 2);

uint32_t GetLogSoftMaxMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
uint32_t GetLogSoftMaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
void LogSoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                          aicsim::api::AnyLogSoftMaxTiling softmaxTiling);

uint32_t GetSoftMaxGradMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isFront,
                                  bool isReuseSource);
uint32_t GetSoftMaxGradMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isFront,
                                  bool isReuseSource);
void SoftMaxGradTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                           aicsim::api::AnySoftMaxTiling softmaxGradTiling, bool isFront = false);

uint32_t GetSoftMaxFlashV2MaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1,
                                     uint32_t dataTypeSize2, bool isUpdate, bool isBasicBlock = false,
                                     bool isFlashOutputBrc = false);
uint32_t GetSoftMaxFlashV2MinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1,
                                     uint32_t dataTypeSize2, bool isUpdate, bool isBasicBlock = false,
                                     bool isFlashOutputBrc = false);
void SoftMaxFlashV2TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, aicsim::api::AnySoftMaxTiling softmaxFlashTiling,
                              bool isUpdate, bool isBasicBlock = false, bool isFlashOutputBrc = false);

uint32_t GetSoftMaxFlashMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isUpdate,
                                   bool isReuseSource);
uint32_t GetSoftMaxFlashMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isUpdate,
                                   bool isReuseSource);
void SoftMaxFlashTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                            aicsim::api::AnySoftMaxTiling softmaxFlashTiling, bool isUpdate = false);

void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1,
                                    uint32_t dataTypeSize2, uint32_t& maxValue, uint32_t& minValue,
                                    bool isUpdate, bool isBasicBlock = false);
void SoftMaxFlashV3TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, aicsim::api::AnySoftMaxTiling softmaxFlashV3Tiling,
                              bool isUpdate, bool isBasicBlock = false);

bool GetRmsNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                             uint32_t& minValue, bool isBasicBlock = false);
bool GetRmsNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                          uint32_t stackBufferByteSize, uint32_t typeSize,
                          aicsim::api::AnyRmsNormTiling rmsNormTiling, bool isBasicBlock = false);

void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                               uint32_t& maxValue, uint32_t& minValue);
void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                               bool isComputeRstd, bool isOnlyOutput, uint32_t& maxValue, uint32_t& minValue);
void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, aicsim::api::AnyLayerNormTiling layerNormTiling);
void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, bool isComputeRstd,
                              aicsim::api::AnyLayerNormSeparateTiling layerNormTiling);
// Earlier releases of Ascend C spell the name this way.
inline void GetLayerNormNDTillingInfo(const TensorShape& srcShape, uint32_t stackBufferSize,
                                      uint32_t typeSize, bool isReuseSource,
                                      optiling::LayerNormTiling& tilling) {
  GetLayerNormNDTilingInfo(srcShape, stackBufferSize, typeSize, isReuseSource, tilling);
}

void GetLayerNormGradMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                   uint32_t& maxValue, uint32_t& minValue);
void GetLayerNormGradNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                  bool isReuseSource, aicsim::api::AnyLayerNormGradTiling gradTiling);

void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                       uint32_t& maxValue, uint32_t& minValue);
void GetLayerNormGradBetaNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize,
                                      uint32_t typeSize, bool isReuseSource,
                                      aicsim::api::AnyLayerNormGradBetaTiling gradTiling);

bool GetDeepNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                              bool isBasicBlock, uint32_t& maxValue, uint32_t& minValue);
bool GetDeepNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                           uint32_t stackBufferSize, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                           aicsim::api::AnyDeepNormTiling deepNormTiling);

bool GetBatchNormMaxMinTmpSize(const TensorShape& srcShape, const TensorShape& originSrcShape,
                               uint32_t typeSize, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue,
                               bool isBasicBlock = false);
bool GetBatchNormNDTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                              uint32_t stackBufferByteSize, uint32_t typeSize, bool isReuseSource,
                              aicsim::api::AnyBatchNormTiling batchNormTiling, bool isBasicBlock = false);

void GetGroupNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                               uint32_t groupNum, uint32_t& maxValue, uint32_t& minValue);
void GetGroupNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, uint32_t groupNum,
                              aicsim::api::AnyGroupNormTiling groupNormTiling);

void GetNormalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT,
                               bool isReuseSource, bool isComputeRstd, bool isOnlyOutput, uint32_t& maxValue,
                               uint32_t& minValue);
void GetWelfordUpdateMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeT, uint32_t typeSizeU,
                                   bool isReuseSource, bool isInplace, uint32_t& maxValue,
                                   uint32_t& minValue);
void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                     uint32_t& maxValue, uint32_t& minValue);

}  // namespace AscendC
