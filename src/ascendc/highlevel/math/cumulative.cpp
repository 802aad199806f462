// CumSum. The vector unit adds whole "lines" of consecutive floats, so a sum down the columns adds each row
// to the next. For a sum along the rows, a block of columns at a time is first transposed into lines.
#include "aicsim/highlevel/cumulative.h"

#include "ascendc/core/registers.h"
#include "ascendc/highlevel/formula/program.h"
#include "ascendc/highlevel/size_functions.h"
#include "lib/math_tiling.h"

namespace aicsim::api::library {
namespace {

constexpr int64_t kFloatBytes = bytes_of(DType::Float);
constexpr int64_t kFloatsInBlock = kBlockBytes / kFloatBytes;
constexpr int64_t kRowsPerTranspose = TransposeBlocks::kRows;

TileOp copy_or_convert(const Rows& dst, const Rows& src) {
  const LaneOp op = dst.type == src.type ? LaneOp::Move : LaneOp::Convert;
  return {.op = op, .dst = dst, .a = src, .saturates_floats = saturates_floats()};
}

// Lines of floats that are summed in place. Just before them lies the carry, the sum of all earlier lines.
struct SummedLines {
  SummedLines(Workspace& workspace, TileSize size)
      : carry(workspace.take(DType::Float, {1, size.columns})),
        lines(workspace.take(DType::Float, size)),
        length(size.columns) {}

  void begin_piece(const HighLevelCall& call, bool is_first) const {
    call.barrier();
    if (is_first)
      call.issue(TileOp{LaneOp::Move, {carry.address, DType::Float}, ImmediateSource{0}}.on_first(length));
  }

  // Adds each line to the next, one after another. Sklansky's method needs only log2(count) steps instead: it
  // adds the last line of each group of 1, 2, 4... lines to every line of the following group.
  void accumulate(const HighLevelCall& call, int64_t count, bool is_sklansky) const {
    for (int64_t span = 1; span <= count; span = is_sklansky ? span * 2 : span + 1) {
      call.barrier();
      if (!is_sklansky) add_line_before(call, span, 1);
      for (int64_t first = span; is_sklansky && first <= count; first += 2 * span)
        add_line_before(call, first, std::min(span, count + 1 - first));
    }
    call.step(copy_or_convert(carry, from_cell(carry, count, 0)), length);
  }

  // Adds the line before `first` to `count` lines from `first` on. The carry is line 0.
  void add_line_before(const HighLevelCall& call, int64_t first, int64_t count) const {
    const Rows later = from_cell(carry, first, 0);
    const Rows before = rows_at(from_cell(carry, first - 1, 0).address, DType::Float);
    call.issue({LaneOp::Add, later, later, before}, {count, length});
  }

  Rows carry;
  Rows lines;
  int64_t length;
};

// One block of each of `rows` rows as floats, and the same columns transposed into lines.
struct TransposedColumns {
  TransposedColumns(Workspace& workspace, int64_t rows, DType type)
      : size{round_up(rows, kRowsPerTranspose), kBlockBytes / bytes_of(type)},
        tile(rows_at(workspace.take(Bytes{size.elements() * kFloatBytes}), DType::Float, size.columns)),
        sums(workspace, {size.columns, size.rows}) {}

  void transpose(const HighLevelCall& call, bool to_lines) const {
    call.barrier();
    for (int64_t first = 0; first < size.columns; first += kFloatsInBlock) {
      const auto sides = std::make_shared<TransposeBlocks::Sides>();
      TransposeBlocks::Side& of_tile = to_lines ? sides->src : sides->dst;
      TransposeBlocks::Side& of_lines = to_lines ? sides->dst : sides->src;
      of_tile.repeat_stride = tile.repeat_stride * kRowsPerTranspose;
      of_lines.repeat_stride = {kRowsPerTranspose * kFloatBytes};
      for (int64_t i = 0; i < kRowsPerTranspose; ++i) {
        const int64_t paired = i / 2 + i % 2 * kFloatsInBlock;  // A column of 16 floats fills two blocks.
        const int64_t block = to_lines ? paired : i;
        of_tile.rows.at(i) = from_cell(tile, to_lines ? i : paired, first).address;
        of_lines.rows.at(i) =
            from_cell(sums.lines, first + block % kFloatsInBlock, 0).address + blocks(block / kFloatsInBlock);
      }
      call.issue(TransposeBlocks{sides, DType::Float, size.rows / kRowsPerTranspose});
    }
  }

