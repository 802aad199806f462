// The cube's inner loops on the host's vector unit. Every target gives the same bits.
#pragma once

#include <array>
#include <cstdint>

#include "isa/cube_load.h"
#include "numeric/dtype.h"

namespace aicsim {

inline constexpr int64_t kTileWidth = kFractalRows;
inline constexpr int64_t kTileSize = kTileWidth * kTileWidth;
using Tile = std::array<float, kTileSize>;

// Tiles side by side, which share `a` and so take fewer loads together. The steps count floats.
struct TileRow {
  static constexpr int64_t kBestCount = 4;

  int64_t count = 1;
  int64_t sums_step = 0;
  int64_t b_step = 0;
};

// For each p below `depth` in turn, tile[i][j] += a[p][i] * b[p][j], where all rows hold 16 floats. Fusing
// the two steps changes nothing if `products_are_exact`, so only then is it done. Every NaN comes out the
// same.
void add_products(float* tile, const float* a, const float* b, int64_t depth, bool products_are_exact,
                  TileRow row = {});

// Between float and half or bfloat16, rounding to nearest even. `count` is a multiple of 16.
void widen_floats(DType type, const uint16_t* from, float* to, int64_t count);
void narrow_floats(DType type, const float* from, uint16_t* to, int64_t count);

}  // namespace aicsim
