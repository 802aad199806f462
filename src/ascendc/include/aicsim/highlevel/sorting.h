// The high-level sorts: those on records of a score and an index, those on plain values, and TopK.
#pragma once

#include "aicsim/core/config_value.h"
#include "aicsim/highlevel/reused_source.h"
#include "aicsim/highlevel/tensor_configs.h"
#include "aicsim/vector/sort.h"
#include "kernel_tiling/tensor_tiling.h"

namespace AscendC {

// The matrix has `outter` rows of `inner` elements, of which the first `n` are data and the rest padding.
struct TopKInfo {
  int32_t outter = 1;
  int32_t inner = 0;
  int32_t n = 0;
};

}  // namespace AscendC

namespace aicsim::api::tensor_ops {

// An operand that the call does not have is null.
struct SortOperands {
  const LocalView* dst;
  const LocalView* dst_indices;
  const LocalView* src;
  const LocalView* src_indices;
  const LocalView* shared;
};

struct TopKRequest {
  int32_t k;
  AscendC::TopKInfo shape;
  AscendC::TopKMode mode;
  AscendC::TopKConfig config;
  bool is_largest;
  const LocalView* finished;
};

// Ends the run on an older product, which sorts region proposals (boxes with a score) and not records.
void require_records(std::string_view api);
void concat(DType type, int64_t repeats);
void sort_into_records(const SortOperands& operands, int64_t repeats, bool merges);
void extract(const LocalView& values, const LocalView& indices, const LocalView& records, int64_t repeats);
void sort_values(const SortOperands& operands, int64_t count, const AscendC::SortConfig& config);
void top_k(const SortOperands& operands, const TopKRequest& request);
void reuse_top_k_source(const LocalView& src, const AscendC::TopKInfo& shape);

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

// These convert a number of 8-byte records into a number of elements of T.
template <class T>
constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
  return elemOffset * (8 / sizeof(T));
}
template <class T>
constexpr uint32_t GetSortLen(uint32_t elemCount) {
  return GetSortOffset<T>(elemCount);
}

// Returns how many passes of four-way merges turn `repeatTime` sorted lists into one.
constexpr uint32_t GetFullSortInnerLoopTimes(int32_t repeatTime) {
  uint32_t passes = 0;
  for (int64_t merged = 1; merged < repeatTime; merged *= MRG_SORT_ELEMENT_LEN) ++passes;
  return passes;
}

// Sort32 takes plain scores, so Concat has nothing to prepare.
template <class T>
AICSIM_API void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/,
                       int32_t repeatTime) {
  aicsim::api::tensor_ops::concat(aicsim::kDTypeOf<T>, repeatTime);
  concat = src;
}

// `Const` is empty for the manual's form, and const for a second overload that also takes temporaries.
#define AICSIM_SORT_RECORDS(Const)                                                                          \
  template <class T, bool isFullSort>                                                                       \
  AICSIM_API void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,                             \
                       const LocalTensor<uint32_t>& index, Const LocalTensor<T>& tmp, int32_t repeatTime) { \
    aicsim::api::tensor_ops::sort_into_records(                                                             \
        {&dst.view(), nullptr, &concat.view(), &index.view(), &tmp.view()}, repeatTime, isFullSort);        \
  }
AICSIM_SORT_RECORDS(const)
AICSIM_SORT_RECORDS()
#undef AICSIM_SORT_RECORDS

template <class T, bool isExhaustedSuspension = false>
AICSIM_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                        const uint16_t elementCountList[MRG_SORT_ELEMENT_LEN],
                        uint32_t sortedNum[MRG_SORT_ELEMENT_LEN], uint16_t validBit, int32_t repeatTime) {
  aicsim::api::tensor_ops::require_records("MrgSort");
  MrgSort(dst, sortList, MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime));
  if constexpr (isExhaustedSuspension) {
    uint16_t taken[MRG_SORT_ELEMENT_LEN];
    GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
    for (int list = 0; list < MRG_SORT_ELEMENT_LEN; ++list) sortedNum[list] = taken[list];
  }
}

