// The high-level softmax calls. Each gathers its arguments in a RowCall, and passes that to the simulator.
#pragma once

#include <string_view>

#include "aicsim/core/config_value.h"
#include "aicsim/highlevel/row_call.h"
#include "numeric/convert.h"

namespace AscendC {

struct SoftMaxParams {
  constexpr SoftMaxParams(uint32_t rows = 0, uint32_t columns = 0, uint32_t data_rows = 0,
                          uint32_t data_columns = 0, uint32_t loops = 1, uint32_t parts = 8,
                          float shift = 0.9375F)
      : srcM(rows),
        srcK(columns),
        oriSrcM(data_rows),
        oriSrcK(data_columns),
        loopCnt(loops),
        splitMeanCnt(parts),
        alpha(shift) {}

  uint32_t srcM;
  uint32_t srcK;
  uint32_t oriSrcM;
  uint32_t oriSrcK;
  uint32_t loopCnt;
  uint32_t splitMeanCnt;
  float alpha;
};

enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

}  // namespace AscendC

namespace aicsim::api::library {

template <class T, class Tiling>
AICSIM_API RowCall softmax_call(const char* api, const AscendC::LocalTensor<T>& dst,
                                const AscendC::LocalTensor<T>& src, const LocalView* shared,
                                const Tiling& tiling, const AscendC::SoftMaxShapeInfo& shape, bool is_nz,
                                const AscendC::SoftmaxConfig& config = AscendC::SOFTMAX_DEFAULT_CFG) {
  RowCall call;
  call.api = api;
  call.is_nz = is_nz;
  if (config.mode != AscendC::SoftmaxMode::SOFTMAX_NORMAL) call.reserved = "SOFTMAX_OUTPUT_WITHOUT_BRC";
  call.shape = softmax_shape(shape, src.GetShapeInfo(), tiling.srcM, tiling.srcK);
  if (config.oriSrcK != 0) call.shape.oriSrcK = config.oriSrcK;
  call.shared = shared;
  call.dst = dst.view();
  call.src = src.view();
  return call;
}

// Checks the shape against the template arguments. A constant shape in the config makes the call ignore
// isBasicBlock, except in SimpleSoftMax.
AICSIM_API inline RowCall as_configured(const RowCall& call, bool is_basic_block,
                                        const AscendC::SoftmaxConfig& config, const SoftMaxTiling& tiling) {
  const bool is_constant = config.oriSrcM != 0 && config.oriSrcK != 0;
  if (!config.isCheckTiling && !is_constant) check_trusted_tiling(call, tiling.srcM, tiling.srcK);
  return in_blocks_if(is_basic_block && (!is_constant || std::string_view(call.api) == "SimpleSoftMax"),
                      call);
}

AICSIM_API inline void with_statistics(RowCall call, const LocalView& sum, const LocalView& max) {
  call.sum = sum;
  call.max = max;
  rowwise(call);
}

AICSIM_API inline void with_gradient(RowCall call, const LocalView& gradient) {
  call.second_src = gradient;
  rowwise(call);
}

// The statistics of an online (flash) softmax, in the order of the call's parameters.
struct FlashStatistics {
  LocalView sum;
  LocalView max;
  LocalView decay;
  LocalView old_sum;
  LocalView old_max;
};

AICSIM_API inline RowCall flash_call(RowCall call, bool updates, const FlashStatistics& statistics) {
  call.updates = updates;
  call.sum = statistics.sum;
  call.max = statistics.max;
  call.decay = statistics.decay;
  call.old_sum = statistics.old_sum;
  call.old_max = statistics.old_max;
  return call;
}

// Applies the config's mode. Only SoftmaxFlashV2 has a second mode, and only for ND data.
AICSIM_API inline RowCall in_mode(RowCall call, const AscendC::SoftmaxConfig& config) {
  if (config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL) return call;
  call.is_packed = true;
  call.variant = "SoftmaxFlashV2.SOFTMAX_OUTPUT_WITHOUT_BRC";
  call.reserved = call.is_nz ? "both isDataFormatNZ and SOFTMAX_OUTPUT_WITHOUT_BRC" : nullptr;
  return call;
}

}  // namespace aicsim::api::library

