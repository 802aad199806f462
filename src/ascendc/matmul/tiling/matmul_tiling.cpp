// The bodies of Matmul's host-side tiling classes.
#include <algorithm>
#include <bit>
#include <cstdio>

#include "ascendc/core/core_context.h"
#include "ascendc/core/host_context.h"
#include "ascendc/matmul/tiling/search.h"
#include "lib/matmul/bmm_tiling.h"

namespace aicsim::api::cube_tiling {
namespace {

// The vendor's manual tells users to search their log for "MatmulApi Tiling", so warnings include that.
void warn_of_request(std::string_view message) {
  fmt::print(stderr, "aicsim: warning: MatmulApi Tiling: {}\n", message);
}

// Warns of positions and formats that no kernel can use, although a tiling can be made for them.
void check_matrices(const TilingRequest& request) {
  using matmul_tiling::CubeFormat, matmul_tiling::DataType, matmul_tiling::TPosition;
  const auto is_among = [](auto value, std::initializer_list<decltype(value)> taken) {
    return std::ranges::count(taken, value) > 0;
  };
  const auto is_input_place = [&](const TilingRequest::Matrix& matrix) {
    return is_among(matrix.position, {TPosition::GM, TPosition::VECOUT, TPosition::TSCM});
  };
  const auto is_blocked = [&](const TilingRequest::Matrix& matrix) {
    return is_among(matrix.format, {CubeFormat::ZN, CubeFormat::ZZ, CubeFormat::NN});
  };
  const bool has_integers = is_among(request.a.type, {DataType::DT_INT8, DataType::DT_INT4});
  for (const auto& [holds, rule] : std::initializer_list<std::pair<bool, std::string_view>>{
           {is_input_place(request.a) && is_input_place(request.b) && is_input_place(request.bias),
            "A, B and the bias must be in GM, VECOUT or TSCM"},
           {!is_blocked(request.a) && !is_blocked(request.b) && !is_blocked(request.c),
            "no matrix may be ZN, ZZ or NN"},
           {request.bias.format == CubeFormat::ND, "the bias must be ND"},
           {request.bias.type != DataType::DT_INT32 || has_integers,
            "a bias of int32_t needs A and B of integers"},
           {!request.splits_k || request.c.position == TPosition::GM,
            "C must be in GM when cores split K"}}) {
    if (!holds) warn_of_request(rule);
  }
}

bool takes_scales(matmul_tiling::TPosition position, matmul_tiling::CubeFormat format) {
  using matmul_tiling::CubeFormat, matmul_tiling::TPosition;
  const bool is_plain = format == CubeFormat::ND || format == CubeFormat::VECTOR;
  const bool is_taken = position == TPosition::TSCM
                            ? format == CubeFormat::NZ
                            : (position == TPosition::GM || position == TPosition::VECOUT) &&
                                  (is_plain || format == CubeFormat::NZ);
  if (!is_taken) warn_of_request("MX scales must be ND or NZ in GM or VECOUT, or NZ in TSCM");
  return is_taken;
}

// The mxTypePara with which each load of a matrix brings just its own scales.
constexpr int32_t kScalesWithEachLoad = 0x0101'0101;

int32_t field(int64_t value) { return static_cast<int32_t>(value); }

TCubeTiling tiling_of(const TilingRequest& request, const Problem& problem, const Choice& choice) {
  const Sides& share = choice.split.share;
  const CoreTiling& chosen = choice.tiling;
  return {.usedCoreNum = field(std::min<int64_t>(choice.split.cores(), problem.cores)),
          .M = field(problem.original.m),
          .N = field(problem.original.n),
          .Ka = field(problem.original.k),
          .Kb = field(problem.original_kb),
          .singleCoreM = field(share.m),
          .singleCoreN = field(share.n),
          .singleCoreK = field(share.k),
          .baseM = field(chosen.base.m),
          .baseN = field(chosen.base.n),
          .baseK = field(chosen.base.k),
          .depthA1 = field(chosen.a.depth()),
          .depthB1 = field(chosen.b.depth()),
          .stepM = field(chosen.a.step),
          .stepN = field(chosen.b.step),
          .isBias = problem.bias_bytes > 0 ? 1 : 0,
          .transLength = field(chosen.ub.count),
          .iterateOrder = static_cast<int32_t>(chosen.order),
          .shareL1Size = field(chosen.l1.count),
          .shareL0CSize = field(chosen.l0c.count),
          .shareUbSize = field(chosen.ub.count),
          .batchM = 1,
          .batchN = 1,
          .singleBatchM = 1,
          .singleBatchN = 1,
          .stepKa = field(chosen.a.step_k),
          .stepKb = field(chosen.b.step_k),
          .dbL0A = field(chosen.l0a_buffers),
          .dbL0B = field(chosen.l0b_buffers),
          .dbL0C = field(chosen.l0c_buffers),
          .ALayoutInfoB = request.a_layout.b,
          .ALayoutInfoS = request.a_layout.s,
          .ALayoutInfoN = request.a_layout.n,
          .ALayoutInfoG = request.a_layout.g,
          .ALayoutInfoD = request.a_layout.d,
          .BLayoutInfoB = request.b_layout.b,
          .BLayoutInfoS = request.b_layout.s,
          .BLayoutInfoN = request.b_layout.n,
          .BLayoutInfoG = request.b_layout.g,
          .BLayoutInfoD = request.b_layout.d,
          .CLayoutInfoB = request.c_layout.b,
          .CLayoutInfoS1 = request.c_layout.s,
          .CLayoutInfoN = request.c_layout.n,
          .CLayoutInfoG = request.c_layout.g,
          .CLayoutInfoS2 = request.c_layout.d,
          .BatchNum = request.batch,
          .mxTypePara = problem.a.is_mx ? kScalesWithEachLoad : 0};
}

}  // namespace
}  // namespace aicsim::api::cube_tiling

