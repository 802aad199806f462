// The calls that load the cube's operands: the LoadData family, and Fill. A fractal is 16 rows of 32 bytes.
#pragma once

#include <type_traits>

#include "aicsim/copy/data_copy.h"
#include "aicsim/core/config_value.h"
#include "numeric/numbers.h"

namespace AscendC {

inline constexpr int32_t PAD_SIZE = 4;

// The parameters of a LoadData of whole fractals. Its start, stride and gap count fractals.
struct LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t src_stride, uint8_t stream,
                             uint16_t dst_gap, bool transposes, uint8_t descends)
      : startIndex(start),
        dstGap(dst_gap),
        srcStride(src_stride),
        ifTranspose(transposes),
        repeatTimes(repeats),
        sid(stream),
        addrMode(descends) {}

  uint16_t startIndex = 0;
  uint16_t dstGap = 0;
  uint16_t srcStride = 0;
  bool ifTranspose = false;
  uint8_t repeatTimes = 0;
  uint8_t sid = 0;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

// A rectangle of an NZ matrix, in fractals. A stride runs from one column of fractals to the next.
struct LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() = default;
  constexpr LoadData2DParamsV2(uint32_t first_row, uint32_t first_column, uint16_t rows, uint16_t columns,
                               int32_t src_stride, uint16_t dst_stride, bool transposes, uint8_t stream)
      : mStartPosition(first_row),
        kStartPosition(first_column),
        mStep(rows),
        kStep(columns),
        srcStride(src_stride),
        dstStride(dst_stride),
        ifTranspose(transposes),
        sid(stream) {}

  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

// A rectangle of MX scales, in fractals of 32 bytes. x runs along M or N, and y along K. A stride runs from
// one value of x to the next.
struct LoadData2DMxParams {
  constexpr LoadData2DMxParams() = default;
  constexpr LoadData2DMxParams(uint16_t first_x, uint16_t first_y, uint8_t x_count, uint8_t y_count,
                               uint16_t src_stride, uint16_t dst_stride)
      : xStartPosition(first_x),
        yStartPosition(first_y),
        xStep(x_count),
        yStep(y_count),
        srcStride(src_stride),
        dstStride(dst_stride) {}

  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  uint8_t xStep = 0;
  uint8_t yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

// Each repeat transposes a square of one, two or four fractals. startIndex and srcStride count such squares,
// and the gaps count fractals.
struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t src_stride, uint16_t dst_gap,
                                      uint16_t dst_fractal_gap, uint8_t descends = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(src_stride),
        dstGap(dst_gap),
        dstFracGap(dst_fractal_gap),
        addrMode(descends) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

// In this version, startIndex and srcStride count fractals, not squares.
struct LoadData2dTransposeParamsV2 : LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParamsV2() = default;
  constexpr LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t src_stride,
                                        uint16_t dst_gap, uint16_t dst_fractal_gap, uint16_t src_fractal_gap,
                                        uint8_t descends = 0)
      : LoadData2dTransposeParams(start, repeats, src_stride, dst_gap, dst_fractal_gap, descends),
        srcFracGap(src_fractal_gap) {}

  uint16_t srcFracGap = 0;
};

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam() = default;
  constexpr LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode, uint16_t dst_stride = 0)
      : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(dst_stride) {}

  uint16_t repeatStride = 0;  // in fractals
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;  // 0 repeats down the rows, and 1 across the columns.
  uint16_t dstStride = 0;  // in fractals
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

}  // namespace AscendC

namespace aicsim::api {

// The feature map and the filter that slides over it, as both versions of the 3D load describe them.
struct Load3dGeometry {
  uint8_t padList[AscendC::PAD_SIZE] = {};  // left, right, top, bottom
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
};

struct Load3dV1 : Load3dGeometry {
  uint16_t c1Index = 0;
  uint8_t fetchFilterW = 0;
  uint8_t fetchFilterH = 0;
  int16_t leftTopW = 0;
  int16_t leftTopH = 0;
  uint8_t jumpStride = 1;
  uint8_t repeatMode = 0;  // 0 repeats across the columns, and 1 down the rows.
  uint8_t repeatTime = 1;
  uint8_t cSize = 0;
};

struct Load3dV2 : Load3dGeometry {
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

}  // namespace aicsim::api

namespace AscendC {

// clang-format off
template <class T>
struct LoadData3DParamsV1 : aicsim::api::Load3dV1 {
  constexpr LoadData3DParamsV1() = default;
  constexpr LoadData3DParamsV1(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t c1,
                               uint8_t tap_x, uint8_t tap_y, int16_t left, int16_t top, uint8_t stride_w,
                               uint8_t stride_h, uint8_t filter_w, uint8_t filter_h, uint8_t dilation_w,
                               uint8_t dilation_h, uint8_t jump, uint8_t mode, uint8_t repeats,
                               uint8_t small_channels, T pad)
      : Load3dV1{{{pads[0], pads[1], pads[2], pads[3]}, height, width, stride_w, stride_h, filter_w, filter_h,
                  dilation_w, dilation_h},
                 c1, tap_x, tap_y, left, top, jump, mode, repeats, small_channels},
        padValue(pad) {}

