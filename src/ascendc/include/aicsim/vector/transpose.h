// Transpose and TransDataTo5HD. Strides count 32-byte blocks.
#pragma once

#include "aicsim/memory/local_tensor.h"

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  AICSIM_API constexpr TransDataTo5HDParams(bool dst_upper, bool src_upper, uint8_t repeats,
                                            uint16_t dst_repeat, uint16_t src_repeat)
      : dstHighHalf(dst_upper),
        srcHighHalf(src_upper),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
  TRANSPOSE_ND2ND_021,
  TRANSPOSE_ND2ND_102,
  TRANSPOSE_ND2ND_210,
  TRANSPOSE_ND2NZ_WITH_INTLV
};

struct TransposeParamsExt {
  TransposeParamsExt() = default;
  AICSIM_API constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

}  // namespace AscendC

namespace aicsim::api {

void transpose(const LocalView& dst, const LocalView& src);
void transpose(const LocalView& dst, const LocalView& src, const LocalView& scratch,
               const AscendC::TransposeParamsExt& params);

// The bodies of TransDataTo5HD, whose two lists of 16 blocks are tensors, addresses, or tensors of addresses.
void transpose_blocks(DType type, const LocalView* dst, const LocalView* src,
                      const AscendC::TransDataTo5HDParams& params);
void transpose_blocks(DType type, const uint64_t* dst, const uint64_t* src,
                      const AscendC::TransDataTo5HDParams& params);
void transpose_listed_blocks(DType type, const LocalView& dst, const LocalView& src,
                             const AscendC::TransDataTo5HDParams& params);

}  // namespace aicsim::api

namespace AscendC {

template <class T>
AICSIM_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  aicsim::api::transpose(dst.view(), src.view());
}

template <class T>
AICSIM_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint8_t>& sharedTmpBuffer,
                          const TransposeParamsExt& transposeParams) {
  aicsim::api::transpose(dst.view(), src.view(), sharedTmpBuffer.view(), transposeParams);
}

template <class T>
AICSIM_API void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                               const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                               const TransDataTo5HDParams& nchwconvParams) {
  aicsim::api::LocalView dst[NCHW_CONV_ADDR_LIST_SIZE];
  aicsim::api::LocalView src[NCHW_CONV_ADDR_LIST_SIZE];
  for (int row = 0; row < NCHW_CONV_ADDR_LIST_SIZE; ++row) {
    dst[row] = dstList[row].view();
    src[row] = srcList[row].view();
  }
  aicsim::api::transpose_blocks(aicsim::kDTypeOf<T>, dst, src, nchwconvParams);
}

// The manual's lists of addresses are not const. A second overload takes lists that are.
#define AICSIM_TRANSPOSE_AT_ADDRESSES(Address)                                            \
  template <class T>                                                                      \
  AICSIM_API void TransDataTo5HD(Address dstList[NCHW_CONV_ADDR_LIST_SIZE],               \
                                 Address srcList[NCHW_CONV_ADDR_LIST_SIZE],               \
                                 const TransDataTo5HDParams& nchwconvParams) {            \
    aicsim::api::transpose_blocks(aicsim::kDTypeOf<T>, dstList, srcList, nchwconvParams); \
  }
AICSIM_TRANSPOSE_AT_ADDRESSES(uint64_t)
AICSIM_TRANSPOSE_AT_ADDRESSES(const uint64_t)
#undef AICSIM_TRANSPOSE_AT_ADDRESSES

template <class T>
AICSIM_API void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                               const TransDataTo5HDParams& nchwconvParams) {
  aicsim::api::transpose_listed_blocks(aicsim::kDTypeOf<T>, dst.view(), src.view(), nchwconvParams);
}

}  // namespace AscendC
