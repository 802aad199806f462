// The host's part of the kernels that work on rows of halves. It prints a digest of the output, by which a
// test tells that an edit has kept the results.
#pragma once

#include "../kernels/card.h"
#include "kernel_operator.h"

#ifndef EDITED
#define EDITED 0
#endif

using namespace AscendC;

template <class T>
__aicore__ inline GlobalTensor<T> tensor_at(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

template <HardEvent kEvent>
__aicore__ inline void order() {
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

inline void print_digest(const Card& card, const uint8_t* output, size_t halves) {
  uint64_t digest = 0;
  for (const uint16_t bits : card.download<uint16_t>(output, halves)) digest = digest * 31 + bits;
  std::printf("digest %llx\n", static_cast<unsigned long long>(digest));
}