  T padValue{};
};

template <class T>
struct LoadData3DParamsV2 : aicsim::api::Load3dV2 {
  constexpr LoadData3DParamsV2() = default;
  constexpr LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width,
                               uint16_t channels, uint16_t columns, uint16_t rows, uint16_t first_column,
                               uint16_t first_row, uint8_t stride_w, uint8_t stride_h, uint8_t filter_w,
                               uint8_t filter_h, uint8_t dilation_w, uint8_t dilation_h, bool transposes,
                               bool small_k, T pad, bool wide_filter = false, bool tall_filter = false,
                               bool right_map = false)
      : Load3dV2{{{pads[0], pads[1], pads[2], pads[3]}, height, width, stride_w, stride_h, filter_w, filter_h,
                  dilation_w, dilation_h},
                 channels, columns, rows, first_column, first_row, transposes, small_k, wide_filter,
                 tall_filter, right_map},
        padValue(pad) {}

  T padValue{};
};
// clang-format on

// A load with these parameters takes its feature map from SetFmatrix, and its padding from
// SetLoadDataPaddingValue.
struct LoadData3DParamsV2Pro {
  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;                    // From the low end: kExtension, mExtension, kStartPt, mStartPt.
  uint64_t filterConfig = 0x0101'0101'0101;  // Stride, filter and dilation, each as width then height.
};

// The parameters of Fill. blockNum and dstGap count 32-byte blocks in L1, and fractals in L0A and L0B.
template <class T>
struct InitConstValueParams {
  constexpr InitConstValueParams() = default;
  constexpr InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
  constexpr InitConstValueParams(uint16_t repeats, uint16_t length, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(length), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue{};
};

void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& fmatrixMode);
void SetLoadDataRepeat(const LoadDataRepeatParam& repeatParams);
void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeatParams);
void SetLoadDataBoundary(uint32_t boundaryValue);

}  // namespace AscendC

namespace aicsim::api {

// Enables a call only if U is the element type of LocalTensor<T>. The manual's signatures have this test too.
template <class T, class U>
using IfElementOf = std::enable_if_t<std::is_same_v<AscendC::PrimT<T>, U>, bool>;

void load_data(const LocalView& dst, CopyOperand src, const AscendC::LoadData2DParams& params);
void load_data(const LocalView& dst, CopyOperand src, const AscendC::LoadData2DParamsV2& params);
void load_transposed(const LocalView& dst, const LocalView& src,
                     const AscendC::LoadData2dTransposeParams& params);
void load_transposed(const LocalView& dst, const LocalView& src,
                     const AscendC::LoadData2dTransposeParamsV2& params);

// Loads the scales of the MX matrix at `operand`, in L0A or L0B, into the memory beside that.
void load_scales(const LocalView& operand, const LocalView& src, const AscendC::LoadData2DMxParams& params);
void load_mx(const LocalView& dst, const LocalView& src, const LocalView& scales,
             const AscendC::LoadData2DParamsV2& params, const AscendC::LoadData2DMxParams& scale_params);

void load_sparse(const LocalView& dst, const LocalView& src, const LocalView& indices,
                 const AscendC::LoadData2DParams& params);

// `pad_bits` is the padding element. `resets` says whether this call's padding and feature map replace the
// ones that SetLoadDataPaddingValue and SetFmatrix gave.
void load_3d(const LocalView& dst, const LocalView& src, const Load3dV1& params, uint64_t pad_bits = 0,
             AscendC::IsResetLoad3dConfig resets = {});
void load_3d(const LocalView& dst, const LocalView& src, const Load3dV2& params, uint64_t pad_bits = 0,
             AscendC::IsResetLoad3dConfig resets = {});
void load_3d(const LocalView& dst, const LocalView& src, const AscendC::LoadData3DParamsV2Pro& params);
void load_3d_with_stride(const LocalView& dst, const LocalView& src, const Load3dV2& params,
                         uint64_t pad_bits, AscendC::IsResetLoad3dConfig resets);
void set_load_padding(DType type, uint64_t bits);

// Here params.initValue holds the bits of an element.
void fill_matrix(const LocalView& dst, const AscendC::InitConstValueParams<uint64_t>& params);

}  // namespace aicsim::api

