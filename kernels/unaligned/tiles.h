// How the kernels divide a matrix of half: into a run of rows for each block, and that into tiles. In GM the
// rows follow one another without a gap. In UB each is padded to a multiple of 32 bytes.
#pragma once

#include "kernel_operator.h"

constexpr uint32_t kLanes = 32 / sizeof(half);  // the elements in 32 bytes

struct Tiling {
  uint32_t rows;
  uint32_t cols;
  uint32_t padded_cols;
  uint32_t tile_rows;
  uint32_t group_rows;  // a block's rows, and a tile's, are a multiple of this
  uint32_t buffers;     // in each queue
};

__aicore__ inline uint32_t tile_bytes(const Tiling& tiling) {
  return tiling.tile_rows * tiling.padded_cols * sizeof(half);
}

// Where a block's even share of `count` things begins.
__aicore__ inline uint32_t share_begin(uint32_t count, uint64_t block) {
  return static_cast<uint32_t>(count * block / AscendC::GetBlockNum());
}

// Steps through this block's tiles. The last may be short, and there may be none.
class RowTile {
 public:
  __aicore__ explicit RowTile(const Tiling& tiling) : most_rows_(tiling.tile_rows) {
    const uint32_t groups = tiling.rows / tiling.group_rows;
    const uint64_t block = AscendC::GetBlockIdx();
    first_row = share_begin(groups, block) * tiling.group_rows;
    end_row_ = share_begin(groups, block + 1) * tiling.group_rows;
  }

  __aicore__ bool next() {
    first_row += rows;
    rows = end_row_ - first_row < most_rows_ ? end_row_ - first_row : most_rows_;
    return rows > 0;
  }

  uint32_t first_row = 0;
  uint32_t rows = 0;

 private:
  uint32_t most_rows_;
  uint32_t end_row_ = 0;
};

__aicore__ inline AscendC::GlobalTensor<half> halves_at(GM_ADDR address) {
  AscendC::GlobalTensor<half> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(address));
  return tensor;
}

using InputQueue = AscendC::TQue<AscendC::TPosition::VECIN, 1>;
using OutputQueue = AscendC::TQue<AscendC::TPosition::VECOUT, 1>;

// DataCopy moves whole 32-byte blocks, so a row's padding is the start of the next row. The last row's lies
// past the matrix, whose allocation must allow for it.
__aicore__ inline void load_with_data_copy(InputQueue& queue, const AscendC::GlobalTensor<half>& x,
                                           const Tiling& tiling, const RowTile& tile) {
  AscendC::LocalTensor<half> rows = queue.AllocTensor<half>();
  for (uint32_t row = 0; row < tile.rows; ++row) {
    AscendC::DataCopy(rows[row * tiling.padded_cols], x[(tile.first_row + row) * tiling.cols],
                      tiling.padded_cols);
  }
  queue.EnQue(rows);
}

// DataCopyPad takes a whole tile at once. It reads only the rows, and fills up each one's last block itself.
__aicore__ inline void load_with_data_copy_pad(InputQueue& queue, const AscendC::GlobalTensor<half>& x,
                                               const Tiling& tiling, const RowTile& tile) {
  const uint32_t row_bytes = tiling.cols * sizeof(half);
  const AscendC::DataCopyExtParams shape{static_cast<uint16_t>(tile.rows), row_bytes, 0, 0, 0};
  const AscendC::DataCopyPadExtParams<half> any_padding{false, 0, 0, 0};
  AscendC::LocalTensor<half> rows = queue.AllocTensor<half>();
  AscendC::DataCopyPad(rows, x[tile.first_row * tiling.cols], shape, any_padding);
  queue.EnQue(rows);
}

// The define LOAD chooses how every program here loads, whichever way it stores.
enum class Loading { DataCopy, DataCopyPad };
#ifndef LOAD
#define LOAD DataCopy
#endif
constexpr Loading kLoading = Loading::LOAD;

__aicore__ inline void load_padded_rows(InputQueue& queue, const AscendC::GlobalTensor<half>& x,
                                        const Tiling& tiling, const RowTile& tile) {
  if constexpr (kLoading == Loading::DataCopy) {
    load_with_data_copy(queue, x, tiling, tile);
  } else {
    load_with_data_copy_pad(queue, x, tiling, tile);
  }
}