namespace AscendC {

// Each call comes with and without a sharedTmpBuffer. The variable arguments are that parameter, if any, and
// the tiling. The tensors' element types are deduced apart from T, since half data may have float statistics.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameters.
#define AICSIM_SOFTMAX_WITH_STATISTICS(Name, shared, ...)                                               \
  template <class T = void, bool isReuseSource = false, bool isBasicBlock = false,                      \
            bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data, \
            class Statistic>                                                                            \
  AICSIM_API void Name(const LocalTensor<Data>& dst, const LocalTensor<Statistic>& sum,                 \
                       const LocalTensor<Statistic>& max, const LocalTensor<Data>& src, __VA_ARGS__,    \
                       const SoftMaxShapeInfo& shape = {}) {                                            \
    using namespace aicsim::api::library;                                                               \
    const RowCall call = softmax_call(#Name, dst, src, shared, tiling, shape, isDataFormatNZ,           \
                                      aicsim::api::config_value<config>());                             \
    with_statistics(as_configured(call, isBasicBlock, aicsim::api::config_value<config>(), tiling),     \
                    sum.view(), max.view());                                                            \
  }

#define AICSIM_SOFTMAX_CALLS(shared, ...)                                                                    \
  AICSIM_SOFTMAX_WITH_STATISTICS(SoftMax, shared, __VA_ARGS__)                                               \
  AICSIM_SOFTMAX_WITH_STATISTICS(SimpleSoftMax, shared, __VA_ARGS__)                                         \
                                                                                                             \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false,                                  \
            const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                               \
  AICSIM_API void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__,                 \
                          const SoftMaxShapeInfo& shape = {}) {                                              \
    using namespace aicsim::api::library;                                                                    \
    const RowCall call = softmax_call("SoftMax", dst, src, shared, tiling, shape, false,                     \
                                      aicsim::api::config_value<config>());                                  \
    rowwise(as_configured(call, isBasicBlock, aicsim::api::config_value<config>(), tiling));                 \
  }                                                                                                          \
                                                                                                             \
  template <class T = void, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,    \
            bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class Data,      \
            class Statistic>                                                                                 \
  AICSIM_API void SoftmaxFlashV2(                                                                            \
      const LocalTensor<Data>& dst, const LocalTensor<Statistic>& expSum, const LocalTensor<Statistic>& max, \
      const LocalTensor<Data>& src, const LocalTensor<Data>& expMax, const LocalTensor<Statistic>& inExpSum, \
      const LocalTensor<Statistic>& inMax, __VA_ARGS__, const SoftMaxShapeInfo& shape = {}) {                \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = softmax_call("SoftmaxFlashV2", dst, src, shared, tiling, shape, isDataFormatNZ,           \
                                aicsim::api::config_value<config>());                                        \
    rowwise(                                                                                                 \
        flash_call(in_mode(as_configured(call, isBasicBlock, aicsim::api::config_value<config>(), tiling),   \
                           aicsim::api::config_value<config>()),                                             \
                   isUpdate, {expSum.view(), max.view(), expMax.view(), inExpSum.view(), inMax.view()}));    \
  }                                                                                                          \
                                                                                                             \
  template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,           \
            bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                  \
  AICSIM_API void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>& outReduceMax,              \
                                 const LocalTensor<T>& expSum, const LocalTensor<T>& max,                    \
                                 const LocalTensor<T>& src, const LocalTensor<T>& expMax,                    \
                                 const LocalTensor<T>& inExpSum, const LocalTensor<T>& inMax, __VA_ARGS__,   \
                                 const SoftMaxShapeInfo& shape = {}) {                                       \
    using namespace aicsim::api::library;                                                                    \
    RowCall call = softmax_call("SoftmaxFlashV2", dst, src, shared, tiling, shape, isDataFormatNZ,           \
                                aicsim::api::config_value<config>());                                        \
    call.second_dst = outReduceMax.view();                                                                   \
    flash_with_own_max(flash_call(                                                                           \
        in_mode(in_blocks_if(isBasicBlock&& aicsim::api::config_value<config>().oriSrcK == 0, call),         \
                aicsim::api::config_value<config>()),                                                        \
        isUpdate, {expSum.view(), max.view(), expMax.view(), inExpSum.view(), inMax.view()}));               \
  }                                                                                                          \
                                                                                                             \
  template <class T = void, bool isReuseSource = false, bool isBasicBlock = false, class Data,               \
            class Statistic>                                                                                 \
  AICSIM_API void SoftmaxFlash(const LocalTensor<Data>& dst, const LocalTensor<Statistic>& expSum,           \
                               const LocalTensor<Statistic>& max, const LocalTensor<Data>& src,              \
                               const LocalTensor<Data>& expMax, const LocalTensor<Statistic>& inExpSum,      \
                               const LocalTensor<Statistic>& inMax, __VA_ARGS__, bool isUpdate = false,      \
                               const SoftMaxShapeInfo& shape = {}) {                                         \
    using namespace aicsim::api::library;                                                                    \
    const RowCall call = softmax_call("SoftmaxFlash", dst, src, shared, tiling, shape, false);               \
    rowwise(flash_call(in_blocks_if(isBasicBlock, call), isUpdate,                                           \
                       {expSum.view(), max.view(), expMax.view(), inExpSum.view(), inMax.view()}));          \
  }                                                                                                          \
                                                                                                             \
  template <class T, class U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,  \
            bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                  \
  AICSIM_API void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<U>& mean,                      \
                                 const LocalTensor<U>& expSum, const LocalTensor<U>& max,                    \
                                 const LocalTensor<T>& src, const LocalTensor<T>& expMax,                    \
                                 const LocalTensor<U>& inMean, const LocalTensor<U>& inExpSum,               \
                                 const LocalTensor<U>& inMax, __VA_ARGS__, const SoftMaxParams& params) {    \
    using namespace aicsim::api::library;                                                                    \
    const SoftMaxShapeInfo shape{params.srcM, params.srcK, params.oriSrcM, params.oriSrcK};                  \
    RowCall call = softmax_call("SoftmaxFlashV3", dst, src, shared, tiling, shape, false,                    \
                                aicsim::api::config_value<config>());                                        \
    if (isDataFormatNZ) call.reserved = "isDataFormatNZ";                                                    \
    call.mean = mean.view();                                                                                 \
    call.old_mean = inMean.view();                                                                           \
    call.alpha = params.alpha;                                                                               \
    call.count = params.loopCnt;                                                                             \
    shifted_flash(flash_call(call, isUpdate,                                                                 \
                             {expSum.view(), max.view(), expMax.view(), inExpSum.view(), inMax.view()}),     \
                  params.splitMeanCnt);                                                                      \
  }                                                                                                          \
                                                                                                             \
  template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>                                \
  AICSIM_API void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad,                         \
                              const LocalTensor<T>& src, __VA_ARGS__, bool isFront = false,                  \
                              const SoftMaxShapeInfo& shape = {}) {                                          \
    using namespace aicsim::api::library;                                                                    \
    const char* api = isFront ? "SoftmaxGradFront" : "SoftmaxGrad";                                          \
    with_gradient(softmax_call(api, dst, src, shared, tiling, shape, isDataFormatNZ), grad.view());          \
  }                                                                                                          \
                                                                                                             \
  template <class T, bool isBasicBlock = false, bool isDataFormatNZ = false>                                 \
  AICSIM_API void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad,                    \
                                   const LocalTensor<T>& src, __VA_ARGS__,                                   \
                                   const SoftMaxShapeInfo& shape = {}) {                                     \
    using namespace aicsim::api::library;                                                                    \
    const RowCall call = softmax_call("SoftmaxGradFront", dst, src, shared, tiling, shape, isDataFormatNZ);  \
    with_gradient(in_blocks_if(isBasicBlock, call), grad.view());                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

AICSIM_SOFTMAX_CALLS(nullptr, const SoftMaxTiling& tiling)
AICSIM_SOFTMAX_CALLS(&sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer,
                     const SoftMaxTiling& tiling)
#undef AICSIM_SOFTMAX_CALLS
#undef AICSIM_SOFTMAX_WITH_STATISTICS

template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>
AICSIM_API void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                           const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
                           const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  using namespace aicsim::api::library;
  with_statistics(
      softmax_call("LogSoftMax", dst, src, &sharedTmpBuffer.view(), tiling, shape, isDataFormatNZ),
      sum.view(), max.view());
}

template <class T1, class T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
AICSIM_API bool AdjustSoftMaxRes(const LocalTensor<T1>& softMaxRes, const LocalTensor<T2>& maxTensor,
                                 uint32_t from, const T1 to, const SoftMaxShapeInfo& shape) {
  return aicsim::api::library::adjust_rows(softMaxRes.view(), maxTensor.view(), stepSizeMode != 0, from,
                                           aicsim::raw_bits(to), shape, isDataFormatNZ);
}

// aicsim's softmax decides itself how many rows to take at a time, so this tiling only carries the shape.
AICSIM_API constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(
    const SoftMaxShapeInfo& shapeInfo, uint32_t /*dataTypeSize1*/, uint32_t dataTypeSize2,
    uint32_t /*localWorkSpaceSize*/, bool /*isUpdate*/ = false, bool /*isBasicBlock*/ = false,
    bool /*isDataFormatNZ*/ = false, bool /*isFlashOutputBrc*/ = false) {
  return aicsim::api::library::split_softmax(shapeInfo.srcM, shapeInfo.srcK, dataTypeSize2 == 2 ? 2 : 4,
                                             shapeInfo.srcM == 0 ? 1 : shapeInfo.srcM);
}

}  // namespace AscendC
