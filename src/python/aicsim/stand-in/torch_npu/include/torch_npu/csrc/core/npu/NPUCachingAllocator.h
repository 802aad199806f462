// Part of aicsim's stand-in for torch_npu, which is not Huawei's: the allocator of GM. It caches nothing, so
// there is no cache to empty, and no block that another stream could reuse too early.
#pragma once

#include <c10/core/Allocator.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu::NPUCachingAllocator {

inline c10::Allocator* get() { return c10::GetAllocator(c10::DeviceType::PrivateUse1); }
inline void* raw_alloc(size_t bytes) { return get()->raw_allocate(bytes); }
inline void raw_delete(void* start) { get()->raw_deallocate(start); }

inline void emptyCache(bool /*checks_errors*/ = true) {}
inline void recordStream(const c10::DataPtr& /*data*/, NPUStream /*stream*/) {}

}  // namespace c10_npu::NPUCachingAllocator
