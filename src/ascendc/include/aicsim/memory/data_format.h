// The formats of tensors. They have a header to themselves because host code needs them too, and the other
// headers for kernels declare names that clash with those of host code.
#pragma once

#include <cstdint>

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

}  // namespace AscendC
