// What every vector call shares: strides, and the mask that picks its lanes.
#pragma once

#include <cstdint>

#include "aicsim/memory/tensor_view.h"

namespace aicsim::api {

// The lanes that a call asks for: a count of elements, the first `count` lanes of each repeat, or a bit for
// each lane. `sets_mask` is the call's isSetMask.
struct LaneRequest {
  enum class Form : uint8_t { Count, Contiguous, Bits };

  AICSIM_API static LaneRequest counted(int64_t count, bool sets_mask = true) {
    return {Form::Count, sets_mask, count, nullptr, 1};
  }
  AICSIM_API static LaneRequest masked(uint64_t mask, int64_t repeats, bool sets_mask = true) {
    return {Form::Contiguous, sets_mask, static_cast<int64_t>(mask), nullptr, repeats};
  }
  AICSIM_API static LaneRequest masked(const uint64_t* mask, int64_t repeats, bool sets_mask = true) {
    return {Form::Bits, sets_mask, 0, mask, repeats};
  }

  Form form;
  bool sets_mask;
  int64_t count;         // This counts elements in the Count form, and a repeat's lanes in Contiguous.
  const uint64_t* bits;  // This is the kernel's array, which may have only one word for 32-bit elements.
  int64_t repeats;
};

void set_mask_counting(bool counting);
void set_mask_words(uint64_t high, uint64_t low);
void set_mask_length(int64_t length, bool is_count);
void reset_mask();

}  // namespace aicsim::api

namespace AscendC {

inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

// Strides count 32-byte blocks, from start to start.
struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  AICSIM_API constexpr UnaryRepeatParams(uint16_t dst_block, uint16_t src_block, uint8_t dst_repeat,
                                         uint8_t src_repeat, bool half_block = false)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat),
        halfBlock(half_block) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
  bool halfBlock = false;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  AICSIM_API constexpr BinaryRepeatParams(uint8_t dst_block, uint8_t src0_block, uint8_t src1_block,
                                          uint8_t dst_repeat, uint8_t src0_repeat, uint8_t src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

AICSIM_API inline void SetMaskCount() { aicsim::api::set_mask_counting(true); }
AICSIM_API inline void SetMaskNorm() { aicsim::api::set_mask_counting(false); }
AICSIM_API inline void ResetMask() { aicsim::api::reset_mask(); }

template <class T, MaskMode mode = MaskMode::NORMAL>
AICSIM_API void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
  aicsim::api::set_mask_words(maskHigh, maskLow);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
AICSIM_API void SetVectorMask(int32_t len) {
  aicsim::api::set_mask_length(len, mode == MaskMode::COUNTER);
}

}  // namespace AscendC
