// The calls that move results out of L0C: Fixpipe, and the forms of DataCopy that read L0C.
#pragma once

#include <type_traits>

#include "aicsim/copy/data_copy.h"
#include "aicsim/core/config_value.h"

// The vendor's compiler has this enum built in. A mode that starts with V takes a parameter for each column.
// clang-format off
enum QuantMode_t : uint8_t {
  NoQuant, F322F16, F322BF16,
  DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8,
  QF322FP8_PRE, VQF322FP8_PRE, QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID,
  QS322BF16_PRE, VQS322BF16_PRE, QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE,
  QF322F32_PRE, VQF322F32_PRE
};
// clang-format on
enum pad_t : uint8_t { PAD_NONE };

namespace AscendC {

using ::pad_t;
using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format = CO2Layout::ROW_MAJOR;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

}  // namespace AscendC

namespace aicsim::api {

// The fields that every product's Fixpipe parameters have.
struct FixpipeFields {
  constexpr FixpipeFields() = default;
  constexpr FixpipeFields(uint16_t columns, uint16_t rows, uint16_t src_stride, uint32_t dst_stride,
                          bool relu = false)
      : nSize(columns), mSize(rows), srcStride(src_stride), dstStride(dst_stride), reluEn(relu) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;  // This counts rows of 16 elements.
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint8_t unitFlag = 0;
  union {
    bool isChannelSplit = false;
    bool channelSplit;
  };
};

// The parameters of a Fixpipe, in the same units on every product: destination strides count elements, and
// source strides count rows of 16 elements.
struct FixpipeRequest : FixpipeFields {
  AscendC::CO2Layout layout = AscendC::CO2Layout::ROW_MAJOR;
  uint32_t matrices = 1;
  uint32_t src_matrix_stride = 0;
  uint32_t dst_matrix_stride = 0;
  uint32_t src_row_stride = 1;
  // These two apply to a store into UB on a product with separate cube and vector cores.
  uint8_t dual_destination = 0;  // 1 gives each vector core half the rows, and 2 half the columns.
  uint8_t sub_block = 0;         // If dual_destination is 0, this vector core gets the whole result.
};

// The fields of FixpipeParams<T>, the oldest form. It moves bursts, each of 16 columns of the result.
struct FixpipeBursts {
  struct Quantization {
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
  };
  struct ToNd {
    bool nz2ndEn = false;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;  // This counts fractals.
    uint16_t dstNdStride = 0;  // This counts elements.
    uint16_t originalNSize = 0;
  };

  constexpr FixpipeBursts() = default;
  constexpr FixpipeBursts(uint16_t bursts, uint16_t length, uint16_t src_gap, uint32_t dst_stride)
      : cburstNum(bursts), burstLen(length), srcStride(src_gap), dstStride(dst_stride) {}

  uint16_t cburstNum = 0;
  uint16_t burstLen = 0;   // This counts 32-byte blocks of L0C.
  uint16_t srcStride = 0;  // With 0, each burst starts at the first fractal after the burst before.
  uint32_t dstStride = 0;  // The elements from one ND row to the next, or the blocks between two NZ bursts.
  Quantization quantParams;
  bool reluEn = false;
  ToNd nz2ndParams;
  uint8_t unitFlag = 0;
};

}  // namespace aicsim::api

namespace AscendC {

// In this struct, the dstStride of an NZ destination counts 32-byte blocks.
struct FixpipeParamsV220 : aicsim::api::FixpipeFields {
  using FixpipeFields::FixpipeFields;
  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t src_stride, uint32_t dst_stride,
                              bool relu, QuantMode_t mode, uint64_t scalar, uint16_t matrices,
                              uint16_t src_matrix_stride, uint16_t dst_matrix_stride, uint8_t unit_flag)
      : FixpipeFields(columns, rows, src_stride, dst_stride, relu),
        ndNum(matrices),
        srcNdStride(src_matrix_stride),
        dstNdStride(dst_matrix_stride) {
    quantPre = mode;
    deqScalar = scalar;
    unitFlag = unit_flag;
  }

  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;  // This counts fractals.
  uint16_t dstNdStride = 0;  // This counts elements.
};

struct FixpipeParamsM300 : FixpipeParamsV220 {
  using FixpipeParamsV220::FixpipeParamsV220;
};

template <class T = int32_t>
struct FixpipeParams : aicsim::api::FixpipeBursts {
  using FixpipeBursts::FixpipeBursts;
};

