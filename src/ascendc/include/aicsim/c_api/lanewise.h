// The C API's lane-wise calls on UB: arithmetic and conversions. Most have three forms. One takes a count,
// one takes a count and then waits, and one takes repeats and strides and obeys the mask that was last set.
#pragma once

#include "aicsim/c_api/scalar.h"
#include "aicsim/vector/cast.h"
#include "aicsim/vector/dequantize.h"
#include "aicsim/vector/duplicate.h"

inline constexpr uint32_t ASC_VDEQ_SIZE = 16;

namespace aicsim::api::c_api {

LaneSource lanes_of(const LocalView& view);
// A2 has no Copy by count in C++, but its instruction takes one.
void copy_counted(const LocalView& dst, const LaneSource& src, uint32_t count);

AICSIM_API inline LaneRequest as_masked(int64_t repeats) {
  return LaneRequest::masked(AscendC::MASK_PLACEHOLDER, repeats, /*sets_mask=*/false);
}

}  // namespace aicsim::api::c_api

// clang-format off
#define AICSIM_LANES(pointer) c_api::lanes_of(AICSIM_IN_UB(pointer))

// The last parameters of a strided form with one source or with two, and the layouts that they describe.
#define AICSIM_C_ONE_STRIDED uint8_t repeat, uint16_t dst_block_stride, uint16_t src_block_stride, \
                             uint16_t dst_repeat_stride, uint16_t src_repeat_stride
#define AICSIM_C_ONE_LAYOUT \
  {c_api::as_masked(repeat), {dst_block_stride, dst_repeat_stride}, {src_block_stride, src_repeat_stride}, {}}
#define AICSIM_C_TWO_STRIDED uint8_t repeat, uint8_t dst_block_stride, uint8_t src0_block_stride, \
                             uint8_t src1_block_stride, uint8_t dst_repeat_stride, uint8_t src0_repeat_stride, \
                             uint8_t src1_repeat_stride
#define AICSIM_C_TWO_LAYOUT                                                                                    \
  {c_api::as_masked(repeat), {dst_block_stride, dst_repeat_stride}, {src0_block_stride, src0_repeat_stride}, \
   {src1_block_stride, src1_repeat_stride}}

