// The bodies of DataCopy and DataCopyPad in their plain forms, each of which is one Transfer instruction.
#include "aicsim/copy/data_copy.h"

#include "aicsim/cube/cube_copy.h"
#include "ascendc/copy/copy_route.h"
#include "ascendc/copy/copy_rules.h"
#include "ascendc/core/registers.h"
#include "ascendc/cube/cube_checks.h"
#include "ascendc/matmul/tscm.h"

namespace aicsim::api {
namespace {

using AscendC::DataCopyExtParams;
using AscendC::PaddingMode;

constexpr std::string_view kCopyPad = "DataCopyPad";
constexpr int64_t kMostBursts = 4095;
constexpr int64_t kLongestPaddedBurst = (1 << 21) - 1;

struct Path {
  Space src;
  Space dst;
  ApiRow row;
};

constexpr std::array kPaths{
    Path{Space::Gm, Space::Ub, "DataCopy"},          Path{Space::Ub, Space::Gm, "DataCopy"},
    Path{Space::Ub, Space::Ub, "DataCopy.UB to UB"}, Path{Space::Gm, Space::L1, "DataCopy.GM to L1"},
    Path{Space::L1, Space::Gm, "DataCopy.L1 to GM"}, Path{Space::Ub, Space::L1, "DataCopy.UB to L1"},
    Path{Space::L1, Space::Ub, "DataCopy.L1 to UB"},
};

Address address_of(std::string_view operand, CopyOperand tensor) {
  if (tensor.local != nullptr) return aligned_address(kCopy, operand, *tensor.local);
  return gm_address(kCopy, operand, *tensor.global);
}

ApiRow row_for(Space src, Space dst) {
  for (const Path& path : kPaths) {
    if (path.src == src && path.dst == dst) return path.row;
  }
  const bool is_cubes_path = src == Space::L0c || dst == Space::L0c;
  if (is_cubes_path) {
    fail(FindingKind::Unsupported, "aicsim does not model DataCopy from {} to {}", name_of(src),
         name_of(dst));
  }
  fail(FindingKind::InvalidArgument, "DataCopy has no path from {} to {}", name_of(src), name_of(dst));
}

bool fills_table(CopyOperand dst, CopyOperand src) {
  if (dst.local == nullptr || src.local == nullptr) return false;
  const Space to = space_of(dst.local->position);
  return to == Space::BiasTable || to == Space::FixpipeBuffer;
}

void warn_of_rounding(uint32_t count, int64_t bits, Bytes moved) {
  const int64_t per_block = kBlockBytes * 8 / bits;
  const int64_t whole = moved.count * 8 / bits;
  std::string fix = per_block > 0 ? fmt::format("make the count a multiple of {}", per_block)
                                  : "make the length a multiple of 32 bytes";
  if (!core().product.features.data_copy_pad_types.empty())
    fix += ", or use DataCopyPad, which takes any length";
  warn(FindingKind::InvalidArgument,
       fmt::format("DataCopy of {} elements ({} bytes) moves only {} ({} bytes): it rounds down to whole "
                   "32-byte blocks",
                   count, divide_up(count * bits, 8), whole, moved.count),
       fix);
}

// Checks what both directions of DataCopyPad share, and returns the on-chip address. Returns nothing if the
// copy is for the other kind of core in a mix kernel.
std::optional<Address> padded_local_side(std::string_view operand, const LocalView& tensor,
                                         const DataCopyExtParams& params, PaddingMode mode) {
  const bool into_l1 = space_of(tensor.position) == Space::L1 && operand == "dst";
  if (into_l1) require_api("DataCopyPad.GM to L1");
  require_api("DataCopyPad", {moved_type(tensor.type)});
  if (mode == PaddingMode::Compact) require_api("DataCopyPad.Compact");
  const Address address =
      into_l1 ? aligned_address(kCopyPad, operand, tensor) : ub_address(kCopyPad, operand, tensor);
  if (!is_for_this_core(kCopyPad, address.space)) return std::nullopt;
  if (into_l1) expect_some_bursts(kCopyPad, params.blockCount, params.blockLen);
  require_range(kCopyPad, "blockLen", params.blockLen, 0, kLongestPaddedBurst);
  if (!is_multiple(params.blockLen, tensor.element_bytes)) {
    report_error(
        FindingKind::InvalidArgument,
        fmt::format("blockLen of DataCopyPad is {} bytes, which is not a whole number of {}-byte elements",
                    params.blockLen, tensor.element_bytes),
        "blockLen counts bytes: multiply the number of elements by their size");
  }
  return address;
}

// Checks and returns DataCopyPad's gap in GM. With a single burst the gap is unused, and may hold anything.
Bytes gm_gap(std::string_view operand, int64_t gap, int64_t bursts, Bytes may_step_back) {
  if (bursts <= 1) return {};
  const bool wide = core().product.features.wide_pad_strides;
  require_range(kCopyPad, operand, gap, wide ? -may_step_back.count : 0,
                wide ? (int64_t{1} << 40) - 1 : UINT32_MAX);
  return {gap};
}

Bytes ub_gap(std::string_view operand, int64_t gap, int64_t bursts) {
  if (bursts <= 1) return {};
  require_range(kCopyPad, operand, gap, 0,
                core().product.features.wide_pad_strides ? UINT16_MAX : UINT32_MAX);
  return blocks(gap);
}

Bytes rest_of_block(Bytes bytes) { return {round_up(bytes.count, kBlockBytes) - bytes.count}; }

Bytes side_padding(std::string_view operand, int64_t elements, int64_t element_bytes) {
  require_range(kCopyPad, operand, elements, 0, divide(kBlockBytes, element_bytes));
  return {elements * element_bytes};
}

// Checks that paddingValue fits in an element. It is passed in 64 bits, so a negative one is sign-extended.
void check_own_value(uint64_t value, int64_t element_bytes) {
  if (element_bytes >= 8) {
    return require_that(element_bytes > 8 || value == 0,
                        "paddingValue of DataCopyPad must be 0 for 64-bit elements");
  }
  if (value >> 8 * element_bytes == 0 || ~value >> 8 * element_bytes == 0) return;
  warn_of_rule(fmt::format("paddingValue of DataCopyPad is {:#x}", value),
               fmt::format("asks that it fit in the {}-byte element", element_bytes));
}

// Records whether a copy pads with SetPadValue's value or overrides it, for a warning if no copy uses it.
void note_pad_value_use(PadValue& value, const Padding& padding, bool has_own_value, int64_t element_bytes) {
  if (has_own_value) {
    if (!value.overridden_at && padding.pattern != repeated(value.bits, 8 * element_bytes))
      value.overridden_at = core().port.site();
    return;
  }
  value.is_used = true;
  if (value.type == DType::None || bytes_of(value.type) == element_bytes || value.bits == 0) return;
  warn_of_rule(fmt::format("DataCopyPad pads {}-byte elements with the {} that SetPadValue was given",
                           element_bytes, name_of(value.type)),
               "asks for one type", "give SetPadValue the type of the tensors");
}

// Gives the padding the call's paddingValue, or else SetPadValue's. With neither, its bytes are undefined.
void choose_value(Padding& padding, const AscendC::DataCopyPadParams& pad, int64_t element_bytes) {
  if (pad.isPad) check_own_value(pad.paddingValue, element_bytes);
  std::optional<PadValue>& set = registers().dma.pad;
  padding.is_filler = !pad.isPad && !set;
  if (padding.is_filler) return;
  padding.pattern = repeated(pad.isPad ? pad.paddingValue : set->bits, 8 * element_bytes);
  if (set && (padding.left + padding.right).count > 0)
    note_pad_value_use(*set, padding, pad.isPad, element_bytes);
}

Padding padding_of_each(Bytes burst, const AscendC::DataCopyPadParams& pad, int64_t element_bytes) {
  Padding padding{.left = side_padding("leftPadding", pad.leftPadding, element_bytes),
                  .right = side_padding("rightPadding", pad.rightPadding, element_bytes)};
  padding.right += rest_of_block(padding.left + burst + padding.right);
  choose_value(padding, pad, element_bytes);
  // With no left or right padding, most products ignore paddingValue too. The rest of the last block then
  // gets a value only from SetPadValue.
  const bool drops_value = pad.isPad && !core().product.features.pad_value_fills_block;
  if (pad.leftPadding == 0 && pad.rightPadding == 0 && (drops_value || padding.is_filler)) {
    return {.right = padding.right,
            .is_filler = true,
            .drops_value = drops_value,
            .first_element = {element_bytes}};
  }
  return padding;
}

const std::optional<CopyLoops>& loops_around(const Transfer& transfer) {
  static constexpr std::optional<CopyLoops> kNone;
  if (transfer.src.space == Space::Gm && transfer.dst.space == Space::Ub) return registers().dma.loops_in;
  if (transfer.src.space == Space::Ub && transfer.dst.space == Space::Gm) return registers().dma.loops_out;
  return kNone;
}

void check_loops(const Transfer& transfer, const CopyLoops& loops) {
  constexpr std::string_view kApi = "a copy in loop mode";
  expect_block_aligned("a copy", transfer.src.space == Space::Gm ? transfer.src : transfer.dst,
                       "in loop mode");
  const Padding& padding = transfer.padding;
  const int64_t packed = padding.after_last_only ? transfer.bursts : 1;
  expect_no_overlap(kApi, "the strides of SetLoopModePara",
                    padding.left + transfer.burst * packed + padding.right,
                    {{transfer.bursts / packed, transfer.dst_stride},
                     {loops.inner.count, loops.inner.dst},
                     {loops.outer.count, loops.outer.dst}});
}

// Returns how far past its first byte in GM a transfer reaches, in all passes of the loop mode.
Bytes reach_in_gm(const Transfer& transfer) {
  const bool loads = transfer.src.space == Space::Gm;
  const Bytes reach =
      reach_of(transfer.burst, {{transfer.bursts, loads ? transfer.src_stride : transfer.dst_stride}});
  const std::optional<CopyLoops>& loops = loops_around(transfer);
  if (!loops || reach.count == 0) return reach;
  const auto in_gm = [&](const CopyLoop& walk) { return Axis{walk.count, loads ? walk.src : walk.dst}; };
  return reach_of(reach, {in_gm(loops->inner), in_gm(loops->outer)});
}

// Issues a transfer that starts at the first byte of `gm`, and checks it against that tensor's size. `gm` is
// null if the copy stays on the chip.
void issue_whole_copy(std::string_view api, const Transfer& transfer, const GlobalView* gm) {
  issue_copy(transfer);
  if (gm != nullptr && gm->elements != 0) check_stated_size(api, gm, reach_in_gm(transfer));
}

}  // namespace

void expect_some_bursts(std::string_view api, int64_t count, int64_t length) {
  if (count > 0 && length > 0) return;
  warn_of_rule(fmt::format("{} of {} is 0", count == 0 ? "blockCount" : "blockLen", api),
               "allows no empty copy on this path", "skip the call when there is nothing to copy");
}

DType moved_type(DType type) {
  return type == DType::None || type == DType::Bool || is_4_bit(type) ? DType::UInt8 : type;
}

uint64_t repeated(uint64_t element, int64_t bits) {
  uint64_t pattern = element & encoding::low_bits(static_cast<int>(bits));
  for (int64_t filled = bits; filled < 64; filled *= 2) pattern |= pattern << filled;
  return pattern;
}

std::optional<Transfer> route_copy(CopyOperand dst, CopyOperand src) {
  const Address to = address_of("dst", dst);
  const Address from = address_of("src", src);
  const DType type = moved_type(local_side(dst, src).type);
  require_api(row_for(from.space, to.space), {type});
  std::optional<Transfer> transfer;
  if (!is_for_this_core(kCopy, from.space == Space::Gm ? to.space : from.space)) return transfer;
  const Address& far = from.space == Space::Gm ? from : to;
  const bool uses_ub = from.space == Space::Ub || to.space == Space::Ub;
  if (uses_ub && far.space == Space::Gm && !is_multiple(far.offset, bytes_of(type))) {
    warn(FindingKind::Misaligned,
         fmt::format("DataCopy is given a GM address that is not a multiple of its {}-byte elements",
                     bytes_of(type)),
         "move whole elements, or use DataCopyPad");
  }
  transfer.emplace(core_has(to.space) ? to : resolve_partner(kCopy, to), from);
  if (to.space == Space::Gm) transfer->atomic = registers().dma.atomic;
  return transfer;
}

void issue_in_loops(const Transfer& transfer, const CopyLoops& loops) {
  check_loops(transfer, loops);
  for (int64_t i = 0; i < loops.outer.count; ++i) {
    for (int64_t j = 0; j < loops.inner.count; ++j) {
      Transfer pass = transfer;
      pass.dst = pass.dst + loops.outer.dst * i + loops.inner.dst * j;
      pass.src = pass.src + loops.outer.src * i + loops.inner.src * j;
      core().port.issue(pass);
    }
  }
}

void issue_copy(const Transfer& transfer) {
  if (transfer.bursts == 0 || transfer.burst.count == 0) return core().port.charge_call();
  const std::optional<CopyLoops>& loops = loops_around(transfer);
  loops ? issue_in_loops(transfer, *loops) : core().port.issue(transfer);
}

void data_copy(CopyOperand dst, CopyOperand src, uint32_t count) {
  if (mm::is_load_for_cube(dst, src))
    return mm::load_by_cube([to = *dst.local, from = *src.global, count] { data_copy(to, from, count); });
  const int64_t bits = element_bits(local_side(dst, src));
  const Bytes burst = blocks(count * bits / 8 / kBlockBytes);
  if (burst.count * 8 != count * bits) warn_of_rounding(count, bits, burst);
  if (fills_table(dst, src)) return copy_to_table(*dst.local, *src.local, burst.count * 8 / bits);
  std::optional<Transfer> transfer = route_copy(dst, src);
  if (!transfer) return;
  transfer->burst = burst;
  issue_whole_copy(kCopy, *transfer, global_side(dst, src));
}

void data_copy(CopyOperand dst, CopyOperand src, const AscendC::DataCopyParams& params) {
  if (mm::is_load_for_cube(dst, src))
    return mm::load_by_cube([to = *dst.local, from = *src.global, params] { data_copy(to, from, params); });
  if (fills_table(dst, src)) return copy_to_table(*dst.local, *src.local, params);
  std::optional<Transfer> transfer = route_copy(dst, src);
  if (!transfer) return;
  if (transfer->src.space == Space::Ub && at_home(transfer->dst.space) == Space::L1)
    expect_some_bursts(kCopy, params.blockCount, params.blockLen);
  transfer->bursts = demand_field(kCopy, "blockCount", params.blockCount, kMostBursts);
  transfer->burst = blocks(params.blockLen);
  transfer->src_stride = transfer->burst + blocks(params.srcStride);
  transfer->dst_stride = transfer->burst + blocks(params.dstStride);
  issue_whole_copy(kCopy, *transfer, global_side(dst, src));
}

std::optional<Transfer> plan_padded_copy(const LocalView& dst, const GlobalView& src,
                                         const DataCopyExtParams& params,
                                         const AscendC::DataCopyPadParams& pad, PaddingMode mode) {
  const std::optional<Address> to = padded_local_side("dst", dst, params, mode);
  if (!to) return std::nullopt;
  const Bytes burst{params.blockLen};
  Transfer transfer{.dst = *to,
                    .src = gm_address(kCopyPad, "src", src),
                    .burst = burst,
                    .bursts = demand_field(kCopyPad, "blockCount", params.blockCount, kMostBursts)};
  transfer.src_stride = burst + gm_gap("srcStride", params.srcStride, transfer.bursts, burst);
  if (mode == PaddingMode::Compact) {
    transfer.padding = {.right = rest_of_block(burst * transfer.bursts), .after_last_only = true};
    choose_value(transfer.padding, pad, dst.element_bytes);
    transfer.dst_stride = burst;
  } else {
    transfer.padding = padding_of_each(burst, pad, dst.element_bytes);
    transfer.dst_stride = transfer.padding.left + burst + transfer.padding.right +
                          ub_gap("dstStride", params.dstStride, transfer.bursts);
  }
  return transfer;
}

std::optional<Transfer> plan_padded_copy(const GlobalView& dst, const LocalView& src,
                                         const DataCopyExtParams& params, PaddingMode mode) {
  const std::optional<Address> ub = padded_local_side("src", src, params, mode);
  if (!ub) return std::nullopt;
  const Bytes burst{params.blockLen};
  const int64_t bursts = demand_field(kCopyPad, "blockCount", params.blockCount, kMostBursts);
  const Bytes src_gap = mode == PaddingMode::Compact
                            ? Bytes{}
                            : rest_of_block(burst) + ub_gap("srcStride", params.srcStride, bursts);
  return Transfer{.dst = gm_address(kCopyPad, "dst", dst),
                  .src = *ub,
                  .burst = burst,
                  .bursts = bursts,
                  .dst_stride = burst + gm_gap("dstStride", params.dstStride, bursts, {}),
                  .src_stride = burst + src_gap,
                  .atomic = registers().dma.atomic};
}

void data_copy_pad(const LocalView& dst, const GlobalView& src, const DataCopyExtParams& params,
                   const AscendC::DataCopyPadParams& pad, PaddingMode mode) {
  if (const std::optional<Transfer> transfer = plan_padded_copy(dst, src, params, pad, mode))
    issue_whole_copy(kCopyPad, *transfer, &src);
}

void data_copy_pad(const GlobalView& dst, const LocalView& src, const DataCopyExtParams& params,
                   PaddingMode mode) {
  if (const std::optional<Transfer> transfer = plan_padded_copy(dst, src, params, mode))
    issue_whole_copy(kCopyPad, *transfer, &dst);
}

}  // namespace aicsim::api
