// The bodies of the copies into and out of L1: to NZ, to the bias table and the Fixpipe buffer, and to UB.
#include "aicsim/cube/cube_copy.h"

#include "ascendc/copy/copy_route.h"
#include "ascendc/copy/copy_rules.h"
#include "ascendc/cube/cube_checks.h"
#include "ascendc/matmul/tscm.h"

namespace aicsim::api {
namespace {

// Checks a copy from ND to NZ in L1, and returns its instruction. Returns nothing if the copy is empty, or is
// for the other kind of core in a mix kernel.
std::optional<NdToNz> plan_nz_copy(ApiRow row, const LocalView& dst, CopyOperand src,
                                   const AscendC::Nd2NzParams& params) {
  require_api(row, {moved_type(dst.type)});
  const Address from = address_in({Space::Gm, Space::Ub}, kCopy, "src", src);
  if (!is_for_this_core(kCopy, from.space == Space::Ub ? Space::Ub : Space::L1)) return std::nullopt;
  const bool is_wide = core().product.features.wide_nz_strides;
  const int64_t longest_stride = is_wide ? (int64_t{1} << 40) - 1 : UINT16_MAX;
  require_range(kCopy, "the number of matrices", params.ndNum, 0, 4095);
  require_range(kCopy, "nValue", params.nValue, 0, 16384);
  require_range(kCopy, "dValue", params.dValue, 0, is_wide ? (1 << 21) - 1 : UINT16_MAX);
  if (from.space == Space::Ub) {
    expect_range(kCopy, "ndNum", params.ndNum, 1, 1);
    expect_range(kCopy, "nValue", params.nValue, 1, 16384);
    expect_range(kCopy, "dValue", params.dValue, 1, UINT16_MAX);
  }
  if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) {
    core().port.charge_call();
    return std::nullopt;
  }
  const Bytes element{dst.element_bytes};
  NdToNz copy{.dst = resolve_partner(kCopy, address_in({Space::L1}, kCopy, "dst", dst)),
              .src = from,
              .columns = params.dValue,
              .element = element,
              .src_column = element,
              .dst_column = blocks(params.dstNzC0Stride)};
  const auto row_stride = static_cast<int64_t>(params.srcDValue);
  demand_range(kCopy, "srcDValue", row_stride, 1, longest_stride);
  demand_range(kCopy, "dstNzC0Stride", params.dstNzC0Stride, 1, 16384);
  demand_range(kCopy, "dstNzNStride", params.dstNzNStride, 1, 16384);
  copy.rows = {params.nValue, blocks(params.dstNzNStride), element * row_stride};
  if (params.ndNum > 1) {
    const auto matrix_stride = static_cast<int64_t>(params.srcNdMatrixStride);
    require_range(kCopy, "the source's matrix stride", matrix_stride, 0, longest_stride);
    require_multiple(kCopy, "dstNzMatrixStride", params.dstNzMatrixStride, kBlockBytes / element.count);
    expect_range(kCopy, "dstNzMatrixStride", params.dstNzMatrixStride, 0, 16384);
    copy.matrices = {params.ndNum, element * params.dstNzMatrixStride, element * matrix_stride};
  }
  return copy;
}

void issue_nz_copy(std::string_view api, const NdToNz& copy, const GlobalView* gm) {
  expect_no_overlap(api, kNzStrides, blocks(1),
                    {{copy.rows.count, copy.rows.dst},
                     {copy.column_blocks(), copy.dst_column},
                     {copy.matrices.count, copy.matrices.dst}});
  core().port.issue(copy);
  check_stated_size(api, gm,
                    reach_of(copy.element, {{copy.columns, copy.src_column},
                                            {copy.rows.count, copy.rows.src},
                                            {copy.matrices.count, copy.matrices.src}}));
}

}  // namespace

