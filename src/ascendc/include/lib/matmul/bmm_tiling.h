// Matmul's tiling for several cores.
#pragma once

#include "lib/matmul/matmul_tiling.h"

namespace matmul_tiling {

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t dim) { return set(request_.cores, dim); }
  int32_t SetSingleShape(int32_t singleMIn = -1, int32_t singleNIn = -1, int32_t singleKIn = -1) {
    return set(request_.share.fixed, {singleMIn, singleNIn, singleKIn});
  }
  int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                         int32_t minN = -1, int32_t minK = -1) {
    request_.share.most = {maxM, maxN, maxK};
    return set(request_.share.least, {minM, minN, minK});
  }
  int32_t SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK) {
    return set(request_.share.multiple_of, {alignM, alignN, alignK});
  }
  void EnableMultiCoreSplitK(bool flag) { request_.splits_k = flag; }
  void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }

  // These return -1 until GetTiling succeeds.
  int32_t GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const;
  int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const;
};

// The tiling describes a core's part of one matrix. The kernel divides the batch among the cores.
class BatchMatmulTiling : public MultiCoreMatmulTiling {
 public:
  using MultiCoreMatmulTiling::GetCoreNum;
  using MultiCoreMatmulTiling::MultiCoreMatmulTiling;

  int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM,
                     int32_t& batchCoreN) const {
    batchCoreM = batchCoreN = 1;
    return GetCoreNum(dim, mDim, nDim);
  }
};

}  // namespace matmul_tiling

inline constexpr auto& MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
inline constexpr auto& BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
