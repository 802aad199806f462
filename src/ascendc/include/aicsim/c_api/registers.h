// The C API's vector registers, and its calls that compute on them. Each call is one of AscendC::Reg.
#pragma once

#include "aicsim/c_api/call.h"
#include "aicsim/reg/reg.h"

namespace aicsim::api::c_api {

namespace Reg = AscendC::Reg;

template <class Element>
using Register = Reg::RegTensor<Element>;

// Stands for the element type that a call of AscendC::Reg takes from its registers.
using Own = Reg::DefaultType;

// Describes a call whose choices are template arguments in AscendC::Reg, and plain ones here.
template <class Dst, class Src = Dst>
constexpr reg::Call register_call(reg::Fn fn, uint8_t choice, uint8_t option = 0, uint8_t flags = 0) {
  return {fn, Dst::kElement, Src::kElement, choice, option, flags};
}

template <class To, class From>
AICSIM_API void convert_lanes(To& dst, const From& src, const Reg::MaskReg& mask, AscendC::RoundMode rounding,
                              uint8_t flags, uint8_t slot) {
  reg::lanewise(register_call<To, From>(reg::Fn::Cast, slot, reg::number_of(rounding), flags), dst.reg,
                src.reg, nullptr, 0, mask.reg);
}

}  // namespace aicsim::api::c_api

using vector_int4x2_t = AscendC::Reg::RegTensor<int4x2_t>;
using vector_int8_t = AscendC::Reg::RegTensor<int8_t>;
using vector_uint8_t = AscendC::Reg::RegTensor<uint8_t>;
using vector_int16_t = AscendC::Reg::RegTensor<int16_t>;
using vector_uint16_t = AscendC::Reg::RegTensor<uint16_t>;
using vector_int32_t = AscendC::Reg::RegTensor<int32_t>;
using vector_uint32_t = AscendC::Reg::RegTensor<uint32_t>;
using vector_int64_t = AscendC::Reg::RegTensor<int64_t>;
using vector_uint64_t = AscendC::Reg::RegTensor<uint64_t>;
using vector_hifloat8_t = AscendC::Reg::RegTensor<hifloat8_t>;
using vector_fp8_e4m3fn_t = AscendC::Reg::RegTensor<fp8_e4m3fn_t>;
using vector_fp8_e5m2_t = AscendC::Reg::RegTensor<fp8_e5m2_t>;
using vector_fp8_e8m0_t = AscendC::Reg::RegTensor<fp8_e8m0_t>;
using vector_fp4x2_e2m1_t = AscendC::Reg::RegTensor<fp4x2_e2m1_t>;
using vector_fp4x2_e1m2_t = AscendC::Reg::RegTensor<fp4x2_e1m2_t>;
using vector_half = AscendC::Reg::RegTensor<half>;
using vector_bfloat16_t = AscendC::Reg::RegTensor<bfloat16_t>;
using vector_float = AscendC::Reg::RegTensor<float>;

// clang-format off
// A register that a call writes, and one that it reads. The manual takes the latter by value, but a load and a
// store are ordered if they name the same variable, so the call must see that variable.
#define AICSIM_OUT(Element) aicsim::api::c_api::Register<Element>&
#define AICSIM_OF(Element) const aicsim::api::c_api::Register<Element>&
#define AICSIM_MASK const vector_bool&
#define AICSIM_VALUE aicsim::api::c_api::Scalar<E>

// The body of these rows may name the calls and enumerations of AscendC::Reg directly.
#define AICSIM_C_REG(Template, name, Parameters, ...) \
  AICSIM_C_CALL(k3510, Template, name, Parameters, using c_api::Own; namespace Reg = AscendC::Reg; __VA_ARGS__)

#define AICSIM_C_UNARY(name, ...) \
  AICSIM_C_REG((class E), name, (AICSIM_OUT(E) dst, AICSIM_OF(E) src, AICSIM_MASK mask), Reg::__VA_ARGS__(dst, src, mask))
