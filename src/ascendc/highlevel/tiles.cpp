#include "ascendc/highlevel/tiles.h"

#include <algorithm>

#include "numeric/element.h"

namespace aicsim::api {
namespace {

// A repeat covers 256 bytes of the instruction's widest operand.
int32_t repeat_width_of(const Lanewise& instr) {
  return std::min({lanes_per_repeat(instr.dst.type), lanes_per_repeat(instr.src[0].type),
                   lanes_per_repeat(instr.src[1].type)});
}

}  // namespace

void for_each_piece(TileSize whole, TileSize piece,
                    const std::function<void(int64_t, int64_t, TileSize)>& visit) {
  if (whole.elements() == 0) return;
  for (int64_t row = 0; row < whole.rows; row += piece.rows) {
    for (int64_t column = 0; column < whole.columns; column += piece.columns) {
      visit(row, column,
            {std::min(piece.rows, whole.rows - row), std::min(piece.columns, whole.columns - column)});
    }
  }
}

VectorOperand TileSlice::of(const Rows& rows) const {
  VectorOperand operand = from_cell(rows, row, column);
  if (is_along_row) operand.repeat_stride = rows.position(0, lanes.width);
  return operand;
}

std::vector<TileSlice> column_slices(TileSize size, int32_t width, int64_t columns) {
  std::vector<TileSlice> slices;
  for (int64_t first = 0; first < size.columns; first += columns) {
    const LaneMask mask = first_lanes(std::min(size.columns - first, columns));
    slices.push_back({Lanes::masked(mask, width, size.rows), 0, first, false});
  }
  return slices;
}

std::vector<TileSlice> fewest_slices(TileSize size, int32_t width) {
  if (size.rows >= divide_up(size.columns, width)) return column_slices(size, width, width);
  std::vector<TileSlice> slices;
  slices.reserve(size.rows);
  for (int64_t row = 0; row < size.rows; ++row)
    slices.push_back({Lanes::counted(size.columns, width), row, 0, true});
  return slices;
}

Lanewise TileOp::on(const Lanes& lanes) const {
  Lanewise instr{.lanes = lanes,
                 .dst = dst,
                 .src = {dst, dst},
                 .op = op,
                 .rounding = rounding,
                 .saturates_floats = saturates_floats};
  for (size_t side = 0; side < (b ? 2 : 1); ++side) {
    const VectorOrScalar& source = side == 0 ? a : *b;
    if (const auto* rows = std::get_if<Rows>(&source)) {
      instr.kinds.at(side) = SourceKind::Vector;
      std::fill(instr.src.begin() + side, instr.src.end(), *rows);
    } else if (const auto* element = std::get_if<ElementSource>(&source)) {
      instr.kinds.at(side) = SourceKind::Element;
      instr.src.at(side).address = element->address;
    } else {
      instr.kinds.at(side) = SourceKind::Immediate;
      instr.scalar = std::get<ImmediateSource>(source).bits;
    }
  }
  return instr;
}

Lanewise TileOp::on_first(int64_t count) const { return on(Lanes::counted(count, repeat_width_of(on({})))); }

std::vector<Lanewise> TileOp::on_tile(TileSize size) const {
  const Lanewise whole = on({});
  const auto has_no_gaps = [&](const Rows& rows) {
    return rows.block_stride == blocks(1) && rows.repeat_stride == rows.position(0, size.columns);
  };
  if (has_no_gaps(whole.dst) && std::ranges::all_of(whole.src, has_no_gaps)) size = {1, size.elements()};
  std::vector<Lanewise> instrs;
  for (const TileSlice& slice : fewest_slices(size, repeat_width_of(whole))) {
    Lanewise& instr = instrs.emplace_back(whole);
    instr.lanes = slice.lanes;
    instr.dst = slice.of(whole.dst);
    for (size_t side = 0; side < instr.src.size(); ++side) {
      if (whole.kinds.at(side) != SourceKind::Element) instr.src.at(side) = slice.of(whole.src.at(side));
    }
  }
  return instrs;
}

ImmediateSource immediate(DType type, double value) { return {from_double(type, value)}; }

GatherLanes gather_of(const Rows& dst, Address src, Bytes extent, const Rows& offsets, int64_t count) {
  // A Gather moves at most 128 elements in a repeat, even of bytes.
  const int32_t width = std::min(lanes_per_repeat(dst.type), lanes_per_repeat(DType::UInt16));
  return {rows_at(dst.address, dst.type, width), src, extent, offsets.address, Lanes::counted(count, width)};
}

CompactLanes compaction_of(Address dst, const Rows& src, TileSize size, uint8_t pattern) {
  return {.dst = dst,
          .src = src,
          .repeats = size.rows,
          .length = size.columns,
          .last_length = size.columns,
          .fixed_pattern = pattern};
}

}  // namespace aicsim::api
