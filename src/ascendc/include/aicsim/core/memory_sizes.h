// The bytes of each on-chip memory that a kernel may use, as constants for array bounds and template
// arguments. They are fixed for each architecture, whatever sizes the simulated product's file gives.
#pragma once

#include <cstdint>

#if __NPU_ARCH__ == 2201
inline constexpr uint64_t ASC_UB_SIZE = (192 << 10) - 256;
inline constexpr uint64_t ASC_L1_SIZE = (512 << 10) - 256;
inline constexpr uint64_t ASC_L0C_SIZE = 128 << 10;
inline constexpr uint64_t ASC_BT_SIZE = 1 << 10;
#elif __NPU_ARCH__ == 3510
inline constexpr uint64_t ASC_UB_SIZE = 248 << 10;
inline constexpr uint64_t ASC_L1_SIZE = 512 << 10;
inline constexpr uint64_t ASC_L0C_SIZE = 256 << 10;
inline constexpr uint64_t ASC_BT_SIZE = 4 << 10;
#endif
#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
inline constexpr uint64_t ASC_L0A_SIZE = 64 << 10;
inline constexpr uint64_t ASC_L0B_SIZE = 64 << 10;
#endif
