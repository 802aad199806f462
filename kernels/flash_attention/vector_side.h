// A vector core's part of a step, for its half of the rows: the online softmax, and later the running output.
//
// Each row keeps the largest score so far and the sum of its weights. When a step raises that maximum, what
// has been summed before shrinks by `decay`, which is exp(old maximum - new maximum).
#pragma once

#include "steps.h"

class VectorSide {
 public:
  __aicore__ inline VectorSide(AscendC::TPipe& pipe, const AttentionTensors& tensors,
                               const AttentionTiling& tiling)
      : out_(tensor_at<half>(tensors.out)),
        workspace_(tensors.workspace),
        head_dim_(tiling.head_dim),
        scale_(tiling.scale) {
    pipe.InitBuffer(floats_, 2, kRows * kTile * sizeof(float));
    pipe.InitBuffer(halves_, 2, kRows * kTile * sizeof(half));
    output_ = make_buffer(pipe, kRows * kTile);
    folded_ = make_buffer(pipe, kRows * kLanes);
    spread_ = make_buffer(pipe, kRows * kPerBlock);
    for (RowState& state : states_)
      state = {make_buffer(pipe, kRows), make_buffer(pipe, kRows), make_buffer(pipe, kRows)};
  }

  __aicore__ inline void begin(const Step& step) {
    AscendC::CrossCoreWaitFlag(kScoresReady);
    if (const Share share(step); share.rows > 0) {
      const Exchange exchange = step.exchange(workspace_);
      Floats scores = load(exchange.scores[share.first * kTile], share.rows, step.columns());
      AscendC::Muls(scores, scores, scale_, share.rows * kTile);
      AscendC::PipeBarrier<PIPE_V>();
      hide_unseen(scores, step, share);
      exponentiate(scores, step, share.rows);
      store(exchange.weights[share.first * kTile], scores, share.rows, kTile);
      floats_.FreeTensor(scores);
    } else {
      AscendC::PipeBarrier<PIPE_ALL>();  // The flag also says that this slot's last product has been read.
    }
    AscendC::CrossCoreSetFlag<kWithinAiCore, PIPE_MTE3>(kWeightsReady);
  }

  __aicore__ inline void finish(const Step& step) {
    AscendC::CrossCoreWaitFlag(kProductReady);
    const Share share(step);
    if (share.rows == 0) return;
    const RowState& state = states_[step.slot()];
    Floats product = load(step.exchange(workspace_).product[share.first * kTile], share.rows, head_dim_);
    if (step.is_first()) {
      AscendC::Adds(output_, product, 0.0F, share.rows * kTile);
    } else {
      apply_by_row<RowOp::Multiply>(output_, state.decay, share.rows, head_dim_);
      AscendC::Add(output_, output_, product, share.rows * kTile);
    }
    floats_.FreeTensor(product);
    AscendC::PipeBarrier<PIPE_V>();
    if (!step.is_last()) return;
    apply_by_row<RowOp::Divide>(output_, state.sum, share.rows, head_dim_);
    store(out_[step.query_offset() + share.first * head_dim_], output_, share.rows, head_dim_);
  }

 private:
  // Every tile in UB has rows of kTile elements, however many of them are in use.
  using Floats = AscendC::LocalTensor<float>;
  static constexpr uint32_t kRows = kTile / 2;
  static constexpr uint32_t kLanes = 64;  // floats in a repeat
  static constexpr uint32_t kPerBlock = 8;
  static constexpr uint8_t kRowBlocks = kTile / kPerBlock;
  static constexpr uint8_t kRepeatBlocks = kLanes / kPerBlock;
  static constexpr float kHidden = -1e30F;

  enum class RowOp { Subtract, Multiply, Divide };

  struct Share {
    __aicore__ inline explicit Share(const Step& step)
        : first(AscendC::GetSubBlockIdx() * divide_up(step.rows(), 2)),
          rows(least(divide_up(step.rows(), 2), step.rows() - first)) {}
    uint32_t first;
    uint32_t rows;
  };

  // A step's `finish` comes after the next step's `begin`, so each slot has its own.
  struct RowState {
    Floats max;
    Floats sum;
    Floats decay;
  };