std::optional<Transfer> route_to_table(const LocalView& dst, const LocalView& src) {
  if (!is_for_this_cube(kCopy)) return std::nullopt;
  Transfer transfer{.dst = address_in({Space::BiasTable, Space::FixpipeBuffer}, kCopy, "dst", dst),
                    .src = address_in({Space::L1}, kCopy, "src", src)};
  if (transfer.dst.space == Space::BiasTable) {
    require_api("DataCopy.L1 to the bias table", {src.type, dst.type});
    if (src.type != dst.type) transfer.widens = src.type;
  } else {
    require_api("DataCopy.L1 to the Fixpipe buffer", {src.type, dst.type});
  }
  return transfer;
}

void copy_nd_to_l1(const LocalView& dst, CopyOperand src, const AscendC::Nd2NzParams& params) {
  if (mm::is_load_for_cube(dst, src))
    return mm::load_by_cube([dst, from = *src.global, params] { copy_nd_to_l1(dst, from, params); });
  const ApiRow row =
      src.local == nullptr ? ApiRow("DataCopy.ND to NZ, GM to L1") : ApiRow("DataCopy.ND to NZ, UB to L1");
  if (const std::optional<NdToNz> copy = plan_nz_copy(row, dst, src, params))
    issue_nz_copy(kCopy, *copy, src.global);
}

void copy_padded_to_l1(const LocalView& dst, const LocalView& src, const AscendC::DataCopyExtParams& params,
                       const AscendC::Nd2NzParams& layout) {
  constexpr std::string_view kApi = "DataCopyPad";
  require_range(kApi, "ndNum", layout.ndNum, 1, 1);
  std::optional<NdToNz> copy = plan_nz_copy("DataCopyPad.UB to L1", dst, src, layout);
  if (!copy) return;
  expect_range(kApi, "blockCount", params.blockCount, 1, 4095);
  expect_range(kApi, "blockLen", params.blockLen, 1, (1 << 21) - 1);
  expect_multiple(kApi, "blockLen", params.blockLen, src.element_bytes);
  if (params.blockCount > 1 && core().product.features.wide_pad_strides) {
    expect_range(kApi, "srcStride", params.srcStride, 0, UINT16_MAX);
    expect_range(kApi, "dstStride", params.dstStride, 0, UINT16_MAX);
  }
  const Bytes burst{params.blockLen};
  const Bytes row = copy->element * copy->columns;
  const bool is_one_burst = copy->rows.src * (copy->rows.count - 1) + row <= burst && params.blockCount > 0;
  if (!is_one_burst) {
    if (row > burst || copy->rows.count > params.blockCount ||
        copy->rows.src != burst + Bytes{params.dstStride}) {
      fail(FindingKind::Unsupported,
           "aicsim models DataCopyPad from UB to L1 only where all rows come from one burst, or each from "
           "its own");
    }
    require_range(kApi, "srcStride", params.srcStride, 0, UINT32_MAX);
    copy->rows.src = blocks(divide_up(burst.count, kBlockBytes) + params.srcStride);
  }
  issue_nz_copy(kApi, *copy, nullptr);
}

void copy_dn_to_l1(const LocalView& dst, const GlobalView& src, const AscendC::Dn2NzParams& params,
                   bool small_c0) {
  if (mm::is_load_for_cube(dst, src))
    return mm::load_by_cube([=] { copy_dn_to_l1(dst, src, params, small_c0); });
  std::optional<NdToNz> copy =
      plan_nz_copy("DataCopy.DN to NZ", dst, src,
                   {params.dnNum, params.nValue, params.dValue, params.srcDnMatrixStride, params.srcDValue,
                    params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride});
  if (!copy) return;
  if (small_c0) fail(FindingKind::Unsupported, "aicsim does not model enableSmallC0 of DataCopy");
  std::swap(copy->rows.src, copy->src_column);
  if (is_4_bit(dst.type)) expect_multiple(kCopy, "nValue", params.nValue, 2);
  issue_nz_copy(kCopy, *copy, &src);
}