namespace matmul_tiling {

namespace cube_tiling = aicsim::api::cube_tiling;

MatmulApiTilingBase::MatmulApiTilingBase()
    : MatmulApiTilingBase(platform_ascendc::PlatformAscendC(nullptr)) {}

MatmulApiTilingBase::MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform) {
  using platform_ascendc::CoreMemType;
  PlatformInfo& platform = request_.platform;
  platform.socVersion = ascendcPlatform.GetSocVersion();
  // aicsim's Matmul keeps no messages in L1, so it may use the bytes that GetCoreMemSize leaves out.
  platform.l1Size = aicsim::api::current_product().memory.size[aicsim::Space::L1].count;
  ascendcPlatform.GetCoreMemSize(CoreMemType::L0_C, platform.l0CSize);
  ascendcPlatform.GetCoreMemSize(CoreMemType::UB, platform.ubSize);
  ascendcPlatform.GetCoreMemSize(CoreMemType::L0_A, platform.l0ASize);
  ascendcPlatform.GetCoreMemSize(CoreMemType::L0_B, platform.l0BSize);
}

int32_t MatmulApiTilingBase::SetMadType(MatrixMadType madType) { return set(request_.mad, madType); }

int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n,
                                                   int32_t k) {
  SetBatchNum(std::max(batchA, batchB));
  SetALayout(batchA, m, 1, 1, k);
  SetBLayout(batchB, n, 1, 1, k);
  if (request_.shape.m == -1 && request_.original.m == -1) SetShape(m, n, k);
  return SetCLayout(request_.batch, m, 1, 1, n);
}

int32_t MatmulApiTilingBase::SetScaleAType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans) {
  if (!cube_tiling::takes_scales(scalePos, scaleType)) return -1;
  return set(request_.a_scales, cube_tiling::scale_layout(scalePos, scaleType, isScaleTrans));
}

int32_t MatmulApiTilingBase::SetScaleBType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans) {
  if (!cube_tiling::takes_scales(scalePos, scaleType)) return -1;
  return set(request_.b_scales, cube_tiling::scale_layout(scalePos, scaleType, !isScaleTrans));
}

int64_t MatmulApiTilingBase::GetTiling(AscendC::tiling::TCubeTiling& tiling) {
  result_ = {};
  try {
    const cube_tiling::Problem problem = cube_tiling::state_problem(request_, aicsim::api::current_product());
    const cube_tiling::Choice choice = cube_tiling::choose_tiling(problem);
    cores_along_ = {cube_tiling::field(choice.split.parts.m), cube_tiling::field(choice.split.parts.n)};
    tiling = result_ = cube_tiling::tiling_of(request_, problem, choice);
    if (choice.split.cores() > problem.cores) {
      cube_tiling::warn_of_request(
          fmt::format("SetSingleShape makes {} shares for {} cores, so the kernel must give a core several",
                      choice.split.cores(), problem.cores));
    }
    cube_tiling::check_matrices(request_);
    return 0;
  } catch (const cube_tiling::TilingError& error) {
    fmt::print(stderr, "aicsim: warning: MatmulApi Tiling returns -1: {}\n", error.what());
    return -1;
  }
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling& tiling) {
  AscendC::tiling::TCubeTiling plain;
  if (GetTiling(plain) != 0) return -1;
  tiling = std::bit_cast<optiling::TCubeTiling>(plain);
  return 0;
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const {
  if (result_.usedCoreNum == 0) return -1;
  shapeM = result_.singleCoreM;
  shapeN = result_.singleCoreN;
  shapeK = result_.singleCoreK;
  return 0;
}

int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
  if (result_.usedCoreNum == 0) return -1;
  dim = result_.usedCoreNum;
  mDim = cores_along_.m;
  nDim = cores_along_.n;
  return 0;
}

}  // namespace matmul_tiling

int32_t MatmulGetTmpBufSizeV2(AscendC::tiling::TCubeTiling& tiling,
                              matmul_tiling::SysTilingTempBufSize& bufSize) {
  if (tiling.shareL1Size <= 0) return -1;
  bufSize = {.ubSize = tiling.shareUbSize, .l1Size = tiling.shareL1Size, .l0cSize = tiling.shareL0CSize};
  return 0;
}

int32_t MatmulGetTmpBufSize(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& bufSize) {
  auto plain = std::bit_cast<AscendC::tiling::TCubeTiling>(tiling);
  return MatmulGetTmpBufSizeV2(plain, bufSize);
}
