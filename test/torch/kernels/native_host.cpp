// An operator that the system's compiler builds, and that uses each of the stand-in's headers.
#include <torch/library.h>

#include "aclrtlaunch_fill.h"
#include "torch_npu/csrc/aten/common/from_blob.h"
#include "torch_npu/csrc/core/npu/NPUEvent.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"
#include "torch_npu/csrc/framework/utils/OpAdapter.h"

namespace {

// Launches on a stream of its own, for which the caller's stream then waits.
at::Tensor filled_like(const at::Tensor& like, int64_t value) {
  TORCH_CHECK(value > 0, "the value must be positive", OPS_ERROR(ErrCode::VALUE));
  const c10_npu::OptionalNPUGuard on_its_device(like.device());
  const at::Tensor output = at_npu::native::OpPreparation::apply_tensor_without_format(like);
  const c10_npu::NPUStream side = c10_npu::getStreamFromPool();
  c10_npu::NPUCachingAllocator::recordStream(output.storage().data_ptr(), side);
  at_npu::native::OpCommand::RunOpApi("fill", [&] {
    NPU_CHECK_ERROR(ACLRT_LAUNCH_KERNEL(fill)(like.numel() / 16, side, output.data_ptr(), value));
    return 0;
  });
  c10_npu::NPUEvent filled;
  filled.record(side);
  filled.block(c10_npu::getCurrentNPUStream());
  return at_npu::native::from_blob(output.data_ptr(), output.sizes(), output.options()).clone();
}

}  // namespace

TORCH_LIBRARY(native_host, library) { library.def("filled_like", filled_like); }
