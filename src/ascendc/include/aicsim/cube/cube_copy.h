// The forms of DataCopy that only the cube's memories have.
#pragma once

#include <type_traits>

#include "aicsim/copy/layout_copy.h"

namespace AscendC {

// The counterpart of Nd2NzParams for a source that is stored column by column (DN).
struct Dn2NzParams {
  constexpr Dn2NzParams() = default;
  constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t src_matrix_stride,
                        uint64_t src_column_stride, uint16_t dst_column_stride, uint16_t dst_row_stride,
                        uint32_t dst_matrix_stride)
      : dnNum(matrices),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(src_matrix_stride),
        srcDValue(src_column_stride),
        dstNzC0Stride(dst_column_stride),
        dstNzNStride(dst_row_stride),
        dstNzMatrixStride(dst_matrix_stride) {}

  uint16_t dnNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

}  // namespace AscendC

namespace aicsim::api {

// These two copy matrices to NZ in L1. An ND source may be in GM or UB. `params` counts 4-bit elements in
// pairs.
void copy_nd_to_l1(const LocalView& dst, CopyOperand src, const AscendC::Nd2NzParams& params);
void copy_dn_to_l1(const LocalView& dst, const GlobalView& src, const AscendC::Dn2NzParams& params,
                   bool small_c0);
// Copies from UB to NZ in L1, as if `params` took the rows to GM and `layout` then took them from there.
void copy_padded_to_l1(const LocalView& dst, const LocalView& src, const AscendC::DataCopyExtParams& params,
                       const AscendC::Nd2NzParams& layout);
// Copies from L1 to the bias table, which widens 16-bit floats, or to the Fixpipe buffer.
void copy_to_table(const LocalView& dst, const LocalView& src, uint32_t count);
void copy_to_table(const LocalView& dst, const LocalView& src, const AscendC::DataCopyParams& params);
void copy_l1_to_ub(const LocalView& dst, const LocalView& src, const AscendC::DataCopyParams& params,
                   uint8_t sub_block);
// Each burst of 16 elements in UB becomes all the rows of a fractal of L0C.
void broadcast_to_l0c(const LocalView& dst, const LocalView& src, int32_t bursts, uint8_t length,
                      uint8_t src_gap, uint8_t dst_gap);

}  // namespace aicsim::api

namespace AscendC {

template <class T>
AICSIM_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const Nd2NzParams& intriParams) {
  aicsim::api::copy_nd_to_l1(dst.view(), src.view(), intriParams);
}

template <class T>
AICSIM_API void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const DataCopyExtParams& dataCopyParams, const Nd2NzParams& nd2nzParams) {
  aicsim::api::copy_padded_to_l1(dst.view(), src.view(), dataCopyParams, nd2nzParams);
}

// Params is a template parameter so that a braced list still selects the overload that takes Nd2NzParams.
template <class T, bool enableSmallC0 = false, class Params,
          std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, int> = 0>
AICSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& intriParams) {
  aicsim::api::copy_dn_to_l1(dst.view(), src.view(), intriParams, enableSmallC0);
}

template <class T, class U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
AICSIM_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                         const DataCopyParams& repeatParams) {
  aicsim::api::copy_to_table(dst.view(), src.view(), repeatParams);
}

template <class T, uint8_t subBlockId = 0>
AICSIM_API void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const DataCopyParams& repeatParams) {
  aicsim::api::copy_l1_to_ub(dst.view(), src.view(), repeatParams, subBlockId);
}

template <class T, uint8_t subBlockId = 0>
AICSIM_API void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  const auto length = static_cast<uint16_t>(count * sizeof(PrimT<T>) / 32);
  DataCopyL1ToUB<T, subBlockId>(dst, src, DataCopyParams(1, length, 0, 0));
}

template <class T, class U>
AICSIM_API void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t blockCount,
                                 uint8_t blockLen, uint8_t srcGap, uint8_t dstGap) {
  aicsim::api::broadcast_to_l0c(dst.view(), src.view(), blockCount, blockLen, srcGap, dstGap);
}

}  // namespace AscendC
