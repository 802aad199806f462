// Loads a block of an NZ matrix in L1 into L0A or L0B, with whichever form of LoadData the product has.
#pragma once

#include <optional>

#include "aicsim/memory/tensor_view.h"

namespace aicsim::api::mm {

// All sizes count fractals. `outer` and `k` are the sides of the block as it will lie in L0.
struct FractalLoad {
  LocalView dst;
  LocalView src;         // This starts at the block's first fractal.
  int64_t src_down = 0;  // The height of the whole matrix in L1.
  int64_t outer = 0;     // Along M or N. If `transposes`, it must cover whole square groups of fractals.
  int64_t k = 0;
  bool transposes = false;
  std::optional<LocalView> indices;  // The index matrix, for a sparse B.
};

void load_fractals(const FractalLoad& load);

}  // namespace aicsim::api::mm
