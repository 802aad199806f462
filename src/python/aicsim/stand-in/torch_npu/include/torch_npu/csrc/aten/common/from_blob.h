// Part of aicsim's stand-in for torch_npu, which is not Huawei's: tensors over GM that the caller owns.
#pragma once

#include "torch_npu/csrc/core/npu/DeviceUtils.h"

namespace at_npu::native {

using at::from_blob;

inline at::Tensor from_blob(void* data, c10::IntArrayRef sizes, c10::IntArrayRef strides, int64_t offset,
                            const c10::TensorOptions& options, std::optional<c10::Device> device = {}) {
  return at::from_blob(
      data, sizes, strides, offset, [](void* /*data*/) {}, options, device);
}

}  // namespace at_npu::native
