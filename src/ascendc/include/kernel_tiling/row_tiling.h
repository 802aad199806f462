// The tilings of the softmax and normalisation calls, as kernels see them.
#pragma once

#include <cstdint>

// Each macro lists a tiling's fields, from which both the kernel's struct and the host's class are generated.
// clang-format off
#define AICSIM_SOFTMAX_TILING_FIELDS(F)                                                  \
  F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize)                               \
  F(uint32_t, outMaxM) F(uint32_t, outMaxK) F(uint32_t, outMaxSize)                      \
  F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize)                         \
  F(uint32_t, reduceM) F(uint32_t, reduceK) F(uint32_t, reduceSize)                      \
  F(uint32_t, rangeM) F(uint32_t, tailM) F(uint32_t, tailSplitSize) F(uint32_t, tailReduceSize)

#define AICSIM_RMS_NORM_TILING_FIELDS(F)                                                 \
  F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength)                         \
  F(uint32_t, originalHLength) F(float, reciprocalOfHLength)                             \
  F(uint32_t, mainBshLength) F(uint32_t, mainBsLength) F(uint32_t, mainBsLengthAlign)    \
  F(uint32_t, loopRound) F(uint32_t, inputTailPos) F(uint32_t, tailBshLength) F(uint32_t, tailBsLength)

#define AICSIM_LAYER_NORM_TILING_FIELDS(F) \
  F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength) \
  F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) \
  F(uint32_t, meanTmpTensorPos) F(uint32_t, meanTmpTensorSize) F(uint32_t, varianceTmpTensorPos) \
  F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize) F(uint32_t, oneTmpSize) \
  F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) \
  F(uint32_t, loopRound) F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) \
  F(uint32_t, bshCurLength) F(uint32_t, bsCurLength) F(float, lastDimValueBack)

#define AICSIM_LAYER_NORM_SEPARATE_TILING_FIELDS(F) \
  F(uint32_t, aLength) F(uint32_t, rLength) F(uint32_t, halfAddRepeatTimes) F(uint32_t, rHeadLength) \
  F(float, k2Rec) F(float, k2RRec) F(uint32_t, inputXSize) F(uint32_t, meanVarSize) \
  F(uint32_t, numberOfTmpBuf) F(uint32_t, varianceTmpTensorPos) F(uint32_t, varianceTmpTensorSize) \
  F(uint32_t, tmpBufSize) F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) \
  F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) F(uint32_t, loopRound) \
  F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) \
  F(uint32_t, arCurLength) F(uint32_t, aCurLength) F(float, rValueBack)

#define AICSIM_GROUP_NORM_TILING_FIELDS(F) \
  F(uint32_t, n) F(uint32_t, c) F(uint32_t, hw) F(uint32_t, g) F(uint32_t, d) F(uint32_t, hwAlignSize) \
  F(uint32_t, dhwAlignSize) F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) \
  F(uint32_t, meanTmpTensorPos) F(uint32_t, meanTmpTensorSize) F(uint32_t, varianceTmpTensorPos) \
  F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize) F(uint32_t, oneTmpSize) \
  F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) \
  F(uint32_t, loopRound) F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) \
  F(uint32_t, bshCurLength) F(uint32_t, bsCurLength) F(float, factor) F(bool, smallShape)

#define AICSIM_BATCH_NORM_TILING_FIELDS(F) \
  F(uint32_t, originalBLength) F(uint32_t, meanVarSize) F(uint32_t, meanTmpTensorPos) \
  F(uint32_t, varianceTmpTensorPos) F(uint32_t, tmpBufSize) F(uint32_t, oneTmpSize) \
  F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) \
  F(uint32_t, loopRound) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) F(uint32_t, bshCurLength) \
  F(uint32_t, shCurLength) F(float, firstDimValueBack) F(uint32_t, castHalfRepStride) \
  F(uint32_t, shCurLengthBlockNum) F(uint32_t, castHalfOutRepStride)

#define AICSIM_LAYER_NORM_GRAD_TILING_FIELDS(F) \
  F(uint32_t, stackBufferSize) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) \
  F(uint32_t, originalHLength) F(uint32_t, oneCalSize) F(uint32_t, nohCalSize) F(uint32_t, loopNum) \
  F(uint32_t, tailSize) F(uint32_t, nohTailSize) F(uint32_t, tmpTensorBSHPos) \
  F(uint32_t, tmpTensorBSHSize) F(uint32_t, pdVarTensorPos) F(uint32_t, pdVarTensorSize) \
  F(uint32_t, pdMeanTensorPos) F(uint32_t, pdMeanTensorSize) F(uint32_t, x1TensorPos) \
  F(uint32_t, x1TensorSize) F(uint32_t, x2TensorPos) F(uint32_t, x2TensorSize) F(uint32_t, x3TensorPos) \
  F(uint32_t, x3TensorSize) F(uint32_t, tmpTensorPos) F(uint32_t, tmpTensorSize) \
  F(uint32_t, tmpTensor1Pos) F(uint32_t, tmpTensor1Size) F(uint32_t, tmpTensor2Pos) \
  F(uint32_t, tmpTensor2Size) F(uint32_t, lastDimValueBack) F(uint32_t, lastDimValueBackMulTwo)

#define AICSIM_LAYER_NORM_GRAD_BETA_TILING_FIELDS(F) \
  F(uint32_t, stackBufferSize) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) \
  F(uint32_t, originalHLength) F(uint32_t, bshLength) F(uint32_t, bsLength) F(uint32_t, oneCalSize) \
  F(uint32_t, numberOfTmpBuf) F(uint32_t, loopRound) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, bsTailSize) F(uint32_t, bshCurLength) F(uint32_t, bsCurLength) \
  F(uint32_t, gammaTempTensorPos) F(uint32_t, betaTempTensorPos) F(uint32_t, inputDyTmpTensorPos) \
  F(uint32_t, resForGammaTmpTensorPos) F(uint32_t, reserved)

#define AICSIM_ROW_TILINGS(X) \
  X(SoftMaxTiling, AICSIM_SOFTMAX_TILING_FIELDS) \
  X(LogSoftMaxTiling, AICSIM_SOFTMAX_TILING_FIELDS) \
  X(RmsNormTiling, AICSIM_RMS_NORM_TILING_FIELDS) \
  X(LayerNormTiling, AICSIM_LAYER_NORM_TILING_FIELDS) \
  X(LayerNormSeparateTiling, AICSIM_LAYER_NORM_SEPARATE_TILING_FIELDS) \
  X(DeepNormTiling, AICSIM_LAYER_NORM_TILING_FIELDS) \
  X(GroupNormTiling, AICSIM_GROUP_NORM_TILING_FIELDS) \
  X(BatchNormTiling, AICSIM_BATCH_NORM_TILING_FIELDS) \
  X(LayerNormGradTiling, AICSIM_LAYER_NORM_GRAD_TILING_FIELDS) \
  X(LayerNormGradBetaTiling, AICSIM_LAYER_NORM_GRAD_BETA_TILING_FIELDS)
// clang-format on

#define AICSIM_FIELD(type, name) type name = 0;
#define AICSIM_KERNEL_TILING(Name, FIELDS) \
  namespace AscendC::tiling {              \
  struct Name {                            \
    FIELDS(AICSIM_FIELD)                   \
  };                                       \
  }                                        \
  using AscendC::tiling::Name;
AICSIM_ROW_TILINGS(AICSIM_KERNEL_TILING)  // NOLINT(misc-unused-using-decls,modernize-use-bool-literals)
#undef AICSIM_KERNEL_TILING
#undef AICSIM_FIELD
