// Conversions that apply the scale in the core's DEQSCALE register.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace AscendC {

// A scale, an offset and a signedness for each lane of a block.
struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float* scales, const int16_t* offsets, const bool* sign_modes) {
    for (int lane = 0; lane < 16; ++lane) {
      vdeqScale[lane] = scales[lane];
      vdeqOffset[lane] = offsets[lane];
      vdeqSignMode[lane] = sign_modes[lane];
    }
  }

  float vdeqScale[16] = {};
  int16_t vdeqOffset[16] = {};
  bool vdeqSignMode[16] = {};
};

}  // namespace AscendC

namespace aicsim::api {

void set_deq_scale(half scale);
void set_deq_scale(float scale, int16_t offset, bool is_signed);
void set_deq_scale(const LocalView& table, const AscendC::VdeqInfo& info);
void cast_dequant(const LocalView& dst, const LaneSource& src, const LaneLayout& layout, bool by_lane,
                  bool second_half);

}  // namespace aicsim::api

namespace AscendC {

AICSIM_API inline void SetDeqScale(half scale) { aicsim::api::set_deq_scale(scale); }

AICSIM_API inline void SetDeqScale(float scale, int16_t offset, bool signMode) {
  aicsim::api::set_deq_scale(scale, offset, signMode);
}

template <class T>
AICSIM_API void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo) {
  aicsim::api::set_deq_scale(vdeq.view(), vdeqInfo);
}

// clang-format off
#define AICSIM_CAST_DEQUANT(Name)                                                                          \
  template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                                 \
  AICSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {             \
    aicsim::api::cast_dequant(dst.view(), src, aicsim::api::counted_layout(count), isVecDeq, halfBlock);   \
  }                                                                                                        \
  AICSIM_EACH_MASK(AICSIM_REPEATED, int32_t, Name,                                                         \
                   (class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true), \
                   (const LocalTensor<T>& dst, const LocalTensor<U>& src),                                 \
                   (const UnaryRepeatParams& repeatParams), {                                              \
    using namespace aicsim::api;                                                                           \
    const LaneRequest lanes = LaneRequest::masked(mask, repeatTime, isSetMask);                            \
    cast_dequant(dst.view(), src, masked_layout(lanes, repeatParams), isVecDeq, halfBlock);                \
  })
AICSIM_CAST_DEQUANT(CastDequant)
AICSIM_CAST_DEQUANT(CastDeq)  // Earlier releases of Ascend C use this name.
#undef AICSIM_CAST_DEQUANT
// clang-format on

}  // namespace AscendC
