// The high-level maths and activation calls, such as Sin and Gelu. Most have four overloads: with and
// without a sharedTmpBuffer, and with and without a count.
#pragma once

#include <type_traits>

#include "aicsim/core/config_value.h"
#include "aicsim/highlevel/cumulative.h"
#include "aicsim/highlevel/math_configs.h"
#include "aicsim/vector/lanewise_call.h"

namespace aicsim::api::library {

// What may follow a call's sources: a sharedTmpBuffer, a count, both or neither.
struct Trailing {
  Trailing() = default;
  AICSIM_API Trailing(uint32_t calCount) : count(calCount) {}
  AICSIM_API Trailing(const AscendC::LocalTensor<uint8_t>& sharedTmpBuffer)
      : shared(&sharedTmpBuffer.view()) {}
  AICSIM_API Trailing(const AscendC::LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount)
      : shared(&sharedTmpBuffer.view()), count(calCount) {}

  const LocalView* shared = nullptr;
  int64_t count = -1;  // -1 means all elements of the first source that is a tensor.
};

struct ElementwiseOptions {
  int level = 0;  // The highest power in Exp's Taylor series, or Fmod's iterationNum.
  bool high_precision = false;
  bool is_iterated = false;
};

struct ElementwiseCall {
  const char* row;  // The call's name in configs/apis, such as "Exp.series". It also selects the formula.
  LocalView dst;
  LaneSource sources[3];
  ElementwiseOptions options;
  LocalView second_dst = {};
};

void elementwise(const ElementwiseCall& call, const Trailing& trailing);
// Marks the source as undefined after a call with isReuseSource.
void reuse_source(const ElementwiseCall& call, const Trailing& trailing);

AICSIM_API inline void elementwise(const ElementwiseCall& call, const Trailing& trailing,
                                   bool may_reuse_source) {
  elementwise(call, trailing);
  if (may_reuse_source) reuse_source(call, trailing);
}

template <class Config>
AICSIM_API constexpr bool is_default(const Config& config) {
  return config.algo == decltype(config.algo){};
}

template <class Config>
AICSIM_API constexpr ElementwiseOptions options_of(const Config& /*config*/) {
  return {};
}
AICSIM_API constexpr ElementwiseOptions options_of(const AscendC::FmodConfig& config) {
  return {static_cast<int>(config.iterationNum), false, !is_default(config)};
}

template <class T>
AICSIM_API LaneSource tensor_or_scalar(const AscendC::LocalTensor<T>& tensor) {
  return tensor;
}
template <class T>
AICSIM_API LaneSource tensor_or_scalar(const ElementOf<T>& scalar) {
  return LaneSource::scalar(scalar);
}

// Returns its second argument as a source, for a call such as LogicalAnds that takes a tensor and a scalar in
// either order. If both arguments are tensors, the one that `is_scalar` supplies only its first element.
template <class T>
AICSIM_API LaneSource beside(const AscendC::LocalTensor<T>& /*other*/, const AscendC::LocalTensor<T>& tensor,
                             bool is_scalar) {
  return {tensor, is_scalar ? LaneSource::Kind::FirstElement : LaneSource::Kind::Tensor};
}
template <class T>
AICSIM_API LaneSource beside(const ElementOf<T>& /*other*/, const AscendC::LocalTensor<T>& tensor,
                             bool /*is_scalar*/) {
  return tensor;
}
template <class T>
AICSIM_API LaneSource beside(const AscendC::LocalTensor<T>& /*other*/, const ElementOf<T>& scalar,
                             bool /*is_scalar*/) {
  return LaneSource::scalar(scalar);
}

}  // namespace aicsim::api::library

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.
#define AICSIM_SCALAR aicsim::api::LaneSource::scalar

// `Operands` are the call's first parameters, `call` fills in its ElementwiseCall, and `reuses` is its
// isReuseSource. `More` are its other parameters, and `trailing` their names. Each list is in parentheses.
#define AICSIM_OVERLOAD(Name, Template, Operands, call, reuses, More, trailing)            \
  template <AICSIM_LIST Template>                                                          \
  AICSIM_API void Name(AICSIM_LIST Operands AICSIM_LIST More) {                            \
    aicsim::api::library::elementwise({AICSIM_LIST call}, {AICSIM_LIST trailing}, reuses); \
  }
