// Offers the kernel as torch.ops.demo.scale. PyTorch's headers are slow to compile, so they are kept apart
// from the kernel, which then rebuilds in seconds.
#include <ATen/ops/empty_like.h>
#include <torch/library.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

void launch_scale(void* stream, float* x, float* y, float factor, uint32_t length);

namespace {

at::Tensor scale(const at::Tensor& x, double factor) {
  TORCH_CHECK(x.numel() <= INT32_MAX, "x is too large");
  const at::Tensor input = x.contiguous();
  at::Tensor output = at::empty_like(input);
  launch_scale(c10_npu::getCurrentNPUStream().stream(), input.data_ptr<float>(), output.data_ptr<float>(),
               static_cast<float>(factor), static_cast<uint32_t>(input.numel()));
  return output;
}

}  // namespace

TORCH_LIBRARY(demo, library) { library.def("scale(Tensor x, float factor) -> Tensor"); }
TORCH_LIBRARY_IMPL(demo, PrivateUse1, library) { library.impl("scale", scale); }
