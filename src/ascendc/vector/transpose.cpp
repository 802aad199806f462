// The bodies of Transpose and TransDataTo5HD. All their forms are made of one instruction, which transposes
// 16 blocks of UB into 16 others.
#include "aicsim/vector/transpose.h"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "ascendc/core/checks.h"
#include "ascendc/memory/local_memory.h"
#include "ascendc/sync/events.h"
#include "ascendc/vector/operand_overlap.h"

namespace aicsim::api {
namespace {

using AscendC::TransposeType;

constexpr std::string_view kTransposeCall = "Transpose";
constexpr std::string_view kTransData = "TransDataTo5HD";
constexpr int kTransposedRows = TransposeBlocks::kRows;

// One side of a transpose: the address of each of its blocks, and how far they all move with each repeat.
struct BlockList {
  std::function<Address(int64_t)> at;
  Bytes repeat_stride;
  bool upper_half = false;
};

TransposeBlocks plan_transpose(DType type, const BlockList& dst, const BlockList& src, int64_t repeats) {
  const auto side_of = [](const BlockList& list) {
    TransposeBlocks::Side side{.repeat_stride = list.repeat_stride, .upper_half = list.upper_half};
    for (int row = 0; row < kTransposedRows; ++row) side.rows.at(row) = list.at(row);
    return side;
  };
  return {std::make_shared<TransposeBlocks::Sides>(TransposeBlocks::Sides{side_of(dst), side_of(src)}), type,
          repeats};
}

// Checks two lists of blocks against the rule of the vendor's manual for working in place: within a repeat
// the lists must coincide or lie apart, and no repeat may read what an earlier one wrote.
InPlaceFault fault_of_lists(const TransposeBlocks& instr) {
  const auto rows_in = [&](const TransposeBlocks::Side& side, int64_t repeat) {
    std::array<int64_t, kTransposedRows> rows{};
    for (int row = 0; row < kTransposedRows; ++row) rows.at(row) = instr.row_of(side, repeat, row).offset;
    std::ranges::sort(rows);
    return rows;
  };
  const auto& [dst, src] = *instr.sides;
  const int64_t last = instr.repeats - 1;
  InPlaceFault fault = InPlaceFault::None;
  if (rows_in(dst, 0).front() > rows_in(src, last).back() ||
      rows_in(src, 0).front() > rows_in(dst, last).back())
    return fault;
  std::unordered_set<int64_t> written;
  for (int64_t repeat = 0; repeat <= last; ++repeat) {
    const auto from = rows_in(src, repeat);
    const auto to = rows_in(dst, repeat);
    if (std::ranges::any_of(from, [&](int64_t row) { return written.contains(row); }))
      return InPlaceFault::FeedsLaterRepeat;
    if (from != to && std::ranges::find_first_of(from, to) != from.end())
      fault = InPlaceFault::PartialOverlap;
    written.insert(to.begin(), to.end());
  }
  return fault;
}

void issue_checked(std::string_view api, const TransposeBlocks& instr) {
  warn_of_overlap(api, fault_of_lists(instr), "dst", "src");
  core().port.issue(instr);
}

void transpose_square(const LocalView& dst, const LocalView& src) {
  const auto rows_from = [](Address start) {
    return BlockList{[=](int64_t row) { return start + blocks(row); }};
  };
  issue_checked(kTransposeCall, plan_transpose(dst.type, rows_from(ub_address(kTransposeCall, "dst", dst)),
                                               rows_from(ub_address(kTransposeCall, "src", src)), 1));
}

// Transposes squares whose rows are one block each. A repeat takes one square of 32 x 32 bytes or of 16 x 16
// halves, or two squares of 8 x 8 words. A square of bytes needs four instructions.
void transpose_squares(DType type, const BlockList& dst, const BlockList& src, int64_t repeats) {
  const int halves = bytes_of(type) == 1 ? 2 : 1;
  for (int down = 0; down < halves; ++down) {
    for (int across = 0; across < halves; ++across) {
      const auto to = [&](int64_t row) {
        return dst.at(bytes_of(type) == 4 ? row % 2 * 8 + row / 2 : across * kTransposedRows + row);
      };
      const auto from = [&](int64_t row) { return src.at(down * kTransposedRows + row); };
      core().port.issue(plan_transpose(type, {to, dst.repeat_stride, down == 1},
                                       {from, src.repeat_stride, across == 1}, repeats));
      barrier(Pipe::Vector);
    }
  }
}

// Converts between NCHW and NHWC in two passes through scratch. A piece is one block from each channel's
// plane in NCHW, which holds the same elements as `channels` consecutive blocks in NHWC. The first pass
// transposes 16 or 32 pieces at once, so that each position within a piece becomes one line of the scratch.
// The second pass reads those lines in the other layout's order, and transposes them back.
void transpose_images(const LocalView& dst, const LocalView& src, const LocalView& shared,
                      const AscendC::TransposeParamsExt& params) {
  constexpr int64_t kLongestAxis = 4095;
  require_api("Transpose.NCHW", {dst.type});
  const bool to_pixels = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
  const int64_t channels = params.cSize;
  const int64_t area = int64_t{params.hSize} * params.wSize;
  const Bytes size{dst.element_bytes};
  const Bytes plane = size * area;
  require_range(kTransposeCall, "cSize", channels, 0, kLongestAxis);
  require_range(kTransposeCall, "hSize * wSize", area, 0, kLongestAxis);
  if (plane.count % kBlockBytes != 0) {
    fail(FindingKind::Misaligned, "hSize * wSize of Transpose makes {} bytes, which is not a multiple of 32",
         plane.count);
  }
  const Bytes total = plane * channels * params.nSize;
  if (total == Bytes{}) return;
  const Address to = ub_address(kTransposeCall, "dst", dst);
  const Address from = ub_address(kTransposeCall, "src", src);
  demand_that(std::abs(to.offset - from.offset) >= total.count,
              "dst of Transpose overlaps src, which only the 16 by 16 form allows");

  const int64_t width = kBlockBytes / size.count;
  const int64_t at_once = std::max<int64_t>(width, kTransposedRows);
  const Bytes line = size * at_once;
  const LocalView room = core().product.features.transpose_ignores_buffer
                             ? scratch_at_top(kTransposeCall, blocks(at_once * channels))
                             : take_scratch(kTransposeCall, &shared,
                                            blocks(at_once * (to_pixels ? channels + 2 : 2 * channels + 1)));
  const Address scratch = ub_address(kTransposeCall, "sharedTmpBuffer", room);
  const auto worked_in = OperandBytes::runs("sharedTmpBuffer", scratch, blocks(at_once * channels));
  check_apart(kTransposeCall, worked_in, OperandBytes::runs("src", from, total));
  check_apart(kTransposeCall, worked_in, OperandBytes::runs("dst", to, total));
  const auto lines = [&](int64_t apart, int64_t step) {
    return BlockList{
        [=](int64_t row) { return scratch + line * (row % width * apart) + blocks(row / width); },
        line * step};
  };

  const int64_t pieces = plane.count / kBlockBytes;
  for (int64_t image = 0; image < params.nSize; ++image) {
    for (int64_t first = 0; first < pieces; first += at_once) {
      // If fewer than `at_once` pieces are left, the last piece is repeated.
      const auto pieces_in = [&](Address images, Bytes apart, Bytes step) {
        const Address start = images + plane * channels * image;
        return BlockList{[=](int64_t row) { return start + apart * std::min(first + row, pieces - 1); },
                         step};
      };
      if (to_pixels) {
        transpose_squares(dst.type, lines(channels, 1), pieces_in(from, blocks(1), plane), channels);
        transpose_squares(dst.type, pieces_in(to, blocks(channels), blocks(1)), lines(1, width), channels);
      } else {
        transpose_squares(dst.type, lines(1, width), pieces_in(from, blocks(channels), blocks(1)), channels);
        transpose_squares(dst.type, pieces_in(to, blocks(1), plane), lines(channels, 1), channels);
      }
    }
  }
}

void trans_data(DType type, const std::function<Address(int64_t)>& dst,
                const std::function<Address(int64_t)>& src, const AscendC::TransDataTo5HDParams& params) {
  require_api(kTransData, {type});
  // With repeatTimes = 1, the hardware adds the repeat strides once before it starts.
  const int64_t steps = params.repeatTimes == 1 ? 1 : 0;
  const Bytes dst_stride = blocks(params.dstRepStride);
  const Bytes src_stride = blocks(params.srcRepStride);
  issue_checked(
      kTransData,
      plan_transpose(
          type, {[&](int64_t row) { return dst(row) + dst_stride * steps; }, dst_stride, params.dstHighHalf},
          {[&](int64_t row) { return src(row) + src_stride * steps; }, src_stride, params.srcHighHalf},
          params.repeatTimes));
}

// Converts an entry of an address list to its place in UB. Its low 32 bits are the offset there.
Address listed_block(std::string_view list, int64_t row, uint64_t pointer) {
  const auto offset = static_cast<uint32_t>(pointer);
  if (offset % kBlockBytes != 0) {
    fail(FindingKind::Misaligned, "{}[{}] of TransDataTo5HD is UB+{:#x}, which is not a multiple of 32 bytes",
         list, row, offset);
  }
  return {.space = Space::Ub, .offset = offset};
}

}  // namespace

void transpose(const LocalView& dst, const LocalView& src) {
  require_api(kTransposeCall, {dst.type});
  transpose_square(dst, src);
}

void transpose(const LocalView& dst, const LocalView& src, const LocalView& scratch,
               const AscendC::TransposeParamsExt& params) {
  switch (params.transposeType) {
    case TransposeType::TRANSPOSE_TYPE_NONE: return;
    case TransposeType::TRANSPOSE_NCHW2NHWC:
    case TransposeType::TRANSPOSE_NHWC2NCHW: return transpose_images(dst, src, scratch, params);
    case TransposeType::TRANSPOSE_ND2ND_B16:
      require_api("Transpose.ND2ND_B16", {dst.type});
      require_range(kTransposeCall, "hSize", params.hSize, kTransposedRows, kTransposedRows);
      require_range(kTransposeCall, "wSize", params.wSize, kTransposedRows, kTransposedRows);
      return transpose_square(dst, src);
    default:
      fail(FindingKind::InvalidArgument, "this form of Transpose does not take transposeType {}",
           static_cast<int>(params.transposeType));
  }
}

void transpose_blocks(DType type, const LocalView* dst, const LocalView* src,
                      const AscendC::TransDataTo5HDParams& params) {
  trans_data(
      type, [&](int64_t row) { return ub_address(kTransData, "dstList", dst[row]); },
      [&](int64_t row) { return ub_address(kTransData, "srcList", src[row]); }, params);
}

void transpose_blocks(DType type, const uint64_t* dst, const uint64_t* src,
                      const AscendC::TransDataTo5HDParams& params) {
  trans_data(
      type, [&](int64_t row) { return listed_block("dstList", row, dst[row]); },
      [&](int64_t row) { return listed_block("srcList", row, src[row]); }, params);
}

void transpose_listed_blocks(DType type, const LocalView& dst, const LocalView& src,
                             const AscendC::TransDataTo5HDParams& params) {
  const auto entries_of = [](std::string_view name, const LocalView& list) {
    std::array<uint64_t, kTransposedRows> entries{};
    core().port.load(ub_address(kTransData, name, list), std::as_writable_bytes(std::span(entries)),
                     ScalarOrdering::Always);
    return entries;
  };
  const auto to = entries_of("dst", dst);
  const auto from = entries_of("src", src);
  transpose_blocks(type, to.data(), from.data(), params);
}

}  // namespace aicsim::api