  __aicore__ inline static Floats make_buffer(AscendC::TPipe& pipe, uint32_t count) {
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(float));
    return buffer.Get<float>();
  }

  __aicore__ inline Floats load(const AscendC::GlobalTensor<float>& from, uint16_t rows, uint32_t columns) {
    Floats tile = floats_.AllocTensor<float>();
    const uint32_t bytes = columns * sizeof(float);
    const uint32_t skipped_bytes = kTile * sizeof(float) - bytes;
    AscendC::DataCopyPad(tile, from, {rows, bytes, skipped_bytes, skipped_bytes / 32, 0}, {});
    floats_.EnQue(tile);
    return floats_.DeQue<float>();
  }

  // Stores the tile as halves, in rows of `columns` with no gaps.
  __aicore__ inline void store(const AscendC::GlobalTensor<half>& to, const Floats& tile, uint16_t rows,
                               uint32_t columns) {
    AscendC::LocalTensor<half> halves = halves_.AllocTensor<half>();
    AscendC::Cast(halves, tile, AscendC::RoundMode::CAST_RINT, rows * kTile);
    AscendC::PipeBarrier<PIPE_V>();
    halves_.EnQue(halves);
    halves = halves_.DeQue<half>();
    AscendC::DataCopy(to, halves, AscendC::DataCopyParams(rows, columns / 16, (kTile - columns) / 16, 0));
    halves_.FreeTensor(halves);
  }

  // Gives the columns past the last key, or past a causal query's own, a score whose weight is 0.
  __aicore__ inline void hide_unseen(const Floats& scores, const Step& step, const Share& share) {
    const uint32_t fewest = step.columns_seen_by(share.first);
    if (fewest == kTile) return;
    if (fewest == step.columns()) {
      hide_from(fewest, scores, share.rows);
    } else {
      for (uint32_t row = 0; row < share.rows; ++row)
        hide_from(step.columns_seen_by(share.first + row), scores[row * kTile], 1);
    }
    AscendC::PipeBarrier<PIPE_V>();
  }

  __aicore__ inline void hide_from(uint32_t column, const Floats& scores, uint8_t rows) {
    for (uint32_t start = column / kLanes * kLanes; start < kTile; start += kLanes) {
      uint64_t mask[2] = {UINT64_MAX << (column > start ? column - start : 0), 0};
      AscendC::Duplicate(scores[start], kHidden, mask, rows, 1, kRowBlocks);
    }
  }

  // Turns scores into weights, and brings the rows' state up to date.
  __aicore__ inline void exponentiate(const Floats& scores, const Step& step, uint32_t rows) {
    const RowState& state = states_[step.slot()];
    const RowState& before = states_[step.slot() ^ 1];
    const AscendC::BinaryRepeatParams fold(1, 1, 1, kRepeatBlocks, kRowBlocks, kRowBlocks);

    AscendC::Max(folded_, scores, scores[kLanes], kLanes, rows, fold);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::WholeReduceMax(state.max, folded_, kLanes, rows, 1, 1, kRepeatBlocks,
                            AscendC::ReduceOrder::ORDER_ONLY_VALUE);
    AscendC::PipeBarrier<PIPE_V>();
    if (!step.is_first()) {
      AscendC::Max(state.max, state.max, before.max, rows);
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Sub(state.decay, before.max, state.max, rows);
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Exp(state.decay, state.decay, rows);
    }
    apply_by_row<RowOp::Subtract>(scores, state.max, rows, kTile);
    AscendC::Exp(scores, scores, rows * kTile);
    AscendC::PipeBarrier<PIPE_V>();

    AscendC::Add(folded_, scores, scores[kLanes], kLanes, rows, fold);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::WholeReduceSum(state.sum, folded_, kLanes, rows, 1, 1, kRepeatBlocks);
    AscendC::PipeBarrier<PIPE_V>();
    if (!step.is_first()) AscendC::MulAddDst(state.sum, before.sum, state.decay, rows);
  }

  // Combines each row of the tile with its own element of `values`.
  template <RowOp kOp>
  __aicore__ inline void apply_by_row(const Floats& tile, const Floats& values, uint32_t rows,
                                      uint32_t columns) {
    AscendC::Brcb(spread_, values, divide_up(rows, kPerBlock), {1, kPerBlock});
    AscendC::PipeBarrier<PIPE_V>();
    const AscendC::BinaryRepeatParams by_row(1, 1, 0, kRowBlocks, kRowBlocks, 1);
    for (uint32_t start = 0; start < columns; start += kLanes) {
      const Floats part = tile[start];
      const uint64_t lanes = least(kLanes, columns - start);
      if constexpr (kOp == RowOp::Subtract) AscendC::Sub(part, part, spread_, lanes, rows, by_row);
      if constexpr (kOp == RowOp::Multiply) AscendC::Mul(part, part, spread_, lanes, rows, by_row);
      if constexpr (kOp == RowOp::Divide) AscendC::Div(part, part, spread_, lanes, rows, by_row);
    }
    AscendC::PipeBarrier<PIPE_V>();
  }

  AscendC::GlobalTensor<half> out_;
  GM_ADDR workspace_;
  uint32_t head_dim_;
  float scale_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> floats_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> halves_;
  Floats output_;  // the sum of the task's products so far
  Floats folded_;  // the two halves of each row, combined lane by lane
  Floats spread_;  // a block of copies of each row's value
  RowState states_[kSlots];
};
