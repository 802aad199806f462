// What the cube core and the vector cores agree on: the tiling, the order of the steps, the workspace and the
// flags.
#pragma once

#include "kernel_operator.h"

struct AttentionTiling {
  uint32_t heads;
  uint32_t queries;
  uint32_t keys;
  uint32_t head_dim;
  uint32_t blocks;
  uint32_t is_causal;  // If so, the last query sees every key, and each query before it sees one fewer.
  float scale;
};

struct AttentionTensors {
  GM_ADDR q;
  GM_ADDR k;
  GM_ADDR v;
  GM_ADDR out;
  GM_ADDR workspace;
};

#ifndef RUN_AHEAD
#define RUN_AHEAD 1
#endif

constexpr uint32_t kTile = 128;  // A step has at most this many queries, keys and elements of a head.
constexpr uint32_t kTileSize = kTile * kTile;
constexpr uint32_t kSlots = 2;  // Two steps are under way at a time.

constexpr uint8_t kWithinAiCore = 2;  // the mode of the cross-core flags
constexpr uint16_t kScoresReady = 0;
constexpr uint16_t kWeightsReady = 1;
constexpr uint16_t kProductReady = 2;

__aicore__ inline uint32_t divide_up(uint32_t count, uint32_t unit) { return (count + unit - 1) / unit; }
__aicore__ inline uint32_t least(uint32_t one, uint32_t other) { return one < other ? one : other; }

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> tensor_at(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// The tiles in GM through which one step passes between the cores. Each has rows of kTile elements.
struct Exchange {
  static constexpr uint64_t kBytes = kTileSize * (2 * sizeof(float) + sizeof(half));

  __aicore__ inline explicit Exchange(GM_ADDR start)
      : scores(tensor_at<float>(start)),
        product(scores[kTileSize]),
        weights(tensor_at<half>(start + 2 * kTileSize * sizeof(float))) {}

  AscendC::GlobalTensor<float> scores;   // Q * K^T
  AscendC::GlobalTensor<float> product;  // weights * V
  AscendC::GlobalTensor<half> weights;   // exp(scores - the largest score of the row so far)
};

// One tile of queries against one tile of keys. A task is all the steps of one tile of queries, and an AI
// Core takes every `blocks`-th task.
class Step {
 public:
  __aicore__ inline Step(const AttentionTiling& tiling, uint32_t block) : tiling_(&tiling), block_(block) {
    begin_task(block);
  }

  __aicore__ inline bool exists() const { return head_ < tiling_->heads; }
  __aicore__ inline void advance() {
    slot_ ^= 1;
    is_last() ? begin_task(task_ + tiling_->blocks) : void(key_ += kTile);
  }

  __aicore__ inline bool is_first() const { return key_ == 0; }
  __aicore__ inline bool is_last() const { return key_ + kTile >= keys_seen_by(rows() - 1); }
  __aicore__ inline uint32_t slot() const { return slot_; }
  __aicore__ inline uint32_t rows() const { return least(kTile, tiling_->queries - query_); }
  __aicore__ inline uint32_t columns() const { return columns_seen_by(rows() - 1); }
  __aicore__ inline uint32_t columns_seen_by(uint32_t row) const {
    return keys_seen_by(row) > key_ ? least(kTile, keys_seen_by(row) - key_) : 0;
  }

  // These count elements from the start of Q or the output, and of K or V.
  __aicore__ inline uint64_t query_offset() const {
    return (uint64_t{head_} * tiling_->queries + query_) * tiling_->head_dim;
  }
  __aicore__ inline uint64_t key_offset() const {
    return (uint64_t{head_} * tiling_->keys + key_) * tiling_->head_dim;
  }
  __aicore__ inline Exchange exchange(GM_ADDR workspace) const {
    return Exchange(workspace + (block_ * kSlots + slot_) * Exchange::kBytes);
  }

 private:
  __aicore__ inline void begin_task(uint32_t task) {
    const uint32_t per_head = divide_up(tiling_->queries, kTile);
    task_ = task;
    head_ = task / per_head;
    query_ = task % per_head * kTile;
    key_ = 0;
  }
  __aicore__ inline uint32_t keys_seen_by(uint32_t row) const {
    return tiling_->is_causal ? tiling_->keys - tiling_->queries + query_ + row + 1 : tiling_->keys;
  }

  const AttentionTiling* tiling_;
  uint32_t block_;
  uint32_t task_ = 0;
  uint32_t head_ = 0;
  uint32_t query_ = 0;
  uint32_t key_ = 0;
  uint32_t slot_ = 0;
};

// Each side begins a step before it finishes the one before, so that it has work while the other side is
// busy. That order also keeps a slot safe: a side reuses one only after a flag that follows its last reader.
// With RUN_AHEAD=0, a side finishes each step before it begins the next, as a first draft would.
template <class Side>
__aicore__ inline void run_steps(Side& side, Step step) {
  if constexpr (!RUN_AHEAD) {
    for (; step.exists(); step.advance()) {
      side.begin(step);
      side.finish(step);
    }
    return;
  }
  if (step.exists()) side.begin(step);
  while (step.exists()) {
    const Step earlier = step;
    step.advance();
    if (step.exists()) side.begin(step);
    side.finish(earlier);
  }
}