// Both FixpipeParamsArch3510 and FixpipeParams<T> take this struct. Only the latter reads its last two
// fields.
struct Nz2NdParams {
  constexpr Nz2NdParams() = default;
  constexpr Nz2NdParams(uint16_t matrices, uint16_t src_stride, uint32_t dst_stride)
      : ndNum(matrices), srcNdStride(src_stride), dstNdStride(dst_stride) {}
  constexpr Nz2NdParams(bool to_nd, uint16_t matrices, uint16_t src_stride, uint16_t dst_stride,
                        uint16_t columns)
      : ndNum(matrices),
        srcNdStride(src_stride),
        dstNdStride(dst_stride),
        nz2ndEn(to_nd),
        originalNSize(columns) {}

  constexpr operator aicsim::api::FixpipeBursts::ToNd() const {
    return {nz2ndEn, ndNum, srcNdStride, static_cast<uint16_t>(dstNdStride), originalNSize};
  }

  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint32_t dstNdStride = 0;
  bool nz2ndEn = false;
  uint16_t originalNSize = 0;
};

struct Nz2DnParams {
  constexpr Nz2DnParams() = default;
  constexpr Nz2DnParams(uint16_t matrices, uint16_t src_stride, uint32_t dst_stride, uint16_t src_row_stride)
      : dnNum(matrices),
        srcNzMatrixStride(src_stride),
        dstDnMatrixStride(dst_stride),
        srcNzC0Stride(src_row_stride) {}

  uint16_t dnNum = 1;
  uint16_t srcNzMatrixStride = 0;
  uint32_t dstDnMatrixStride = 0;
  uint16_t srcNzC0Stride = 0;
};

template <CO2Layout format>
struct TransformParams {
  using PARAMS =
      std::conditional_t<format == CO2Layout::NZ, uint8_t,
                         std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

// In this struct, destination strides count elements, and source strides count rows of 16 elements.
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : aicsim::api::FixpipeFields {
  using FixpipeFields::FixpipeFields;

  typename TransformParams<format>::PARAMS params{};
  union {
    uint8_t dualDstCtl = 0;
    uint8_t dualDstCtrl;
  };
  uint8_t subBlockId = 0;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

// The parameters of a DataCopy out of L0C. Its other settings come from calls such as SetFixpipeNz2ndFlag.
struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t dst_stride, uint16_t src_stride,
                                  QuantMode_t mode, uint8_t relu, bool splits, bool to_nd)
      : nSize(columns),
        mSize(rows),
        dstStride(dst_stride),
        srcStride(src_stride),
        quantPre(mode),
        reluPre(relu),
        channelSplit(splits),
        nz2ndEn(to_nd) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
  uint8_t unitFlag = 0;
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
  uint8_t sid = 0;
};

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE,
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// The parameters of a DataCopy from L0C to UB, on products that have no Fixpipe.
struct DataCopyEnhancedParams {
  constexpr DataCopyEnhancedParams() = default;
  constexpr DataCopyEnhancedParams(BlockMode block_mode, DeqScale scale, uint64_t value, uint8_t store_mode,
                                   bool relu, pad_t pad_mode, uint64_t pad_value)
      : blockMode(block_mode),
        deqScale(scale),
        deqValue(value),
        sidStoreMode(store_mode),
        isRelu(relu),
        padMode(pad_mode),
        padValue(pad_value) {}

  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  pad_t padMode = PAD_NONE;
  uint64_t padValue = 0;
  uint64_t deqTensorAddr = 0;  // This is an address in UB.
};

void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride);
void SetFixpipePreQuantFlag(uint64_t config);

}  // namespace AscendC

namespace aicsim::api {

// `scales` is in L1 and holds a parameter for each column. It is null in the modes that take none.
void fixpipe(CopyOperand dst, const LocalView& src, const LocalView* scales, const FixpipeRequest& request);
void fixpipe_bursts(CopyOperand dst, const LocalView& src, const LocalView* scales,
                    const FixpipeBursts& params);

// These check that the product takes a parameter struct, and convert it to a FixpipeRequest.
FixpipeRequest request_of(CopyOperand dst, AscendC::FixpipeConfig config,
                          const AscendC::FixpipeParamsV220& params);
FixpipeRequest request_of(CopyOperand dst, AscendC::FixpipeConfig config,
                          const AscendC::FixpipeParamsM300& params);
FixpipeRequest request_of_3510(CopyOperand dst, AscendC::FixpipeConfig config, const FixpipeFields& fields);

template <AscendC::CO2Layout format>
AICSIM_API FixpipeRequest request_of(CopyOperand dst, AscendC::FixpipeConfig config,
                                     const AscendC::FixpipeParamsArch3510<format>& params) {
  FixpipeRequest request = request_of_3510(dst, config, params);
  request.dual_destination = params.dualDstCtl;
  request.sub_block = params.subBlockId;
  if constexpr (format == AscendC::CO2Layout::ROW_MAJOR) {
    request.matrices = params.params.ndNum;
    request.src_matrix_stride = params.params.srcNdStride;
    request.dst_matrix_stride = params.params.dstNdStride;
  } else if constexpr (format == AscendC::CO2Layout::COLUMN_MAJOR) {
    request.matrices = params.params.dnNum;
    request.src_matrix_stride = params.params.srcNzMatrixStride;
    request.dst_matrix_stride = params.params.dstDnMatrixStride;
    request.src_row_stride = params.params.srcNzC0Stride;
  }
  return request;
}

void copy_from_l0c(CopyOperand dst, const LocalView& src, const AscendC::DataCopyCO12DstParams& params);
// Copies from L0C to UB. On any other path it ignores `enhanced`, and makes a plain copy.
void copy_enhanced(CopyOperand dst, CopyOperand src, const AscendC::DataCopyParams& params,
                   const AscendC::DataCopyEnhancedParams& enhanced);
void set_fixpipe_config(const LocalView& scales, bool clears_unit_flags);

}  // namespace aicsim::api