#define AICSIM_C_BINARY(name, Call) \
  AICSIM_C_REG((class E), name, (AICSIM_OUT(E) dst, AICSIM_OF(E) src0, AICSIM_OF(E) src1, AICSIM_MASK mask), \
               Reg::Call(dst, src0, src1, mask))
#define AICSIM_C_WITH_VALUE(name, Call, Value) \
  AICSIM_C_REG((class E), name, (AICSIM_OUT(E) dst, AICSIM_OF(E) src, Value value, AICSIM_MASK mask), \
               Reg::Call(dst, src, value, mask))
// A call whose result has another element type than its source.
#define AICSIM_C_MIXED(name, ...) \
  AICSIM_C_REG((class To, class From), name, (AICSIM_OUT(To) dst, AICSIM_OF(From) src, AICSIM_MASK mask), \
               Reg::__VA_ARGS__(dst, src, mask))

// Arithmetic.

AICSIM_C_UNARY(asc_abs, Abs)
AICSIM_C_UNARY(asc_neg, Neg)
AICSIM_C_UNARY(asc_relu, Relu)
AICSIM_C_UNARY(asc_exp, Exp)
AICSIM_C_UNARY(asc_ln, Ln)
AICSIM_C_UNARY(asc_sqrt, Sqrt)
AICSIM_C_UNARY(asc_rint, Truncate<Own, Reg::RoundMode::CAST_RINT>)
AICSIM_C_UNARY(asc_round, Truncate<Own, Reg::RoundMode::CAST_ROUND>)
AICSIM_C_UNARY(asc_floor, Truncate<Own, Reg::RoundMode::CAST_FLOOR>)
AICSIM_C_UNARY(asc_ceil, Truncate<Own, Reg::RoundMode::CAST_CEIL>)
AICSIM_C_UNARY(asc_trunc, Truncate<Own, Reg::RoundMode::CAST_TRUNC>)
AICSIM_C_BINARY(asc_add, Add)
AICSIM_C_BINARY(asc_sub, Sub)
AICSIM_C_BINARY(asc_mul, Mul)
AICSIM_C_BINARY(asc_div, Div)
AICSIM_C_BINARY(asc_max, Max)
AICSIM_C_BINARY(asc_min, Min)
AICSIM_C_BINARY(asc_prelu, Prelu)
AICSIM_C_BINARY(asc_abs_sub, AbsSub)
AICSIM_C_BINARY(asc_madd, MulDstAdd)
AICSIM_C_WITH_VALUE(asc_add_scalar, Adds, AICSIM_VALUE)
AICSIM_C_WITH_VALUE(asc_mul_scalar, Muls, AICSIM_VALUE)
AICSIM_C_WITH_VALUE(asc_max_scalar, Maxs, AICSIM_VALUE)
AICSIM_C_WITH_VALUE(asc_min_scalar, Mins, AICSIM_VALUE)
AICSIM_C_WITH_VALUE(asc_leakyrelu, LeakyRelu, AICSIM_VALUE)
AICSIM_C_WITH_VALUE(asc_axpy, Axpy, AICSIM_VALUE)
AICSIM_C_REG((class E), asc_mull,
             (AICSIM_OUT(E) dst0, AICSIM_OUT(E) dst1, AICSIM_OF(E) src0, AICSIM_OF(E) src1, AICSIM_MASK mask),
             Reg::Mull(dst0, dst1, src0, src1, mask))

#define AICSIM_C_CARRIES(name, Call)                                                                              \
  AICSIM_C_REG((class E), name,                                                                                   \
               (vector_bool& carry, AICSIM_OUT(E) dst, AICSIM_OF(E) src0, AICSIM_OF(E) src1, AICSIM_MASK mask),   \
               Reg::Call(carry, dst, src0, src1, mask))                                                           \
  AICSIM_C_REG((class E), name##c, (vector_bool& carry, AICSIM_OUT(E) dst, AICSIM_OF(E) src0, AICSIM_OF(E) src1,  \
                                    AICSIM_MASK carry_src, AICSIM_MASK mask),                                     \
               Reg::Call##C(carry, dst, src0, src1, carry_src, mask))
