// What the workloads that use TPipe share: a split into runs of tiles, which a kernel reads in place in GM,
// and the steps that move a tile through a queue.
#pragma once

#include "kernel.h"

struct Split {
  // The elements of the calling core.
  __aicore__ inline Span own_part() const {
    const uint64_t core = AscendC::GetBlockIdx();
    return {static_cast<uint32_t>(core * share),
            static_cast<uint32_t>(core + 1 == blocks ? last_share : share)};
  }

  uint64_t size;
  uint64_t blocks;
  uint64_t share;  // in elements
  uint64_t last_share;
};

template <uint64_t kSize, uint64_t kBlocks, uint64_t kTile>
constexpr Split split_in_tiles() {
  constexpr uint64_t kShare = (kSize + kBlocks * kTile - 1) / (kBlocks * kTile) * kTile;
  static_assert(kShare * (kBlocks - 1) < kSize, "every core has work");
  return {kSize, kBlocks, kShare, kSize - kShare * (kBlocks - 1)};
}

__aicore__ inline Span own_part(GM_ADDR split) { return reinterpret_cast<__gm__ Split*>(split)->own_part(); }

using InQueue = AscendC::TQue<TPosition::VECIN, 1>;
using OutQueue = AscendC::TQue<TPosition::VECOUT, 1>;

// Loads `length` elements into the queue's next buffer.
template <class T>
__aicore__ inline void enqueue_load(InQueue& queue, const GlobalTensor<T>& from, uint32_t length) {
  const LocalTensor<T> tile = queue.AllocTensor<T>();
  load_rows(tile, from, 1, length, length);
  queue.EnQue(tile);
}

// Stores `length` elements of the queue's oldest buffer, and frees it.
template <class T>
__aicore__ inline void dequeue_store(const GlobalTensor<T>& to, OutQueue& queue, uint32_t length) {
  LocalTensor<T> tile = queue.DeQue<T>();
  store_rows(to, tile, 1, length, length);
  queue.FreeTensor(tile);
}

template <class T>
__aicore__ inline LocalTensor<T> new_buffer(AscendC::TPipe& pipe, uint32_t length) {
  AscendC::TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, length * sizeof(T));
  return buffer.Get<T>();
}
