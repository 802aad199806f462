// The tilings of TopK, Transpose, Pad and UnPad, as kernels see them.
#pragma once

#include <cstdint>

// Each macro lists a tiling's fields, from which both the kernel's struct and the host's class are generated.
// clang-format off
#define AICSIM_TOPK_TILING_FIELDS(F)                                                                        \
  F(int32_t, tmpLocalSize) F(int32_t, allDataSize) F(int32_t, innerDataSize)                                \
  F(uint32_t, sortRepeat) F(int32_t, mrgSortRepeat) F(int32_t, kAlignFourBytes) F(int32_t, kAlignTwoBytes)  \
  F(int32_t, maskOffset) F(int32_t, maskVreducev2FourBytes) F(int32_t, maskVreducev2TwoBytes)               \
  F(int32_t, mrgSortSrc1offset) F(int32_t, mrgSortSrc2offset) F(int32_t, mrgSortSrc3offset)                 \
  F(int32_t, mrgSortTwoQueueSrc1Offset) F(int32_t, mrgFourQueueTailPara1) F(int32_t, mrgFourQueueTailPara2) \
  F(int32_t, srcIndexOffset) F(uint32_t, copyUbToUbBlockCount)                                              \
  F(int32_t, topkMrgSrc1MaskSizeOffset) F(int32_t, topkNSmallSrcIndexOffset)                                \
  F(uint32_t, vreduceValMask0) F(uint32_t, vreduceValMask1)                                                 \
  F(uint32_t, vreduceIdxMask0) F(uint32_t, vreduceIdxMask1)                                                 \
  F(uint16_t, vreducehalfValMask0) F(uint16_t, vreducehalfValMask1) F(uint16_t, vreducehalfValMask2)        \
  F(uint16_t, vreducehalfValMask3) F(uint16_t, vreducehalfValMask4) F(uint16_t, vreducehalfValMask5)        \
  F(uint16_t, vreducehalfValMask6) F(uint16_t, vreducehalfValMask7)
// Some kernels fill in PadTiling and UnPadTiling themselves. Pad and UnPad read only the shape and
// tmpBuffer2Offset, which is half the number of elements that their temporaries may take.
#define AICSIM_PAD_TILING_FIELDS(F)                                                                         \
  F(uint32_t, srcHeight) F(uint32_t, srcWidth) F(uint32_t, srcOriWidth)                                     \
  F(uint32_t, widthWithoutLastBlock) F(uint32_t, blocksPerRow) F(uint32_t, heightTiling)                    \
  F(uint32_t, heightFractal) F(uint32_t, heightFractalTail) F(uint32_t, mainLoopOffset)                     \
  F(uint32_t, tailBlockOffset) F(uint32_t, tmpBuffer1BlockNum) F(uint32_t, tmpBuffer1RowNum)                \
  F(uint32_t, tmpBuffer2Offset) F(uint32_t, widthTiling) F(uint32_t, widthFractal)                          \
  F(uint32_t, widthFractalTail) F(uint32_t, widthFractalTailAlingned) F(uint32_t, brcbTiling)               \
  F(uint32_t, brcbFractal) F(uint32_t, brcbFractalTail) F(uint32_t, maxRepeatTimes)                         \
  F(uint32_t, brcbTilingRepeatTimes) F(uint32_t, brcbTilingRepeatTimesTail)                                 \
  F(uint32_t, brcbFractalTailRepeatTimes) F(uint32_t, brcbFractalTailRepeatTimesTail)

#define AICSIM_UNPAD_TILING_FIELDS(F)                                                                       \
  F(uint32_t, srcHeight) F(uint32_t, srcWidth) F(uint32_t, tmpBuffer1BlockNum)                              \
  F(uint32_t, tmpBuffer1RowNum) F(uint32_t, tmpBuffer2Offset) F(uint32_t, widthTiling)                      \
  F(uint32_t, widthFractal) F(uint32_t, widthFractalTail)
// The vendor's manual does not explain these fields. Kernels that fill them in themselves put a matrix's
// height and width in param1 and param2. aicsim keeps the two axes before those in param3 and param0.
#define AICSIM_TRANSPOSE_TILING_FIELDS(F)                                                                   \
  F(uint32_t, param0) F(uint32_t, param1) F(uint32_t, param2) F(uint32_t, param3) F(uint32_t, param4)       \
  F(uint32_t, param5) F(uint32_t, param6) F(uint32_t, param7) F(uint32_t, param8) F(uint32_t, param9)       \
  F(uint32_t, param10) F(uint32_t, param11) F(uint32_t, param12) F(uint32_t, param13) F(uint32_t, param14)  \
  F(uint32_t, param15) F(uint32_t, param16) F(uint32_t, param17)
// clang-format on

namespace AscendC::tiling {

#define AICSIM_FIELD(type, name) type name = 0;
struct TopkTiling {
  AICSIM_TOPK_TILING_FIELDS(AICSIM_FIELD)
};
struct PadTiling {
  AICSIM_PAD_TILING_FIELDS(AICSIM_FIELD)
};
struct UnPadTiling {
  AICSIM_UNPAD_TILING_FIELDS(AICSIM_FIELD)
};
struct ConfusionTransposeTiling {
  AICSIM_TRANSPOSE_TILING_FIELDS(AICSIM_FIELD)
};
#undef AICSIM_FIELD

}  // namespace AscendC::tiling

using AscendC::tiling::ConfusionTransposeTiling;  // NOLINT(misc-unused-using-decls)
using AscendC::tiling::PadTiling;                 // NOLINT(misc-unused-using-decls)
using AscendC::tiling::TopkTiling;                // NOLINT(misc-unused-using-decls)
using AscendC::tiling::UnPadTiling;               // NOLINT(misc-unused-using-decls)
