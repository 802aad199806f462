// The intrinsics that copy. intrinsics.h says what all intrinsics have in common.
#pragma once

#include "aicsim/cube/load_data.h"
#include "aicsim/toolkit/pointer_calls.h"

namespace aicsim::api {

// Sets the value that SetPadValue sets, but with no type: a copy takes as many low bits as its elements have.
void set_pad_bits(uint64_t bits);

}  // namespace aicsim::api

namespace aicsim_intrinsics {

// The length and both gaps count 32-byte blocks.
#define AICSIM_COPY_INTRINSIC(name, Call)                                                                    \
  template <class T = uint8_t>                                                                               \
  AICSIM_API void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t blockCount, uint16_t blockLen,  \
                       uint16_t srcGap, uint16_t dstGap) {                                                   \
    AscendC::Call(static_cast<T*>(dst), static_cast<const T*>(src), {blockCount, blockLen, srcGap, dstGap}); \
  }
AICSIM_COPY_INTRINSIC(copy_gm_to_ubuf, DataCopyGM2UBImpl)
AICSIM_COPY_INTRINSIC(copy_ubuf_to_gm, DataCopyUB2GMImpl)
AICSIM_COPY_INTRINSIC(copy_ubuf_to_ubuf, DataCopyUB2UBImpl)
#undef AICSIM_COPY_INTRINSIC

AICSIM_API inline void set_mov_pad_val(uint64_t bits) { aicsim::api::set_pad_bits(bits); }

// The length and the gap in GM count bytes, the gap in UB counts blocks, and the paddings count elements.
#define AICSIM_ALIGNING_COPIES(suffix, Element)                                                          \
  AICSIM_API inline void copy_gm_to_ubuf_align_##suffix(                                                 \
      void* dst, const void* src, uint8_t /*sid*/, uint16_t blockCount, uint32_t blockLen,               \
      uint8_t leftPadding, uint8_t rightPadding, uint32_t srcGap, uint32_t dstGap) {                     \
    AscendC::DataCopyPadGm2UBImpl<Element>(static_cast<Element*>(dst), static_cast<const Element*>(src), \
                                           {blockCount, blockLen, srcGap, dstGap, 0},                    \
                                           {false, leftPadding, rightPadding, 0});                       \
  }                                                                                                      \
  AICSIM_API inline void copy_ubuf_to_gm_align_##suffix(                                                 \
      void* dst, const void* src, uint8_t /*sid*/, uint16_t blockCount, uint32_t blockLen,               \
      uint8_t leftPadding, uint8_t rightPadding, uint32_t srcGap, uint32_t dstGap) {                     \
    if (leftPadding != 0 || rightPadding != 0) aicsim::api::refuse_lacked("padding in a copy to GM");    \
    AscendC::DataCopyPadUB2GMImpl<Element>(static_cast<Element*>(dst), static_cast<const Element*>(src), \
                                           {blockCount, blockLen, srcGap, dstGap, 0});                   \
  }
AICSIM_ALIGNING_COPIES(b8, uint8_t)
AICSIM_ALIGNING_COPIES(b16, uint16_t)
AICSIM_ALIGNING_COPIES(b32, uint32_t)
#undef AICSIM_ALIGNING_COPIES

// These load MX scales. `dst` is a sixteenth of a pointer to their operand, and the rest is
// LoadData2DMxParams.
#define AICSIM_SCALE_LOAD(name, position)                                                                \
  AICSIM_API inline void name(uint64_t dst, const void* src, uint16_t xStartPosition,                    \
                              uint16_t yStartPosition, uint8_t xStep, uint8_t yStep, uint16_t srcStride, \
                              uint16_t dstStride) {                                                      \
    using namespace aicsim::api;                                                                         \
    load_scales(view_at(AscendC::TPosition::position, reinterpret_cast<const void*>(dst * 16)),          \
                view_at(AscendC::TPosition::A1, src),                                                    \
                {xStartPosition, yStartPosition, xStep, yStep, srcStride, dstStride});                   \
  }
AICSIM_SCALE_LOAD(load_cbuf_to_ca_mx, A2)
AICSIM_SCALE_LOAD(load_cbuf_to_cb_mx, B2)
#undef AICSIM_SCALE_LOAD

}  // namespace aicsim_intrinsics
