// The forms of DataCopy that become several plain transfers: slices, and ND to NZ and back through UB.
#include "aicsim/copy/layout_copy.h"

#include <algorithm>
#include <span>

#include "aicsim/cube/cube_copy.h"
#include "ascendc/copy/copy_route.h"
#include "ascendc/copy/copy_rules.h"
#include "ascendc/core/checks.h"
#include "ascendc/memory/reserved_ub.h"

namespace aicsim::api {
namespace {

using AscendC::SliceInfo;

constexpr int64_t kFractalWidth = 16;  // A row of an NZ column in UB has this many elements.

std::optional<Transfer> route_through_ub(ApiRow row, CopyOperand dst, CopyOperand src) {
  const LocalView& local = local_side(dst, src);
  if (space_of(local.position) == Space::L1) {
    fail(FindingKind::Unsupported, "aicsim does not model the {} form of DataCopy with L1",
         row.name().substr(kCopy.size() + 1));
  }
  require_api(row, {moved_type(local.type)});
  return route_copy(dst, src);
}

// The pieces that one dimension of a slice selects: `count` of them, `step` apart from `first` on.
struct Pieces {
  Bytes first;
  Bytes step;
  int64_t count = 0;
};
using Slice = boost::container::small_vector<Pieces, AscendC::K_MAX_DIM>;

Slice slice_of(std::string_view operand, std::span<const SliceInfo> dims, int64_t element_bytes) {
  Slice slice;
  Bytes unit{element_bytes};
  for (const SliceInfo& dim : dims) {
    require_range(kCopy, fmt::format("burstLen in {}", operand), dim.burstLen, 1,
                  slice.empty() ? UINT16_MAX : 1);
    require_range(kCopy, fmt::format("endIndex in {}", operand), dim.endIndex, dim.startIndex,
                  dim.shapeValue);
    if (dim.startIndex == dim.endIndex) {
      warn_of_rule(
          fmt::format("startIndex and endIndex in {} of DataCopy are both {}", operand, dim.endIndex),
          "asks for a greater endIndex", "leave that dimension out, and offset the tensor instead");
    }
    const int64_t piece = slice.empty() ? blocks(dim.burstLen).count / element_bytes : 1;
    const int64_t period = piece + dim.stride;
    const int64_t extent = int64_t{dim.endIndex} - dim.startIndex + 1 + dim.stride;
    require_that(
        extent % period == 0,
        "in {} of DataCopy, elements {} to {} are not a whole number of pieces of {} with gaps of {}",
        operand, dim.startIndex, dim.endIndex, piece, dim.stride);
    // No memory has 2^48 bytes, and this limit keeps the multiplications below from overflowing.
    if (unit.count > (int64_t{1} << 48) / (period + dim.shapeValue)) {
      fail(FindingKind::OutOfBounds, "{} of DataCopy describes a tensor larger than any memory", operand);
    }
    slice.push_back({unit * dim.startIndex, unit * period, extent / period});
    unit = unit * dim.shapeValue;
  }
  return slice;
}

void require_whole_blocks(std::string_view what, const Address& address, Bytes stride) {
  if (address.space == Space::Gm || (address.offset % kBlockBytes == 0 && stride.count % kBlockBytes == 0))
    return;
  fail(FindingKind::Misaligned, "{} of DataCopy start at {} and lie {} bytes apart; UB needs multiples of {}",
       what, to_string(address), stride.count, kBlockBytes);
}

// Issues a slice as one transfer for each row of its innermost dimension. It recurses over the outer ones.
void copy_rows(Transfer transfer, std::span<const Pieces> dst, std::span<const Pieces> src) {
  transfer.dst = transfer.dst + dst.back().first;
  transfer.src = transfer.src + src.back().first;
  if (dst.size() == 1) {
    transfer.bursts = dst[0].count;
    transfer.dst_stride = transfer.bursts > 1 ? dst[0].step : Bytes{};
    transfer.src_stride = transfer.bursts > 1 ? src[0].step : Bytes{};
    require_whole_blocks("a slice's pieces", transfer.dst, transfer.dst_stride);
    require_whole_blocks("a slice's pieces", transfer.src, transfer.src_stride);
    return issue_copy(transfer);
  }
  for (int64_t i = 0; i < dst.back().count; ++i) {
    copy_rows(transfer, dst.first(dst.size() - 1), src.first(src.size() - 1));
    transfer.dst = transfer.dst + dst.back().step;
    transfer.src = transfer.src + src.back().step;
  }
}

}  // namespace

void copy_slice(CopyOperand dst, CopyOperand src, const SliceInfo* dst_slice, const SliceInfo* src_slice,
                uint32_t dims) {
  std::optional<Transfer> transfer = route_through_ub("DataCopy.slice", dst, src);
  if (!transfer) return;
  require_range(kCopy, "dimValue", dims, 1, AscendC::K_MAX_DIM);
  const int64_t element_bytes = local_side(dst, src).element_bytes;
  require_range(kCopy, "the element size", element_bytes, 1, sizeof(uint64_t));
  const Slice to = slice_of("dstSliceInfo", {dst_slice, dims}, element_bytes);
  const Slice from = slice_of("srcSliceInfo", {src_slice, dims}, element_bytes);
  require_that(dst_slice[0].burstLen == src_slice[0].burstLen &&
                   std::ranges::equal(to, from, {}, &Pieces::count, &Pieces::count),
               "dstSliceInfo and srcSliceInfo of DataCopy must select the same number and size of pieces");
  transfer->burst = blocks(dst_slice[0].burstLen);
  copy_rows(*transfer, {to.data(), to.size()}, {from.data(), from.size()});
  Bytes reach = transfer->burst;
  for (const Pieces& pieces : dst.global != nullptr ? to : from)
    reach += pieces.first + pieces.step * (pieces.count - 1);
  check_stated_size(kCopy, global_side(dst, src), reach);
}

// A copy into UB issues one transfer for each column of 32 bytes, and pads the last column with zeros.
void copy_nd_to_nz(const LocalView& dst, const GlobalView& src, const AscendC::Nd2NzParams& params,
                   bool small_c0) {
  if (small_c0) fail(FindingKind::Unsupported, "aicsim does not model enableSmallC0 of DataCopy");
  check_reserved_ub(kCopy);
  if (space_of(dst.position) == Space::L1) return copy_nd_to_l1(dst, src, params);
  const std::optional<Transfer> route = route_through_ub("DataCopy.ND to NZ", dst, src);
  if (!route) return;
  require_range(kCopy, "ndNum", params.ndNum, 0, 4095);
  require_range(kCopy, "nValue", params.nValue, 0, 16384);
  require_range(kCopy, "dValue", params.dValue, 0, UINT16_MAX);
  require_range(kCopy, "srcNdMatrixStride", static_cast<int64_t>(params.srcNdMatrixStride), 0, UINT16_MAX);
  demand_range(kCopy, "srcDValue", static_cast<int64_t>(params.srcDValue), 1, UINT16_MAX);
  demand_range(kCopy, "dstNzC0Stride", params.dstNzC0Stride, 1, 16384);
  demand_range(kCopy, "dstNzNStride", params.dstNzNStride, 1, 16384);
  demand_range(kCopy, "dstNzMatrixStride", params.dstNzMatrixStride, params.ndNum > 1 ? 1 : 0, UINT16_MAX);

  const Bytes element{dst.element_bytes};
  const Bytes row = element * params.dValue;
  const Bytes src_row = element * static_cast<int64_t>(params.srcDValue);
  const Bytes src_matrix = element * static_cast<int64_t>(params.srcNdMatrixStride);
  expect_no_overlap(kCopy, kNzStrides, blocks(1),
                    {{divide_up(row.count, kBlockBytes), blocks(params.dstNzC0Stride)},
                     {params.nValue, blocks(params.dstNzNStride)},
                     {params.ndNum, element * params.dstNzMatrixStride}});
  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    const Address to = route->dst + element * params.dstNzMatrixStride * matrix;
    const Address from = route->src + src_matrix * matrix;
    require_whole_blocks("a matrix's rows", to, blocks(params.dstNzNStride));
    for (int64_t column = 0; blocks(column) < row; ++column) {
      const Bytes burst = std::min(blocks(1), row - blocks(column));
      issue_copy({.dst = to + blocks(params.dstNzC0Stride) * column,
                  .src = from + blocks(column),
                  .burst = burst,
                  .bursts = params.nValue,
                  .dst_stride = blocks(params.dstNzNStride),
                  .src_stride = src_row,
                  .padding = {.right = blocks(1) - burst}});
    }
  }
  check_stated_size(kCopy, &src, reach_of(row, {{params.nValue, src_row}, {params.ndNum, src_matrix}}));
}

