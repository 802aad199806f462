// GatherMask, Gather, Gatherb, Scatter and Brcb. Strides count 32-byte blocks.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace AscendC {

// The vendor's manual reserves this mode, and it changes nothing.
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
  GatherMaskParams() = default;
  AICSIM_API constexpr GatherMaskParams(uint8_t src0_block, uint16_t repeats, uint16_t src0_repeat,
                                        uint8_t src1_repeat)
      : src0BlockStride(src0_block),
        repeatTimes(repeats),
        src0RepeatStride(src0_repeat),
        src1RepeatStride(src1_repeat) {}

  uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  AICSIM_API constexpr BrcbRepeatParams(uint16_t dst_block, uint16_t dst_repeat)
      : dstBlkStride(dst_block), dstRepStride(dst_repeat) {}

  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  // The manual lists the fields below, but gives them no effect.
  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

struct GatherRepeatParams : BrcbRepeatParams {
  using BrcbRepeatParams::BrcbRepeatParams;
};

}  // namespace AscendC

namespace aicsim::api {

// These two run GatherMask. `counting` is its reduceMode argument, and `count` its mask argument.
void gather_mask(const LocalView& dst, const LocalView& src, const LocalView& pattern, bool counting,
                 uint32_t count, const AscendC::GatherMaskParams& params);
void gather_mask(const LocalView& dst, const LocalView& src, uint8_t pattern, bool counting, uint32_t count,
                 const AscendC::GatherMaskParams& params);
// Waits for the last GatherMask to end, and returns how many elements it kept.
uint64_t kept_count();

void gather(const LocalView& dst, const LocalView& src, const LocalView& offsets, uint32_t base,
            const LaneRequest& request, int64_t dst_repeat_stride = 8);
void scatter(const LocalView& dst, const LocalView& src, const LocalView& offsets, uint32_t base,
             const LaneRequest& request, int64_t src_repeat_stride = 8);
void gather_blocks(const LocalView& dst, const LocalView& src, const LocalView& offsets, int64_t repeats,
                   const AscendC::GatherRepeatParams& strides);
void spread_to_blocks(const LocalView& dst, const LocalView& src, int64_t repeats,
                      const AscendC::BrcbRepeatParams& strides = {});

}  // namespace aicsim::api

namespace AscendC {

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
AICSIM_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<U>& src1Pattern, bool reduceMode, uint32_t mask,
                           const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt) {
  aicsim::api::gather_mask(dst.view(), src0.view(), src1Pattern.view(), reduceMode, mask, gatherMaskParams);
  rsvdCnt = aicsim::api::kept_count();
}

template <class T, GatherMaskMode mode = defaultGatherMaskMode>
AICSIM_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern,
                           bool reduceMode, uint32_t mask, const GatherMaskParams& gatherMaskParams,
                           uint64_t& rsvdCnt) {
  aicsim::api::gather_mask(dst.view(), src0.view(), src1Pattern, reduceMode, mask, gatherMaskParams);
  rsvdCnt = aicsim::api::kept_count();
}

template <class T>
AICSIM_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, uint32_t count) {
  aicsim::api::gather(dst.view(), src.view(), srcOffset.view(), srcBaseAddr,
                      aicsim::api::LaneRequest::counted(count));
}

template <class T>
AICSIM_API void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr, uint32_t count) {
  aicsim::api::scatter(dst.view(), src.view(), dstOffset.view(), dstBaseAddr,
                       aicsim::api::LaneRequest::counted(count));
}

// clang-format off
AICSIM_MASKED(Gather, (class T),
              (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
               uint32_t srcBaseAddr),
              (uint16_t dstRepStride), {
  aicsim::api::gather(dst.view(), src.view(), srcOffset.view(), srcBaseAddr,
                      aicsim::api::LaneRequest::masked(mask, repeatTime), dstRepStride);
})

AICSIM_MASKED(Scatter, (class T),
              (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
               uint32_t dstBaseAddr),
              (uint8_t srcRepStride), {
  aicsim::api::scatter(dst.view(), src.view(), dstOffset.view(), dstBaseAddr,
                       aicsim::api::LaneRequest::masked(mask, repeatTime), srcRepStride);
})

AICSIM_REPEATED(Gatherb, (class T),
                (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset),
                (const GatherRepeatParams& repeatParams), {
  aicsim::api::gather_blocks(dst.view(), src.view(), offset.view(), repeatTime, repeatParams);
})

AICSIM_REPEATED(Brcb, (class T), (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                (const BrcbRepeatParams& repeatParams), {
  aicsim::api::spread_to_blocks(dst.view(), src.view(), repeatTime, repeatParams);
})
// clang-format on

}  // namespace AscendC
