// The high-level normalisations, such as LayerNorm and RmsNorm, and their gradients.
#pragma once

#include "aicsim/core/config_value.h"
#include "aicsim/highlevel/row_call.h"
#include "aicsim/highlevel/tensor_configs.h"
#include "aicsim/highlevel/welford.h"

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
  bool isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM{};

struct LayerNormPara {
  constexpr LayerNormPara(uint32_t rows = 0, uint32_t columns = 0, uint32_t padded_columns = 0)
      : aLength(rows), rLength(columns), rLengthWithPadding(padded_columns) {}

  uint32_t aLength;
  uint32_t rLength;
  uint32_t rLengthWithPadding;
};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;  // If this is not -1, it must equal the aLength in NormalizePara.
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM{};

constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
  return {ReducePattern::AR, -1, isNoBeta, isNoGamma};
}

struct NormalizePara {
  constexpr NormalizePara(uint32_t rows = 0, uint32_t columns = 0, uint32_t padded_columns = 0)
      : aLength(rows), rLength(columns), rLengthWithPadding(padded_columns) {}

  uint32_t aLength;
  uint32_t rLength;
  uint32_t rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

// Kernels that fill in a tiling themselves use these constants.
inline constexpr uint32_t B16_BYTE_SIZE = 2;
inline constexpr uint32_t B32_BYTE_SIZE = 4;
inline constexpr uint32_t TWO_OF_STACK_BUFFER = 2;
inline constexpr uint32_t THREE_OF_STACK_BUFFER = 3;

}  // namespace AscendC

namespace aicsim::api::library {

template <class Tiling>
AICSIM_API AscendC::SoftMaxShapeInfo tiled_shape(const Tiling& tiling) {
  const uint32_t rows = tiling.bLength * tiling.sLength;
  return {rows, tiling.hLength, rows, tiling.originalHLength};
}

AICSIM_API inline RowCall norm_call(const char* api, const LocalView& dst, const LocalView& src,
                                    const LocalView* shared, float epsilon,
                                    const AscendC::SoftMaxShapeInfo& shape) {
  RowCall call;
  call.api = api;
  call.shape = shape;
  call.shared = shared;
  call.dst = dst;
  call.src = src;
  call.epsilon = epsilon;
  return call;
}

AICSIM_API inline RowCall with_moments(RowCall call, const LocalView& mean, const LocalView& spread,
                                       const LocalView& gamma, const LocalView& beta = {}) {
  call.mean = mean;
  call.spread = spread;
  call.factor = gamma;
  call.offset = beta;
  return call;
}

}  // namespace aicsim::api::library

