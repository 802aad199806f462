// The C API's vector calls on UB that are not lane-wise: they compare, select, reduce, gather, sort or
// transpose.
#pragma once

#include "aicsim/c_api/lanewise.h"
#include "aicsim/toolkit/intrinsics.h"
#include "aicsim/vector/sort.h"

inline constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = AscendC::MRG_SORT_ELEMENT_LEN;

using ub_addr8_t = aicsim_intrinsics::AddressRegister;

namespace aicsim::api::c_api {

SourcePair pair_of(const LaneSource& src0, const LaneSource& src1);
void compare_with_scalar(const LocalView& dst, const SourcePair& sources, AscendC::CMPMODE mode,
                         const LaneLayout& layout);
void merge_lists(const LocalView& dst, const void* const (&lists)[AscendC::MRG_SORT_ELEMENT_LEN],
                 const AscendC::MrgSort4Info& params);
void set_addresses(ub_addr8_t which, const void* const (&blocks)[8]);
// Each list of 16 blocks fills an even address register and the one after it.
void transpose_at(DType type, ub_addr8_t dst, ub_addr8_t src, const AscendC::TransDataTo5HDParams& params);

}  // namespace aicsim::api::c_api

// clang-format off
#define AICSIM_C_TWO_STRIDES \
  {dst_block_stride, src0_block_stride, src1_block_stride, dst_repeat_stride, src0_repeat_stride, src1_repeat_stride}

// Comparing and selecting. A comparison with no `dst` writes one repeat's bits to the compare mask register.

#define AICSIM_C_COMPARISON(name, mode)                                                                          \
  AICSIM_C_BOTH(k2201, (class Element), name,                                                                    \
                (const Element* src0, const Element* src1, [[maybe_unused]] AICSIM_C_TWO_STRIDED),               \
                compare_into_register(AICSIM_IN_UB(src0), AICSIM_IN_UB(src1), AscendC::CMPMODE::mode,            \
                                      c_api::as_masked(1), AICSIM_C_TWO_STRIDES))                                \
  AICSIM_C_BOTH(k2201, (class Element), name,                                                                    \
                (uint8_t* dst, const Element* src0, const Element* src1, AICSIM_C_TWO_STRIDED),                  \
                compare(AICSIM_IN_UB(dst), AICSIM_IN_UB(src0), AICSIM_IN_UB(src1), AscendC::CMPMODE::mode,       \
                        c_api::as_masked(repeat), AICSIM_C_TWO_STRIDES))                                         \
  AICSIM_C_BOTH(k2201, (class Element), name##_scalar,                                                           \
                (uint8_t* dst, const Element* src, AICSIM_C_SCALAR value, AICSIM_C_ONE_STRIDED),                 \
                c_api::compare_with_scalar(AICSIM_IN_UB(dst), c_api::pair_of(AICSIM_LANES(src), LaneSource::scalar(value)), \
                                           AscendC::CMPMODE::mode, AICSIM_C_ONE_LAYOUT))
AICSIM_C_COMPARISON(asc_eq, EQ)
AICSIM_C_COMPARISON(asc_ne, NE)
AICSIM_C_COMPARISON(asc_lt, LT)
AICSIM_C_COMPARISON(asc_le, LE)
AICSIM_C_COMPARISON(asc_gt, GT)
AICSIM_C_COMPARISON(asc_ge, GE)
#undef AICSIM_C_COMPARISON

AICSIM_C_PLAIN(k2201, void, asc_get_cmp_mask, (void* dst), get_compare_mask(AICSIM_IN_UB(dst)))
AICSIM_C_PLAIN(k2201, void, asc_set_cmp_mask, (const void* sel_mask), set_compare_mask(AICSIM_IN_UB(sel_mask)))

#define AICSIM_C_SELECT(...)                                                                              \
  aicsim::api::select(AICSIM_IN_UB(dst), nullptr, c_api::pair_of(AICSIM_LANES(src0), AICSIM_LANES(src1)), \
                      AscendC::SELMODE::VSEL_CMPMASK_SPR, __VA_ARGS__)
AICSIM_C_BOTH(k2201, (class Element), asc_select, (Element* dst, const Element* src0, const Element* src1, uint32_t count),
              AICSIM_C_SELECT(LaneRequest::counted(count)))
AICSIM_C_CALL(k2201, (class Element), asc_select, (Element* dst, const Element* src0, const Element* src1, AICSIM_C_TWO_STRIDED),
              AICSIM_C_SELECT(c_api::as_masked(repeat), AICSIM_C_TWO_STRIDES))
