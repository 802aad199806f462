// The high-level quantisation calls, which scale and shift a tensor as they convert it to another type.
#pragma once

#include "aicsim/core/config_value.h"
#include "aicsim/highlevel/quantization_params.h"

namespace aicsim::api::tensor_ops {

enum class Scaling : uint8_t {
  Quantize,      // src * scale + offset
  AntiQuantize,  // (src + offset) * scale
  Dequantize,    // src * scale
};

// The operands of a quantisation call. `row` is the key under which configs/apis lists the types that the
// call takes on each product. `shared` is the sharedTmpBuffer, or null.
struct ScalingCall {
  const char* row;
  Scaling scaling;
  LocalView dst;
  LocalView src;
  LaneSource scale;
  LaneSource offset;
  const LocalView* shared;
};

// Says which elements share a scale. With Sharing::Group, that is `group` neighbours along `group_axis`.
struct ScalingPolicy {
  Sharing sharing;
  int64_t rows;
  int64_t columns;
  int64_t group;
  int32_t group_axis;
  AscendC::RoundMode rounding = AscendC::RoundMode::CAST_RINT;
};

template <class T>
AICSIM_API LaneSource factor(const AscendC::LocalTensor<T>& tensor, bool is_used = true) {
  return is_used ? LaneSource(tensor) : LaneSource();
}
template <class T>
AICSIM_API LaneSource factor(const T& value, bool is_used = true) {
  return is_used ? LaneSource::scalar(value) : LaneSource();
}

template <class Policy, class Params>
AICSIM_API ScalingPolicy policy_of(Policy policy, const Params& params, int32_t group_axis,
                                   AscendC::RoundMode rounding = AscendC::RoundMode::CAST_RINT) {
  return {static_cast<Sharing>(policy), params.m, params.n, params.groupSize, group_axis, rounding};
}

// Sorts out the arguments that follow the source in the many overloads of AscendQuant and AscendAntiQuant:
// perhaps a sharedTmpBuffer, then up to `most_factors` scales and offsets, and then counts.
struct ScalingArguments {
  template <class... Arguments>
  AICSIM_API explicit ScalingArguments(int most, const Arguments&... arguments) : most_factors(most) {
    (add(arguments), ...);
  }

  AICSIM_API void add(const AscendC::LocalTensor<uint8_t>& tensor) { buffer = &tensor.view(); }
  template <class T>
  AICSIM_API void add(const AscendC::LocalTensor<T>& tensor) {
    const AscendC::ShapeInfo info = tensor.GetShapeInfo();
    if (info.shapeDim == 2) factor_shape = {info.shape[0], info.shape[1]};
    factors[factor_count++] = tensor;
  }
  template <class T>
  AICSIM_API void add(const T& value) {
    if (factor_count < most_factors) {
      factors[factor_count++] = LaneSource::scalar(value);
    } else {
      counts[count_count++] = static_cast<uint32_t>(value);
    }
  }

