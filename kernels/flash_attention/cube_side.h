// The cube core's part of a step: the scores Q * K^T, and later the product of the weights and V.
#pragma once

#include "steps.h"

class CubeSide {
 public:
  __aicore__ inline CubeSide(AscendC::TPipe& pipe, const AttentionTensors& tensors, uint32_t head_dim)
      : q_(tensor_at<half>(tensors.q)),
        k_(tensor_at<half>(tensors.k)),
        v_(tensor_at<half>(tensors.v)),
        workspace_(tensors.workspace),
        head_dim_(head_dim) {
    pipe.InitBuffer(queries_, 2, kTileSize * sizeof(half));
    pipe.InitBuffer(weights_, 2, kTileSize * sizeof(half));
    pipe.InitBuffer(keys_and_values_, 2, kTileSize * sizeof(half));
    pipe.InitBuffer(left_, 2, kTileSize * sizeof(half));
    pipe.InitBuffer(right_, 2, kTileSize * sizeof(half));
    pipe.InitBuffer(sums_, 2, kTileSize * sizeof(float));
  }

  __aicore__ inline void begin(const Step& step) {
    // The queries stay in L1 for the whole task.
    if (step.is_first())
      held_queries_ = fetch(queries_, q_[step.query_offset()], step.rows(), head_dim_, head_dim_);
    Tile keys = fetch(keys_and_values_, k_[step.key_offset()], step.columns(), head_dim_, head_dim_);
    load_by_rows(left_, held_queries_, false);
    if (step.is_last()) queries_.FreeTensor(held_queries_.data);

    // K in NZ is already K^T as L0B wants it.
    AscendC::LocalTensor<half> right = right_.AllocTensor<half>();
    AscendC::LoadData(right, keys.data,
                      AscendC::LoadData2DParams(0, keys.down * keys.across, 1, 0, 0, false, 0));
    right_.EnQue(right);
    keys_and_values_.FreeTensor(keys.data);

    multiply(step.exchange(workspace_).scores, step.rows(), step.columns(), head_dim_);
    AscendC::CrossCoreSetFlag<kWithinAiCore, PIPE_FIX>(kScoresReady);
  }

  __aicore__ inline void finish(const Step& step) {
    const Exchange exchange = step.exchange(workspace_);
    Tile values = fetch(keys_and_values_, v_[step.key_offset()], step.columns(), head_dim_, head_dim_);
    load_by_rows(right_, values, true);
    keys_and_values_.FreeTensor(values.data);

    AscendC::CrossCoreWaitFlag(kWeightsReady);
    Tile weights = fetch(weights_, exchange.weights, step.rows(), step.columns(), kTile);
    load_by_rows(left_, weights, false);
    weights_.FreeTensor(weights.data);

    multiply(exchange.product, step.rows(), head_dim_, step.columns());
    AscendC::CrossCoreSetFlag<kWithinAiCore, PIPE_FIX>(kProductReady);
  }

 private:
  static constexpr uint16_t kFractal = 16;  // rows and columns, for halves

  // A matrix in L1, in NZ, and its size in fractals.
  struct Tile {
    AscendC::LocalTensor<half> data;
    uint16_t down = 0;
    uint16_t across = 0;
  };

  template <class Queue>
  __aicore__ inline Tile fetch(Queue& l1, const AscendC::GlobalTensor<half>& from, uint16_t rows,
                               uint16_t columns, uint16_t pitch) {
    const uint16_t down = divide_up(rows, kFractal);
    const uint16_t across = divide_up(columns, kFractal);
    AscendC::LocalTensor<half> data = l1.template AllocTensor<half>();
    AscendC::DataCopy(data, from, AscendC::Nd2NzParams(1, rows, columns, 0, pitch, down * kFractal, 1, 0));
    l1.EnQue(data);
    return {l1.template DeQue<half>(), down, across};
  }

  template <class Queue>
  __aicore__ inline void load_by_rows(Queue& l0, const Tile& tile, bool transposes_fractals) {
    AscendC::LocalTensor<half> data = l0.template AllocTensor<half>();
    for (uint16_t row = 0; row < tile.down; ++row) {
      AscendC::LoadData(data[row * tile.across * kFractal * kFractal], tile.data,
                        AscendC::LoadData2DParams(row, tile.across, tile.down, 0, 0, transposes_fractals, 0));
    }
    l0.EnQue(data);
  }

  // Multiplies the operands that wait in L0A and L0B.
  __aicore__ inline void multiply(const AscendC::GlobalTensor<float>& result, uint16_t m, uint16_t n,
                                  uint16_t k) {
    const uint16_t padded_m = divide_up(m, kFractal) * kFractal;  // The cube would take one row for a vector.
    AscendC::LocalTensor<half> left = left_.DeQue<half>();
    AscendC::LocalTensor<half> right = right_.DeQue<half>();
    AscendC::LocalTensor<float> sums = sums_.AllocTensor<float>();
    AscendC::Mmad(sums, left, right, AscendC::MmadParams(padded_m, n, k, 0, false, true));
    sums_.EnQue(sums);
    left_.FreeTensor(left);
    right_.FreeTensor(right);

    sums = sums_.DeQue<float>();
    AscendC::Fixpipe(result, sums, AscendC::FixpipeParamsV220(n, m, padded_m, kTile, false));
    sums_.FreeTensor(sums);
  }

  AscendC::GlobalTensor<half> q_;
  AscendC::GlobalTensor<half> k_;
  AscendC::GlobalTensor<half> v_;
  GM_ADDR workspace_;
  uint32_t head_dim_;
  AscendC::TQue<AscendC::TPosition::A1, 1> queries_;
  AscendC::TQue<AscendC::TPosition::A1, 1> weights_;
  AscendC::TQue<AscendC::TPosition::B1, 1> keys_and_values_;
  AscendC::TQue<AscendC::TPosition::A2, 1> left_;
  AscendC::TQue<AscendC::TPosition::B2, 1> right_;
  AscendC::TQue<AscendC::TPosition::CO1, 1> sums_;
  Tile held_queries_;
};
