// Turns the arguments of the C API's copies into those of DataCopy and DataCopyPad, and keeps the registers
// that the C++ calls take as parameters.
#include "aicsim/c_api/copy.h"

#include "ascendc/c_api/call.h"
#include "ascendc/copy/copy_route.h"
#include "ascendc/copy/copy_rules.h"
#include "ascendc/core/registers.h"

namespace aicsim::api::c_api {
namespace {

using AscendC::PaddingMode;

constexpr int64_t kLongestOnChip = (1 << 21) - 1;
constexpr int64_t kLongestInGm = (int64_t{1} << 40) - 1;

struct LoopRegisters {
  AscendC::LoopModeParams loops{1, 1, 0, 0, 0, 0};
};

struct CopyRegisters {
  std::array<LoopRegisters, 3> paths;  // by LoopedPath
  std::array<uint64_t, kDimensions> src_strides{};
  std::array<uint32_t, kDimensions> dst_strides{};
  uint64_t pad_counts = 0;  // For each dimension from 1 on, a byte for its left side and one for its right.
  uint64_t pad_bits = 0;
};

CopyRegisters& copy_registers() { return core().state<CopyRegisters>(); }

AscendC::LoopModeParams& loops_on(LoopedPath path) {
  return copy_registers().paths.at(static_cast<size_t>(path)).loops;
}

int64_t at_most(std::string_view operand, uint64_t value, int64_t most) {
  require_range(running_call(), operand, static_cast<int64_t>(value), 0, most);
  return static_cast<int64_t>(value);
}

// The C++ calls have a loop mode only between GM and UB, so the loops into L1 stay in copy_registers().
void apply_loops(LoopedPath path) {
  static_assert(static_cast<int>(LoopedPath::GmToUb) == static_cast<int>(AscendC::DataCopyMVType::OUT_TO_UB));
  if (path == LoopedPath::GmToL1) return core().port.charge_call();
  const AscendC::LoopModeParams& loops = loops_on(path);
  const auto way = static_cast<AscendC::DataCopyMVType>(path);
  loops.loop1Size == 1 && loops.loop2Size == 1 ? AscendC::ResetLoopModePara(way)
                                               : AscendC::SetLoopModePara(loops, way);
}

void issue_into_l1(const Transfer& transfer) {
  const AscendC::LoopModeParams& set = loops_on(LoopedPath::GmToL1);
  const auto loop = [](uint32_t size, uint64_t dst, uint64_t src) {
    if (size > 1)
      require_multiple(running_call(), "a loop's stride in L1", static_cast<int64_t>(dst), kBlockBytes);
    return CopyLoop{size, {static_cast<int64_t>(dst)}, {static_cast<int64_t>(src)}};
  };
  if (set.loop1Size == 1 && set.loop2Size == 1) return issue_copy(transfer);
  issue_in_loops(transfer, {loop(set.loop1Size, set.loop1DstStride, set.loop1SrcStride),
                            loop(set.loop2Size, set.loop2DstStride, set.loop2SrcStride)});
}

AscendC::DataCopyExtParams without_gaps(const Bursts& bursts) {
  return {static_cast<uint16_t>(at_most("n_burst", bursts.count, UINT16_MAX)),
          static_cast<uint32_t>(at_most("len_burst", bursts.length, kLongestOnChip)), 0, 0, 0};
}

// On the chip, bursts start at whole blocks, unless they follow each other with no gap.
PaddingMode mode_for(std::string_view operand, uint64_t stride, const Bursts& bursts) {
  if (bursts.count <= 1 || stride % kBlockBytes == 0) return PaddingMode::Normal;
  if (stride == bursts.length) return PaddingMode::Compact;
  fail(FindingKind::Misaligned, "{} of {} is {}, which is neither len_burst nor a multiple of {} bytes",
       operand, running_call(), stride, kBlockBytes);
}

void set_strides(Transfer& transfer, const Bursts& bursts) {
  if (transfer.bursts <= 1) return;
  const bool loads = transfer.src.space == Space::Gm;
  transfer.src_stride = {at_most("src_stride", bursts.src_stride, loads ? kLongestInGm : kLongestOnChip)};
  transfer.dst_stride = {at_most("dst_stride", bursts.dst_stride, loads ? kLongestOnChip : kLongestInGm)};
  const aicsim::Padding& padding = transfer.padding;
  const Bytes written = transfer.burst + (padding.after_last_only ? Bytes{} : padding.left + padding.right);
  expect_no_overlap(running_call(), "dst_stride, which runs from start to start,", written,
                    {{transfer.bursts, transfer.dst_stride}});
}

void expect_whole_blocks(uint32_t size) { expect_multiple(running_call(), "size", size, kBlockBytes); }

}  // namespace

void load_bursts(const LocalView& dst, const GlobalView& src, const Bursts& bursts, const Padding& padding) {
  std::optional<Transfer> transfer =
      plan_padded_copy(dst, src, without_gaps(bursts), {false, padding.left, padding.right, 0},
                       mode_for("dst_stride", bursts.dst_stride, bursts));
  if (!transfer) return;
  if (!padding.is_constant) {
    transfer->padding.is_filler = true;
    transfer->padding.first_element = {dst.element_bytes};
  }
  set_strides(*transfer, bursts);
  transfer->dst.space == Space::L1 ? issue_into_l1(*transfer) : issue_copy(*transfer);
}

void store_bursts(const GlobalView& dst, const LocalView& src, const Bursts& bursts) {
  std::optional<Transfer> transfer =
      plan_padded_copy(dst, src, without_gaps(bursts), mode_for("src_stride", bursts.src_stride, bursts));
  if (!transfer) return;
  set_strides(*transfer, bursts);
  issue_copy(*transfer);
}

void copy_gm_to_ub(const LocalView& dst, const GlobalView& src, uint32_t size) {
  if (!has_3510_forms()) return data_copy(dst, src, size);
  expect_whole_blocks(size);
  load_bursts(dst, src, {1, size, 0, 0}, {});
}

void copy_ub_to_gm(const GlobalView& dst, const LocalView& src, uint32_t size) {
  if (!has_3510_forms()) return data_copy(dst, src, size);
  expect_whole_blocks(size);
  store_bursts(dst, src, {1, size, 0, 0});
}

void copy_gm_to_ub(const LocalView& dst, const GlobalView& src, uint16_t count, uint16_t length,
                   uint16_t first, uint16_t second) {
  if (!has_3510_forms()) return data_copy(dst, src, AscendC::DataCopyParams(count, length, first, second));
  load_bursts(dst, src, {.count = count, .length = length, .src_stride = first, .dst_stride = second}, {});
}

void copy_ub_to_gm(const GlobalView& dst, const LocalView& src, uint16_t count, uint16_t length,
                   uint16_t first, uint16_t second) {
  if (!has_3510_forms()) return data_copy(dst, src, AscendC::DataCopyParams(count, length, first, second));
  store_bursts(dst, src, {.count = count, .length = length, .src_stride = second, .dst_stride = first});
}

void set_loop_sizes(LoopedPath path, uint64_t inner, uint64_t outer) {
  loops_on(path).loop1Size = at_most("loop1_size", inner, kLongestOnChip);
  loops_on(path).loop2Size = at_most("loop2_size", outer, kLongestOnChip);
  apply_loops(path);
}

void set_loop_strides(LoopedPath path, int loop, uint64_t src, uint64_t dst) {
  AscendC::LoopModeParams& loops = loops_on(path);
  const bool loads = path != LoopedPath::UbToGm;
  (loop == 1 ? loops.loop1SrcStride : loops.loop2SrcStride) =
      at_most("src_stride", src, loads ? kLongestInGm : kLongestOnChip);
  (loop == 1 ? loops.loop1DstStride : loops.loop2DstStride) =
      at_most("dst_stride", dst, loads ? kLongestOnChip : kLongestInGm);
  apply_loops(path);
}

void set_dimension_strides(int dimension, uint64_t dst, uint64_t src) {
  core().port.charge_call();
  copy_registers().dst_strides.at(dimension) = at_most("dst_stride", dst, (1 << 20) - 1);
  copy_registers().src_strides.at(dimension) = at_most("src_stride", src, kLongestInGm);
}

void set_dimension_pads(uint64_t counts) {
  core().port.charge_call();
  copy_registers().pad_counts = counts;
}

void set_dimension_pad_bits(uint64_t bits) {
  core().port.charge_call();
  copy_registers().pad_bits = bits;
}

void copy_dimensions(const LocalView& dst, const GlobalView& src, const uint32_t (&sizes)[kDimensions],
                     const Padding& padding) {
  const CopyRegisters& set = copy_registers();
  std::array<uint8_t, kDimensions> left{padding.left};
  std::array<uint8_t, kDimensions> right{padding.right};
  int used = 1;  // The dimensions beyond these have one element, so their strides do not matter.
  for (int dimension = 1; dimension < kDimensions; ++dimension) {
    left.at(dimension) = static_cast<uint8_t>(set.pad_counts >> (16 * dimension - 16));
    right.at(dimension) = static_cast<uint8_t>(set.pad_counts >> (16 * dimension - 8));
    if (sizes[dimension] != 1 || left.at(dimension) != 0 || right.at(dimension) != 0) used = dimension + 1;
  }
  // The C API has no call like NdDmaDci, so its copy is taken never to meet old bytes in that cache.
  ++registers().dma.nd_cache_flushes;
  copy_nd(dst, src, {used, set.src_strides.data(), set.dst_strides.data(), sizes, left.data(), right.data()},
          {.isNearestValueMode = !padding.is_constant}, set.pad_bits);
}

void set_unread_register() { core().port.charge_call(); }

}  // namespace aicsim::api::c_api
