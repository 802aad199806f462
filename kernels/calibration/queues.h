// A run of elements on its way between GM and the vector unit, through a queue.
#pragma once

#include "kernel.h"

using InputQueue = AscendC::TQue<TPosition::VECIN, 1>;
using OutputQueue = AscendC::TQue<TPosition::VECOUT, 1>;

// Returns a buffer of the queue that holds the elements. The caller frees it.
template <class T>
__aicore__ inline LocalTensor<T> receive(InputQueue& queue, const GlobalTensor<T>& from, uint32_t count) {
  const LocalTensor<T> buffer = queue.AllocTensor<T>();
  load_rows(buffer, from, 1, count, count);
  queue.EnQue(buffer);
  return queue.DeQue<T>();
}

// Stores a buffer of the queue that the vector unit has filled, and frees it.
template <class T>
__aicore__ inline void send(OutputQueue& queue, const LocalTensor<T>& filled, const GlobalTensor<T>& to,
                            uint32_t count) {
  queue.EnQue(filled);
  LocalTensor<T> buffer = queue.DeQue<T>();
  store_rows(to, buffer, 1, count, count);
  queue.FreeTensor(buffer);
}
