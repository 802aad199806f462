// Part of aicsim's stand-in for torch_npu, which is not Huawei's: how a tensor is laid out in GM. Every
// tensor has PyTorch's own layout, which ACL calls ND.
#pragma once

#include "torch_npu/csrc/core/npu/DeviceUtils.h"
#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace at_npu::native {

inline int64_t get_npu_format(const at::Tensor& /*tensor*/) { return ACL_FORMAT_ND; }

inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) { return tensor.sizes().vec(); }

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                    int64_t format) {
  TORCH_CHECK_NOT_IMPLEMENTED(format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW,
                              "aicsim's stand-in for torch_npu has no tensors of format ", format);
  return at::empty(sizes, options);
}

}  // namespace at_npu::native
