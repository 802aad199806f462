// Copies with nested loops: the multi-dimensional DataCopy (NdDma), and the loop mode of plain copies.
#pragma once

#include "aicsim/copy/data_copy.h"
#include "aicsim/core/config_value.h"

namespace AscendC {

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;

  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;  // If set, these two pad every dimension on the left and right.
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

// The strides, sizes and paddings of an NdDma copy, in elements. The innermost dimension comes first.
template <uint8_t dim>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[dim] = {};
  uint32_t loopDstStride[dim] = {};
  uint32_t loopSize[dim] = {};
  uint8_t loopLpSize[dim] = {};
  uint8_t loopRpSize[dim] = {};
};

template <class T, uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue;
};

void NdDmaDci();

// The two loops that SetLoopModePara puts around each later copy. Loop 1 is the inner. A stride is the bytes
// from the start of one iteration's data to the start of the next.
struct LoopModeParams {
  constexpr LoopModeParams() = default;
  constexpr LoopModeParams(uint32_t inner, uint32_t outer, uint64_t inner_src, uint64_t inner_dst,
                           uint64_t outer_src, uint64_t outer_dst)
      : loop1Size(inner),
        loop2Size(outer),
        loop1SrcStride(inner_src),
        loop1DstStride(inner_dst),
        loop2SrcStride(outer_src),
        loop2DstStride(outer_dst) {}

  uint32_t loop1Size = 0;
  uint32_t loop2Size = 0;
  uint64_t loop1SrcStride = 0;
  uint64_t loop1DstStride = 0;
  uint64_t loop2SrcStride = 0;
  uint64_t loop2DstStride = 0;
};

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type);
void ResetLoopModePara(DataCopyMVType type);

}  // namespace AscendC

namespace aicsim::api {

// Points at the arrays of an NdDmaLoopInfo, whatever its number of dimensions.
struct NdLoops {
  int dims;
  const uint64_t* src_strides;
  const uint32_t* dst_strides;
  const uint32_t* sizes;
  const uint8_t* left_pads;
  const uint8_t* right_pads;
};

void copy_nd(const LocalView& dst, const GlobalView& src, const NdLoops& loops,
             const AscendC::NdDmaConfig& config, uint64_t pad_bits);

}  // namespace aicsim::api

namespace AscendC {

// A dim of 0 drops this overload, since `DataCopy<T, false>` means the ND to NZ copy without enableSmallC0.
template <class T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig,
          std::enable_if_t<dim != 0, int> = 0>
AICSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                         const NdDmaParams<T, dim>& params) {
  static_assert(dim <= 5, "NdDma has one to five dimensions");
  const NdDmaLoopInfo<dim>& info = params.loopInfo;
  aicsim::api::copy_nd(
      dst.view(), src.view(),
      {dim, info.loopSrcStride, info.loopDstStride, info.loopSize, info.loopLpSize, info.loopRpSize},
      aicsim::api::config_value<config>(), aicsim::raw_bits(params.constantValue));
}

}  // namespace AscendC
