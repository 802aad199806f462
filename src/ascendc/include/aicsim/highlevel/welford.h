// WelfordUpdate and WelfordFinalize, which find the mean and variance of a row that arrives in pieces.
#pragma once

#include "aicsim/core/config_value.h"
#include "aicsim/memory/local_tensor.h"

namespace AscendC {

struct WelfordUpdateConfig {
  bool isInplace = false;  // If set, the lanes past abComputeLength are copied from the inputs.
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{};

struct WelfordUpdateParam {
  uint32_t rnLength = 0;
  uint32_t abLength = 0;
  uint32_t abComputeLength = 0;
  float nRec = 0;
};

struct WelfordFinalizeConfig {
  bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{};

struct WelfordFinalizePara {
  uint32_t rnLength = 0;
  uint32_t abLength = 0;
  uint32_t headCount = 0;
  uint32_t headCountLength = 0;
  uint32_t tailCount = 0;
  uint32_t tailCountLength = 0;
  float abRec = 0;
  float rRec = 0;
  float rRecWithCorrection = 0;
};

}  // namespace AscendC

namespace aicsim::api::library {

struct WelfordCall {
  LocalView mean;
  LocalView variance;
  LocalView old_mean;
  LocalView old_variance;
  LocalView values;  // WelfordUpdate's inputX, or WelfordFinalize's counts.
  const LocalView* shared = nullptr;
};

void welford_update(const WelfordCall& call, const AscendC::WelfordUpdateParam& para, bool copies_rest);
void reuse_source(const WelfordCall& call, const AscendC::WelfordUpdateParam& para);
void welford_finalize(const WelfordCall& call, const AscendC::WelfordFinalizePara& para, bool is_corrected);

}  // namespace aicsim::api::library

namespace AscendC {

// Each call comes with and without a sharedTmpBuffer. `...` is that parameter and its comma, or nothing.
#define AICSIM_WELFORD_UPDATE(shared, ...)                                                                  \
  template <class T, class U, bool isReuseSource = false,                                                   \
            const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                                       \
  AICSIM_API void WelfordUpdate(const LocalTensor<U>& outputMean, const LocalTensor<U>& outputVariance,     \
                                const LocalTensor<U>& inputMean, const LocalTensor<U>& inputVariance,       \
                                const LocalTensor<T>& inputX, __VA_ARGS__ const WelfordUpdateParam& para) { \
    static_assert(aicsim::kDTypeOf<U> == aicsim::DType::Float,                                              \
                  "WelfordUpdate keeps its means and variances in float");                                  \
    using namespace aicsim::api::library;                                                                   \
    const WelfordCall call{outputMean.view(),    outputVariance.view(), inputMean.view(),                   \
                           inputVariance.view(), inputX.view(),         shared};                            \
    welford_update(call, para, aicsim::api::config_value<config>().isInplace);                              \
    if (isReuseSource) reuse_source(call, para);                                                            \
  }
AICSIM_WELFORD_UPDATE(nullptr, )
AICSIM_WELFORD_UPDATE(&sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
#undef AICSIM_WELFORD_UPDATE

// `Const` is empty for the manual's form, and const for a second overload that also takes temporaries.
#define AICSIM_WELFORD_FINALIZE(Const, shared, ...)                                                     \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>   \
  AICSIM_API void WelfordFinalize(                                                                      \
      const LocalTensor<float>& outputMean, const LocalTensor<float>& outputVariance,                   \
      const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,                     \
      __VA_ARGS__ Const WelfordFinalizePara& para) {                                                    \
    aicsim::api::library::welford_finalize(                                                             \
        {outputMean.view(), outputVariance.view(), inputMean.view(), inputVariance.view(), {}, shared}, \
        para, aicsim::api::config_value<config>().isCorrection);                                        \
  }                                                                                                     \
                                                                                                        \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>   \
  AICSIM_API void WelfordFinalize(                                                                      \
      const LocalTensor<float>& outputMean, const LocalTensor<float>& outputVariance,                   \
      const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,                     \
      const LocalTensor<int32_t>& counts, __VA_ARGS__ Const WelfordFinalizePara& para) {                \
    aicsim::api::library::welford_finalize({outputMean.view(), outputVariance.view(), inputMean.view(), \
                                            inputVariance.view(), counts.view(), shared},               \
                                           para, aicsim::api::config_value<config>().isCorrection);     \
  }
AICSIM_WELFORD_FINALIZE(const, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_WELFORD_FINALIZE(, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_WELFORD_FINALIZE(const, nullptr, )
AICSIM_WELFORD_FINALIZE(, nullptr, )
#undef AICSIM_WELFORD_FINALIZE

}  // namespace AscendC