namespace AscendC {

// Each call comes with and without a sharedTmpBuffer. `...` is that parameter and its comma, or nothing.
#define AICSIM_NORM_CALLS(shared, ...)                                                                       \
  template <class T, bool isBasicBlock = false>                                                              \
  AICSIM_API void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, \
                          __VA_ARGS__ const T epsilon, const RmsNormTiling& tiling) {                        \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = norm_call("RmsNorm", dst.view(), src.view(), shared, static_cast<float>(epsilon),         \
                             tiled_shape(tiling));                                                           \
    call.factor = gamma.view();                                                                              \
    rowwise(in_blocks_if(isBasicBlock, call));                                                               \
  }                                                                                                          \
                                                                                                             \
  template <class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>        \
  AICSIM_API void LayerNorm(const LocalTensor<T>& output, const LocalTensor<float>& outputMean,              \
                            const LocalTensor<float>& outputRstd, const LocalTensor<T>& inputX,              \
                            const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,          \
                            __VA_ARGS__ const LayerNormPara& para,                                           \
                            const LayerNormSeparateTiling& /*tiling*/) {                                     \
    const auto options = aicsim::api::config_value<config>();                                                \
    static_assert(!config.isOnlyOutput, "LayerNorm takes only false for isOnlyOutput");                      \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = norm_call("LayerNorm", output.view(), inputX.view(), shared, epsilon,                     \
                             {para.aLength, para.rLengthWithPadding, para.aLength, para.rLength});           \
    call.gives_variance = !options.isOutputRstd;                                                             \
    if (call.gives_variance) call.variant = "LayerNorm.variance_for_rstd";                                   \
    rowwise(with_moments(call, outputMean.view(), outputRstd.view(),                                         \
                         options.isNoGamma ? aicsim::api::LocalView{} : gamma.view(),                        \
                         options.isNoBeta ? aicsim::api::LocalView{} : beta.view()));                        \
  }                                                                                                          \
                                                                                                             \
  template <class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>        \
  AICSIM_API void Normalize(const LocalTensor<T>& output, const LocalTensor<float>& outputRstd,              \
                            const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,    \
                            const LocalTensor<T>& inputX, const LocalTensor<U>& gamma,                       \
                            const LocalTensor<U>& beta, __VA_ARGS__ float epsilon,                           \
                            const NormalizePara& para) {                                                     \
    const auto options = aicsim::api::config_value<config>();                                                \
    static_assert(!config.isOnlyOutput, "Normalize takes only false for isOnlyOutput");                      \
    static_assert(config.reducePattern == ReducePattern::AR, "Normalize takes only the pattern AR");         \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = norm_call("Normalize", output.view(), inputX.view(), shared, epsilon,                     \
                             {para.aLength, para.rLengthWithPadding, para.aLength, para.rLength});           \
    call.second_dst = outputRstd.view();                                                                     \
    if (options.aLength != -1) check_constant_rows(call, options.aLength);                                   \
    call.aligns_statistics = options.aLength != 1;                                                           \
    if (!call.aligns_statistics) call.variant = "Normalize.unaligned_statistics";                            \
    rowwise(with_moments(call, inputMean.view(), inputVariance.view(),                                       \
                         options.isNoGamma ? aicsim::api::LocalView{} : gamma.view(),                        \
                         options.isNoBeta ? aicsim::api::LocalView{} : beta.view()));                        \
  }
AICSIM_NORM_CALLS(nullptr, )
AICSIM_NORM_CALLS(&sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
#undef AICSIM_NORM_CALLS

// The manual passes the tilings of the remaining calls by a reference that is not const. `Const` is empty for
// that form, and const for a second overload that also takes a const or temporary tiling.
#define AICSIM_TILED_NORMS(Const, shared, ...)                                                               \
  template <class T, bool isReuseSource = false>                                                             \
  AICSIM_API void LayerNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,                  \
                            const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX,              \
                            const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                         \
                            __VA_ARGS__ const T epsilon, Const LayerNormTiling& tiling) {                    \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = norm_call("LayerNorm", output.view(), inputX.view(), shared, static_cast<float>(epsilon), \
                             tiled_shape(tiling));                                                           \
    call.variant = "LayerNorm.with_tiling_shape";                                                            \
    rowwise(with_moments(call, outputMean.view(), outputVariance.view(), gamma.view(), beta.view()));        \
    if (isReuseSource) reuse_source(call);                                                                   \
  }                                                                                                          \
                                                                                                             \
  template <class T, bool isReuseSrc = false, bool isBasicBlock = false>                                     \
  AICSIM_API void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& outputMean,                      \
                           const LocalTensor<T>& outputVariance, const LocalTensor<T>& src,                  \
                           const LocalTensor<T>& gx, const LocalTensor<T>& beta,                             \
                           const LocalTensor<T>& gamma, __VA_ARGS__ const T alpha, const T epsilon,          \
                           Const DeepNormTiling& tiling) {                                                   \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = norm_call("DeepNorm", dst.view(), src.view(), shared, static_cast<float>(epsilon),        \
                             tiled_shape(tiling));                                                           \
    call.second_src = gx.view();                                                                             \
    call.alpha = static_cast<float>(alpha);                                                                  \
    if (isReuseSrc) call.variant = "DeepNorm.isReuseSrc";                                                    \
    rowwise(with_moments(in_blocks_if(isBasicBlock, call), outputMean.view(), outputVariance.view(),         \
                         gamma.view(), beta.view()));                                                        \
    if (isReuseSrc) reuse_source(call);                                                                      \
  }                                                                                                          \
                                                                                                             \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false>                                  \
  AICSIM_API void BatchNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,                  \
                            const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX,              \
                            const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                         \
                            __VA_ARGS__ const T epsilon, Const BatchNormTiling& tiling) {                    \
    using namespace aicsim::api::library;                                                                    \
    const SoftMaxShapeInfo shape{tiling.originalBLength, tiling.meanVarSize, tiling.originalBLength,         \
                                 tiling.meanVarSize};                                                        \
    const RowCall call =                                                                                     \
        norm_call("BatchNorm", output.view(), inputX.view(), shared, static_cast<float>(epsilon), shape);    \
    rowwise(with_moments(in_blocks_if(isBasicBlock, call), outputMean.view(), outputVariance.view(),         \
                         gamma.view(), beta.view()));                                                        \
  }                                                                                                          \
                                                                                                             \
  template <class T, bool isReuseSource = false>                                                             \
  AICSIM_API void GroupNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,                  \
                            const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX,              \
                            const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                         \
                            __VA_ARGS__ const T epsilon, Const GroupNormTiling& tiling) {                    \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = norm_call("GroupNorm", output.view(), inputX.view(), shared, static_cast<float>(epsilon), \
                             {tiling.c, tiling.hwAlignSize, tiling.c, tiling.hw});                           \
    call.count = tiling.g;                                                                                   \
    by_samples(with_moments(call, outputMean.view(), outputVariance.view(), gamma.view(), beta.view()),      \
               tiling.n);                                                                                    \
    if (isReuseSource) reuse_source(call, tiling.n);                                                         \
  }                                                                                                          \
                                                                                                             \
  template <class T, bool isReuseSource = false>                                                             \
  AICSIM_API void LayerNormGradBeta(const LocalTensor<T>& outputPdGamma, const LocalTensor<T>& outputPdBeta, \
                                    const LocalTensor<T>& resForGamma, const LocalTensor<T>& inputDy,        \
                                    __VA_ARGS__ Const LayerNormGradBetaTiling& tiling) {                     \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = norm_call("LayerNormGradBeta", outputPdGamma.view(), resForGamma.view(), shared, 0,       \
                             tiled_shape(tiling));                                                           \
    call.second_dst = outputPdBeta.view();                                                                   \
    call.second_src = inputDy.view();                                                                        \
    rowwise(call);                                                                                           \
    if (isReuseSource) reuse_source(call);                                                                   \
  }