  TileSize size;
  Rows tile;
  SummedLines sums;
};

struct CumSumOperands {
  Rows dst;
  Rows src;
  TileSize size;
  bool is_sklansky = false;
};

// The vendor's manual shows GetCumSumMaxMinTmpSize's isLastAxis and isReuseSource in both orders, so a caller
// may have swapped them. The minimum scratch must therefore be enough for either axis.
Bytes least_for_sums(DType type) { return bytes_for<TransposedColumns>(1, type); }

Bytes most_for_sums(TileSize size, DType type, bool is_last_axis) {
  if (is_last_axis) return bytes_for<TransposedColumns>(size.rows, type);
  return std::max(least_for_sums(type),
                  bytes_for<SummedLines>(TileSize{size.rows, round_up(size.columns, kBlockBytes)}));
}

void sum_along_rows(const HighLevelCall& call, const CumSumOperands& operands, const Workspace& scratch) {
  const DType type = operands.src.type;
  const TileSize most{scratch.used.count / least_for_sums(type).count * kRowsPerTranspose,
                      aligned_pitch(1, type)};
  for_each_piece(operands.size, most, [&](int64_t row, int64_t column, TileSize piece) {
    Workspace workspace{scratch.start};
    const TransposedColumns room(workspace, piece.rows, type);
    room.sums.begin_piece(call, column == 0);
    call.issue(copy_or_convert(room.tile, from_cell(operands.src, row, column)), piece);
    room.transpose(call, /*to_lines=*/true);
    room.sums.accumulate(call, piece.columns, operands.is_sklansky);
    room.transpose(call, /*to_lines=*/false);
    call.step(copy_or_convert(from_cell(operands.dst, row, column), room.tile), piece);
  });
}

// Takes as many columns at a time as leave room for the carry and one row.
void sum_down_columns(const HighLevelCall& call, const CumSumOperands& operands, const Workspace& scratch) {
  const int64_t floats = scratch.used.count / kFloatBytes;
  const int64_t widest = floats / 2 / kBlockBytes * kBlockBytes;
  for_each_piece(operands.size, {operands.size.rows, widest}, [&](int64_t, int64_t column, TileSize strip) {
    const TileSize most{floats / strip.columns - 1, strip.columns};
    Workspace workspace{scratch.start};
    const SummedLines sums(workspace, most);
    for_each_piece(strip, most, [&](int64_t row, int64_t, TileSize piece) {
      sums.begin_piece(call, row == 0);
      call.issue(copy_or_convert(sums.lines, from_cell(operands.src, row, column)), piece);
      sums.accumulate(call, piece.rows, operands.is_sklansky);
      call.step(copy_or_convert(from_cell(operands.dst, row, column), sums.lines), piece);
    });
  });
}

}  // namespace

void cumulative_sum(const LocalView& dst, const LocalView& last_row, const LocalView& src,
                    const LocalView* shared, const AscendC::CumSumInfo& shape,
                    const AscendC::CumSumConfig& config) {
  const bool is_sklansky = config.algorithm == AscendC::CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY;
  HighLevelCall call(is_sklansky ? ApiRow("CumSum.CUMSUM_ALGORITHM_SKLANSKY") : ApiRow("CumSum"), {src.type},
                     shared, Charging::ByBody);
  if (!call.runs_here()) return;
  const TileSize size{shape.outter, shape.inner};
  require_range(call.api, "outter", size.rows, 1, UINT32_MAX);
  call.require_tile(size, src);
  const Rows from = rows_at(ub_address(call.api, "src", src), src.type, size.columns);
  const Rows to = rows_at(ub_address(call.api, "dst", dst), dst.type, size.columns);
  const OperandSpan written = result_span("dst", dst, size.elements() * dst.element_bytes);
  const OperandSpan read = source_span("src", src, size.elements() * src.element_bytes);

  Workspace scratch = call.open_workspace(least_for_sums(src.type));
  scratch.take(std::min(scratch.capacity, most_for_sums(size, src.type, config.isLastAxis)));
  for (const OperandSpan& operand : {written, read}) {
    call.declare(operand);
    call.require_apart(scratch, operand.span);
  }
  if (overlap(read.span, written.span) && src.offset != dst.offset) report_partial_overlap(call.api);

  (config.isLastAxis ? sum_along_rows : sum_down_columns)(call, {to, from, size, is_sklansky}, scratch);
  if (config.outputLastRow) {
    call.barrier();
    call.declare(result_span("lastRow", last_row, to.repeat_stride.count));
    const Rows last{ub_address(call.api, "lastRow", last_row), dst.type};
    call.issue(copy_or_convert(last, from_cell(to, size.rows - 1, 0)), {1, size.columns});
  }
  call.finish();
}

}  // namespace aicsim::api::library

void AscendC::GetCumSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isLastAxis,
                                     bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
  using namespace aicsim::api;
  const int64_t elements = elements_of(__func__, srcShape);
  const int64_t columns = srcShape.GetDims().back();
  const aicsim::DType type = type_of_size(__func__, typeSize);
  size_range(library::most_for_sums({elements / columns, columns}, type, isLastAxis),
             library::least_for_sums(type))
      .report(maxValue, minValue);
}
