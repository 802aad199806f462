// The base of Matmul's tiling classes on the host. The setters return 0, and GetTiling checks the request.
#pragma once

#include "aicsim/matmul/tiling_request.h"
#include "lib/matmul/matmul_tilingdata.h"

namespace matmul_tiling {

class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase();
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform);
  explicit MatmulApiTilingBase(const PlatformInfo& platform) { request_.platform = platform; }

  int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
    return set(request_.a, {pos, type, dataType, isTrans});
  }
  int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
    return set(request_.b, {pos, type, dataType, isTrans});
  }
  int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType) {
    return set(request_.c, {pos, type, dataType});
  }
  int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType) {
    return set(request_.bias, {pos, type, dataType});
  }
  int32_t EnableBias(bool isBiasIn = false) { return set(request_.has_bias, isBiasIn); }
  int32_t SetBias(bool isBiasIn = false) { return EnableBias(isBiasIn); }
  int32_t SetDequantType(DequantType dequantType) { return set(request_.dequant, dequantType); }
  int32_t SetMadType(MatrixMadType madType);

  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return set(request_.shape, {m, n, k}); }
  int32_t SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKIn) {
    return SetOrgShape(orgMIn, orgNIn, orgKIn, orgKIn);
  }
  int32_t SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKaIn, int32_t orgKbIn) {
    request_.original_kb = orgKbIn;
    return set(request_.original, {orgMIn, orgNIn, orgKaIn});
  }

  int32_t SetFixSplit(int32_t baseMIn = -1, int32_t baseNIn = -1, int32_t baseKIn = -1) {
    return set(request_.base.fixed, {baseMIn, baseNIn, baseKIn});
  }
  int32_t SetSplitRange(int32_t maxBaseM = -1, int32_t maxBaseN = -1, int32_t maxBaseK = -1,
                        int32_t minBaseM = -1, int32_t minBaseN = -1, int32_t minBaseK = -1) {
    request_.base.most = {maxBaseM, maxBaseN, maxBaseK};
    return set(request_.base.least, {minBaseM, minBaseN, minBaseK});
  }
  int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1,
                         int32_t btSize = -1) {
    return set(request_.room, {l1Size, l0CSize, ubSize, btSize});
  }
  int32_t SetTraverse(MatrixTraverse traverse) { return set(request_.traverse, traverse); }
  void SetMatmulConfigParams(const MatmulConfigParams& configParams) { request_.config = configParams; }
  void SetMatmulConfigParams(int32_t mmConfigTypeIn = 1, bool enableL1CacheUBIn = false,
                             ScheduleType scheduleTypeIn = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse traverseIn = MatrixTraverse::NOSET, bool enVecND2NZIn = false) {
    SetMatmulConfigParams({mmConfigTypeIn, enableL1CacheUBIn, scheduleTypeIn, traverseIn, enVecND2NZIn});
  }

  // The vendor's manual reserves this call and gives it no effect.
  int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*transND2NZ*/ = true,
                          bool /*transNZ2ND*/ = true) {
    return 0;
  }

  int32_t SetSparse(bool isSparseIn = false) { return set(request_.is_sparse, isSparseIn); }

  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return set(request_.a_layout, {b, s, n, g, d});
  }
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return set(request_.b_layout, {b, s, n, g, d});
  }
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return set(request_.c_layout, {b, s, n, g, d});
  }
  int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k);
  int32_t SetBatchNum(int32_t batch) { return set(request_.batch, batch); }

  // These return -1, and print the reason, for a position or a format that MX scales cannot have.
  int32_t SetScaleAType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans = false);
  int32_t SetScaleBType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans = true);

  // These return 0, or return -1 and print the reason on standard error.
  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling);
  int64_t GetTiling(optiling::TCubeTiling& tiling);

  [[nodiscard]] int32_t GetBaseM() const { return result_.baseM; }
  [[nodiscard]] int32_t GetBaseN() const { return result_.baseN; }
  [[nodiscard]] int32_t GetBaseK() const { return result_.baseK; }
  // No tiling that aicsim makes leaves room in L1 for this option.
  [[nodiscard]] bool EnableL1BankConflictOptimise() const { return false; }

 protected:
  template <class T>
  static int32_t set(T& field, const T& value) {
    field = value;
    return 0;
  }

  aicsim::api::TilingRequest request_;
  AscendC::tiling::TCubeTiling result_;  // This is all zero until GetTiling succeeds.
  aicsim::api::TilingRequest::Sides cores_along_;
};

}  // namespace matmul_tiling
