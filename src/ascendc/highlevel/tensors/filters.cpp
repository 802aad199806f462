// The high-level Select and DropOut. The Select instruction takes one bit for each element, so a mask of
// whole elements is first converted to half and compared with zero.
#include "aicsim/highlevel/filters.h"

#include "ascendc/core/registers.h"
#include "ascendc/highlevel/call.h"
#include "ascendc/highlevel/size_functions.h"

namespace aicsim::api::tensor_ops {
namespace {

struct MaskTemporaries {
  MaskTemporaries(Workspace& workspace, TileSize piece)
      : halves(workspace.take(DType::Half, {1, piece.elements()}).address),
        bits(workspace.take(DType::UInt8, {1, round_up(piece.elements(), lanes_per_repeat(DType::Half)) / 8})
                 .address) {}

  Address halves;
  Address bits;
};

// Selects `count` elements of each operand, starting at `row` and `column`.
void select_run(const HighLevelCall& call, const Rows& dst, const VectorOrScalar& if_set,
                const VectorOrScalar& if_clear, Address bits, int64_t row, int64_t column, int64_t count) {
  const auto run_of = [&](const Rows& rows) {
    return VectorOperand{from_cell(rows, row, column).address, rows.type};
  };
  const auto source = [&](const VectorOrScalar& each) -> VectorOrScalar {
    const auto* rows = std::get_if<Rows>(&each);
    return rows == nullptr ? each : run_of(*rows);
  };
  call.issue(SelectLanes{run_of(dst), source(if_set), source(if_clear), bits, SelectorUse::Consumed,
                         Lanes::counted(count, lanes_per_repeat(dst.type))});
}

void select_by_elements(HighLevelCall& call, const Rows& dst, const VectorOrScalar& if_zero,
                        const VectorOrScalar& otherwise, const Rows& mask, TileSize size) {
  if (mask.repeat_stride == mask.position(0, size.columns)) size = {1, size.elements()};
  const auto room = call.fit<MaskTemporaries>(size, kNarrowestPiece);
  for_each_piece(size, room.piece, [&](int64_t row, int64_t column, TileSize piece) {
    call.step(
        {LaneOp::Convert, rows_at(room.halves, DType::Half, piece.columns), from_cell(mask, row, column)},
        piece);
    call.step(CompareLanes{Comparison::Equal, DType::Half, room.bits, VectorOperand{room.halves, DType::Half},
                           ImmediateSource{0},
                           Lanes::counted(piece.elements(), lanes_per_repeat(DType::Half))});
    call.barrier();
    select_run(call, dst, if_zero, otherwise, room.bits, row, column, piece.elements());
  });
}

}  // namespace

SizeRange selection_sizes(const char* function, const ge::Shape& shape) {
  return size_range(bytes_for<MaskTemporaries>(TileSize{1, elements_of(function, shape)}),
                    bytes_for<MaskTemporaries>(TileSize{1, kNarrowestPiece}));
}

void select_by_mask(const LocalView& dst, const LaneSource& if_zero, const LaneSource& otherwise,
                    const LocalView& mask, const LocalView& shared,
                    const AscendC::SelectWithBytesMaskShapeInfo& info) {
  HighLevelCall call("Select.by_elements", {dst.type}, &shared);
  require_api("Select.mask_elements", {mask.type});
  if (!call.runs_here()) return;
  call.require_whole_blocks("srcLastAxis", info.srcLastAxis, dst.type);
  call.require_whole_blocks("maskLastAxis", info.maskLastAxis, mask.type);
  require_range(call.api, "srcLastAxis", info.srcLastAxis, 1, UINT32_MAX);
  demand_range(call.api, "srcLastAxis", info.srcLastAxis, 1, info.maskLastAxis);
  check_constraint(info.maskLastAxis % 16 == 0, "pad the rows of the mask",
                   "maskLastAxis of Select is {}, which is not a multiple of 16", info.maskLastAxis);
  const TileSize size{info.firstAxis, info.srcLastAxis};
  const auto source = [&](std::string_view name, const LaneSource& each) -> VectorOrScalar {
    if (each.kind == LaneSource::Kind::Scalar) return ImmediateSource{each.bits};
    return call.input(name, each.view, size);
  };
  const VectorOrScalar src0 = source("src0", if_zero);
  const VectorOrScalar src1 = source("src1", otherwise);
  Rows elements = call.input("mask", mask, {size.rows, info.maskLastAxis});
  if (elements.type == DType::Bool) elements.type = DType::UInt8;
  select_by_elements(call, call.output("dst", dst, size, InPlace::Allowed), src0, src1, elements, size);
  call.finish();
}

void reuse_mask(const LocalView& mask, const AscendC::SelectWithBytesMaskShapeInfo& info) {
  if (info.maskLastAxis != info.srcLastAxis)
    reuse_elements(mask, int64_t{info.firstAxis} * info.maskLastAxis);
}

void drop_out(const LocalView& dst, const LocalView& src, const LocalView& mask, const LocalView* shared,
              float kept_share, const AscendC::DropOutShapeInfo& info, uint32_t mode) {
  // dropOutMode says whether the mask has a byte or a bit for each element, and whether its rows are padded.
  enum Mode : uint8_t { Inferred, PaddedBytes, DenseBytes, DenseBits, PaddedBits };
  HighLevelCall call("DropOut", {dst.type}, shared);
  if (!call.runs_here()) return;
  require_range(call.api, "dropOutMode", mode, Inferred, PaddedBits);
  demand_that(kept_share > 0 && kept_share <= 1,
              "keepProb of DropOut is {}, but must be above 0 and at most 1", kept_share);
  check_constraint(kept_share < 1, "copy the source when nothing is dropped",
                   "keepProb of DropOut is 1, but must be below that");
  const TileSize size{info.firstAxis, info.srcLastAxis};
  const int64_t mask_columns = info.maskLastAxis;
  check_constraint(mask_columns > 0, "set it to the bytes in a row of the mask",
                   "maskLastAxis of DropOut is 0");
  if (mode == Inferred && mask_columns >= size.columns)
    mode = mask_columns == size.columns ? DenseBytes : PaddedBytes;
  if (mode == Inferred) mode = mask_columns * 8 == size.columns ? DenseBits : PaddedBits;
  const int64_t per_byte = mode == DenseBits || mode == PaddedBits ? 8 : 1;
  const bool is_padded = mode == PaddedBytes || mode == PaddedBits;

  const Rows values = call.input("srcLocal", src, size);
  if (is_padded) {
    require_range(call.api, "srcLastAxis", size.columns, 1, mask_columns * per_byte);
    call.require_whole_blocks("srcLastAxis", size.columns, src.type);
    check_constraint(size.columns % (2 * per_byte) == 0, "pad the rows of the source to a multiple of 16",
                     "DropOut uses {} bytes in each row of a padded mask, but takes only an even number",
                     size.columns / per_byte);
  }
  const TileSize runs = is_padded ? size : TileSize{1, size.elements()};
  const Rows kept = call.input("maskLocal", mask,
                               {runs.rows, is_padded ? mask_columns : divide_up(runs.columns, per_byte)});
  const Rows result = call.output("dstLocal", dst, size, InPlace::Allowed);
  if (per_byte == 1) {
    select_by_elements(call, result, ImmediateSource{0}, values, kept, runs);
  } else {
    call.barrier();
    for (int64_t row = 0; row < runs.rows; ++row) {
      select_run(call, result, values, ImmediateSource{0}, from_cell(kept, row, 0).address, row, 0,
                 runs.columns);
    }
  }
  call.step({LaneOp::Mul, result, result, immediate(dst.type, 1 / kept_share), Rounding::NearestEven,
             saturates_floats()},
            size);
  call.finish();
  if (is_padded && mask_columns * per_byte > size.columns) spoil_source(mask, size.rows * mask_columns);
}

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

using aicsim::api::tensor_ops::selection_sizes;

void GetDropOutMaxMinTmpSize(const TensorShape& srcShape, uint32_t, bool, uint32_t& maxValue,
                             uint32_t& minValue) {
  selection_sizes(__func__, srcShape).report(maxValue, minValue);
}
uint32_t GetDropOutMaxTmpSize(const TensorShape& srcShape, uint32_t, bool) {
  return selection_sizes(__func__, srcShape).most;
}
uint32_t GetDropOutMinTmpSize(const TensorShape& srcShape, uint32_t, bool) {
  return selection_sizes(__func__, srcShape).least;
}

}  // namespace AscendC