AICSIM_C_CARRIES(asc_add, Add)
AICSIM_C_CARRIES(asc_sub, Sub)
#undef AICSIM_C_CARRIES

// The 16-bit side of these uses the even lanes, or with _v2 the odd ones.
#define AICSIM_C_TWO_WIDTHS(suffix, layout)                                                                       \
  AICSIM_C_REG((class E), asc_exp_sub##suffix,                                                                    \
               (vector_float& dst, AICSIM_OF(E) src0, AICSIM_OF(E) src1, AICSIM_MASK mask),                       \
               Reg::ExpSub<Own, Own, sizeof(E) == 2 ? Reg::RegLayout::layout : Reg::RegLayout::ZERO>(dst, src0, src1, mask)) \
  AICSIM_C_REG((class E), asc_muls##suffix, (vector_half& dst, AICSIM_OF(E) src, float value, AICSIM_MASK mask),  \
               Reg::MulsCast<Own, Own, float, Reg::RegLayout::layout>(dst, src, value, mask))
AICSIM_C_TWO_WIDTHS(, ZERO)  // NOLINT(bugprone-branch-clone): both widths use the even lanes
AICSIM_C_TWO_WIDTHS(_v2, ONE)
#undef AICSIM_C_TWO_WIDTHS

// Logic, comparisons and selections. Some take masks in place of vectors too.

#define AICSIM_C_LOGIC(name, Call)                                                                \
  AICSIM_C_BINARY(name, Call)                                                                     \
  AICSIM_C_REG((), name, (vector_bool& dst, AICSIM_MASK src0, AICSIM_MASK src1, AICSIM_MASK mask), \
               Reg::Call(dst, src0, src1, mask))
AICSIM_C_LOGIC(asc_and, And)
AICSIM_C_LOGIC(asc_or, Or)
AICSIM_C_LOGIC(asc_xor, Xor)
AICSIM_C_LOGIC(asc_select, Select)
#undef AICSIM_C_LOGIC
AICSIM_C_UNARY(asc_not, Not)
AICSIM_C_REG((), asc_not, (vector_bool& dst, AICSIM_MASK src, AICSIM_MASK mask), Reg::Not(dst, src, mask))

