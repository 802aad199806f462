// The bodies of the multi-dimensional DataCopy (NdDma), and of the loop mode for plain copies.
#include "aicsim/copy/nd_copy.h"

#include "ascendc/copy/copy_route.h"
#include "ascendc/copy/copy_rules.h"
#include "ascendc/core/registers.h"

namespace aicsim::api {
namespace {

using AscendC::DataCopyMVType;
using AscendC::NdDmaConfig;

constexpr int64_t kLongestGmStride = (int64_t{1} << 40) - 1;

uint8_t pad_of(std::string_view operand, uint16_t of_every_loop, uint8_t own) {
  if (of_every_loop == NdDmaConfig::unsetPad) return own;
  require_range(kCopy, operand, of_every_loop, 0, UINT8_MAX);
  return of_every_loop;
}

CopyLoop mode_loop(int number, uint32_t size, uint64_t src, uint64_t dst, DataCopyMVType way) {
  constexpr std::string_view kApi = "SetLoopModePara";
  constexpr int64_t kMost = (1 << 21) - 1;
  const auto stride = [&](std::string_view side, uint64_t value, bool in_ub) {
    const std::string name = fmt::format("loop{}{}Stride", number, side);
    const Bytes bytes{static_cast<int64_t>(value)};
    require_range(kApi, name, bytes.count, 0, in_ub ? kMost : kLongestGmStride);
    if (in_ub && size > 1) require_multiple(kApi, name, bytes.count, kBlockBytes);
    return bytes;
  };
  require_range(kApi, fmt::format("loop{}Size", number), size, 0, kMost);
  return {size, stride("Dst", dst, way == DataCopyMVType::OUT_TO_UB),
          stride("Src", src, way == DataCopyMVType::UB_TO_OUT)};
}

std::optional<CopyLoops>& loops_of(ApiRow api, DataCopyMVType way) {
  begin_scalar_call(api);
  return way == DataCopyMVType::OUT_TO_UB ? registers().dma.loops_in : registers().dma.loops_out;
}

void check_destination(const NdCopy& copy, int dims) {
  const auto loop = [&](int dim) { return Axis{copy.padded_count(dim), copy.loops.at(dim).dst}; };
  const Loops loops{loop(0), loop(1), loop(2), loop(3), loop(4)};
  if (is_nested(copy.element, loops)) return;
  if (!std::is_sorted(loops.begin(), loops.begin() + dims,
                      [](const Axis& one, const Axis& other) { return one.stride < other.stride; })) {
    return expect_no_overlap("an NdDma copy", "loopDstStride", copy.element, loops);
  }
  warn_of_rule("the loops of an NdDma copy overlap or interleave in its destination",
               "forbids that where loopDstStride ascends",
               "make each loopDstStride at least the span of the loops inside it, padding included");
}

}  // namespace

void copy_nd(const LocalView& dst, const GlobalView& src, const NdLoops& loops, const NdDmaConfig& config,
             uint64_t pad_bits) {
  constexpr int64_t kMost = (1 << 20) - 1;
  require_api("DataCopy.NdDma", {moved_type(dst.type)});
  NdCopy copy{.dst = ub_address(kCopy, "dst", dst),
              .src = gm_address(kCopy, "src", src),
              .pads_with_nearest = config.isNearestValueMode,
              .cache_flushes = registers().dma.nd_cache_flushes,
              .element = {dst.element_bytes},
              .pad = pad_bits};
  if (!is_for_this_core(kCopy, Space::Ub)) return;
  require_range(kCopy, "the size of an element", dst.element_bytes, 1, sizeof pad_bits);
  require_that(dst.element_bytes != sizeof pad_bits || (!config.isNearestValueMode && pad_bits == 0),
               "an NdDma copy pads 64-bit elements only with a constantValue of 0");
  const Bytes ub = core().product.memory.size[Space::Ub];
  for (int dim = 0; dim < loops.dims; ++dim) {
    const auto src_stride = static_cast<int64_t>(loops.src_strides[dim]);
    require_range(kCopy, "loopSrcStride", src_stride, 0, kLongestGmStride);
    require_range(kCopy, "loopDstStride", loops.dst_strides[dim], 0, kMost);
    require_range(kCopy, "loopSize", loops.sizes[dim], 1, kMost);
    copy.loops.at(dim) = {loops.sizes[dim], copy.element * loops.dst_strides[dim], copy.element * src_stride};
    copy.pads.at(dim) = {pad_of("loopLpSize", config.loopLpSize, loops.left_pads[dim]),
                         pad_of("loopRpSize", config.loopRpSize, loops.right_pads[dim])};
    // The size is checked after each loop is added, so that the product of the counts cannot overflow.
    if (copy.stored() > ub) {
      fail(FindingKind::OutOfBounds, "an NdDma copy writes more than the {} bytes that UB holds", ub.count);
    }
  }
  if (config.ascOptimize)
    warn_of_rule("ascOptimize of an NdDma copy is set", "reserves it", "leave it false");
  check_destination(copy, loops.dims);
  if (copy.cache_flushes == 0) {
    warn(FindingKind::CacheCoherence,
         "an NdDma copy reads through a cache that this kernel has not emptied, so a chip may give it old "
         "bytes",
         "call NdDmaDci before the copy");
  }
  core().port.issue(copy);
  const auto in_gm = [&](int dim) { return Axis{copy.loops.at(dim).count, copy.loops.at(dim).src}; };
  check_stated_size(kCopy, &src, reach_of(copy.element, {in_gm(0), in_gm(1), in_gm(2), in_gm(3), in_gm(4)}));
}

}  // namespace aicsim::api

namespace AscendC {

void NdDmaDci() {
  aicsim::api::begin_scalar_call("NdDmaDci");
  ++aicsim::api::registers().dma.nd_cache_flushes;
}

void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type) {
  using namespace aicsim::api;
  std::optional<CopyLoops>& loops = loops_of("SetLoopModePara", type);
  loops = {mode_loop(1, loopParams.loop1Size, loopParams.loop1SrcStride, loopParams.loop1DstStride, type),
           mode_loop(2, loopParams.loop2Size, loopParams.loop2SrcStride, loopParams.loop2DstStride, type),
           core().port.site()};
}

void ResetLoopModePara(DataCopyMVType type) { aicsim::api::loops_of("ResetLoopModePara", type).reset(); }

}  // namespace AscendC
