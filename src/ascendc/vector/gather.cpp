// The bodies of GatherMask, Gather, Scatter, Gatherb and Brcb.
#include "aicsim/vector/gather.h"

#include <bit>

#include "ascendc/vector/operand_overlap.h"
#include "ascendc/vector/vector_call.h"
#include "ascendc/vector/vector_results.h"

namespace aicsim::api {
namespace {

constexpr std::string_view kGatherMask = "GatherMask";

// Returns a GatherMask's instruction, with its pattern still to be set. The call also resets the vector mask.
CompactLanes begin_compact(const LocalView& dst, const LocalView& src, bool counting, uint32_t count,
                           const AscendC::GatherMaskParams& params) {
  require_api(kGatherMask, {src.type});
  reset_vector_mask();
  const int32_t width = lanes_per_repeat(src.type);
  CompactLanes compact{
      .dst = ub_address(kGatherMask, "dst", dst),
      .src = vector_operand(kGatherMask, "src0", src, params.src0BlockStride, params.src0RepeatStride),
      .repeats = params.repeatTimes,
      .length = width,
      .last_length = width};
  if (!counting) return compact;
  require_range(kGatherMask, "mask", count, 1, UINT32_MAX);
  if (core().product.features.gather_mask_counts_each_repeat) {
    compact.length = compact.last_length = count;
  } else {
    const Lanes lanes = Lanes::counted(count, width);
    compact.repeats = lanes.repeats;
    compact.last_length = lanes.last_width;
  }
  return compact;
}

// Checks a GatherMask for overlaps, and issues it. With a pattern in memory, the data decides how much of dst
// is written, so only dst's first element is checked.
void issue_compact(const CompactLanes& compact) {
  const VectorOperand& src = compact.src;
  const Bytes size{bytes_of(src.type)};
  const bool is_fixed = compact.fixed_pattern != 0;
  const Bytes kept = is_fixed ? size * (compact.length * std::popcount(compact.fixed_pattern) / 8) : size;
  const auto dst = OperandBytes::runs("dst", compact.dst, kept, compact.repeats, is_fixed ? kept : Bytes{});
  const Bytes read =
      src.block_stride == blocks(1) ? Bytes{round_up(size.count * compact.length, kBlockBytes)} : blocks(1);
  const Lanes lanes =
      Lanes::counted(compact.repeats * lanes_per_repeat(src.type), lanes_per_repeat(src.type));
  check_in_place(kGatherMask, dst,
                 compact.length == lanes.width
                     ? OperandBytes::in_lanes("src0", src, lanes)
                     : OperandBytes::runs("src0", src.address, read, compact.repeats, src.repeat_stride));
  if (is_fixed) {
    check_reserved_ub(kGatherMask);
  } else {
    check_apart(kGatherMask, dst,
                OperandBytes::runs("src1Pattern", compact.pattern, {divide_up(compact.length, 8)},
                                   compact.repeats, compact.pattern_stride));
  }
  if (compact.repeats == 0) check_empty_call(kGatherMask);
  core().port.issue(compact);
}

// Returns the bytes of an indexed tensor from `base` on. A buffer may pass the end of UB, but its use may
// not.
Bytes reach_of(const LocalView& tensor, int64_t base) {
  return {std::min(tensor.bytes, core().product.memory.size[Space::Ub].count - tensor.offset) - base};
}

bool has_short_index(DType type) {
  return bits_of(type) < 32 && core().product.features.short_gather_indices;
}

// Checks a Gather or a Scatter, and returns its lanes. In the count form it also sets `repeat_stride`, which
// is that of the operand that is not indexed.
Lanes indexed_lanes(ApiRow api, ApiRow masked_form, std::string_view base_name, const LocalView& indexed,
                    uint32_t base, const LaneRequest& request, int64_t& repeat_stride) {
  require_api(api, {indexed.type});
  if (request.form != LaneRequest::Form::Count) require_api(masked_form, {indexed.type});
  if (base % indexed.element_bytes != 0) {
    fail(FindingKind::Misaligned, "{} of {} is {}, which is not a multiple of {} bytes", base_name, api, base,
         indexed.element_bytes);
  }
  // A repeat has at most 128 lanes, so a repeat of bytes covers only four blocks.
  const int32_t width = std::min(lanes_per_repeat(indexed.type), lanes_per_repeat(DType::UInt16));
  if (request.form == LaneRequest::Form::Count) repeat_stride = dense_repeat_stride(indexed.type, width);
  const Lanes lanes = resolve_lanes(api, request, width);
  if (lanes.repeats == 0) check_empty_call(api);
  return lanes;
}

// Checks a call that fills each block of dst from one entry of a list, as Gatherb and Brcb do.
void check_block_source(std::string_view api, const VectorOperand& dst, int64_t repeats,
                        std::string_view name, Address list, Bytes entry) {
  const Lanes lanes = Lanes::counted(repeats * lanes_per_repeat(dst.type), lanes_per_repeat(dst.type));
  check_apart(api, OperandBytes::in_lanes("dst", dst, lanes),
              OperandBytes::runs(name, list, entry * kBlocksPerRepeat * repeats));
  check_vector_call(api, repeats, false);
}

}  // namespace

void gather_mask(const LocalView& dst, const LocalView& src, const LocalView& pattern, bool counting,
                 uint32_t count, const AscendC::GatherMaskParams& params) {
  CompactLanes compact = begin_compact(dst, src, counting, count, params);
  if (pattern.element_bytes != src.element_bytes || is_floating(pattern.type) ||
      is_signed_integer(pattern.type)) {
    fail(FindingKind::InvalidArgument, "src1Pattern of GatherMask holds {}, but {} data needs uint{}_t",
         name_of(pattern.type), name_of(src.type), bits_of(src.type));
  }
  compact.pattern = ub_address(kGatherMask, "src1Pattern", pattern);
  compact.pattern_stride = blocks(params.src1RepeatStride);
  issue_compact(compact);
}

void gather_mask(const LocalView& dst, const LocalView& src, uint8_t pattern, bool counting, uint32_t count,
                 const AscendC::GatherMaskParams& params) {
  constexpr std::array<uint8_t, 7> kPatterns{0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
  CompactLanes compact = begin_compact(dst, src, counting, count, params);
  require_range(kGatherMask, "src1Pattern", pattern, 1, kPatterns.size());
  if (pattern == kPatterns.size()) require_api("GatherMask.pattern_7");
  compact.fixed_pattern = kPatterns[pattern - 1];
  issue_compact(compact);
}

uint64_t kept_count() { return read_register(kKeptCount); }

void gather(const LocalView& dst, const LocalView& src, const LocalView& offsets, uint32_t base,
            const LaneRequest& request, int64_t dst_repeat_stride) {
  constexpr std::string_view kApi = "Gather";
  const Lanes lanes =
      indexed_lanes(kApi, "Gather.masked", "srcBaseAddr", src, base, request, dst_repeat_stride);
  const GatherLanes instr{vector_operand(kApi, "dst", dst, 1, dst_repeat_stride),
                          ub_address(kApi, "src", src) + Bytes{base},
                          reach_of(src, base),
                          ub_address(kApi, "srcOffset", offsets),
                          lanes,
                          has_short_index(src.type)};
  const VectorOperand entries{instr.offsets, DType::UInt32, blocks(1), Bytes{sizeof(uint32_t)} * lanes.width};
  check_in_place(kApi, OperandBytes::in_lanes("dst", instr.dst, lanes),
                 OperandBytes::in_lanes("srcOffset", entries, lanes));
  core().port.issue(instr);
}

void scatter(const LocalView& dst, const LocalView& src, const LocalView& offsets, uint32_t base,
             const LaneRequest& request, int64_t src_repeat_stride) {
  constexpr std::string_view kApi = "Scatter";
  const Lanes lanes =
      indexed_lanes(kApi, "Scatter.masked", "dstBaseAddr", dst, base, request, src_repeat_stride);
  core().port.issue(ScatterLanes{ub_address(kApi, "dst", dst) + Bytes{base}, reach_of(dst, base),
                                 vector_operand(kApi, "src", src, 1, src_repeat_stride),
                                 ub_address(kApi, "dstOffset", offsets), lanes, has_short_index(src.type)});
}

void gather_blocks(const LocalView& dst, const LocalView& src, const LocalView& offsets, int64_t repeats,
                   const AscendC::GatherRepeatParams& strides) {
  constexpr std::string_view kApi = "Gatherb";
  require_api(kApi, {src.type});
  require_range(kApi, "repeatTime", repeats, 0, UINT8_MAX);
  const int64_t block_stride = strides.dstBlkStride == 0 ? 1 : strides.dstBlkStride;
  const GatherBlocks instr{vector_operand(kApi, "dst", dst, block_stride, strides.dstRepStride),
                           ub_address(kApi, "src", src), reach_of(src, 0),
                           ub_address(kApi, "offset", offsets), repeats};
  check_block_source(kApi, instr.dst, repeats, "offset", instr.offsets, {sizeof(uint32_t)});
  core().port.issue(instr);
}

void spread_to_blocks(const LocalView& dst, const LocalView& src, int64_t repeats,
                      const AscendC::BrcbRepeatParams& strides) {
  constexpr std::string_view kApi = "Brcb";
  require_range(kApi, "repeatTime", repeats, 0, UINT8_MAX);
  require_api(kApi, {src.type});
  demand_range(kApi, "dstBlkStride", strides.dstBlkStride, 1, UINT16_MAX);
  const SpreadToBlocks instr{vector_operand(kApi, "dst", dst, strides.dstBlkStride, strides.dstRepStride),
                             ub_address(kApi, "src", src), repeats};
  check_block_source(kApi, instr.dst, repeats, "src", instr.src, {src.element_bytes});
  core().port.issue(instr);
}

}  // namespace aicsim::api
