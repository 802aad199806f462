// The basic sorting calls. Sort32 and MrgSort sort records of a score and an index. Older products have
// RpSort16 and MrgSort4 instead, which sort region proposals: boxes of eight elements, one of which is a
// score.
#pragma once

#include "aicsim/memory/local_tensor.h"

namespace AscendC {

inline constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
  MrgSort4Info() = default;
  AICSIM_API MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stops_early,
                          uint16_t valid_lists, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops_early),
        validBit(valid_lists),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  AICSIM_API MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                            const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

void GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                      uint16_t& mrgSortList4);

}  // namespace AscendC

namespace aicsim::api {

void sort_records(const LocalView& dst, const LocalView& scores, const LocalView& indices, int64_t repeats);
void merge_records(const LocalView& dst, const LocalView (&src)[AscendC::MRG_SORT_ELEMENT_LEN],
                   const AscendC::MrgSort4Info& params);

// `field` is the call's modeNumber, the element of each proposal that is written or read.
void concat_proposals(const LocalView& dst, const LocalView& src, int64_t repeats, int64_t field);
void extract_proposals(const LocalView& dst, const LocalView& src, int64_t repeats, int64_t field);
void sort_proposals(const LocalView& dst, const LocalView& src, int64_t repeats);
void merge_proposals(const LocalView& dst, const LocalView (&src)[AscendC::MRG_SORT_ELEMENT_LEN],
                     const AscendC::MrgSort4Info& params);

}  // namespace aicsim::api

namespace AscendC {

template <class T>
AICSIM_API void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                       const LocalTensor<uint32_t>& src1, int32_t repeatTime) {
  aicsim::api::sort_records(dst.view(), src0.view(), src1.view(), repeatTime);
}

template <class T>
AICSIM_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
  aicsim::api::merge_records(dst.view(), {src.src1.view(), src.src2.view(), src.src3.view(), src.src4.view()},
                             params);
}

template <class T>
AICSIM_API void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                               int32_t modeNumber) {
  aicsim::api::concat_proposals(dst.view(), src.view(), repeatTime, modeNumber);
}

template <class T>
AICSIM_API void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                int32_t modeNumber) {
  aicsim::api::extract_proposals(dst.view(), src.view(), repeatTime, modeNumber);
}

template <class T>
AICSIM_API void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime) {
  aicsim::api::sort_proposals(dst.view(), src.view(), repeatTime);
}

template <class T>
AICSIM_API void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                         const MrgSort4Info& params) {
  aicsim::api::merge_proposals(dst.view(),
                               {src.src1.view(), src.src2.view(), src.src3.view(), src.src4.view()}, params);
}

}  // namespace AscendC
