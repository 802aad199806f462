// The inner loop of Mmad, on the host's SIMD vectors. Every instruction set of the host gives the same bits.
#pragma once

#include <array>
#include <cstdint>

#include "isa/cube_load.h"

namespace aicsim {

inline constexpr int64_t kTileWidth = kFractalRows;
inline constexpr int64_t kTileSize = kTileWidth * kTileWidth;
using Tile = std::array<float, kTileSize>;

// A row of 16 by 16 result tiles. A panel is 16 rows of A or 16 columns of B, as floats with k as the outer
// index. The tiles share one panel of A, so computing them together saves loads. `sums_step` and `b_step` are
// the distances, in floats, from one tile to the next and from one panel of B to the next. With one tile at a
// time, the `matmul` row of tools/bench takes over 1.3 times as long.
struct TileRow {
  static constexpr int64_t kBestCount = 4;

  int64_t count = 1;
  int64_t sums_step = 0;
  int64_t b_step = 0;
};

// For each p below `depth` in turn, computes tile[i][j] += a[p][i] * b[p][j], where all rows hold 16 floats.
// It uses a fused multiply-add only if `products_are_exact`, since fusing then changes nothing.
void add_products(float* tile, const float* a, const float* b, int64_t depth, bool products_are_exact,
                  TileRow row = {});

}  // namespace aicsim
