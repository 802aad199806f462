// The reductions: of each repeat, of each block, of each pair of lanes, and of a whole tensor.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace AscendC {

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace aicsim::api {

// The arguments of a reduction by repeat, by block or by pair. `api` is the call's name.
struct ReduceCall {
  const char* api;
  AscendC::ReduceType type;
  LocalView dst;
  LocalView src;
  LaneRequest request;
  int32_t dst_repeat_stride;
  int32_t src_block_stride;
  int32_t src_repeat_stride;
};

void reduce_repeats(const ReduceCall& call,
                    AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_VALUE_INDEX);
void reduce_blocks(const ReduceCall& call);
void reduce_pairs(const ReduceCall& call);

// The body of ReduceSum, ReduceMax and ReduceMin.
void reduce_all(AscendC::ReduceType type, const LocalView& dst, const LocalView& src, const LocalView& work,
                const LaneRequest& request, int32_t src_repeat_stride, bool with_index);

void read_repeat_sum(const char* api, DType type, void* value);
// Reads the last maximum or minimum from its register, and its index too unless `index` is null.
void read_extreme(const char* api, DType type, void* value, void* index);

}  // namespace aicsim::api

namespace AscendC {

// clang-format off
// Every reduction's mask is an int32_t or an array of bits.
#define AICSIM_REDUCTION(...) AICSIM_EACH_MASK(AICSIM_CALL, int32_t, __VA_ARGS__)
#define AICSIM_STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define AICSIM_ORDER ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX
// Makes a ReduceCall of a call's parameters. Every call below gives them these names, in varying order.
#define AICSIM_REDUCE_CALL(Name, type)                                                                  \
  {#Name, type, dst.view(), src.view(), aicsim::api::LaneRequest::masked(mask, repeatTime, isSetMask),  \
   dstRepStride, srcBlkStride, srcRepStride}

AICSIM_REDUCTION(ReduceRepeat, (ReduceType reduceType, class T, class U, bool isSetMask = true),
                 (const LocalTensor<T>& dst, const LocalTensor<U>& src),
                 (int32_t repeatTime, AICSIM_STRIDES, AICSIM_ORDER), {
  aicsim::api::reduce_repeats(AICSIM_REDUCE_CALL(ReduceRepeat, reduceType), order);
})

AICSIM_REDUCTION(ReduceDataBlock, (ReduceType reduceType, class T, class U, bool isSetMask = true),
                 (const LocalTensor<T>& dst, const LocalTensor<U>& src), (int32_t repeatTime, AICSIM_STRIDES), {
  aicsim::api::reduce_blocks(AICSIM_REDUCE_CALL(ReduceDataBlock, reduceType));
})

AICSIM_REDUCTION(ReducePairElem, (ReduceType reduceType, class T, class U, bool isSetMask = true),
                 (const LocalTensor<T>& dst, const LocalTensor<U>& src), (int32_t repeatTime, AICSIM_STRIDES), {
  static_assert(reduceType == ReduceType::SUM, "ReducePairElem only sums");
  aicsim::api::reduce_pairs(AICSIM_REDUCE_CALL(ReducePairElem, reduceType));
})

// The calls below are the same reductions under the names of earlier Ascend C releases.

AICSIM_REDUCTION(WholeReduceSum, (class T, bool isSetMask = true, class U = T),
                 (const LocalTensor<U>& dst, const LocalTensor<T>& src), (int32_t repeatTime, AICSIM_STRIDES), {
  aicsim::api::reduce_repeats(AICSIM_REDUCE_CALL(WholeReduceSum, ReduceType::SUM));
})

AICSIM_REDUCTION(RepeatReduceSum, (class T, bool isSetMask = true, class U = T),
                 (const LocalTensor<U>& dst, const LocalTensor<T>& src, int32_t repeatTime),
                 (int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride), {
  aicsim::api::reduce_repeats(AICSIM_REDUCE_CALL(RepeatReduceSum, ReduceType::SUM));
})

#define AICSIM_WHOLE_REDUCE(Name, type)                                         \
  AICSIM_REDUCTION(Name, (class T, bool isSetMask = true),                      \
                   (const LocalTensor<T>& dst, const LocalTensor<T>& src),      \
                   (int32_t repeatTime, AICSIM_STRIDES, AICSIM_ORDER), {        \
    aicsim::api::reduce_repeats(AICSIM_REDUCE_CALL(Name, ReduceType::type), order); \
  })
AICSIM_WHOLE_REDUCE(WholeReduceMax, MAX)
AICSIM_WHOLE_REDUCE(WholeReduceMin, MIN)

#define AICSIM_GROUP_REDUCE(Name, body, type)                                                   \
  AICSIM_REDUCTION(Name, (class T, bool isSetMask = true),                                      \
                   (const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime),  \
                   (AICSIM_STRIDES), {                                                          \
    aicsim::api::body(AICSIM_REDUCE_CALL(Name, ReduceType::type));                              \
  })
AICSIM_GROUP_REDUCE(BlockReduceSum, reduce_blocks, SUM)
AICSIM_GROUP_REDUCE(BlockReduceMax, reduce_blocks, MAX)
AICSIM_GROUP_REDUCE(BlockReduceMin, reduce_blocks, MIN)
AICSIM_GROUP_REDUCE(PairReduceSum, reduce_pairs, SUM)

// The calls below reduce a whole tensor.

#define AICSIM_OPERANDS \
  (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer)

AICSIM_CALL(ReduceSum, (class T, bool isSetMask = true), AICSIM_OPERANDS, (int32_t count), {
  aicsim::api::reduce_all(ReduceType::SUM, dst.view(), src.view(), sharedTmpBuffer.view(),
                          aicsim::api::LaneRequest::counted(count, isSetMask), DEFAULT_REPEAT_STRIDE, false);
})

AICSIM_REDUCTION(ReduceSum, (class T), AICSIM_OPERANDS, (int32_t repeatTime, int32_t srcRepStride), {
  aicsim::api::reduce_all(ReduceType::SUM, dst.view(), src.view(), sharedTmpBuffer.view(),
                          aicsim::api::LaneRequest::masked(mask, repeatTime), srcRepStride, false);
})

#define AICSIM_REDUCE_EXTREME(Name, type)                                                               \
  AICSIM_CALL(Name, (class T), AICSIM_OPERANDS, (int32_t count, bool calIndex = false), {               \
    aicsim::api::reduce_all(ReduceType::type, dst.view(), src.view(), sharedTmpBuffer.view(),           \
                            aicsim::api::LaneRequest::counted(count), DEFAULT_REPEAT_STRIDE, calIndex); \
  })                                                                                                    \
  AICSIM_REDUCTION(Name, (class T), AICSIM_OPERANDS,                                                    \
                   (int32_t repeatTime, int32_t srcRepStride, bool calIndex = false), {                 \
    aicsim::api::reduce_all(ReduceType::type, dst.view(), src.view(), sharedTmpBuffer.view(),           \
                            aicsim::api::LaneRequest::masked(mask, repeatTime), srcRepStride, calIndex); \
  })
AICSIM_REDUCE_EXTREME(ReduceMax, MAX)
AICSIM_REDUCE_EXTREME(ReduceMin, MIN)

#undef AICSIM_REDUCE_EXTREME
#undef AICSIM_OPERANDS
#undef AICSIM_GROUP_REDUCE
#undef AICSIM_WHOLE_REDUCE
#undef AICSIM_REDUCE_CALL
#undef AICSIM_ORDER
#undef AICSIM_STRIDES
#undef AICSIM_REDUCTION
// clang-format on

// The calls below read what the last reduction left in the special registers.

#define AICSIM_REDUCE_RESULTS(GetSum, GetExtreme)                                                          \
  template <class T>                                                                                       \
  AICSIM_API T GetSum() {                                                                                  \
    T value;                                                                                               \
    aicsim::api::read_repeat_sum(#GetSum, aicsim::kDTypeOf<T>, &value);                                    \
    return value;                                                                                          \
  }                                                                                                        \
  template <class T>                                                                                       \
  AICSIM_API void GetExtreme(T& maxMinValue, T& maxMinIndex) {                                             \
    aicsim::api::read_extreme(#GetExtreme ".with_index", aicsim::kDTypeOf<T>, &maxMinValue, &maxMinIndex); \
  }                                                                                                        \
  template <class T>                                                                                       \
  AICSIM_API void GetExtreme(T& maxMinValue) {                                                             \
    aicsim::api::read_extreme(#GetExtreme ".value_only", aicsim::kDTypeOf<T>, &maxMinValue, nullptr);      \
  }
AICSIM_REDUCE_RESULTS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
AICSIM_REDUCE_RESULTS(GetAccVal, GetReduceMaxMinCount)
#undef AICSIM_REDUCE_RESULTS

}  // namespace AscendC
