// Support for host programs written for the vendor's CPU debugger, which pass host memory from GmAlloc
// straight to a kernel. aicsim gives each such allocation a twin in GM, and copies between the two around
// each launch.
#pragma once

#include "acl/acl.h"
#include "aicsim/core/launch.h"
#include "aicsim/core/system.h"

enum class KernelMode { MIX_MODE = 0, AIC_MODE, AIV_MODE };

namespace AscendC {

using ::KernelMode;

// Returns zeroed host memory.
void* GmAlloc(size_t size);
void GmFree(void* ptr);

// Chooses the cores on which to run kernels that do not state their kind.
void SetKernelMode(KernelMode mode);

}  // namespace AscendC

namespace aicsim::api {

// Copies every allocation of GmAlloc to its twin in GM, or back.
void copy_twins(aclrtMemcpyKind direction);
// Translates a pointer into GmAlloc's memory to its twin in GM. Any other pointer is returned as it is.
void* device_twin(const void* pointer);

template <class T>
T on_device(T argument) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(device_twin(argument));
  } else {
    return argument;
  }
}

template <class Kernel, class... Arguments>
void run_on_twins(Kernel kernel, int64_t blocks, Arguments... arguments) {
  copy_twins(ACL_MEMCPY_HOST_TO_DEVICE);
  const Launch launch(blocks);
  kernel(on_device(arguments)...);
  copy_twins(ACL_MEMCPY_DEVICE_TO_HOST);
}

}  // namespace aicsim::api

#define ICPU_RUN_KF(func, ...) \
  ::aicsim::api::run_on_twins([&](auto... aicsim_arguments) { func(aicsim_arguments...); }, __VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) ::aicsim::api::set_tiling_key(key)
