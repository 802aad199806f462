// The high-level reductions: Sum and Mean of rows, ReduceXorSum, and those along an axis, such as ReduceMax.
#pragma once

#include "aicsim/highlevel/reused_source.h"
#include "aicsim/highlevel/tensor_configs.h"
#include "aicsim/memory/local_tensor.h"

namespace AscendC {

// The matrix has `outter` rows of `inner` elements, of which the first `n` are data and the rest padding.
struct SumParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

struct MeanParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

namespace Pattern::Reduce {
struct AR {
  static constexpr ReducePattern value = ReducePattern::AR;
};
struct RA {
  static constexpr ReducePattern value = ReducePattern::RA;
};
}  // namespace Pattern::Reduce

}  // namespace AscendC

namespace aicsim::api::tensor_ops {

enum class Reduction : uint8_t { Sum, Mean, Prod, Max, Min, Any, All };

struct AxisReduction {
  Reduction kind;
  AscendC::ReducePattern pattern;
  const uint32_t* shape;
  bool pads_rows;
  bool may_spoil_source;
};

void sum(const LocalView& dst, const LocalView& src, const LocalView* shared,
         const AscendC::SumParams& params);
void mean(const LocalView& dst, const LocalView& src, const LocalView* shared,
          const AscendC::MeanParams& params, DType accumulator);
void xor_sum(const LocalView& dst, const LocalView& src0, const LocalView& src1, const LocalView* shared,
             int64_t count);
void reduce_axis(const LocalView& dst, const LocalView& src, const LocalView* shared,
                 const AxisReduction& reduction);

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

// Each call comes with and without a sharedTmpBuffer. `...` is that parameter and its comma, or nothing.
#define AICSIM_REDUCE_AXIS(Kind, shared, ...)                                                       \
  template <class T, class pattern, bool isReuseSource = false>                                     \
  AICSIM_API void Reduce##Kind(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,    \
                               __VA_ARGS__ const uint32_t srcShape[], bool srcInnerPad) {           \
    namespace ops = aicsim::api::tensor_ops;                                                        \
    ops::reduce_axis(dstTensor.view(), srcTensor.view(), shared,                                    \
                     {ops::Reduction::Kind, pattern::value, srcShape, srcInnerPad, isReuseSource}); \
  }
#define AICSIM_REDUCTIONS(shared, ...)                                                              \
  template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false> \
  AICSIM_API void Sum(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,             \
                      __VA_ARGS__ const SumParams& sumParams) {                                     \
    aicsim::api::tensor_ops::sum(dstTensor.view(), srcTensor.view(), shared, sumParams);            \
  }                                                                                                 \
  template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,      \
            int32_t reduceDim = -1>                                                                 \
  AICSIM_API void Mean(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,            \
                       __VA_ARGS__ const MeanParams& meanParams) {                                  \
    aicsim::api::tensor_ops::mean(dstTensor.view(), srcTensor.view(), shared, meanParams,           \
                                  aicsim::kDTypeOf<accType>);                                       \
  }                                                                                                 \
  AICSIM_REDUCE_AXIS(Sum, shared, __VA_ARGS__)                                                      \
  AICSIM_REDUCE_AXIS(Mean, shared, __VA_ARGS__)                                                     \
  AICSIM_REDUCE_AXIS(Prod, shared, __VA_ARGS__)                                                     \
  AICSIM_REDUCE_AXIS(Max, shared, __VA_ARGS__)                                                      \
  AICSIM_REDUCE_AXIS(Min, shared, __VA_ARGS__)                                                      \
  AICSIM_REDUCE_AXIS(Any, shared, __VA_ARGS__)                                                      \
  AICSIM_REDUCE_AXIS(All, shared, __VA_ARGS__)
AICSIM_REDUCTIONS(&sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_REDUCTIONS(nullptr, )
#undef AICSIM_REDUCTIONS
#undef AICSIM_REDUCE_AXIS

// `Const` is empty for the manual's form, and const for a second overload that also takes temporaries.
#define AICSIM_REDUCE_XOR_SUM(Const, shared, ...)                                                 \
  template <class T, bool isReuseSource = false>                                                  \
  AICSIM_API void ReduceXorSum(Const LocalTensor<T>& dstTensor, const LocalTensor<T>& src0Tensor, \
                               const LocalTensor<T>& src1Tensor, __VA_ARGS__ uint32_t calCount) { \
    namespace ops = aicsim::api::tensor_ops;                                                      \
    ops::xor_sum(dstTensor.view(), src0Tensor.view(), src1Tensor.view(), shared, calCount);       \
    if (!isReuseSource) return;                                                                   \
    ops::reuse_elements(src0Tensor.view(), calCount);                                             \
    ops::reuse_elements(src1Tensor.view(), calCount);                                             \
  }

AICSIM_REDUCE_XOR_SUM(const, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_REDUCE_XOR_SUM(, &sharedTmpBuffer.view(), LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_REDUCE_XOR_SUM(const, nullptr, )
AICSIM_REDUCE_XOR_SUM(, nullptr, )
#undef AICSIM_REDUCE_XOR_SUM

}  // namespace AscendC