#undef AICSIM_C_SELECT

// Reducing. `as` is the name of the C++ call that has the same instruction.

#define AICSIM_C_REDUCTION(name, as, type, body, ...)                                                             \
  AICSIM_C_BOTH(k2201, (class Element), name, (Element* dst, const Element* src, uint32_t count),                 \
                body({as, AscendC::ReduceType::type, AICSIM_IN_UB(dst), AICSIM_IN_UB(src),                        \
                      LaneRequest::counted(count), 1, 1, 8} __VA_OPT__(,) __VA_ARGS__))                           \
  AICSIM_C_CALL(k2201, (class Element), name,                                                                     \
                (Element* dst, const Element* src, uint8_t repeat, uint16_t dst_repeat_stride,                    \
                 uint16_t src_block_stride, uint16_t src_repeat_stride),                                          \
                body({as, AscendC::ReduceType::type, AICSIM_IN_UB(dst), AICSIM_IN_UB(src), c_api::as_masked(repeat), \
                      dst_repeat_stride, src_block_stride, src_repeat_stride} __VA_OPT__(,) __VA_ARGS__))
AICSIM_C_REDUCTION(asc_datablock_reduce_sum, "BlockReduceSum", SUM, reduce_blocks)
AICSIM_C_REDUCTION(asc_datablock_reduce_max, "BlockReduceMax", MAX, reduce_blocks)
AICSIM_C_REDUCTION(asc_datablock_reduce_min, "BlockReduceMin", MIN, reduce_blocks)
AICSIM_C_REDUCTION(asc_pair_reduce_sum, "PairReduceSum", SUM, reduce_pairs)
AICSIM_C_REDUCTION(asc_repeat_reduce_sum, "WholeReduceSum", SUM, reduce_repeats)

