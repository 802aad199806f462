// Part of aicsim's stand-in for torch_npu, which is not Huawei's: the type of the npu device.
#pragma once

#include <ATen/ATen.h>

namespace at_npu::key {

inline constexpr c10::DeviceType NativeDeviceType = c10::DeviceType::PrivateUse1;

}  // namespace at_npu::key

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return at_npu::key::NativeDeviceType; }

inline bool is_npu(const c10::Device& device) { return device.is_privateuseone(); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }

}  // namespace torch_npu::utils
