// Vector calls that fill or copy lanes without computing on them.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace aicsim::api {

void copy_lanes(const LocalView& dst, const LaneSource& src, const LaneLayout& layout);

}  // namespace aicsim::api

namespace AscendC {

// Copy's strides, in 32-byte blocks: dstStride steps from block to block, and dstRepeatSize between repeats.
struct CopyRepeatParams {
  CopyRepeatParams() = default;
  AICSIM_API constexpr CopyRepeatParams(uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat,
                                        uint16_t src_repeat)
      : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}

  uint16_t dstStride = DEFAULT_BLK_STRIDE;
  uint16_t srcStride = DEFAULT_BLK_STRIDE;
  uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
  uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

template <class T>
AICSIM_API void Duplicate(const LocalTensor<T>& dst, const aicsim::api::ElementOf<T>& scalarValue,
                          const int32_t& count) {
  using namespace aicsim::api;
  lanewise("Duplicate", dst.view(), LaneSource::scalar(scalarValue), {}, counted_layout(count));
}

template <class T>
AICSIM_API void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {
  using namespace aicsim::api;
  lanewise("Duplicate", dst.view(), {src, LaneSource::Kind::FirstElement}, {}, counted_layout(count));
}

template <class T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): the manual passes this tensor by value.
AICSIM_API void CreateVecIndex(LocalTensor<T> dst, const aicsim::api::ElementOf<T>& firstValue,
                               uint32_t count) {
  using namespace aicsim::api;
  lanewise("CreateVecIndex", dst.view(), LaneSource::scalar(firstValue), {}, counted_layout(count));
}

template <class T, bool isSetMask = true>
AICSIM_API void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  aicsim::api::copy_lanes(dst.view(), src, aicsim::api::counted_layout(count));
}

// clang-format off
AICSIM_MASKED(Duplicate, (class T, bool isSetMask = true),
              (const LocalTensor<T>& dst, const aicsim::api::ElementOf<T>& scalarValue),
              (uint16_t dstBlockStride, uint8_t dstRepeatStride), {
  using namespace aicsim::api;
  lanewise("Duplicate", dst.view(), LaneSource::scalar(scalarValue), {},
           {LaneRequest::masked(mask, repeatTime, isSetMask), {dstBlockStride, dstRepeatStride}, {}, {}});
})

// The manual's `dst` is not const here. The const form also takes a temporary, such as `tensor[8]`.
#define AICSIM_CREATE_VEC_INDEX(Const)                                                                    \
  AICSIM_MASKED(CreateVecIndex, (class T),                                                                \
                (Const LocalTensor<T>& dst, const aicsim::api::ElementOf<T>& firstValue),                 \
                (uint16_t dstBlkStride, uint8_t dstRepStride), {                                          \
    using namespace aicsim::api;                                                                          \
    lanewise("CreateVecIndex", dst.view(), LaneSource::scalar(firstValue), {},                            \
             {LaneRequest::masked(mask, repeatTime), {dstBlkStride, dstRepStride}, {}, {}});              \
  })
AICSIM_CREATE_VEC_INDEX(const)
AICSIM_CREATE_VEC_INDEX()
#undef AICSIM_CREATE_VEC_INDEX

AICSIM_MASKED(Copy, (class T, bool isSetMask = true), (const LocalTensor<T>& dst, const LocalTensor<T>& src),
              (const CopyRepeatParams& repeatParams), {
  aicsim::api::copy_lanes(dst.view(), src,
                          {aicsim::api::LaneRequest::masked(mask, repeatTime, isSetMask),
                           {repeatParams.dstStride, repeatParams.dstRepeatSize},
                           {repeatParams.srcStride, repeatParams.srcRepeatSize},
                           {}});
})
// clang-format on

}  // namespace AscendC
