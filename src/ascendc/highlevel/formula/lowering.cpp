#include "ascendc/highlevel/formula/lowering.h"

#include "ascendc/core/registers.h"

namespace aicsim::api::library {
namespace {

using Kind = Extent::Kind;

Rows rows_of(const PlacedValue& placed) {
  const Node& value = *placed.value;
  return {placed.address, value.type, blocks(value.extent.kind == Kind::PerRow ? 0 : 1), row_bytes(value)};
}

// The slices that a lane-wise operation is cut into, one for each instruction. If all its operands have the
// same layout, the slicing is flat: one instruction treats each operand as a single long row.
struct Slicing {
  std::vector<TileSlice> slices;
  bool is_flat = false;

  [[nodiscard]] VectorOperand operand(TileSlice slice, const PlacedValue& placed) const {
    const Node& value = *placed.value;
    if (is_flat) return rows_at(placed.address, value.type, slice.lanes.width);
    if (value.extent.kind == Kind::Strips) slice.column *= value.extent.rows;
    return slice.of(rows_of(placed));
  }
};

Slicing slicing_of(const Node& result, int64_t rows, int64_t elements) {
  const Kind kind = result.extent.kind;
  const int64_t columns = kind == Kind::PerRow ? kBlockBytes / bytes_of(result.type) : result.extent.pitch;
  int32_t width = lanes_per_repeat(result.type);
  bool is_flat = true;
  bool has_strips = kind == Kind::Strips;
  for (const Term& operand : result.operands) {
    if (operand->is<Constant>()) continue;
    width = std::min(width, lanes_per_repeat(operand->type));
    is_flat &= operand->extent.kind == kind && operand->extent.pitch == result.extent.pitch &&
               (kind != Kind::PerRow || operand->type == result.type);
    has_strips |= operand->extent.kind == Kind::Strips;
  }
  if (has_strips) return {column_slices({rows, columns}, width, kStripColumns)};
  // Rows that are summed into one row must be the repeats of one instruction, since those run in order.
  if (!is_flat && kind == Kind::PerColumn) return {column_slices({rows, columns}, width, width)};
  if (!is_flat) return {fewest_slices({rows, columns}, width)};
  const int64_t count = kind == Kind::PerColumn ? columns : columns * rows;
  const TileSlice whole{Lanes::counted(kind == Kind::Matrix ? std::min(count, elements) : count, width)};
  return {{whole}, /*is_flat=*/true};
}

ImmediateSource constant_as(DType type, const Node& constant) {
  const uint64_t bits = std::get<Constant>(constant.action).bits;
  return {constant.type == type ? bits : convert_bits(type, constant.type, bits)};
}

Lanewise arithmetic_instr(const Node& result, VectorOperand dst, const VectorOrScalar& a,
                          const std::optional<VectorOrScalar>& b, const Lanes& lanes) {
  const Arithmetic& arithmetic = std::get<Arithmetic>(result.action);
  dst.block_stride = blocks(1);
  Lanewise instr = TileOp{arithmetic.op, dst, a, b, arithmetic.rounding, saturates_floats()}.on(lanes);
  instr.fused = result.accumulates();
  instr.src[1].address = instr.src[1].address + Bytes{arithmetic.second_from * bytes_of(dst.type)};
  // The And instruction takes only integers, so floats are passed as their bits.
  if (instr.op == LaneOp::And && dst.type == DType::Float)
    instr.dst.type = instr.src[0].type = instr.src[1].type = DType::UInt32;
  return instr;
}

void issue_block_sums(const HighLevelCall& call, const PlacedValue& result, const Rows& source,
                      int64_t rows) {
  const int32_t width = lanes_per_repeat(source.type);
  const int64_t repeats_in_row = result.value->extent.pitch / kBlocksPerRepeat;
  for (const TileSlice& slice : column_slices({rows, repeats_in_row * width}, width, width)) {
    call.issue(
        ReduceLanes{.group = ReduceGroup::Block,
                    .dst_type = source.type,
                    .dst = from_cell(rows_of(result), 0, slice.column / width * kBlocksPerRepeat).address,
                    .dst_stride = repeats_in_row,
                    .src = slice.of(source),
                    .lanes = slice.lanes});
  }
}

void issue_repeated_blocks(const HighLevelCall& call, const PlacedValue& result, const Rows& source,
                           int64_t rows) {
  const int64_t parts = source.repeat_stride.count / kBlockBytes;
  const int64_t columns = result.value->extent.pitch / parts;
  for (int64_t part = 0; part < parts; ++part) {
    const Rows block{source.address + blocks(part), source.type, blocks(0), source.repeat_stride};
    call.issue({LaneOp::Move, from_cell(rows_of(result), 0, part * columns), block}, {rows, columns});
  }
}

}  // namespace

Bytes row_bytes(const Node& value) {
  if (value.extent.kind == Kind::Strips) return {kStripColumns * bytes_of(value.type)};
  if (value.extent.kind == Kind::Matrix) return {value.extent.pitch * bytes_of(value.type)};
  return blocks(value.extent.kind == Kind::PerRow ? 1 : 0);
}

void issue_operation(const HighLevelCall& call, const PlacedValue& result,
                     std::span<const PlacedValue> operands, int64_t rows, int64_t elements) {
  const Node& value = *result.value;
  const Node& first = *operands[0].value;
  if (const auto* op = std::get_if<ReduceOp>(&value.action))
    return call.reduce_repeats(*op, rows_of(result), rows_of(operands[0]), {rows, first.extent.columns});
  if (value.is<BlockSums>()) return issue_block_sums(call, result, rows_of(operands[0]), rows);
  if (value.is<RepeatBlocks>()) return issue_repeated_blocks(call, result, rows_of(operands[0]), rows);
  if (value.is<Spread>()) {
    const int64_t repeats = divide_up(rows * first.extent.pitch, kBlocksPerRepeat);
    return call.issue(SpreadToBlocks{{result.address, value.type}, operands[0].address, repeats});
  }
  const Slicing slicing = slicing_of(value, rows, elements);
  const DType constant_type = value.is<Arithmetic>() ? value.type : first.type;
  for (const TileSlice& slice : slicing.slices) {
    const auto source = [&](const PlacedValue& placed) -> VectorOrScalar {
      if (placed.value->is<Constant>()) return constant_as(constant_type, *placed.value);
      return slicing.operand(slice, placed);
    };
    const VectorOperand dst = slicing.operand(slice, result);
    const VectorOrScalar a = source(operands[0]);
    const auto b = operands.size() > 1 ? std::optional(source(operands[1])) : std::nullopt;
    if (const auto* comparison = std::get_if<Comparison>(&value.action)) {
      call.issue(CompareLanes{*comparison, first.type, result.address, a, b.value(), slice.lanes});
    } else if (value.is<Choice>()) {
      call.issue(SelectLanes{dst, a, b.value(), operands[2].address, SelectorUse::Consumed, slice.lanes});
    } else {
      call.issue(arithmetic_instr(value, dst, a, b, slice.lanes));
    }
  }
}

}  // namespace aicsim::api::library
