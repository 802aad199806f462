// What the files of libtorch_npu.so share. PyTorch is not there when aicsim is built, so _backend.py compiles
// them on first use. They include narrow headers to keep that short.
#pragma once

#include <c10/core/Allocator.h>

#include "aicsim/framework.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace aicsim::npu {

inline constexpr c10::DeviceType kDeviceType = c10::DeviceType::PrivateUse1;

c10::Allocator& device_allocator();

// Gives the storage a new size, and keeps its contents.
void resize_storage(const c10::Storage& storage, size_t bytes);

}  // namespace aicsim::npu
