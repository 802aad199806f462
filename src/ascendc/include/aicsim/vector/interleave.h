// Interleave and DeInterleave, which treat a pair of tensors as one of twice the length.
#pragma once

#include "aicsim/memory/local_tensor.h"

namespace aicsim::api {

// In these two, `count` is the number of elements in each tensor.
void interleave(const LocalView (&dst)[2], const LocalView (&src)[2], int64_t count);
void deinterleave(const LocalView (&dst)[2], const LocalView (&src)[2], int64_t count);
// Here `count` is the number of elements in the one source.
void deinterleave_one(const LocalView (&dst)[2], const LocalView& src, int64_t count);

}  // namespace aicsim::api

namespace AscendC {

template <class T>
AICSIM_API void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                           const LocalTensor<T>& src1, int32_t count) {
  aicsim::api::interleave({dst0.view(), dst1.view()}, {src0.view(), src1.view()}, count);
}

template <class T>
AICSIM_API void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                             const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) {
  aicsim::api::deinterleave({dst0.view(), dst1.view()}, {src0.view(), src1.view()}, count);
}

template <class T>
AICSIM_API void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                             const LocalTensor<T>& src, int32_t srcCount) {
  aicsim::api::deinterleave_one({dst0.view(), dst1.view()}, src.view(), srcCount);
}

}  // namespace AscendC