AICSIM_TILED_NORMS(const, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_TILED_NORMS(, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_TILED_NORMS(const, nullptr, )
AICSIM_TILED_NORMS(, nullptr, )
#undef AICSIM_TILED_NORMS

#define AICSIM_LAYER_NORM_GRAD(Const, shared, ...)                                                        \
  template <class T, bool isReuseSource = false>                                                          \
  AICSIM_API void LayerNormGrad(                                                                          \
      const LocalTensor<T>& outputPdX, const LocalTensor<T>& resForGamma, const LocalTensor<T>& inputDy,  \
      const LocalTensor<T>& inputX, const LocalTensor<T>& inputVariance, const LocalTensor<T>& inputMean, \
      const LocalTensor<T>& inputGamma, __VA_ARGS__ const T epsilon, Const LayerNormGradTiling& tiling,   \
      const LayerNormGradShapeInfo& shapeInfo = {}) {                                                     \
    using namespace aicsim::api::library;                                                                 \
    RowCall call = norm_call("LayerNormGrad", outputPdX.view(), inputX.view(), shared,                    \
                             static_cast<float>(epsilon), tiled_shape(tiling));                           \
    if (shapeInfo.dataFormat != DataFormat::ND) call.reserved = "a dataFormat other than ND";             \
    call.second_dst = resForGamma.view();                                                                 \
    call.second_src = inputDy.view();                                                                     \
    rowwise(with_moments(call, inputMean.view(), inputVariance.view(), inputGamma.view()));               \
    if (isReuseSource) reuse_source(call);                                                                \
  }
AICSIM_LAYER_NORM_GRAD(const, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_LAYER_NORM_GRAD(, &sharedTmpBuffer.view(), LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_LAYER_NORM_GRAD(const, nullptr, )
AICSIM_LAYER_NORM_GRAD(, nullptr, )
#undef AICSIM_LAYER_NORM_GRAD

}  // namespace AscendC
