// BilinearInterpolation: weighted sums of gathered blocks.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace aicsim::api {

struct Interpolation {
  LocalView dst;
  LocalView src;
  LocalView offsets;
  LocalView weights;
  LocalView scratch;
  int64_t terms = 0;  // This is hRepeat, the number of products that are added for one repeat of dst.
  int64_t sums = 0;   // This is vRepeat, the number of repeats of dst.
  bool weighs_blocks = false;  // There is a weight for each block, instead of one for each repeat.
  int64_t dst_block_stride = 1;
  int64_t dst_pitch = 0;  // This is vROffset, in elements.
};

void interpolate(const Interpolation& call, const LaneRequest& mask);

}  // namespace aicsim::api

namespace AscendC {

// clang-format off
AICSIM_EACH_MASK(AICSIM_CALL, uint64_t, BilinearInterpolation, (class T),
                 (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src0Offset,
                  const LocalTensor<T>& src1),
                 (uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                  const LocalTensor<uint8_t>& sharedTmpBuffer), {
  aicsim::api::interpolate({dst.view(), src0.view(), src0Offset.view(), src1.view(), sharedTmpBuffer.view(),
                            hRepeat, vRepeat, repeatMode, dstBlkStride, vROffset},
                           aicsim::api::LaneRequest::masked(mask, vRepeat));
})
// clang-format on

}  // namespace AscendC
