// The bfloat16 type of host code. In aicsim it is the kernels' own bfloat16_t.
#pragma once

#include "aicsim/core/types.h"

namespace op {
using bfloat16 = ::bfloat16_t;
}  // namespace op