#define AICSIM_C_SHIFT(name, Call)                                                                                   \
  AICSIM_C_REG((class E, class Distance), name,                                                                      \
               (AICSIM_OUT(E) dst, AICSIM_OF(E) src0, AICSIM_OF(Distance) src1, AICSIM_MASK mask),                   \
               Reg::Call(dst, src0, src1, mask))                                                                     \
  AICSIM_C_WITH_VALUE(name##_scalar, Call##s, int16_t)
AICSIM_C_SHIFT(asc_shiftleft, ShiftLeft)
AICSIM_C_SHIFT(asc_shiftright, ShiftRight)
#undef AICSIM_C_SHIFT

#define AICSIM_C_COMPARISON(name, mode)                                                                           \
  AICSIM_C_REG((class E), name, (vector_bool& dst, AICSIM_OF(E) src0, AICSIM_OF(E) src1, AICSIM_MASK mask),       \
               Reg::Compare<Own, Reg::CMPMODE::mode>(dst, src0, src1, mask))                                      \
  AICSIM_C_REG((class E), name##_scalar, (vector_bool& dst, AICSIM_OF(E) src, AICSIM_VALUE value, AICSIM_MASK mask), \
               Reg::Compares<Own, Reg::CMPMODE::mode>(dst, src, value, mask))
AICSIM_C_COMPARISON(asc_eq, EQ)
AICSIM_C_COMPARISON(asc_ne, NE)
AICSIM_C_COMPARISON(asc_lt, LT)
AICSIM_C_COMPARISON(asc_le, LE)
AICSIM_C_COMPARISON(asc_gt, GT)
AICSIM_C_COMPARISON(asc_ge, GE)
#undef AICSIM_C_COMPARISON

// Reductions.

#define AICSIM_C_REDUCTION(name, type)                 \
  AICSIM_C_MIXED(name, Reduce<Reg::ReduceType::type>) \
  AICSIM_C_MIXED(name##_datablock, ReduceDataBlock<Reg::ReduceType::type>)
AICSIM_C_REDUCTION(asc_reduce_sum, SUM)
AICSIM_C_REDUCTION(asc_reduce_max, MAX)
AICSIM_C_REDUCTION(asc_reduce_min, MIN)
#undef AICSIM_C_REDUCTION
AICSIM_C_UNARY(asc_pair_reduce_sum, PairReduceElem)

#define AICSIM_C_HISTOGRAM(name, type)                                                                       \
  AICSIM_C_MIXED(name##_bin0, Histograms<Own, Own, Reg::HistogramsBinType::BIN0, Reg::HistogramsType::type>) \
  AICSIM_C_MIXED(name##_bin1, Histograms<Own, Own, Reg::HistogramsBinType::BIN1, Reg::HistogramsType::type>)
AICSIM_C_HISTOGRAM(asc_frequency_histogram, FREQUENCY)
AICSIM_C_HISTOGRAM(asc_cumulative_histogram, ACCUMULATE)
#undef AICSIM_C_HISTOGRAM

// Filling and rearranging.

AICSIM_C_UNARY(asc_copy, Move)
AICSIM_C_UNARY(asc_duplicate, Duplicate)
AICSIM_C_UNARY(asc_squeeze, Squeeze)
AICSIM_C_UNARY(asc_squeeze_with_status, Squeeze<Own, Reg::GatherMaskMode::STORE_REG>)
AICSIM_C_UNARY(asc_squeeze_v2, Squeeze<Own, Reg::GatherMaskMode::STORE_REG>)
AICSIM_C_REG((class E), asc_unsqueeze, (AICSIM_OUT(E) dst, AICSIM_MASK mask), Reg::Unsqueeze(dst, mask))
AICSIM_C_REG((class E), asc_duplicate_scalar, (AICSIM_OUT(E) dst, AICSIM_VALUE value), Reg::Duplicate(dst, value))
AICSIM_C_REG((class E), asc_duplicate_scalar, (AICSIM_OUT(E) dst, AICSIM_VALUE value, AICSIM_MASK mask),
             Reg::Duplicate(dst, value, mask))
AICSIM_C_REG((class E), asc_arange, (AICSIM_OUT(E) dst, AICSIM_VALUE value), Reg::Arange(dst, value))
AICSIM_C_REG((class E), asc_arange_descend, (AICSIM_OUT(E) dst, AICSIM_VALUE value),
             Reg::Arange<Own, Reg::IndexOrder::DECREASE_ORDER>(dst, value))
AICSIM_C_REG((class E, class Index), asc_gather, (AICSIM_OUT(E) dst, AICSIM_OF(E) src, AICSIM_OF(Index) index),
             Reg::Gather(dst, src, index))
AICSIM_C_REG((class E), asc_intlv, (AICSIM_OUT(E) dst0, AICSIM_OUT(E) dst1, AICSIM_OF(E) src0, AICSIM_OF(E) src1),
             Reg::Interleave(dst0, dst1, src0, src1))
AICSIM_C_REG((class E), asc_deintlv, (AICSIM_OUT(E) dst0, AICSIM_OUT(E) dst1, AICSIM_OF(E) src0, AICSIM_OF(E) src1),
             Reg::DeInterleave(dst0, dst1, src0, src1))

#define AICSIM_C_HALF(name, Call, part)                                                  \
  AICSIM_C_REG((class To, class From), name, (AICSIM_OUT(To) dst, AICSIM_OF(From) src), \
               Reg::Call<Own, Own, Reg::HighLowPart::part>(dst, src))                    \
  AICSIM_C_REG((), name, (vector_bool& dst, AICSIM_MASK src), Reg::Call<Reg::HighLowPart::part>(dst, src))
AICSIM_C_HALF(asc_pack_to_low, Pack, LOWEST)
AICSIM_C_HALF(asc_pack_to_high, Pack, HIGHEST)
AICSIM_C_HALF(asc_pack, Pack, LOWEST)
AICSIM_C_HALF(asc_pack_v2, Pack, HIGHEST)
AICSIM_C_HALF(asc_unpack_lower, UnPack, LOWEST)
AICSIM_C_HALF(asc_unpack_upper, UnPack, HIGHEST)
#undef AICSIM_C_HALF

// Masks.

#define AICSIM_C_MASKS(suffix, Lane)                                                                               \
  AICSIM_C_PLAIN(k3510, vector_bool, asc_create_mask##suffix, (AscendC::Reg::MaskPattern pat_mode),                \
                 return {{reg::create_mask(c_api::register_call<reg::Lanes<Lane, 1, true>>(                        \
                     reg::Fn::CreateMask, reg::number_of(pat_mode)))}})                                            \
  AICSIM_C_PLAIN(k3510, vector_bool, asc_update_mask##suffix, (uint32_t& value),                                   \
                 return AscendC::Reg::UpdateMask<Lane>(value))                                                     \
  AICSIM_C_REG((), asc_intlv##suffix, (vector_bool& dst0, vector_bool& dst1, AICSIM_MASK src0, AICSIM_MASK src1),  \
               Reg::Interleave<Lane>(dst0, dst1, src0, src1))                                                      \
  AICSIM_C_REG((), asc_deintlv##suffix, (vector_bool& dst0, vector_bool& dst1, AICSIM_MASK src0, AICSIM_MASK src1), \
               Reg::DeInterleave<Lane>(dst0, dst1, src0, src1))
AICSIM_C_MASKS(_b8, uint8_t)
AICSIM_C_MASKS(_b16, uint16_t)
AICSIM_C_MASKS(_b32, uint32_t)
#undef AICSIM_C_MASKS
AICSIM_C_PLAIN(k3510, vector_bool, asc_get_mask_spr_b16, (), return AscendC::Reg::MoveMask<uint16_t>())
AICSIM_C_PLAIN(k3510, vector_bool, asc_get_mask_spr_b32, (), return AscendC::Reg::MoveMask<uint32_t>())
AICSIM_C_REG((), asc_copy, (vector_bool& dst, AICSIM_MASK src), Reg::Move(dst, src))
AICSIM_C_REG((), asc_copy, (vector_bool& dst, AICSIM_MASK src, AICSIM_MASK mask), Reg::Move(dst, src, mask))
AICSIM_C_REG((class E), asc_copy, (vector_bool& dst, AICSIM_OF(E) src, int16_t part),
             reg::mask_from_vector(c_api::register_call<c_api::Register<E>>(
                                       reg::Fn::MaskGenWithRegTensor, part == uint8_t(part) ? part : UINT8_MAX),
                                   dst.reg, src.reg))

// Conversions. A name is asc_{from}2{to}, then a rounding, then _sat if it saturates, then _v2, _v3 or _v4 for
// the second, third or fourth of the narrow lanes that lie in a wide one.

#define AICSIM_C_CAST(name, From, To, rounding, flags, slot)                                      \
  AICSIM_C_CALL(k3510, (), name, (vector_##To& dst, const vector_##From& src, AICSIM_MASK mask), \
                c_api::convert_lanes(dst, src, mask, AscendC::RoundMode::rounding, flags, slot))
#define AICSIM_SLOTS_1(name, ...) AICSIM_C_CAST(name, __VA_ARGS__, 0)
#define AICSIM_SLOTS_2(name, ...) AICSIM_SLOTS_1(name, __VA_ARGS__) AICSIM_C_CAST(name##_v2, __VA_ARGS__, 1)
#define AICSIM_SLOTS_4(name, ...) \
  AICSIM_SLOTS_2(name, __VA_ARGS__) AICSIM_C_CAST(name##_v3, __VA_ARGS__, 2) AICSIM_C_CAST(name##_v4, __VA_ARGS__, 3)
#define AICSIM_NO_SAT(slots, name, ...) AICSIM_SLOTS_##slots(name, __VA_ARGS__, 0)
#define AICSIM_OR_SAT(slots, name, ...) \
  AICSIM_NO_SAT(slots, name, __VA_ARGS__) AICSIM_SLOTS_##slots(name##_sat, __VA_ARGS__, reg::kSaturates)
#define AICSIM_ROUNDED(saturation, slots, name, From, To, rounding) AICSIM_##saturation(slots, name, From, To, rounding)
#define AICSIM_EXACT(saturation, slots, name, From, To) AICSIM_ROUNDED(saturation, slots, name, From, To, UNKNOWN)
#define AICSIM_FIVE_WAYS(saturation, slots, name, From, To)           \
  AICSIM_ROUNDED(saturation, slots, name##_rn, From, To, CAST_RINT)   \
  AICSIM_ROUNDED(saturation, slots, name##_rna, From, To, CAST_ROUND) \
  AICSIM_ROUNDED(saturation, slots, name##_rd, From, To, CAST_FLOOR)  \
  AICSIM_ROUNDED(saturation, slots, name##_ru, From, To, CAST_CEIL)   \
  AICSIM_ROUNDED(saturation, slots, name##_rz, From, To, CAST_TRUNC)

AICSIM_FIVE_WAYS(OR_SAT, 2, asc_float2half, float, half)
AICSIM_FIVE_WAYS(OR_SAT, 2, asc_float2bfloat16, float, bfloat16_t)
AICSIM_FIVE_WAYS(OR_SAT, 2, asc_float2int16, float, int16_t)
AICSIM_FIVE_WAYS(OR_SAT, 1, asc_float2int32, float, int32_t)
AICSIM_FIVE_WAYS(OR_SAT, 2, asc_float2int64, float, int64_t)
AICSIM_FIVE_WAYS(NO_SAT, 1, asc_half2bfloat16, half, bfloat16_t)
AICSIM_FIVE_WAYS(OR_SAT, 4, asc_half2int4x2, half, int4x2_t)
AICSIM_FIVE_WAYS(OR_SAT, 2, asc_half2int8, half, int8_t)
AICSIM_FIVE_WAYS(OR_SAT, 2, asc_half2uint8, half, uint8_t)
AICSIM_FIVE_WAYS(OR_SAT, 1, asc_half2int16, half, int16_t)
AICSIM_FIVE_WAYS(NO_SAT, 2, asc_half2int32, half, int32_t)
AICSIM_FIVE_WAYS(OR_SAT, 1, asc_bfloat162half, bfloat16_t, half)
AICSIM_FIVE_WAYS(OR_SAT, 2, asc_bfloat162int32, bfloat16_t, int32_t)
AICSIM_FIVE_WAYS(NO_SAT, 4, asc_bfloat162e2m1x2, bfloat16_t, fp4x2_e2m1_t)
AICSIM_FIVE_WAYS(NO_SAT, 4, asc_bfloat162e1m2x2, bfloat16_t, fp4x2_e1m2_t)
AICSIM_FIVE_WAYS(NO_SAT, 1, asc_int162half, int16_t, half)
AICSIM_FIVE_WAYS(NO_SAT, 1, asc_int322float, int32_t, float)
AICSIM_FIVE_WAYS(NO_SAT, 2, asc_int642float, int64_t, float)
AICSIM_ROUNDED(OR_SAT, 2, asc_float2half_ro, float, half, CAST_ODD)
AICSIM_ROUNDED(OR_SAT, 4, asc_float2e4m3_rn, float, fp8_e4m3fn_t, CAST_RINT)
AICSIM_ROUNDED(OR_SAT, 4, asc_float2e5m2_rn, float, fp8_e5m2_t, CAST_RINT)
AICSIM_ROUNDED(OR_SAT, 4, asc_float2hif8_rna, float, hifloat8_t, CAST_ROUND)
AICSIM_ROUNDED(OR_SAT, 4, asc_float2hif8_rh, float, hifloat8_t, CAST_HYBRID)
AICSIM_ROUNDED(OR_SAT, 2, asc_half2hif8_rna, half, hifloat8_t, CAST_ROUND)
AICSIM_ROUNDED(OR_SAT, 2, asc_half2hif8_rh, half, hifloat8_t, CAST_HYBRID)
AICSIM_EXACT(NO_SAT, 2, asc_half2float, half, float)
AICSIM_EXACT(NO_SAT, 2, asc_bfloat162float, bfloat16_t, float)
AICSIM_EXACT(NO_SAT, 4, asc_e2m1x22bfloat16, fp4x2_e2m1_t, bfloat16_t)
AICSIM_EXACT(NO_SAT, 4, asc_e1m2x22bfloat16, fp4x2_e1m2_t, bfloat16_t)
AICSIM_EXACT(NO_SAT, 4, asc_e4m32float, fp8_e4m3fn_t, float)
AICSIM_EXACT(NO_SAT, 4, asc_e5m22float, fp8_e5m2_t, float)
AICSIM_EXACT(NO_SAT, 4, asc_hif82float, hifloat8_t, float)
AICSIM_EXACT(NO_SAT, 2, asc_hif82half, hifloat8_t, half)
AICSIM_EXACT(NO_SAT, 4, asc_int4x22half, int4x2_t, half)
AICSIM_EXACT(NO_SAT, 4, asc_int4x22bfloat16, int4x2_t, bfloat16_t)
AICSIM_EXACT(NO_SAT, 4, asc_int4x22int16, int4x2_t, int16_t)
AICSIM_EXACT(NO_SAT, 2, asc_int82half, int8_t, half)
AICSIM_EXACT(NO_SAT, 2, asc_int82int16, int8_t, int16_t)
AICSIM_EXACT(NO_SAT, 4, asc_int82int32, int8_t, int32_t)
AICSIM_EXACT(NO_SAT, 2, asc_uint82half, uint8_t, half)
AICSIM_EXACT(NO_SAT, 2, asc_uint82uint16, uint8_t, uint16_t)
AICSIM_EXACT(NO_SAT, 4, asc_uint82uint32, uint8_t, uint32_t)
AICSIM_EXACT(NO_SAT, 2, asc_int162float, int16_t, float)
AICSIM_EXACT(NO_SAT, 2, asc_int162int32, int16_t, int32_t)
AICSIM_EXACT(NO_SAT, 2, asc_int162uint32, int16_t, uint32_t)
AICSIM_EXACT(OR_SAT, 2, asc_int162uint8, int16_t, uint8_t)
AICSIM_EXACT(NO_SAT, 2, asc_uint162uint32, uint16_t, uint32_t)
AICSIM_EXACT(OR_SAT, 2, asc_uint162uint8, uint16_t, uint8_t)
AICSIM_EXACT(NO_SAT, 2, asc_int322int64, int32_t, int64_t)
AICSIM_EXACT(OR_SAT, 2, asc_int322int16, int32_t, int16_t)
AICSIM_EXACT(OR_SAT, 2, asc_int322uint16, int32_t, uint16_t)
AICSIM_EXACT(OR_SAT, 4, asc_int322uint8, int32_t, uint8_t)
AICSIM_EXACT(OR_SAT, 2, asc_uint322int16, uint32_t, int16_t)
AICSIM_EXACT(OR_SAT, 2, asc_uint322uint16, uint32_t, uint16_t)
AICSIM_EXACT(OR_SAT, 4, asc_uint322uint8, uint32_t, uint8_t)
AICSIM_EXACT(OR_SAT, 2, asc_int642int32, int64_t, int32_t)
// clang-format on

#undef AICSIM_FIVE_WAYS
#undef AICSIM_EXACT
#undef AICSIM_ROUNDED
#undef AICSIM_OR_SAT
#undef AICSIM_NO_SAT
#undef AICSIM_SLOTS_4
#undef AICSIM_SLOTS_2
#undef AICSIM_SLOTS_1
#undef AICSIM_C_CAST
#undef AICSIM_C_MIXED
#undef AICSIM_C_WITH_VALUE
#undef AICSIM_C_BINARY
#undef AICSIM_C_UNARY
