// Lane-wise arithmetic and logic. Most calls have a count form, Add(dst, src0, src1, count), and a masked
// form, Add(dst, src0, src1, mask, repeatTime, repeatParams). Macros declare both, and all forms of all calls
// pass their name and operands to one body, lanewise().
#pragma once

#include <type_traits>

#include "aicsim/core/config_value.h"
#include "aicsim/vector/arithmetic_config.h"

namespace aicsim::api {

// Converts one operand of a call that takes a tensor and a scalar in either order. If both operands are
// tensors, the first element of the one that `stands_for_scalar` is the scalar.
template <class Element, class Operand, class Other>
AICSIM_API LaneSource either(const Operand& operand, const Other& /*other*/, bool stands_for_scalar) {
  if constexpr (!std::is_convertible_v<Operand, LaneSource>) {
    return LaneSource::scalar(static_cast<Element>(operand));
  } else if constexpr (std::is_convertible_v<Other, LaneSource>) {
    return {operand, stands_for_scalar ? LaneSource::Kind::FirstElement : LaneSource::Kind::Tensor};
  } else {
    return operand;
  }
}

void multiply_long(const LocalView& low, const LocalView& high, const LaneSource& src0,
                   const LaneSource& src1, int64_t count);

}  // namespace aicsim::api

