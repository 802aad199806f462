// The 16-bit floats with which an operator's host code rounds a scalar for its kernel.
#pragma once

#include "numeric/numbers.h"

namespace Ops::Base {

using fp16_t = aicsim::Half;
using bfloat16 = aicsim::BFloat16;

}  // namespace Ops::Base
