// Part of aicsim's stand-in for torch_npu, which is not Huawei's: the current device.
#pragma once

#include <c10/core/Device.h>

#if __has_include("acl/acl.h")
#include "acl/acl.h"
#else
#include "third_party/acl/inc/acl/acl.h"
#endif
#include "torch_npu/csrc/core/npu/NPUException.h"

namespace c10_npu {

// There is one simulated card, and it answers to any device number.
inline c10::DeviceIndex device_count() noexcept { return 1; }
c10::DeviceIndex current_device();
void set_device(c10::DeviceIndex device);
void device_synchronize();

inline aclError GetDevice(int32_t* device) {
  *device = current_device();
  return ACL_SUCCESS;
}

inline aclError SetDevice(c10::DeviceIndex device) {
  set_device(device);
  return ACL_SUCCESS;
}

}  // namespace c10_npu
