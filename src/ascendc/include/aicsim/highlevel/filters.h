// The high-level calls that keep or replace elements by a mask: Select and DropOut.
#pragma once

#include "aicsim/highlevel/reused_source.h"
#include "aicsim/vector/lanewise_call.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

}  // namespace AscendC

namespace aicsim::api::tensor_ops {

// Runs Select: `if_zero` where the mask is 0, or else `otherwise`. One is a scalar, and the other a tensor.
void select_by_mask(const LocalView& dst, const LaneSource& if_zero, const LaneSource& otherwise,
                    const LocalView& mask, const LocalView& shared,
                    const AscendC::SelectWithBytesMaskShapeInfo& info);
// Marks the mask as undefined after a Select with isReuseMask, if the mask's rows are padded.
void reuse_mask(const LocalView& mask, const AscendC::SelectWithBytesMaskShapeInfo& info);
void drop_out(const LocalView& dst, const LocalView& src, const LocalView& mask, const LocalView* shared,
              float kept_share, const AscendC::DropOutShapeInfo& info, uint32_t mode);

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

#define AICSIM_SELECT_BY_MASK(Name)                                                                  \
  template <class T, class U, bool isReuseMask = true>                                               \
  AICSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                        \
                       aicsim::api::ElementOf<T> src1, const LocalTensor<U>& mask,                   \
                       const LocalTensor<uint8_t>& sharedTmpBuffer,                                  \
                       const SelectWithBytesMaskShapeInfo& info) {                                   \
    aicsim::api::tensor_ops::select_by_mask(dst.view(), src0, aicsim::api::LaneSource::scalar(src1), \
                                            mask.view(), sharedTmpBuffer.view(), info);              \
    if (isReuseMask) aicsim::api::tensor_ops::reuse_mask(mask.view(), info);                         \
  }                                                                                                  \
  template <class T, class U, bool isReuseMask = true>                                               \
  AICSIM_API void Name(const LocalTensor<T>& dst, aicsim::api::ElementOf<T> src0,                    \
                       const LocalTensor<T>& src1, const LocalTensor<U>& mask,                       \
                       const LocalTensor<uint8_t>& sharedTmpBuffer,                                  \
                       const SelectWithBytesMaskShapeInfo& info) {                                   \
    aicsim::api::tensor_ops::select_by_mask(dst.view(), aicsim::api::LaneSource::scalar(src0), src1, \
                                            mask.view(), sharedTmpBuffer.view(), info);              \
    if (isReuseMask) aicsim::api::tensor_ops::reuse_mask(mask.view(), info);                         \
  }
AICSIM_SELECT_BY_MASK(Select)
AICSIM_SELECT_BY_MASK(SelectWithBytesMask)  // Earlier releases of Ascend C use this name.
#undef AICSIM_SELECT_BY_MASK

template <class T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
AICSIM_API void DropOut(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,
                        const LocalTensor<uint8_t>& maskLocal, const LocalTensor<uint8_t>& sharedTmpBuffer,
                        float keepProb, const DropOutShapeInfo& info) {
  aicsim::api::tensor_ops::drop_out(dstLocal.view(), srcLocal.view(), maskLocal.view(),
                                    &sharedTmpBuffer.view(), keepProb, info, dropOutMode);
}

template <class T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
AICSIM_API void DropOut(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,
                        const LocalTensor<uint8_t>& maskLocal, float keepProb, const DropOutShapeInfo& info) {
  aicsim::api::tensor_ops::drop_out(dstLocal.view(), srcLocal.view(), maskLocal.view(), nullptr, keepProb,
                                    info, dropOutMode);
}

}  // namespace AscendC
