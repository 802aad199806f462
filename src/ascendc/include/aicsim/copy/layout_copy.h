// The forms of DataCopy that take a slice of a tensor, or convert between the ND and NZ layouts.
#pragma once

#include "aicsim/copy/data_copy.h"

namespace AscendC {

// One dimension of a slice; the innermost comes first. It selects pieces from startIndex to endIndex
// inclusive, with gaps of `stride` elements. A piece is burstLen blocks in the innermost dimension, and
// otherwise one index.
struct SliceInfo {
  constexpr SliceInfo() = default;
  constexpr SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst, uint32_t extent = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(extent) {}

  uint32_t startIndex = 0;
  uint32_t endIndex = 0;
  uint32_t stride = 0;
  uint32_t burstLen = 0;
  uint32_t shapeValue = 0;
};

struct Nd2NzParams {
  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t src_matrix_stride,
                        uint64_t src_row_stride, uint16_t dst_column_stride, uint16_t dst_row_stride,
                        uint32_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix_stride),
        srcDValue(src_row_stride),
        dstNzC0Stride(dst_column_stride),
        dstNzNStride(dst_row_stride),
        dstNzMatrixStride(dst_matrix_stride) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcNdMatrixStride = 0;  // in elements
  uint64_t srcDValue = 0;          // in elements
  uint16_t dstNzC0Stride = 0;      // in blocks
  uint16_t dstNzNStride = 0;       // in blocks
  uint32_t dstNzMatrixStride = 0;  // in elements
};

struct Nz2NdParamsFull {
  constexpr Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t src_matrix_stride,
                            uint16_t src_column_stride, uint16_t dst_row_stride, uint16_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix_stride),
        srcNStride(src_column_stride),
        dstDStride(dst_row_stride),
        dstNdMatrixStride(dst_matrix_stride) {}

  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;  // in units of 256 elements
  uint16_t srcNStride = 0;         // in units of 16 elements
  uint16_t dstDStride = 0;         // in elements
  uint16_t dstNdMatrixStride = 1;  // in elements
};

}  // namespace AscendC

namespace aicsim::api {

void copy_slice(CopyOperand dst, CopyOperand src, const AscendC::SliceInfo* dst_slice,
                const AscendC::SliceInfo* src_slice, uint32_t dims);
void copy_nd_to_nz(const LocalView& dst, const GlobalView& src, const AscendC::Nd2NzParams& params,
                   bool small_c0);
void copy_nz_to_nd(const GlobalView& dst, const LocalView& src, const AscendC::Nz2NdParamsFull& params);

}  // namespace aicsim::api

namespace AscendC {

template <class T>
AICSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                         const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                         uint32_t dimValue = 1) {
  aicsim::api::copy_slice(dst.view(), src.view(), dstSliceInfo, srcSliceInfo, dimValue);
}

template <class T>
AICSIM_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                         const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                         uint32_t dimValue = 1) {
  aicsim::api::copy_slice(dst.view(), src.view(), dstSliceInfo, srcSliceInfo, dimValue);
}

template <class T, bool enableSmallC0 = false>
AICSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                         const Nd2NzParams& intriParams) {
  aicsim::api::copy_nd_to_nz(dst.view(), src.view(), intriParams, enableSmallC0);
}

template <class T>
AICSIM_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                         const Nz2NdParamsFull& intriParams) {
  aicsim::api::copy_nz_to_nd(dst.view(), src.view(), intriParams);
}

}  // namespace AscendC