namespace AscendC {

#define AICSIM_LOAD(Name, body, Src, Params)                                                         \
  template <class T>                                                                                 \
  AICSIM_API void Name(const LocalTensor<T>& dst, const Src<T>& src, const Params& loadDataParams) { \
    aicsim::api::body(dst.view(), src.view(), loadDataParams);                                       \
  }
AICSIM_LOAD(LoadData, load_data, LocalTensor, LoadData2DParams)
AICSIM_LOAD(LoadData, load_data, GlobalTensor, LoadData2DParams)
AICSIM_LOAD(LoadData, load_data, LocalTensor, LoadData2DParamsV2)
AICSIM_LOAD(LoadData, load_data, GlobalTensor, LoadData2DParamsV2)
AICSIM_LOAD(LoadDataWithTranspose, load_transposed, LocalTensor, LoadData2dTransposeParams)
AICSIM_LOAD(LoadDataWithTranspose, load_transposed, LocalTensor, LoadData2dTransposeParamsV2)
#undef AICSIM_LOAD

template <class T, class U>
AICSIM_API void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src,
                         const LocalTensor<aicsim::Float8E8M0>& srcMx,
                         const LoadData2DParamsV2& loadDataParams,
                         const LoadData2DMxParams& loadMxDataParams) {
  aicsim::api::load_mx(dst.view(), src.view(), srcMx.view(), loadDataParams, loadMxDataParams);
}

template <class T = int8_t, class U = uint8_t, bool = true, bool = true>
AICSIM_API void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   const LocalTensor<U>& idx, const LoadData2DParams& loadDataParam) {
  aicsim::api::load_sparse(dst.view(), src.view(), idx.view(), loadDataParam);
}

#define AICSIM_LOAD_3D(Name, body, Params)                                                               \
  template <class T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG,          \
            class U = PrimT<T>, aicsim::api::IfElementOf<T, U> = true>                                   \
  AICSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                             \
                       const Params<U>& loadDataParams) {                                                \
    aicsim::api::body(dst.view(), src.view(), loadDataParams, aicsim::raw_bits(loadDataParams.padValue), \
                      aicsim::api::config_value<defaultConfig>());                                       \
  }
AICSIM_LOAD_3D(LoadData, load_3d, LoadData3DParamsV1)
AICSIM_LOAD_3D(LoadData, load_3d, LoadData3DParamsV2)
AICSIM_LOAD_3D(LoadDataWithStride, load_3d_with_stride, LoadData3DParamsV2)
#undef AICSIM_LOAD_3D

// Params is a template parameter so that a braced list never selects this overload.
template <class T, class Params, std::enable_if_t<std::is_same_v<Params, LoadData3DParamsV2Pro>, int> = 0>
AICSIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& loadDataParams) {
  aicsim::api::load_3d(dst.view(), src.view(), loadDataParams);
}

template <class T>
AICSIM_API void SetLoadDataPaddingValue(T padValue) {
  aicsim::api::set_load_padding(aicsim::kDTypeOf<T>, aicsim::raw_bits(padValue));
}

// The toolkit's inner names for SetFmatrix and SetLoadDataPaddingValue, which shipped kernels call too.
AICSIM_API inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
  SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

template <class T>
AICSIM_API void Load3DSetPaddingCal(T padValue) {
  SetLoadDataPaddingValue(padValue);
}

template <class T, class U = PrimT<T>, aicsim::api::IfElementOf<T, U> = true>
AICSIM_API void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  aicsim::api::fill_matrix(
      dst.view(), {params.repeatTimes, params.blockNum, params.dstGap, aicsim::raw_bits(params.initValue)});
}

template <class T, class U = PrimT<T>, aicsim::api::IfElementOf<T, U> = true>
AICSIM_API void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  Fill(dst, params);
}

}  // namespace AscendC
