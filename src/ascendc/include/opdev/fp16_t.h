// The half-precision type of host code. In aicsim it is the kernels' own half.
#pragma once

#include "aicsim/core/types.h"

namespace op {
using fp16_t = ::half;
}  // namespace op