  int most_factors;
  const LocalView* buffer = nullptr;
  LaneSource factors[2];
  int factor_count = 0;
  AscendC::AntiQuantShapeInfo factor_shape;
  int64_t counts[3] = {};
  int count_count = 0;
};

void scale_by_policy(const ScalingCall& call, const ScalingPolicy& policy);
// Runs AscendQuant, AscendAntiQuant or AscendDequant with a policy. `count` elements must make whole rows.
void scale_by_older_policy(const ScalingCall& call, ScalingPolicy policy, int64_t count);
void ascend_quant(const LocalView& dst, const LocalView& src, const ScalingArguments& arguments,
                  const AscendC::AscendQuantConfig& config);
void ascend_anti_quant(const LocalView& dst, const LocalView& src, const ScalingArguments& arguments,
                       int64_t k, const AscendC::AntiQuantShapeInfo& shape, bool is_transposed);
void ascend_dequant(const LocalView& dst, const LocalView& src, const LaneSource& scale,
                    const LocalView* shared, AscendC::DequantParams params, AscendC::DeQuantMode mode);

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

// AscendQuant has a template that gives int8_t and takes a config, and one that gives any type. `Factors` are
// the parameters after the sharedTmpBuffer, and `factors` their names. Both lists are in parentheses.
#define AICSIM_QUANT_OVERLOAD(Template, Dst, configuration, Factors, factors, shared, ...)               \
  template <AICSIM_LIST Template>                                                                        \
  AICSIM_API void AscendQuant(const LocalTensor<Dst>& dstTensor, const LocalTensor<T>& srcTensor,        \
                              __VA_ARGS__ AICSIM_LIST Factors) {                                         \
    aicsim::api::tensor_ops::ScalingArguments arguments(2, AICSIM_LIST factors);                         \
    arguments.buffer = shared;                                                                           \
    aicsim::api::tensor_ops::ascend_quant(dstTensor.view(), srcTensor.view(), arguments, configuration); \
  }
#define AICSIM_QUANT_BUFFERS(...)                                                                            \
  AICSIM_QUANT_OVERLOAD(__VA_ARGS__, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, ) \
  AICSIM_QUANT_OVERLOAD(__VA_ARGS__, nullptr, )
#define AICSIM_QUANT(Factors, factors)                                                                   \
  AICSIM_QUANT_BUFFERS(                                                                                  \
      (class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG), \
      int8_t, aicsim::api::config_value<config>(), Factors, factors)                                     \
  AICSIM_QUANT_BUFFERS((class dstT, class T, bool isReuseSource = false), dstT, {}, Factors, factors)
// clang-format off
AICSIM_QUANT((float scale, float offset), (scale, offset))
AICSIM_QUANT((float scale, float offset, uint32_t calCount), (scale, offset, calCount))
AICSIM_QUANT((const LocalTensor<T>& scale, aicsim::api::ElementOf<T> offset), (scale, offset))
AICSIM_QUANT((const LocalTensor<T>& scale, aicsim::api::ElementOf<T> offset, uint32_t scaleCount, uint32_t calCount),
             (scale, offset, scaleCount, calCount))
AICSIM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset), (scale, offset))
AICSIM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount, uint32_t offsetCount,
              uint32_t calCount),
             (scale, offset, scaleCount, offsetCount, calCount))
// clang-format on
#undef AICSIM_QUANT
#undef AICSIM_QUANT_BUFFERS
#undef AICSIM_QUANT_OVERLOAD

#define AICSIM_ANTI_QUANT_WITHOUT_OFFSET(Scale)                                                            \
  template <class InputDataType, class OutputDataType, bool isTranspose>                                   \
  AICSIM_API void AscendAntiQuant(                                                                         \
      const LocalTensor<OutputDataType>& dst, const LocalTensor<InputDataType>& src, Scale scale,          \
      const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}) { \
    namespace ops = aicsim::api::tensor_ops;                                                               \
    ops::ascend_anti_quant(dst.view(), src.view(), ops::ScalingArguments(1, scale, sharedTmpBuffer), k,    \
                           shapeInfo, isTranspose);                                                        \
  }
AICSIM_ANTI_QUANT_WITHOUT_OFFSET(const LocalTensor<OutputDataType>&)
AICSIM_ANTI_QUANT_WITHOUT_OFFSET(aicsim::api::ElementOf<OutputDataType>)
#undef AICSIM_ANTI_QUANT_WITHOUT_OFFSET

// Each call comes with and without a sharedTmpBuffer. `...` is that parameter and its comma, or nothing.
#define AICSIM_QUANT_BY_POLICY(Offset, shared, ...)                                                     \
  template <class dstT, class srcT, class scaleT, bool isReuseSource, const AscendQuantConfig& config,  \
            AscendQuantPolicy policy>                                                                   \
  AICSIM_API void AscendQuant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,   \
                              __VA_ARGS__ const LocalTensor<scaleT>& scaleTensor, Offset offset,        \
                              const AscendQuantParam& para) {                                           \
    const auto options = aicsim::api::config_value<config>();                                           \
    namespace ops = aicsim::api::tensor_ops;                                                            \
    ops::scale_by_older_policy(                                                                         \
        {"AscendQuant.policy", ops::Scaling::Quantize, dstTensor.view(), srcTensor.view(), scaleTensor, \
         ops::factor(offset, options.hasOffset), shared},                                               \
        ops::policy_of(policy, para, options.kDim, options.roundMode), para.calCount);                  \
  }