void copy_to_table(const LocalView& dst, const LocalView& src, uint32_t count) {
  std::optional<Transfer> transfer = route_to_table(dst, src);
  if (!transfer) return;
  transfer->burst = Bytes{src.element_bytes} * count;
  issue_copy(*transfer);
}

void copy_to_table(const LocalView& dst, const LocalView& src, const AscendC::DataCopyParams& params) {
  std::optional<Transfer> transfer = route_to_table(dst, src);
  if (!transfer) return;
  require_range(kCopy, "blockCount", params.blockCount, 0, 4095);
  transfer->bursts = params.blockCount;
  const CubeFigures& cube = core().product.cube;
  if (transfer->dst.space == Space::BiasTable) {
    transfer->burst = cube.bias_unit * params.blockLen;
    expect_multiple(kCopy, "blockLen", params.blockLen, divide_up(blocks(2).count, cube.bias_unit.count));
    transfer->src_stride = transfer->burst + blocks(params.srcGap);
    transfer->dst_stride = transfer->stored_burst() + cube.bias_unit * params.dstGap;
  } else {
    // Into the Fixpipe buffer, srcGap and dstGap run from the start of one burst to the start of the next.
    transfer->burst = cube.fixpipe_buffer_unit * params.blockLen;
    transfer->src_stride = blocks(params.srcGap);
    transfer->dst_stride = blocks(4) * params.dstGap;
    expect_some_bursts(kCopy, params.blockCount, params.blockLen);
    expect_no_overlap(kCopy, "dstGap, which here runs from start to start,", transfer->burst,
                      {{transfer->bursts, transfer->dst_stride}});
  }
  issue_copy(*transfer);
}

void copy_l1_to_ub(const LocalView& dst, const LocalView& src, const AscendC::DataCopyParams& params,
                   uint8_t sub_block) {
  constexpr std::string_view kApi = "DataCopyL1ToUB";
  require_api(kApi);
  if (!is_for_this_cube(kApi)) return;
  require_range(kApi, "blockCount", params.blockCount, 0, 4095);
  expect_some_bursts(kApi, params.blockCount, params.blockLen);
  if (core().role.kernel == KernelKind::MixOneVector) {
    warn_of_rule("DataCopyL1ToUB runs in a kernel with one vector core to a cube core", "asks for two",
                 "declare the kernel __mix__(1, 2)");
  }
  const Bytes burst = blocks(params.blockLen);
  issue_copy({.dst = resolve_partner(kApi, ub_address(kApi, "dst", dst), sub_block),
              .src = address_in({Space::L1}, kApi, "src", src),
              .burst = burst,
              .bursts = params.blockCount,
              .dst_stride = burst + blocks(params.dstGap),
              .src_stride = burst + blocks(params.srcGap)});
}

void broadcast_to_l0c(const LocalView& dst, const LocalView& src, int32_t bursts, uint8_t length,
                      uint8_t src_gap, uint8_t dst_gap) {
  constexpr std::string_view kApi = "BroadCastVecToMM";
  require_api(kApi, {src.type, dst.type});
  require_range(kApi, "blockCount", bursts, 1, UINT8_MAX);
  require_range(kApi, "blockLen", length, 1, UINT8_MAX);
  const Bytes row{kFractalRows * src.element_bytes};
  const Bytes tile = row * kFractalRows;
  aligned_address(kApi, "dst", dst, tile);
  core().port.issue(CubeStore{.dst = address_in({Space::L0c}, kApi, "dst", dst),
                              .src = ub_address(kApi, "src", src),
                              .matrices = {bursts, tile * (length + dst_gap), row * length + blocks(src_gap)},
                              .rows = {.count = kFractalRows, .dst = row},
                              .columns = kFractalRows * length,
                              .src_group = row,
                              .dst_group = tile,
                              .from = src.type,
                              .to = dst.type,
                              .unit = Pipe::Vector});
}

}  // namespace aicsim::api
