// Part of aicsim's stand-in for torch_npu, which is not Huawei's: makes an operator's outputs.
#pragma once

#include "torch_npu/csrc/core/npu/NPUFormat.h"

namespace at_npu::native {

// Every tensor has the same format, so the calls without one are the same as those with.
struct OpPreparation {
  static at::Tensor apply_tensor(const at::Tensor& like) { return apply_tensor(like, like.sizes()); }
  static at::Tensor apply_tensor(const at::Tensor& like, c10::IntArrayRef sizes) {
    return at::empty(sizes, like.options());
  }

  static at::Tensor apply_tensor_without_format(const at::Tensor& like) { return apply_tensor(like); }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
    return apply_tensor(like, sizes);
  }
  static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
};

}  // namespace at_npu::native