#define AICSIM_SCALINGS(shared, ...)                                                                         \
  template <const QuantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>               \
  AICSIM_API void Quantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor,           \
                           __VA_ARGS__ const ScaleT& scale, const OffsetT& offset,                           \
                           const QuantizeParams& params) {                                                   \
    const auto options = aicsim::api::config_value<config>();                                                \
    namespace ops = aicsim::api::tensor_ops;                                                                 \
    ops::scale_by_policy({"Quantize", ops::Scaling::Quantize, dstTensor.view(), srcTensor.view(),            \
                          ops::factor(scale), ops::factor(offset, options.hasOffset), shared},               \
                         ops::policy_of(options.policy, params, options.kDim, options.roundMode));           \
  }                                                                                                          \
  template <const AntiQuantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>           \
  AICSIM_API void AntiQuantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor,       \
                               const ScaleT& scale, const OffsetT& offset,                                   \
                               __VA_ARGS__ const AntiQuantizeParams& params) {                               \
    const auto options = aicsim::api::config_value<config>();                                                \
    namespace ops = aicsim::api::tensor_ops;                                                                 \
    ops::scale_by_policy({"AntiQuantize", ops::Scaling::AntiQuantize, dstTensor.view(), srcTensor.view(),    \
                          ops::factor(scale), ops::factor(offset, options.hasOffset), shared},               \
                         ops::policy_of(options.policy, params, options.kDim));                              \
  }                                                                                                          \
  template <const DequantizeConfig& config, class DstT, class SrcT, class ScaleT, class OffsetT>             \
  AICSIM_API void Dequantize(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor,         \
                             const ScaleT& scale, const OffsetT& offset,                                     \
                             __VA_ARGS__ const DequantizeParams& params) {                                   \
    const auto options = aicsim::api::config_value<config>();                                                \
    namespace ops = aicsim::api::tensor_ops;                                                                 \
    ops::scale_by_policy({"Dequantize", ops::Scaling::Dequantize, dstTensor.view(), srcTensor.view(),        \
                          ops::factor(scale), ops::factor(offset, options.hasOffset), shared},               \
                         ops::policy_of(options.policy, params, options.kDim));                              \
  }                                                                                                          \
  AICSIM_QUANT_BY_POLICY(const LocalTensor<scaleT>&, shared, __VA_ARGS__)                                    \
  AICSIM_QUANT_BY_POLICY(aicsim::api::ElementOf<scaleT>, shared, __VA_ARGS__)                                \
  template <class dstT, class srcT, class scaleT, const AscendAntiQuantConfig& config,                       \
            AscendAntiQuantPolicy policy>                                                                    \
  AICSIM_API void AscendAntiQuant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,    \
                                  const LocalTensor<scaleT>& scaleTensor,                                    \
                                  const LocalTensor<scaleT>& offsetTensor,                                   \
                                  __VA_ARGS__ const AscendAntiQuantParam& para) {                            \
    const auto options = aicsim::api::config_value<config>();                                                \
    namespace ops = aicsim::api::tensor_ops;                                                                 \
    ops::scale_by_older_policy(                                                                              \
        {"AscendAntiQuant.policy", ops::Scaling::AntiQuantize, dstTensor.view(), srcTensor.view(),           \
         scaleTensor, ops::factor(offsetTensor, options.hasOffset), shared},                                 \
        ops::policy_of(policy, para, options.isTranspose ? 1 - options.kDim : options.kDim), para.calCount); \
  }                                                                                                          \
  template <class dstT, class srcT, class scaleT, const AscendDeQuantConfig& config,                         \
            AscendDeQuantPolicy policy>                                                                      \
  AICSIM_API void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<srcT>& srcTensor,      \
                                const LocalTensor<scaleT>& scaleTensor,                                      \
                                const LocalTensor<scaleT>& offsetTensor,                                     \
                                __VA_ARGS__ const AscendDeQuantParam& para) {                                \
    const auto options = aicsim::api::config_value<config>();                                                \
    namespace ops = aicsim::api::tensor_ops;                                                                 \
    ops::scale_by_older_policy(                                                                              \
        {"AscendDequant.policy", ops::Scaling::Dequantize, dstTensor.view(), srcTensor.view(), scaleTensor,  \
         ops::factor(offsetTensor, options.hasOffset), shared},                                              \
        ops::policy_of(policy, para, options.kDim), para.calCount);                                          \
  }                                                                                                          \
  template <class InputDataType, class OutputDataType, bool isTranspose>                                     \
  AICSIM_API void AscendAntiQuant(                                                                           \
      const LocalTensor<OutputDataType>& dst, const LocalTensor<InputDataType>& src,                         \
      const LocalTensor<OutputDataType>& offset, const LocalTensor<OutputDataType>& scale,                   \
      __VA_ARGS__ uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}) {                                    \
    aicsim::api::tensor_ops::ScalingArguments arguments(2, scale, offset);                                   \
    arguments.buffer = shared;                                                                               \
    aicsim::api::tensor_ops::ascend_anti_quant(dst.view(), src.view(), arguments, k, shapeInfo,              \
                                               isTranspose);                                                 \
  }                                                                                                          \
  template <class InputDataType, class OutputDataType, bool isTranspose>                                     \
  AICSIM_API void AscendAntiQuant(                                                                           \
      const LocalTensor<OutputDataType>& dst, const LocalTensor<InputDataType>& src, OutputDataType offset,  \
      OutputDataType scale, __VA_ARGS__ uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}) {              \
    aicsim::api::tensor_ops::ScalingArguments arguments(2, scale, offset);                                   \
    arguments.buffer = shared;                                                                               \
    aicsim::api::tensor_ops::ascend_anti_quant(dst.view(), src.view(), arguments, k, shapeInfo,              \
                                               isTranspose);                                                 \
  }                                                                                                          \
  template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>               \
  AICSIM_API void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor,   \
                                const LocalTensor<scaleT>& deqScale, __VA_ARGS__ DequantParams params) {     \
    aicsim::api::tensor_ops::ascend_dequant(dstTensor.view(), srcTensor.view(), deqScale, shared, params,    \
                                            mode);                                                           \
  }                                                                                                          \
  template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>               \
  AICSIM_API void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor,   \
                                scaleT deqScale, __VA_ARGS__ DequantParams params) {                         \
    aicsim::api::tensor_ops::ascend_dequant(dstTensor.view(), srcTensor.view(),                              \
                                            aicsim::api::LaneSource::scalar(deqScale), shared, params,       \
                                            mode);                                                           \
  }                                                                                                          \
  template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>               \
  AICSIM_API void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor,   \
                                const LocalTensor<scaleT>& deqScale, __VA_ARGS__ uint32_t calCount) {        \
    aicsim::api::tensor_ops::ascend_dequant(                                                                 \
        dstTensor.view(), srcTensor.view(), deqScale, shared,                                                \
        {1, srcTensor.GetSize(), calCount != 0 ? calCount : deqScale.GetSize()}, mode);                      \
  }
AICSIM_SCALINGS(&sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_SCALINGS(nullptr, )
#undef AICSIM_SCALINGS
#undef AICSIM_QUANT_BY_POLICY

// Without a count, AscendDequant takes as many channels as deqScale has.
template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
AICSIM_API void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor,
                              const LocalTensor<scaleT>& deqScale,
                              const LocalTensor<uint8_t>& sharedTmpBuffer) {
  AscendDequant<dstT, scaleT, mode>(dstTensor, srcTensor, deqScale, sharedTmpBuffer, deqScale.GetSize());
}
template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
AICSIM_API void AscendDequant(const LocalTensor<dstT>& dstTensor, const LocalTensor<int32_t>& srcTensor,
                              const LocalTensor<scaleT>& deqScale) {
  AscendDequant<dstT, scaleT, mode>(dstTensor, srcTensor, deqScale, deqScale.GetSize());
}

}  // namespace AscendC