namespace AscendC {

#define AICSIM_FIXPIPE(Dst, Params)                                                                          \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                   \
  AICSIM_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const Params& intriParams) {         \
    aicsim::api::fixpipe(                                                                                    \
        dst.view(), src.view(), nullptr,                                                                     \
        aicsim::api::request_of(dst.view(), aicsim::api::config_value<config>(), intriParams));              \
  }                                                                                                          \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class S = uint64_t,               \
            std::enable_if_t<std::is_same_v<PrimT<S>, uint64_t>, bool> = true>                               \
  AICSIM_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace, \
                          const Params& intriParams) {                                                       \
    aicsim::api::fixpipe(                                                                                    \
        dst.view(), src.view(), &cbufWorkspace.view(),                                                       \
        aicsim::api::request_of(dst.view(), aicsim::api::config_value<config>(), intriParams));              \
  }
#define AICSIM_COPY_FROM_L0C(Dst)                                                                            \
  AICSIM_FIXPIPE(Dst, FixpipeParamsV220)                                                                     \
  AICSIM_FIXPIPE(Dst, FixpipeParamsM300)                                                                     \
  AICSIM_FIXPIPE(Dst, FixpipeParamsArch3510<config.format>)                                                  \
  template <class T, class U, class S>                                                                       \
  AICSIM_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src,                                      \
                          const FixpipeParams<S>& intriParams) {                                             \
    aicsim::api::fixpipe_bursts(dst.view(), src.view(), nullptr, intriParams);                               \
  }                                                                                                          \
  template <class T, class U, class S>                                                                       \
  AICSIM_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src,                                      \
                          const LocalTensor<uint64_t>& cbufWorkspace, const FixpipeParams<S>& intriParams) { \
    aicsim::api::fixpipe_bursts(dst.view(), src.view(), &cbufWorkspace.view(), intriParams);                 \
  }                                                                                                          \
  template <class T, class U, class Params,                                                                  \
            std::enable_if_t<std::is_same_v<Params, DataCopyCO12DstParams>, int> = 0>                        \
  AICSIM_API void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const Params& intriParams) {        \
    aicsim::api::copy_from_l0c(dst.view(), src.view(), intriParams);                                         \
  }
AICSIM_COPY_FROM_L0C(GlobalTensor)
AICSIM_COPY_FROM_L0C(LocalTensor)
#undef AICSIM_COPY_FROM_L0C
#undef AICSIM_FIXPIPE

#define AICSIM_COPY_ENHANCED(Dst, Src)                                                              \
  template <class T, class U>                                                                       \
  AICSIM_API void DataCopy(const Dst<T>& dst, const Src<U>& src, const DataCopyParams& intriParams, \
                           const DataCopyEnhancedParams& enhancedParams) {                          \
    aicsim::api::copy_enhanced(dst.view(), src.view(), intriParams, enhancedParams);                \
  }
AICSIM_COPY_ENHANCED(LocalTensor, LocalTensor)
AICSIM_COPY_ENHANCED(LocalTensor, GlobalTensor)
AICSIM_COPY_ENHANCED(GlobalTensor, LocalTensor)
#undef AICSIM_COPY_ENHANCED

template <class T, bool setRelu = false>
AICSIM_API void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
  static_assert(!setRelu, "SetFixPipeConfig sets only the quantisation parameters");
  aicsim::api::set_fixpipe_config(preData.view(), isUnitFlag);
}

template <class T>
AICSIM_API void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre,
                                 bool isUnitFlag = false) {
  aicsim::api::set_fixpipe_config(quantPre.view(), isUnitFlag);
}

}  // namespace AscendC
