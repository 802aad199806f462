// The cube's inner loops on the host's vector unit. Every target gives the same bits.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "isa/cube_load.h"
#include "numeric/dtype.h"

namespace aicsim {

inline constexpr int64_t kTileWidth = kFractalRows;
inline constexpr int64_t kTileSize = kTileWidth * kTileWidth;
using Tile = std::array<float, kTileSize>;

// How many floats further on another tile's sums and its `b` lie. Two tiles at once take fewer loads.
struct NextTile {
  int64_t sums = 0;
  int64_t b = 0;
};

// For each p below `depth` in turn, tile[i][j] += a[p][i] * b[p][j], where all rows hold 16 floats. Fusing
// the two steps changes nothing if `products_are_exact`, so only then is it done. Every NaN comes out the
// same.
void add_products(float* tile, const float* a, const float* b, int64_t depth, bool products_are_exact,
                  std::optional<NextTile> next = std::nullopt);

// Between float and half or bfloat16, rounding to nearest even. `count` is a multiple of 16.
void widen_floats(DType type, const uint16_t* from, float* to, int64_t count);
void narrow_floats(DType type, const float* from, uint16_t* to, int64_t count);

}  // namespace aicsim