template <class T>
AICSIM_API void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
                        const LocalTensor<T>& sorted, int32_t repeatTime) {
  aicsim::api::tensor_ops::extract(dstValue.view(), dstIndex.view(), sorted.view(), repeatTime);
}

// Each call comes with and without a sharedTmpBuffer. `...` is that parameter and its comma, or nothing.
// `Const` is empty for the manual's form, and const for a second overload that also takes temporaries.
#define AICSIM_SORTS(Const, shared, ...)                                                                   \
  template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>           \
  AICSIM_API void Sort(Const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,                   \
                       __VA_ARGS__ uint32_t calCount) {                                                    \
    aicsim::api::tensor_ops::sort_values({&dstTensor.view(), nullptr, &srcTensor.view(), nullptr, shared}, \
                                         calCount, aicsim::api::config_value<config>());                   \
    if (isReuseSource) aicsim::api::tensor_ops::reuse_elements(srcTensor.view(), calCount);                \
  }                                                                                                        \
  template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>           \
  AICSIM_API void Sort(Const LocalTensor<T>& dstTensor, Const LocalTensor<uint32_t>& dstIndexTensor,       \
                       const LocalTensor<T>& srcTensor, __VA_ARGS__ uint32_t calCount) {                   \
    aicsim::api::tensor_ops::sort_values(                                                                  \
        {&dstTensor.view(), &dstIndexTensor.view(), &srcTensor.view(), nullptr, shared}, calCount,         \
        aicsim::api::config_value<config>());                                                              \
    if (isReuseSource) aicsim::api::tensor_ops::reuse_elements(srcTensor.view(), calCount);                \
  }                                                                                                        \
  template <class T, class U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>  \
  AICSIM_API void Sort(Const LocalTensor<T>& dstTensor, Const LocalTensor<U>& dstIndexTensor,              \
                       const LocalTensor<T>& srcTensor, const LocalTensor<U>& srcIndexTensor,              \
                       __VA_ARGS__ uint32_t calCount) {                                                    \
    aicsim::api::tensor_ops::sort_values(                                                                  \
        {&dstTensor.view(), &dstIndexTensor.view(), &srcTensor.view(), &srcIndexTensor.view(), shared},    \
        calCount, aicsim::api::config_value<config>());                                                    \
    if (isReuseSource) aicsim::api::tensor_ops::reuse_elements(srcTensor.view(), calCount);                \
  }
AICSIM_SORTS(const, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_SORTS(, &sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_SORTS(const, nullptr, )
AICSIM_SORTS(, nullptr, )
#undef AICSIM_SORTS

#define AICSIM_TOP_K(shared, ...)                                                                          \
  template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,          \
            TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>       \
  AICSIM_API void TopK(const LocalTensor<T>& dstValueLocal, const LocalTensor<int32_t>& dstIndexLocal,     \
                       const LocalTensor<T>& srcLocal, const LocalTensor<int32_t>& srcIndexLocal,          \
                       const LocalTensor<bool>& finishLocal, __VA_ARGS__ int32_t k, const TopkTiling&,     \
                       const TopKInfo& topKInfo, bool isLargest = true) {                                  \
    aicsim::api::tensor_ops::top_k({&dstValueLocal.view(), &dstIndexLocal.view(), &srcLocal.view(),        \
                                    isInitIndex ? &srcIndexLocal.view() : nullptr, shared},                \
                                   {k, topKInfo, topkMode, aicsim::api::config_value<config>(), isLargest, \
                                    isHasfinish ? &finishLocal.view() : nullptr});                         \
    if (isReuseSrc) aicsim::api::tensor_ops::reuse_top_k_source(srcLocal.view(), topKInfo);                \
  }
AICSIM_TOP_K(&sharedTmpBuffer.view(), const LocalTensor<uint8_t>& sharedTmpBuffer, )
AICSIM_TOP_K(nullptr, )
#undef AICSIM_TOP_K

}  // namespace AscendC
