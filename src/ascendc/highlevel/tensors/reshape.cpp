#include "ascendc/highlevel/tensors/reshape.h"

#include <fmt/ranges.h>

#include <bit>
#include <numeric>

#include "aicsim/vector/gather.h"
#include "ascendc/highlevel/size_functions.h"

namespace aicsim::api {
namespace {

// Drops axes of length 1 and merges those that lie back to back in the source, but returns at least two.
std::vector<SourceAxis> merged_axes(const std::vector<SourceAxis>& axes) {
  std::vector<SourceAxis> fewer;
  for (const SourceAxis& axis : axes) {
    if (axis.length == 1) continue;
    if (!fewer.empty() && fewer.back().stride == axis.stride * axis.length) {
      fewer.back() = {fewer.back().length * axis.length, axis.stride};
    } else {
      fewer.push_back(axis);
    }
  }
  while (fewer.size() < 2) fewer.insert(fewer.begin(), SourceAxis{});
  return fewer;
}

}  // namespace

LocalView as_words(LocalView view, int64_t size, int64_t skip) {
  constexpr std::array kBySize{DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64};
  view.type = kBySize[std::countr_zero(static_cast<uint64_t>(size))];
  view.element_bytes = size;
  view.offset += skip;
  view.bytes -= skip;
  return view;
}

LocalView words_at(Address address, int64_t size) {
  const int64_t rest = core().product.memory.size[Space::Ub].count - address.offset;
  return as_words({address.offset, rest, static_cast<uint32_t>(address.buffer), AscendC::TPosition::VECCALC},
                  size);
}

bool packs_rows_directly(const Product& product) {
  return product.features.gather_mask_keeps_all && product.features.gather_mask_counts_each_repeat;
}

// Takes a block of scratch for each repeat's GatherMask bit pattern, or one if a repeat holds whole rows.
RowPacker::RowPacker(Workspace& workspace, TileSize padded, int64_t size) : padded_(padded) {
  if (packs_rows_directly(current_product())) return;
  repeats_ =
      kRepeatBytes % (padded.columns * size) == 0 ? 1 : divide_up(padded.elements() * size, kRepeatBytes);
  patterns_ = workspace.take(blocks(repeats_));
}

void RowPacker::pack(const HighLevelCall& call, const LocalView& dst, const LocalView& src,
                     int64_t kept) const {
  const int64_t size = src.element_bytes;
  if (repeats_ == 0) {
    const auto row_blocks = static_cast<uint16_t>(padded_.columns * size / kBlockBytes);
    return gather_mask(dst, src, kKeepEveryElement, true, kept,
                       {1, static_cast<uint16_t>(padded_.rows), row_blocks, 0});
  }
  write_patterns(call, size, kept);
  call.barrier();
  gather_mask(dst, src, words_at(patterns_, size), true, padded_.elements(), {1, 1, 8, repeats_ > 1});
}

// Writes the bit patterns that keep the first `kept` elements of each row. They recur every `period` repeats,
// when a row and a repeat start together again, so one strided fill writes all copies of a 16-bit word.
void RowPacker::write_patterns(const HighLevelCall& call, int64_t size, int64_t kept) const {
  constexpr int32_t kWordBits = 16;
  constexpr uint64_t kKeepAll = 0xFFFF;
  const int64_t columns = padded_.columns;
  const int64_t width = kRepeatBytes / size;
  const int64_t period = columns / std::gcd(columns, width);
  const auto word_at = [&](int64_t first) {
    uint64_t word = 0;
    for (int bit = 0; bit < kWordBits; ++bit) word |= uint64_t{(first + bit) % columns < kept} << bit;
    return ImmediateSource{word};
  };
  const Rows all{patterns_, DType::UInt16};
  if (kWordBits % columns == 0) return call.step(TileOp{LaneOp::Move, all, word_at(0)}.on_first(kWordBits));
  call.step(TileOp{LaneOp::Move, all, ImmediateSource{kKeepAll}}.on_first(repeats_ * kWordBits));
  call.barrier();
  for (int64_t first = 0; first < std::min(period, repeats_) * width; first += kWordBits) {
    if (word_at(first).bits == kKeepAll) continue;
    const int64_t repeat = first / width;
    const Rows copies{patterns_ + blocks(repeat), all.type, blocks(1), blocks(period)};
    const LaneMask lane = LaneMask().set(first % width / kWordBits);
    call.issue(TileOp{LaneOp::Move, copies, word_at(first)}.on(
        Lanes::masked(lane, lanes_per_repeat(all.type), divide_up(repeats_ - repeat, period))));
  }
}

TileSize matrix_of(std::string_view function, std::string_view operand, const ge::Shape& shape,
                   uint32_t type_size, size_t least_axes) {
  constexpr int64_t kLongestAxis = 1 << 24;  // No UB holds this many, and the product of two cannot overflow.
  type_of_size(function, type_size);
  const std::vector<int64_t> dims = shape.GetDims();
  require_argument(dims.size() >= least_axes && dims.size() <= 2 &&
                       std::ranges::all_of(dims, [](int64_t dim) { return dim > 0 && dim <= kLongestAxis; }),
                   "{} of {} is [{}], but it must have {} dimensions, each from 1 to {}", operand, function,
                   fmt::join(dims, ", "), least_axes == 2 ? "two" : "one or two", kLongestAxis);
  return {dims.size() == 2 ? dims.front() : 1, dims.back()};
}

void copy_strided(HighLevelCall& call, const Rows& dst, const Rows& src,
                  const std::vector<SourceAxis>& axes) {
  std::vector<SourceAxis> outer = merged_axes(axes);
  const SourceAxis across = outer.back();
  outer.pop_back();
  SourceAxis down;
  if (across.stride == 1) std::swap(down, outer.back());

  const DType type = src.type;
  int64_t most = across.length;
  Rows offsets;
  if (across.stride > 1) {
    const auto room = call.fit<GatherOffsets>({1, most}, aligned_pitch(1, DType::Int32));
    most = room.piece.columns;
    offsets = room.offsets;
    call.write_strided_offsets(offsets, most, across.stride * bytes_of(type));
  }
  int64_t tiles = 1;
  for (const SourceAxis& axis : outer) tiles *= axis.length;
  call.barrier();
  for (int64_t tile = 0; tile < tiles; ++tile) {
    int64_t first = 0;
    for (int64_t rest = tile, axis = std::ssize(outer); axis-- > 0; rest /= outer[axis].length) {
      first += rest % outer[axis].length * outer[axis].stride;
    }
    const Rows from = rows_at(from_cell(src, 0, first).address, type, down.stride);
    const Rows to =
        rows_at(from_cell(dst, 0, tile * down.length * across.length).address, type, across.length);
    if (across.stride == 0) call.issue({LaneOp::Move, to, ElementSource{from.address}}, {1, across.length});
    if (across.stride == 1) call.issue({LaneOp::Move, to, from}, {down.length, across.length});
    for (int64_t column = 0; across.stride > 1 && column < across.length; column += most) {
      const int64_t count = std::min(most, across.length - column);
      call.issue(gather_of(from_cell(to, 0, column), from_cell(from, 0, column * across.stride).address,
                           from.position(0, (count - 1) * across.stride + 1), offsets, count));
    }
  }
}

}  // namespace aicsim::api
