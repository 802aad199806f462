// ACL is built on a lower runtime library. Host code that launches a mix kernel uses just this call from it.
#pragma once

#include <cstdint>

using rtError_t = int32_t;
inline constexpr rtError_t RT_ERROR_NONE = 0;

// The older form of aclrtGetHardwareSyncAddr, which also gives the size of the area at that address.
extern "C" rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len);