// Declares all three forms. `sources` is ONE or TWO, and the body finds its lanes in `layout`.
#define AICSIM_C_LANEWISE(sources, Template, name, Operands, ...)                              \
  AICSIM_C_BOTH(k2201, Template, name, (AICSIM_LIST Operands, uint32_t count),                 \
                const LaneLayout layout = counted_layout(count); __VA_ARGS__)                  \
  AICSIM_C_CALL(k2201, Template, name, (AICSIM_LIST Operands, AICSIM_C_##sources##_STRIDED),   \
                const LaneLayout layout AICSIM_C_##sources##_LAYOUT; __VA_ARGS__)

// In the rows below, `as` is the name of the C++ call that has the same instruction.

#define AICSIM_C_UNARY(name, as)                                                     \
  AICSIM_C_LANEWISE(ONE, (class Element), name, (Element* dst, const Element* src), \
                    lanewise(as, AICSIM_IN_UB(dst), AICSIM_LANES(src), {}, layout))
AICSIM_C_UNARY(asc_abs, "Abs")
AICSIM_C_UNARY(asc_exp, "Exp")
AICSIM_C_UNARY(asc_log, "Ln")
AICSIM_C_UNARY(asc_not, "Not")
AICSIM_C_UNARY(asc_rcp, "Reciprocal")
AICSIM_C_UNARY(asc_relu, "Relu")
AICSIM_C_UNARY(asc_rsqrt, "Rsqrt")
AICSIM_C_UNARY(asc_sqrt, "Sqrt")
#undef AICSIM_C_UNARY

#define AICSIM_C_BINARY_OF(Template, Result, Source, name, as)                                         \
  AICSIM_C_LANEWISE(TWO, Template, name, (Result* dst, const Source* src0, const Source* src1),        \
                    lanewise(as, AICSIM_IN_UB(dst), AICSIM_LANES(src0), AICSIM_LANES(src1), layout))
#define AICSIM_C_BINARY(name, as) AICSIM_C_BINARY_OF((class Element), Element, Element, name, as)
#define AICSIM_C_MIXED(name, as) AICSIM_C_BINARY_OF((class Result, class Source), Result, Source, name, as)
AICSIM_C_BINARY(asc_add, "Add")
AICSIM_C_BINARY(asc_sub, "Sub")
AICSIM_C_BINARY(asc_mul, "Mul")
AICSIM_C_BINARY(asc_div, "Div")
AICSIM_C_BINARY(asc_max, "Max")
AICSIM_C_BINARY(asc_min, "Min")
AICSIM_C_BINARY(asc_and, "And")
AICSIM_C_BINARY(asc_or, "Or")
AICSIM_C_BINARY(asc_mul_add, "FusedMulAdd")
AICSIM_C_BINARY(asc_mul_add_relu, "MulAddRelu")
AICSIM_C_MIXED(asc_fma, "MulAddDst")
AICSIM_C_MIXED(asc_add_relu, (std::is_same_v<Result, Source> ? "AddRelu" : "AddReluCast"))
AICSIM_C_MIXED(asc_sub_relu, (std::is_same_v<Result, Source> ? "SubRelu" : "SubReluCast"))
AICSIM_C_BINARY_OF((), int8_t, half, asc_mul_cast_half2int8, "MulCast")
AICSIM_C_BINARY_OF((), uint8_t, half, asc_mul_cast_half2uint8, "MulCast")
#undef AICSIM_C_MIXED
#undef AICSIM_C_BINARY
#undef AICSIM_C_BINARY_OF

#define AICSIM_C_WITH_SCALAR(name, as, Value, scalar_value, option)                                          \
  AICSIM_C_LANEWISE(ONE, (class Element), name, (Element* dst, const Element* src, Value value),             \
                    lanewise(as, AICSIM_IN_UB(dst), AICSIM_LANES(src), LaneSource::scalar(scalar_value),     \
                             layout, LaneOption::option))
#define AICSIM_C_SCALAR aicsim::api::c_api::Scalar<Element>
AICSIM_C_WITH_SCALAR(asc_add_scalar, "Adds", AICSIM_C_SCALAR, value, None)
AICSIM_C_WITH_SCALAR(asc_sub_scalar, "Adds", AICSIM_C_SCALAR, c_api::negated(value), None)
AICSIM_C_WITH_SCALAR(asc_mul_scalar, "Muls", AICSIM_C_SCALAR, value, None)
AICSIM_C_WITH_SCALAR(asc_max_scalar, "Maxs", AICSIM_C_SCALAR, value, None)
AICSIM_C_WITH_SCALAR(asc_min_scalar, "Mins", AICSIM_C_SCALAR, value, None)
AICSIM_C_WITH_SCALAR(asc_leakyrelu, "LeakyRelu", AICSIM_C_SCALAR, value, None)
AICSIM_C_WITH_SCALAR(asc_shiftleft, "ShiftLeft", uint32_t, static_cast<Element>(value), None)
AICSIM_C_WITH_SCALAR(asc_shiftright, "ShiftRight", int32_t, static_cast<Element>(value), None)
AICSIM_C_WITH_SCALAR(asc_shiftright_round, "ShiftRight", int32_t, static_cast<Element>(value), RoundShift)
#undef AICSIM_C_WITH_SCALAR

AICSIM_C_LANEWISE(ONE, (class Result, class Element), asc_axpy, (Result* dst, const Element* src, AICSIM_C_SCALAR value),
                  lanewise("Axpy", AICSIM_IN_UB(dst), AICSIM_LANES(src), LaneSource::scalar(value), layout))

AICSIM_C_BOTH(k2201, (class Element), asc_duplicate, (Element* dst, AICSIM_C_SCALAR src, uint32_t count),
              lanewise("Duplicate", AICSIM_IN_UB(dst), LaneSource::scalar(src), {}, counted_layout(count)))
AICSIM_C_CALL(k2201, (class Element), asc_duplicate,
              (Element* dst, AICSIM_C_SCALAR src, uint8_t repeat, uint16_t dst_block_stride, uint16_t dst_repeat_stride),
              lanewise("Duplicate", AICSIM_IN_UB(dst), LaneSource::scalar(src), {},
                       {c_api::as_masked(repeat), {dst_block_stride, dst_repeat_stride}, {}, {}}))

AICSIM_C_BOTH(k2201, (class Element), asc_copy, (Element* dst, const Element* src, uint32_t count),
              c_api::copy_counted(AICSIM_IN_UB(dst), AICSIM_LANES(src), count))
AICSIM_C_CALL(k2201, (class Element), asc_copy, (Element* dst, const Element* src, AICSIM_C_ONE_STRIDED),
              copy_lanes(AICSIM_IN_UB(dst), AICSIM_LANES(src), AICSIM_C_ONE_LAYOUT))

// Conversions. In asc_float2half_rn, 2 means "to", and the last letters say how to round.

#define AICSIM_C_CAST(name, From, To, mode)                    \
  AICSIM_C_LANEWISE(ONE, (), name, (To* dst, const From* src), \
                    cast(AICSIM_IN_UB(dst), AICSIM_LANES(src), AscendC::RoundMode::mode, layout))
#define AICSIM_C_ROUNDED_CASTS(name, From, To)     \
  AICSIM_C_CAST(name##_rn, From, To, CAST_RINT)    \
  AICSIM_C_CAST(name##_rna, From, To, CAST_ROUND)  \
  AICSIM_C_CAST(name##_rd, From, To, CAST_FLOOR)   \
  AICSIM_C_CAST(name##_ru, From, To, CAST_CEIL)    \
  AICSIM_C_CAST(name##_rz, From, To, CAST_TRUNC)
#define AICSIM_C_ALL_CASTS(name, From, To) \
  AICSIM_C_CAST(name, From, To, CAST_NONE) \
  AICSIM_C_ROUNDED_CASTS(name, From, To)
AICSIM_C_CAST(asc_bfloat162float, bfloat16_t, float, CAST_NONE)
AICSIM_C_ROUNDED_CASTS(asc_bfloat162int32, bfloat16_t, int32_t)
AICSIM_C_ROUNDED_CASTS(asc_float2bfloat16, float, bfloat16_t)
AICSIM_C_ROUNDED_CASTS(asc_float2float, float, float)
AICSIM_C_ALL_CASTS(asc_float2half, float, half)
AICSIM_C_CAST(asc_float2half_ro, float, half, CAST_ODD)
AICSIM_C_ROUNDED_CASTS(asc_float2int16, float, int16_t)
AICSIM_C_ROUNDED_CASTS(asc_float2int32, float, int32_t)
AICSIM_C_ROUNDED_CASTS(asc_float2int64, float, int64_t)
AICSIM_C_CAST(asc_half2float, half, float, CAST_NONE)
AICSIM_C_ALL_CASTS(asc_half2int4, half, int4b_t)
AICSIM_C_ALL_CASTS(asc_half2int8, half, int8_t)
AICSIM_C_ALL_CASTS(asc_half2uint8, half, uint8_t)
AICSIM_C_ROUNDED_CASTS(asc_half2int16, half, int16_t)
AICSIM_C_ROUNDED_CASTS(asc_half2int32, half, int32_t)
AICSIM_C_CAST(asc_int42half, int4b_t, half, CAST_NONE)
AICSIM_C_CAST(asc_int82half, int8_t, half, CAST_NONE)
AICSIM_C_CAST(asc_uint82half, uint8_t, half, CAST_NONE)
AICSIM_C_CAST(asc_int162float, int16_t, float, CAST_NONE)
AICSIM_C_ALL_CASTS(asc_int162half, int16_t, half)
AICSIM_C_ALL_CASTS(asc_int322float, int32_t, float)
AICSIM_C_CAST(asc_int322int16, int32_t, int16_t, CAST_NONE)
AICSIM_C_CAST(asc_int322int64, int32_t, int64_t, CAST_NONE)
AICSIM_C_ROUNDED_CASTS(asc_int642float, int64_t, float)
AICSIM_C_CAST(asc_int642int32, int64_t, int32_t, CAST_NONE)
#undef AICSIM_C_ALL_CASTS
#undef AICSIM_C_ROUNDED_CASTS
#undef AICSIM_C_CAST

// Conversions that apply the scale of asc_set_deq_scale.

#define AICSIM_C_DEQUANTIZE(name, by_lane, second_half)                               \
  AICSIM_C_LANEWISE(ONE, (class Result), name, (Result* dst, const int16_t* src),     \
                    cast_dequant(AICSIM_IN_UB(dst), AICSIM_LANES(src), layout, by_lane, second_half))
AICSIM_C_DEQUANTIZE(asc_deq_int162b8_l, false, false)
AICSIM_C_DEQUANTIZE(asc_deq_int162b8_h, false, true)
AICSIM_C_DEQUANTIZE(asc_vdeq_int162b8_l, true, false)
AICSIM_C_DEQUANTIZE(asc_vdeq_int162b8_h, true, true)
#undef AICSIM_C_DEQUANTIZE
AICSIM_C_LANEWISE(ONE, (), asc_deq_int322half, (half* dst, const int32_t* src),
                  cast_dequant(AICSIM_IN_UB(dst), AICSIM_LANES(src), layout, false, false))

AICSIM_C_PLAIN(k2201, void, asc_set_deq_scale, (half scale), set_deq_scale(scale))
AICSIM_C_PLAIN(k2201, void, asc_set_deq_scale, (float scale, int16_t offset, bool sign_mode),
               set_deq_scale(scale, offset, sign_mode))
AICSIM_C_PLAIN(k2201, void, asc_set_deq_scale,
               (uint64_t* tmp, const float* scale_arr, const int16_t* offset_arr, const bool* sign_mode_arr),
               set_deq_scale(AICSIM_IN_UB(tmp), {scale_arr, offset_arr, sign_mode_arr}))

// The mask.

AICSIM_C_PLAIN(k2201, void, asc_set_mask_count, (), set_mask_counting(true))
AICSIM_C_PLAIN(k2201, void, asc_set_mask_norm, (), set_mask_counting(false))
AICSIM_C_PLAIN(k2201, void, asc_set_vector_mask, (uint64_t mask1, uint64_t mask0), set_mask_words(mask1, mask0))
// clang-format on