#define AICSIM_OVERLOADS(...)                                                                      \
  AICSIM_OVERLOAD(__VA_ARGS__, (, uint32_t calCount), (calCount))                                  \
  AICSIM_OVERLOAD(__VA_ARGS__, (, const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount), \
                  (sharedTmpBuffer, calCount))                                                     \
  AICSIM_OVERLOAD(__VA_ARGS__, (, const LocalTensor<uint8_t>& sharedTmpBuffer), (sharedTmpBuffer)) \
  AICSIM_OVERLOAD(__VA_ARGS__, (), ())

// `Options` are the template's parameters after T, and `Sources` are the call's parameters after dst.
#define AICSIM_ELEMENTWISE(Name, row, Options, Sources, sources, options, reuses)                          \
  AICSIM_OVERLOADS(Name, (class T, AICSIM_LIST Options), (const LocalTensor<T>& dst, AICSIM_LIST Sources), \
                   (row, dst.view(), {AICSIM_LIST sources}, AICSIM_LIST options), reuses)

#define AICSIM_PLAIN(Name, Sources, sources) \
  AICSIM_ELEMENTWISE(Name, #Name, (bool isReuseSource = false), Sources, sources, ({}), isReuseSource)
#define AICSIM_CONFIGURED(Name, default_config, other, Sources, sources)                                \
  AICSIM_ELEMENTWISE(                                                                                   \
      Name,                                                                                             \
      aicsim::api::library::is_default(aicsim::api::config_value<config>()) ? #Name : #Name "." #other, \
      (bool isReuseSource = false, const Name##Config& config = default_config), Sources, sources,      \
      (aicsim::api::library::options_of(aicsim::api::config_value<config>())), isReuseSource)
#define AICSIM_ONE (const LocalTensor<T>& src)
#define AICSIM_TWO (const LocalTensor<T>& src0, const LocalTensor<T>& src1)
#define AICSIM_OF_ONE(Name) AICSIM_PLAIN(Name, AICSIM_ONE, (src))
#define AICSIM_OF_TWO(Name) AICSIM_PLAIN(Name, AICSIM_TWO, (src0, src1))
#define AICSIM_GELU(Name)                                                                                 \
  AICSIM_ELEMENTWISE(Name, #Name, (bool highPrecision = false, bool highPerformance = false), AICSIM_ONE, \
                     (src), ({0, highPrecision}), false)

// The calls added in later releases take a config as their first template argument. `Types` are their element
// types, of which T is the result's.
#define AICSIM_NEWER(Name, NAME, Types, Sources, sources)                                           \
  AICSIM_OVERLOADS(Name, (const Name##Config& config = DEFAULT_##NAME##_CONFIG, AICSIM_LIST Types), \
                   (const LocalTensor<T>& dst, AICSIM_LIST Sources),                                \
                   (#Name, dst.view(), {AICSIM_LIST sources}, {}), false)
#define AICSIM_TEST_OF_ONE(Name, NAME) \
  AICSIM_NEWER(Name, NAME, (class T, class U), (const LocalTensor<U>& src), (src))
#define AICSIM_TEST_OF_TWO(Name, NAME)                                                                   \
  AICSIM_NEWER(Name, NAME, (class T, class U), (const LocalTensor<U>& src0, const LocalTensor<U>& src1), \
               (src0, src1))
#define AICSIM_TEST_WITH_SCALAR(Name, NAME)                                                                  \
  AICSIM_NEWER(                                                                                              \
      Name, NAME, (class T, class U, class S), (const U& src0, const S& src1),                               \
      (aicsim::api::library::beside(src1, src0, aicsim::api::config_value<config>().scalarTensorIndex == 0), \
       aicsim::api::library::beside(src0, src1,                                                              \
                                    aicsim::api::config_value<config>().scalarTensorIndex != 0)))
// NOLINTEND(bugprone-macro-parentheses)

AICSIM_PLAIN_MATH_CALLS(AICSIM_OF_ONE)
AICSIM_OF_ONE(Sigmoid)
AICSIM_OF_ONE(Silu)
AICSIM_OF_ONE(Round)
AICSIM_OF_TWO(Hypot)
AICSIM_OF_TWO(GeGLU)
AICSIM_OF_TWO(ReGlu)
AICSIM_OF_TWO(Xor)
AICSIM_GELU(Gelu)
AICSIM_GELU(FasterGelu)
AICSIM_GELU(FasterGeluV2)
AICSIM_PLAIN(SwiGLU, (const LocalTensor<T>& src0, const LocalTensor<T>& src1, const float& beta),
             (src0, src1, AICSIM_SCALAR(beta)))
AICSIM_CONFIGURED(Sin, defaultSinConfig, RADIAN_REDUCTION, AICSIM_ONE, (src))
AICSIM_CONFIGURED(Cos, defaultCosConfig, RADIAN_REDUCTION, AICSIM_ONE, (src))
AICSIM_CONFIGURED(Atan, defaultAtanConfig, POLYNOMIAL_APPROXIMATION, AICSIM_ONE, (src))
AICSIM_CONFIGURED(Tanh, DEFAULT_TANH_CONFIG, SUBSECTION_COMPENSATION, AICSIM_ONE, (src))
AICSIM_CONFIGURED(Erf, defaultErfConfig, SUBSECTION_POLYNOMIAL_APPROXIMATION, AICSIM_ONE, (src))
AICSIM_CONFIGURED(Fmod, DEFAULT_FMOD_CONFIG, ITERATION_COMPENSATION, AICSIM_TWO, (src0, src1))
AICSIM_CONFIGURED(Power, defaultPowerConfig, DOUBLE_FLOAT_TECH, AICSIM_TWO, (src0, src1))
AICSIM_CONFIGURED(Power, defaultPowerConfig, DOUBLE_FLOAT_TECH, (const LocalTensor<T>& src0, const T& src1),
                  (src0, AICSIM_SCALAR(src1)))
AICSIM_CONFIGURED(Power, defaultPowerConfig, DOUBLE_FLOAT_TECH, (const T& src0, const LocalTensor<T>& src1),
                  (AICSIM_SCALAR(src0), src1))

AICSIM_NEWER(Rint, RINT, (class T), AICSIM_ONE, (src))
AICSIM_NEWER(Fma, FMA, (class T),
             (const LocalTensor<T>& src0, const LocalTensor<T>& src1, const LocalTensor<T>& src2),
             (src0, src1, src2))
AICSIM_NEWER(BitwiseNot, BITWISE_NOT, (class T), AICSIM_ONE, (src))
AICSIM_NEWER(BitwiseAnd, BITWISE_AND, (class T), AICSIM_TWO, (src0, src1))
AICSIM_NEWER(BitwiseOr, BITWISE_OR, (class T), AICSIM_TWO, (src0, src1))
AICSIM_NEWER(BitwiseXor, BITWISE_XOR, (class T), AICSIM_TWO, (src0, src1))
AICSIM_TEST_OF_ONE(IsNan, IS_NAN)
AICSIM_TEST_OF_ONE(IsInf, IS_INF)
AICSIM_TEST_OF_ONE(LogicalNot, LOGICAL_NOT)
AICSIM_TEST_OF_TWO(LogicalAnd, LOGICAL_AND)
AICSIM_TEST_OF_TWO(LogicalOr, LOGICAL_OR)
AICSIM_TEST_OF_TWO(LogicalXor, LOGICAL_XOR)
AICSIM_TEST_WITH_SCALAR(LogicalAnds, LOGICAL_ANDS)
AICSIM_TEST_WITH_SCALAR(LogicalOrs, LOGICAL_ORS)

template <class T, class U>
AICSIM_API void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t calCount) {
  aicsim::api::library::elementwise({"IsFinite", dst.view(), {src}, {}}, calCount);
}

// clang-format off
AICSIM_OVERLOADS(SinCos, (const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, class T),
                 (const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src),
                 ("SinCos", dst0.view(), {src}, {}, dst1.view()), false)

AICSIM_OVERLOADS(Exp, (class T, uint8_t taylorExpandLevel, bool isReuseSource = false),
                 (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                 ("Exp.series", dst.view(), {src}, {taylorExpandLevel}), isReuseSource)

// In these forms, the manual has tensors that are not const.
AICSIM_OVERLOAD(Digamma, (class T, bool isReuseSource = false),
                (const LocalTensor<T>& dst, const LocalTensor<T>& src), ("Digamma", dst.view(), {src}, {}),
                isReuseSource, (, LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount),
                (sharedTmpBuffer, calCount))
AICSIM_OVERLOADS(SwiGLU, (class T, bool isReuseSource = false),
                 (LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, const float& beta),
                 ("SwiGLU", dst.view(), {src0, src1, AICSIM_SCALAR(beta)}, {}), isReuseSource)
AICSIM_OVERLOAD(SwiGLU, (class T, bool isReuseSource = false),
                (LocalTensor<T>& dst, LocalTensor<T>& src0, LocalTensor<T>& src1, const float& beta),
                ("SwiGLU", dst.view(), {src0, src1, AICSIM_SCALAR(beta)}, {}), isReuseSource, (), ())
// clang-format on

template <class T, class U, class S, class V>
AICSIM_API void Where(const LocalTensor<T>& dst, const U& src0, const S& src1,
                      const LocalTensor<V>& condition, uint32_t count) {
  static_assert(std::is_same_v<V, bool>, "the condition of Where is a tensor of bool");
  using aicsim::api::library::tensor_or_scalar;
  aicsim::api::library::elementwise(
      {"Where", dst.view(), {tensor_or_scalar<T>(src0), tensor_or_scalar<T>(src1), condition}, {}}, count);
}

// The remaining calls take their count or their buffer before a scalar, or share a basic call's name.

#define AICSIM_CLAMP(Name)                                                                               \
  template <class T, bool isReuseSource = false>                                                         \
  AICSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T scalar,             \
                       uint32_t calCount) {                                                              \
    aicsim::api::library::elementwise({#Name, dst.view(), {src, AICSIM_SCALAR(scalar)}, {}}, calCount);  \
  }                                                                                                      \
  template <class T, bool isReuseSource = false>                                                         \
  AICSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                             \
                       const LocalTensor<uint8_t>& sharedTmpBuffer, const T scalar, uint32_t calCount) { \
    aicsim::api::library::elementwise({#Name, dst.view(), {src, AICSIM_SCALAR(scalar)}, {}},             \
                                      {sharedTmpBuffer, calCount});                                      \
  }
AICSIM_CLAMP(ClampMax)
AICSIM_CLAMP(ClampMin)

template <const ClampConfig& config = DEFAULT_CLAMP_CONFIG, class T, class U, class S>
AICSIM_API void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& min, const S& max,
                      uint32_t count) {
  using aicsim::api::library::tensor_or_scalar;
  aicsim::api::library::elementwise(
      {"Clamp", dst.view(), {src, tensor_or_scalar<T>(min), tensor_or_scalar<T>(max)}, {}}, count);
}

template <class T, bool isReuseSource = false>
AICSIM_API void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize, const T beta) {
  aicsim::api::library::elementwise({"Swish", dst.view(), {src, AICSIM_SCALAR(beta)}, {}}, dataSize);
}

template <class T, class U, bool isReuseSource = false>
AICSIM_API void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U scalarValue,
                     const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount) {
  aicsim::api::library::elementwise(
      {"Axpy.composite", dst.view(), {src, AICSIM_SCALAR(scalarValue), dst}, {}},
      {sharedTmpBuffer, calCount});
}

#undef AICSIM_CLAMP
#undef AICSIM_TEST_WITH_SCALAR
#undef AICSIM_TEST_OF_TWO
#undef AICSIM_TEST_OF_ONE
#undef AICSIM_NEWER
#undef AICSIM_GELU
#undef AICSIM_OF_TWO
#undef AICSIM_OF_ONE
#undef AICSIM_TWO
#undef AICSIM_ONE
#undef AICSIM_CONFIGURED
#undef AICSIM_PLAIN
#undef AICSIM_ELEMENTWISE
#undef AICSIM_OVERLOADS
#undef AICSIM_OVERLOAD
#undef AICSIM_SCALAR

}  // namespace AscendC