namespace AscendC {

// clang-format off
// Each macro argument that is a list comes in parentheses. `Types` and `Config` are the template parameters
// before and after isSetMask. `Operands` are the function's first parameters, `Sources` are the two sources
// as passed to the body, `Count` is the type of `count`, and `Strides` are the parameters after repeatTime.
#define AICSIM_COUNTED(Name, Types, Config, Operands, Sources, option, Count)                               \
  AICSIM_CALL(Name, (AICSIM_LIST Types AICSIM_LIST Config), Operands, (Count count), {                      \
    using namespace aicsim::api;                                                                            \
    lanewise(#Name, dst.view(), AICSIM_LIST Sources, counted_layout(count), option);                        \
  })
#define AICSIM_COUNTED_OR_PRESET(Name, Types, Config, Operands, Sources)                                    \
  AICSIM_CALL(Name, (AICSIM_LIST Types, bool isSetMask = true AICSIM_LIST Config), Operands,                \
              (const int32_t& count), {                                                                     \
    using namespace aicsim::api;                                                                            \
    lanewise(#Name, dst.view(), AICSIM_LIST Sources, counted_layout(count, isSetMask));                     \
  })
#define AICSIM_STRIDED(Name, Types, Config, Operands, Sources, option, Strides)                             \
  AICSIM_MASKED(Name, (AICSIM_LIST Types, bool isSetMask = true AICSIM_LIST Config), Operands, Strides, {   \
    using namespace aicsim::api;                                                                            \
    lanewise(#Name, dst.view(), AICSIM_LIST Sources,                                                        \
             masked_layout(LaneRequest::masked(mask, repeatTime, isSetMask), repeatParams), option);        \
  })
#define AICSIM_BOTH(Name, Types, Config, Operands, Sources, option, Strides)                                \
  AICSIM_COUNTED(Name, Types, Config, Operands, Sources, option, const int32_t&)                            \
  AICSIM_STRIDED(Name, Types, Config, Operands, Sources, option, Strides)

#define AICSIM_ONE_SOURCE (const LocalTensor<T>& dst, const LocalTensor<T>& src)
#define AICSIM_TWO_SOURCES(U) (const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1)
#define AICSIM_WITH_SCALAR(U, Scalar) (const LocalTensor<T>& dst, const LocalTensor<U>& src, const Scalar& scalarValue)
#define AICSIM_AND_SCALAR (src, LaneSource::scalar(scalarValue))
#define AICSIM_UNARY_STRIDES (const UnaryRepeatParams& repeatParams)
#define AICSIM_BINARY_STRIDES (const BinaryRepeatParams& repeatParams)

#define AICSIM_UNARY(Name) \
  AICSIM_BOTH(Name, (class T), (), AICSIM_ONE_SOURCE, (src, {}), {}, AICSIM_UNARY_STRIDES)
#define AICSIM_TUNED_UNARY(Name, DEFAULT)                                                                   \
  AICSIM_BOTH(Name, (class T), (, const Name##Config& config = DEFAULT), AICSIM_ONE_SOURCE, (src, {}),      \
              aicsim::api::config_value<config>().option(), AICSIM_UNARY_STRIDES)
#define AICSIM_BINARY(Name) \
  AICSIM_BOTH(Name, (class T), (), AICSIM_TWO_SOURCES(T), (src0, src1), {}, AICSIM_BINARY_STRIDES)
#define AICSIM_MIXED_BINARY(Name, Count)                                                                    \
  AICSIM_COUNTED(Name, (class T, class U), (), AICSIM_TWO_SOURCES(U), (src0, src1), {}, Count)              \
  AICSIM_STRIDED(Name, (class T, class U), (), AICSIM_TWO_SOURCES(U), (src0, src1), {}, AICSIM_BINARY_STRIDES)

// Calls on a tensor and a scalar. For a TensorTrait, a second template argument names the scalar's type, and
// the manual then has one more parameter after isSetMask, which is always true.
#define AICSIM_SCALAR_AS(Name, Types, Config, Scalar, option, Strides)                                      \
  AICSIM_COUNTED_OR_PRESET(Name, Types, Config, AICSIM_WITH_SCALAR(T, Scalar), AICSIM_AND_SCALAR)           \
  AICSIM_STRIDED(Name, Types, Config, AICSIM_WITH_SCALAR(T, Scalar), AICSIM_AND_SCALAR, option, Strides)
#define AICSIM_SCALAR(Name, Scalar, option, Strides)                                                        \
  AICSIM_SCALAR_AS(Name, (class T), (), Scalar, option, Strides)                                            \
  AICSIM_SCALAR_AS(Name, (class T, class U), (, bool = true), aicsim::api::ElementOf<T>, option, Strides)

// Calls that also take the tensor and the scalar in either order, or a tensor's first element as the scalar.
// That form also converts a scalar of another type, so the plain form takes only a T.
#define AICSIM_EITHER_CONFIG                                                                                \
  (, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class S, class V,                        \
   class = std::enable_if_t<aicsim::api::kIsLocalTensor<U>>)
#define AICSIM_EITHER_OPERANDS (const U& dst, const S& src0, const V& src1)
#define AICSIM_EITHER_SOURCES(Scalar)                                                                       \
  (either<Scalar>(src0, src1, aicsim::api::config_value<config>().scalarTensorIndex == 0),                  \
   either<Scalar>(src1, src0, aicsim::api::config_value<config>().scalarTensorIndex != 0))
#define AICSIM_EITHER(Name)                                                                                 \
  AICSIM_SCALAR(Name, T, {}, AICSIM_UNARY_STRIDES)                                                          \
  AICSIM_COUNTED_OR_PRESET(Name, (class T = BinaryDefaultType), AICSIM_EITHER_CONFIG,                       \
                           AICSIM_EITHER_OPERANDS, AICSIM_EITHER_SOURCES(typename U::PrimType))             \
  AICSIM_STRIDED(Name, (class T = BinaryDefaultType), AICSIM_EITHER_CONFIG, AICSIM_EITHER_OPERANDS,         \
                 AICSIM_EITHER_SOURCES(typename U::PrimType), {}, AICSIM_UNARY_STRIDES)

AICSIM_UNARY(Abs)
AICSIM_UNARY(Relu)
AICSIM_UNARY(Not)
AICSIM_TUNED_UNARY(Exp, DEFAULT_EXP_CONFIG)
AICSIM_TUNED_UNARY(Ln, DEFAULT_LN_CONFIG)
AICSIM_TUNED_UNARY(Reciprocal, DEFAULT_RECIPROCAL_CONFIG)
AICSIM_TUNED_UNARY(Sqrt, DEFAULT_SQRT_CONFIG)
AICSIM_TUNED_UNARY(Rsqrt, DEFAULT_RSQRT_CONFIG)

AICSIM_BINARY(Add)
AICSIM_BINARY(Sub)
AICSIM_BINARY(Mul)
AICSIM_BINARY(Max)
AICSIM_BINARY(Min)
AICSIM_BINARY(And)
AICSIM_BINARY(Or)
AICSIM_BINARY(AddRelu)
AICSIM_BINARY(SubRelu)
AICSIM_BINARY(FusedMulAdd)
AICSIM_BINARY(MulAddRelu)
AICSIM_BINARY(FusedMulAddRelu)  // This is the earlier name of MulAddRelu.
AICSIM_BOTH(Div, (class T), (, const DivConfig& config = DEFAULT_DIV_CONFIG), AICSIM_TWO_SOURCES(T),
            (src0, src1), aicsim::api::config_value<config>().option(), AICSIM_BINARY_STRIDES)

AICSIM_MIXED_BINARY(MulAddDst, const int32_t&)
AICSIM_MIXED_BINARY(MulCast, uint32_t)
AICSIM_MIXED_BINARY(AddReluCast, uint32_t)
AICSIM_MIXED_BINARY(SubReluCast, uint32_t)
AICSIM_MIXED_BINARY(AddDeqRelu, const int32_t&)
AICSIM_BOTH(Axpy, (class T, class U), (), AICSIM_WITH_SCALAR(U, aicsim::api::ElementOf<U>), AICSIM_AND_SCALAR,
            {}, AICSIM_UNARY_STRIDES)

AICSIM_EITHER(Adds)
AICSIM_EITHER(Subs)
AICSIM_EITHER(Muls)
AICSIM_EITHER(Divs)
AICSIM_EITHER(Maxs)
AICSIM_EITHER(Mins)
AICSIM_EITHER(Ands)
AICSIM_EITHER(Ors)
AICSIM_SCALAR(LeakyRelu, aicsim::api::ElementOf<T>, {}, AICSIM_UNARY_STRIDES)
AICSIM_SCALAR(ShiftLeft, aicsim::api::ElementOf<T>, {}, AICSIM_UNARY_STRIDES)
AICSIM_SCALAR(ShiftRight, aicsim::api::ElementOf<T>, roundEn ? LaneOption::RoundShift : LaneOption::None,
              (const UnaryRepeatParams& repeatParams, bool roundEn = false))

// These have the count form only.
AICSIM_COUNTED(Neg, (class T), (), AICSIM_ONE_SOURCE, (src, {}), {}, uint32_t)
AICSIM_COUNTED(Prelu, (class T), (), AICSIM_TWO_SOURCES(T), (src0, src1), {}, uint32_t)
AICSIM_COUNTED(AbsSub, (class T), (), AICSIM_TWO_SOURCES(T), (src0, src1), {}, uint32_t)
AICSIM_COUNTED(ExpSub, (class T, class U), (), AICSIM_TWO_SOURCES(U), (src0, src1), {}, uint32_t)
AICSIM_COUNTED(ShiftLeft, (class T, class U), (),
               (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1), (src0, src1), {},
               const int32_t&)
AICSIM_COUNTED(ShiftRight, (class T, class U), (),
               (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1), (src0, src1), {},
               const int32_t&)
AICSIM_COUNTED(MulsCast, (class T0 = BinaryDefaultType, class T1 = BinaryDefaultType), AICSIM_EITHER_CONFIG,
               AICSIM_EITHER_OPERANDS, AICSIM_EITHER_SOURCES(float), {}, uint32_t)

// AddDeqRelu also has a masked form with fixed types, whose first template argument is isSetMask.
AICSIM_MASKED(AddDeqRelu, (bool isSetMask),
              (const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0, const LocalTensor<int32_t>& src1),
              AICSIM_BINARY_STRIDES, {
  using namespace aicsim::api;
  lanewise("AddDeqRelu", dst.view(), src0, src1,
           masked_layout(LaneRequest::masked(mask, repeatTime, isSetMask), repeatParams));
})
// clang-format on

template <class T>
AICSIM_API void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                     const LocalTensor<T>& src1, uint32_t count) {
  aicsim::api::multiply_long(dst0.view(), dst1.view(), src0, src1, count);
}

}  // namespace AscendC

#undef AICSIM_COUNTED
#undef AICSIM_COUNTED_OR_PRESET
#undef AICSIM_STRIDED
#undef AICSIM_BOTH
#undef AICSIM_ONE_SOURCE
#undef AICSIM_TWO_SOURCES
#undef AICSIM_WITH_SCALAR
#undef AICSIM_AND_SCALAR
#undef AICSIM_UNARY_STRIDES
#undef AICSIM_BINARY_STRIDES
#undef AICSIM_UNARY
#undef AICSIM_TUNED_UNARY
#undef AICSIM_BINARY
#undef AICSIM_MIXED_BINARY
#undef AICSIM_SCALAR_AS
#undef AICSIM_SCALAR
#undef AICSIM_EITHER_CONFIG
#undef AICSIM_EITHER_OPERANDS
#undef AICSIM_EITHER_SOURCES
#undef AICSIM_EITHER
