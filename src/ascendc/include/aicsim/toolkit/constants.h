// Constants that the vendor's toolkit has and its manual omits. Each value follows from the name, and from
// how shipped kernels use it. A block has 32 bytes, and a repeat 8 blocks.
#pragma once

#include <cstdint>

namespace AscendC {

inline constexpr int32_t B8_DATA_NUM_PER_BLOCK = 32;
inline constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr int32_t ONE_BLK_HALF_NUM = 16;
inline constexpr int32_t ONE_BLK_FLOAT_NUM = 8;
inline constexpr int32_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr int32_t BYTE_PER_FRACTAL = 512;
inline constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;  // The elements that one repeat of Brcb spreads.
inline constexpr int32_t HALF_FACTOR = 2;
inline constexpr uint32_t EIGHT = 8;
inline constexpr uint32_t SIXTEEN = 16;

// The repeat strides of the narrower operand of a Cast.
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;

inline constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr uint16_t DEFAULT_DATA_COPY_STRIDE = 0;
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};

// The values of unitFlag in Mmad and Fixpipe: 2 keeps the flag as it is, and 3 changes it.
inline constexpr uint8_t UFMode2 = 2;
inline constexpr uint8_t UFMode3 = 3;

// The bits of a float.
inline constexpr uint32_t F32_INF = 0x7F800000;
inline constexpr uint32_t F32_NEG_INF = 0xFF800000;

// The values of DropOut's dropOutMode. The mask's rows are padded in the two MISALIGN modes.
inline constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
inline constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
inline constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
inline constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

// The cross-core flags that the manual sets aside for SyncAll.
inline constexpr uint16_t SYNC_AIC_FLAG = 11;
inline constexpr uint16_t SYNC_AIV_FLAG = 12;
inline constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
inline constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;

inline constexpr uint32_t RESERVED_WORKSPACE = 16 << 20;  // The library's part of a workspace.

// The sizes of a core's memories. Kernels use them in array bounds and template arguments, so they are fixed
// for each architecture, whatever sizes the simulated product's configuration file gives.
#if __NPU_ARCH__ == 2201
inline constexpr uint32_t TOTAL_UB_SIZE = 192 << 10;
inline constexpr uint32_t TOTAL_L0C_SIZE = 128 << 10;
inline constexpr uint32_t TMP_UB_SIZE = 8 << 10;  // The top of UB, in which some calls work.
inline constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;
#elif __NPU_ARCH__ == 3510
inline constexpr uint32_t TOTAL_UB_SIZE = 248 << 10;
inline constexpr uint32_t TOTAL_L0C_SIZE = 256 << 10;
inline constexpr uint32_t ONE_BLOCK_SIZE = 32;
inline constexpr uint32_t VECTOR_REG_WIDTH = 256;
inline constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
#endif
#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
inline constexpr uint32_t TOTAL_L1_SIZE = 512 << 10;
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10;
inline constexpr uint32_t TOTAL_L0B_SIZE = 64 << 10;
#endif

}  // namespace AscendC