#define AICSIM_C_EXTREMES(extreme, as, type)                                                                              \
  AICSIM_C_REDUCTION(asc_repeat_reduce_##extreme##_value_index, as, type, reduce_repeats, AscendC::ReduceOrder::ORDER_VALUE_INDEX) \
  AICSIM_C_REDUCTION(asc_repeat_reduce_##extreme##_index_value, as, type, reduce_repeats, AscendC::ReduceOrder::ORDER_INDEX_VALUE) \
  AICSIM_C_REDUCTION(asc_repeat_reduce_##extreme##_only_value, as, type, reduce_repeats, AscendC::ReduceOrder::ORDER_ONLY_VALUE)   \
  AICSIM_C_REDUCTION(asc_repeat_reduce_##extreme##_only_index, as, type, reduce_repeats, AscendC::ReduceOrder::ORDER_ONLY_INDEX)   \
  AICSIM_C_CALL(k2201, (class Element), asc_get_reduce_##extreme##_cnt, (Element& val, uint32_t& index),                  \
                index = 0; read_extreme("GetReduceMaxMinCount.with_index", aicsim::kDTypeOf<Element>, &val, &index))
AICSIM_C_EXTREMES(max, "WholeReduceMax", MAX)
AICSIM_C_EXTREMES(min, "WholeReduceMin", MIN)
#undef AICSIM_C_EXTREMES
#undef AICSIM_C_REDUCTION

// Gathering. asc_reduce and asc_squeeze keep the lanes whose bits in src1 are set.

AICSIM_C_BOTH(k2201, (class Element), asc_reduce, (Element* dst, const Element* src0, const Element* src1, uint32_t count),
              gather_mask(AICSIM_IN_UB(dst), AICSIM_IN_UB(src0), AICSIM_IN_UB(src1), true, count, {1, 1, 8, 0}))
AICSIM_C_CALL(k2201, (class Element), asc_reduce,
              (Element* dst, const Element* src0, const Element* src1, uint16_t repeat, uint8_t src0_block_stride,
               uint8_t pattern_mode, uint16_t src0_repeat_stride, uint8_t src1_repeat_stride),
              gather_mask_as_set(AICSIM_IN_UB(dst), AICSIM_IN_UB(src0), AICSIM_IN_UB(src1), pattern_mode,
                                 {src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride}))
AICSIM_C_CALL(k2201, (class Element), asc_squeeze, (Element* dst, const Element* src0, const Element* src1, AICSIM_C_TWO_STRIDED),
              if (dst_block_stride != 1 || src1_block_stride != 1 || (repeat > 1 && dst_repeat_stride != 8))
                c_api::refuse("gaps in dst or within the bits");
              gather_mask_as_set(AICSIM_IN_UB(dst), AICSIM_IN_UB(src0), AICSIM_IN_UB(src1), 0,
                                 {src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride}))
AICSIM_C_PLAIN(k2201, int64_t, asc_get_rsvd_count, (), return static_cast<int64_t>(kept_count()))

AICSIM_C_BOTH(k2201, (class Element), asc_gather, (Element* dst, const Element* src, const uint32_t* src_offset, uint32_t count),
              gather(AICSIM_IN_UB(dst), AICSIM_IN_UB(src), AICSIM_IN_UB(src_offset), 0, LaneRequest::counted(count)))
AICSIM_C_CALL(k2201, (class Element), asc_gather,
              (Element* dst, const Element* src, const uint32_t* src_offset, uint16_t dst_repeat_stride, uint8_t repeat),
              gather(AICSIM_IN_UB(dst), AICSIM_IN_UB(src), AICSIM_IN_UB(src_offset), 0, c_api::as_masked(repeat),
                     dst_repeat_stride))
AICSIM_C_BOTH(k2201, (class Element), asc_gather_datablock,
              (Element* dst, const Element* src, const uint32_t* src_offset, uint16_t dst_repeat_stride,
               uint8_t dst_block_stride, uint8_t repeat),
              gather_blocks(AICSIM_IN_UB(dst), AICSIM_IN_UB(src), AICSIM_IN_UB(src_offset), repeat,
                            {dst_block_stride, dst_repeat_stride}))
AICSIM_C_BOTH(k2201, (class Element), asc_brcb,
              (Element* dst, const Element* src, uint16_t dst_block_stride, uint16_t dst_repeat_stride, uint8_t repeat),
              spread_to_blocks(AICSIM_IN_UB(dst), AICSIM_IN_UB(src), repeat, {dst_block_stride, dst_repeat_stride}))

// Sorting.

AICSIM_C_BOTH(kAny, (class Element), asc_bitsort, (Element* dst, const Element* src0, const uint32_t* src1, int32_t repeat),
              sort_records(AICSIM_IN_UB(dst), AICSIM_IN_UB(src0), AICSIM_IN_UB(src1), repeat))
AICSIM_C_BOTH(kAny, (class Element), asc_mrgsort4,
              (Element* dst, Element* const* src, uint8_t repeat, uint16_t element_length_0, uint16_t element_length_1,
               uint16_t element_length_2, uint16_t element_length_3, bool if_exhausted_suspension, uint8_t valid_bit),
              const uint16_t lengths[]{element_length_0, element_length_1, element_length_2, element_length_3};
              c_api::merge_lists(AICSIM_IN_UB(dst), {src[0], src[1], src[2], src[3]},
                                 {lengths, if_exhausted_suspension, valid_bit, repeat}))
AICSIM_C_PLAIN(k2201, void, asc_get_vms4_sr, (uint16_t* sorted_num),
               AscendC::GetMrgSortResult(sorted_num[0], sorted_num[1], sorted_num[2], sorted_num[3]))

// Transposing.

AICSIM_C_BOTH(kAny, (class Element), asc_transpose, (Element* dst, const Element* src),
              transpose(AICSIM_IN_UB(dst), AICSIM_IN_UB(src)))
AICSIM_C_CALL(kAny, (class Element), asc_set_va_reg, (ub_addr8_t addr, Element* const* src),
              c_api::set_addresses(addr, {src[0], src[1], src[2], src[3], src[4], src[5], src[6], src[7]}))

#define AICSIM_C_5HD ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride, uint16_t src_stride
AICSIM_C_BOTH(kAny, (), asc_transto5hd_b32, (AICSIM_C_5HD),
              c_api::transpose_at(aicsim::DType::UInt32, dst, src, {false, false, repeat, dst_stride, src_stride}))
AICSIM_C_BOTH(kAny, (), asc_transto5hd_b16, (AICSIM_C_5HD),
              c_api::transpose_at(aicsim::DType::UInt16, dst, src, {false, false, repeat, dst_stride, src_stride}))
AICSIM_C_BOTH(kAny, (), asc_transto5hd_b8, (AICSIM_C_5HD, bool dst_high_half, bool src_high_half),
              c_api::transpose_at(aicsim::DType::UInt8, dst, src, {dst_high_half, src_high_half, repeat, dst_stride, src_stride}))
#undef AICSIM_C_5HD
#undef AICSIM_C_TWO_STRIDES
// clang-format on
