// What the workloads that program the 950's registers share.
#pragma once

#include "kernel.h"

namespace Reg = AscendC::Reg;
using Floats = Reg::RegTensor<float>;

constexpr uint32_t kFloatLanes = 64;

template <class T>
__aicore__ inline __ubuf__ T* pointer_to(const LocalTensor<T>& tensor) {
  return reinterpret_cast<__ubuf__ T*>(tensor.GetPhyAddr());
}
