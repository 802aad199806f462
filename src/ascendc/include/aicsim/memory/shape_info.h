// The shape that a kernel may attach to a tensor. Only the kernel itself and a few high-level calls read it.
#pragma once

#include "aicsim/memory/data_format.h"
#include "aicsim/memory/tensor_view.h"

namespace AscendC {

inline constexpr int32_t K_MAX_DIM = 8;

struct ShapeInfo {
  AICSIM_API ShapeInfo() = default;
  ShapeInfo(uint8_t dims, const uint32_t sizes[], uint8_t original_dims, const uint32_t original_sizes[],
            DataFormat format);
  AICSIM_API ShapeInfo(uint8_t dims, const uint32_t sizes[], DataFormat format = DataFormat::ND)
      : ShapeInfo(dims, sizes, dims, sizes, format) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

int GetShapeSize(const ShapeInfo& shapeInfo);

}  // namespace AscendC