void copy_nz_to_nd(const GlobalView& dst, const LocalView& src, const AscendC::Nz2NdParamsFull& params) {
  const std::optional<Transfer> route = route_through_ub("DataCopy.NZ to ND", dst, src);
  if (!route) return;
  if (src.element_bytes == 1) {
    fail(FindingKind::Unsupported, "aicsim does not model the NZ to ND form of DataCopy for 8-bit elements");
  }
  require_range(kCopy, "ndNum", params.ndNum, 0, 4095);
  require_range(kCopy, "nValue", params.nValue, 1, 8192);
  require_range(kCopy, "dValue", params.dValue, 1, 8192);
  require_range(kCopy, "srcNdMatrixStride", params.srcNdMatrixStride, params.ndNum > 1 ? 1 : 0, 512);
  require_range(kCopy, "srcNStride", params.srcNStride, 0, 4096);
  require_multiple(kCopy, "dValue", params.dValue, kFractalWidth);

  const Bytes element{src.element_bytes};
  const Bytes width = element * kFractalWidth;
  const Loops in_gm{{params.nValue, element * params.dstDStride},
                    {params.ndNum, element * params.dstNdMatrixStride}};
  expect_no_overlap(kCopy, "dstDStride and dstNdMatrixStride", element * params.dValue, in_gm);
  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    for (int64_t column = 0; column < params.dValue / kFractalWidth; ++column) {
      issue_copy({.dst = route->dst + element * params.dstNdMatrixStride * matrix + width * column,
                  .src = route->src + width * (kFractalWidth * params.srcNdMatrixStride * matrix +
                                               params.srcNStride * column),
                  .burst = width,
                  .bursts = params.nValue,
                  .dst_stride = element * params.dstDStride,
                  .src_stride = width,
                  .atomic = route->atomic});
    }
  }
  check_stated_size(kCopy, &dst, reach_of(element * params.dValue, in_gm));
}

}  // namespace aicsim::api
