// The intrinsics that compare, select and gather. intrinsics.h says what all intrinsics have in common.
#pragma once

#include "aicsim/toolkit/pointer_calls.h"
#include "aicsim/vector/gather.h"
#include "aicsim/vector/select.h"

namespace aicsim::api {

// Runs GatherMask in the mode and with the count that the vector mask holds, and leaves the mask as it is.
// If `fixed_pattern` is 0, the pattern is in the tensor `pattern`.
void gather_mask_as_set(const LocalView& dst, const LocalView& src, const LocalView& pattern,
                        uint8_t fixed_pattern, const AscendC::GatherMaskParams& params);

}  // namespace aicsim::api

namespace aicsim_intrinsics {

#define AICSIM_UB aicsim::api::ub_tensor_at
#define AICSIM_BINARY_PARAMETERS                                                          \
  uint8_t repeatTime, uint8_t dstBlkStride, uint8_t src0BlkStride, uint8_t src1BlkStride, \
      uint8_t dstRepStride, uint8_t src0RepStride, uint8_t src1RepStride
#define AICSIM_BINARY_STRIDES                                                                          \
  AscendC::BinaryRepeatParams(dstBlkStride, src0BlkStride, src1BlkStride, dstRepStride, src0RepStride, \
                              src1RepStride)

// vcmp writes the compare mask register, and the other two write UB. vcmpvs compares with a scalar.
#define AICSIM_COMPARE_INTRINSICS(suffix, mode)                                                          \
  template <class T>                                                                                     \
  AICSIM_API void vcmp_##suffix(const T* src0, const T* src1, AICSIM_BINARY_PARAMETERS) {                \
    aicsim::api::compare_into_register(                                                                  \
        AICSIM_UB(src0).view(), AICSIM_UB(src1).view(), AscendC::CMPMODE::mode,                          \
        aicsim::api::LaneRequest::masked(AscendC::MASK_PLACEHOLDER, repeatTime, false),                  \
        AICSIM_BINARY_STRIDES);                                                                          \
  }                                                                                                      \
  template <class T>                                                                                     \
  AICSIM_API void vcmpv_##suffix(uint8_t* dst, const T* src0, const T* src1, AICSIM_BINARY_PARAMETERS) { \
    AscendC::Compare<T, uint8_t, false>(AICSIM_UB(dst), AICSIM_UB(src0), AICSIM_UB(src1),                \
                                        AscendC::CMPMODE::mode, AscendC::MASK_PLACEHOLDER, repeatTime,   \
                                        AICSIM_BINARY_STRIDES);                                          \
  }                                                                                                      \
  template <class T>                                                                                     \
  AICSIM_API void vcmpvs_##suffix(uint8_t* dst, const T* src, aicsim::api::ElementOf<T> scalar,          \
                                  uint8_t repeatTime, uint16_t dstBlkStride, uint16_t srcBlkStride,      \
                                  uint8_t dstRepStride, uint8_t srcRepStride) {                          \
    AscendC::Compares<T, uint8_t, false>(                                                                \
        AICSIM_UB(dst), AICSIM_UB(src), scalar, AscendC::CMPMODE::mode, AscendC::MASK_PLACEHOLDER,       \
        repeatTime, AscendC::UnaryRepeatParams(dstBlkStride, srcBlkStride, dstRepStride, srcRepStride)); \
  }
AICSIM_COMPARE_INTRINSICS(eq, EQ)
AICSIM_COMPARE_INTRINSICS(ne, NE)
AICSIM_COMPARE_INTRINSICS(lt, LT)
AICSIM_COMPARE_INTRINSICS(le, LE)
AICSIM_COMPARE_INTRINSICS(gt, GT)
AICSIM_COMPARE_INTRINSICS(ge, GE)
#undef AICSIM_COMPARE_INTRINSICS

AICSIM_API inline void set_cmpmask(const void* src) {
  AscendC::SetCmpMask(AICSIM_UB(static_cast<const uint8_t*>(src)));
}

// `mode` is an AscendC::SELMODE. The compare mask register holds the selecting bits in mode 0, and their
// address in mode 2. In mode 1 it holds the scalar, and `src1` points at the bits.
template <class T>
AICSIM_API void vsel(T* dst, const T* src0, const void* src1, AICSIM_BINARY_PARAMETERS, uint8_t mode = 0) {
  const auto how = static_cast<AscendC::SELMODE>(mode);
  if (how == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE) {
    return AscendC::Select(AICSIM_UB(dst), AICSIM_UB(static_cast<const uint8_t*>(src1)), AICSIM_UB(src0),
                           repeatTime, AICSIM_BINARY_STRIDES);
  }
  aicsim::api::select(
      AICSIM_UB(dst).view(), nullptr, {AICSIM_UB(src0), AICSIM_UB(static_cast<const T*>(src1))}, how,
      aicsim::api::LaneRequest::masked(AscendC::MASK_PLACEHOLDER, repeatTime, false), AICSIM_BINARY_STRIDES);
}
#undef AICSIM_BINARY_STRIDES
#undef AICSIM_BINARY_PARAMETERS

// Each lane reads the element of UB at the byte address `base` plus the lane's offset.
template <class T>
AICSIM_API void vgather(T* dst, const uint32_t* offsets, uint32_t base, uint16_t dstRepStride,
                        uint8_t repeatTime) {
  aicsim::api::gather(
      AICSIM_UB(dst).view(), AICSIM_UB(static_cast<const T*>(nullptr)).view(), AICSIM_UB(offsets).view(),
      base, aicsim::api::LaneRequest::masked(AscendC::MASK_PLACEHOLDER, repeatTime, false), dstRepStride);
}

// `pattern` is one of GatherMask's fixed patterns, or 0 for the bits at `src1`.
template <class T>
AICSIM_API void vreducev2(T* dst, const T* src0, const T* src1, uint16_t repeatTime, uint8_t src0BlkStride,
                          uint8_t pattern, uint16_t src0RepStride, uint8_t src1RepStride) {
  aicsim::api::gather_mask_as_set(AICSIM_UB(dst).view(), AICSIM_UB(src0).view(), AICSIM_UB(src1).view(),
                                  pattern, {src0BlkStride, repeatTime, src0RepStride, src1RepStride});
}
#undef AICSIM_UB

}  // namespace aicsim_intrinsics
