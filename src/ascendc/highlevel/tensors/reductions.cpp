// The high-level reductions. Sum, Mean and ReduceXorSum add up each repeat of a row, and then those sums, as
// a tree. A reduction by pattern, such as ReduceMax<AR>, folds one half of the matrix onto the other until
// one row is left, or one repeat of each row.
#include "aicsim/highlevel/reductions.h"

#include <array>
#include <utility>

#include "ascendc/core/registers.h"
#include "ascendc/highlevel/call.h"
#include "ascendc/highlevel/size_functions.h"

namespace aicsim::api::tensor_ops {
namespace {

using AscendC::ReducePattern;

// After a barrier, reduces each repeat of a row of `src` to one element of the same row of `dst`.
void reduce_each_repeat(const HighLevelCall& call, ReduceOp op, const Rows& dst, const Rows& src,
                        TileSize size) {
  call.barrier();
  call.reduce_repeats(op, dst, src, size, op == ReduceOp::Sum && saturates_floats());
}

Rows as_column(const Rows& row) { return rows_at(row.address, row.type, 1); }

// Holds the partial sums at each level of the tree: 79 and then 2 for a row of 5000 floats.
struct SumTree {
  SumTree(Workspace& workspace, TileSize piece, DType type) {
    while ((piece.columns = divide_up(piece.columns, lanes_per_repeat(type))) > 1) {
      levels.push_back(workspace.take(type, piece));
    }
  }

  void sum_rows(const HighLevelCall& call, const Rows& sums, Rows src, TileSize size) const {
    for (const Rows& level : levels) {
      reduce_each_repeat(call, ReduceOp::Sum, level, std::exchange(src, level), size);
      size.columns = divide_up(size.columns, lanes_per_repeat(src.type));
    }
    reduce_each_repeat(call, ReduceOp::Sum, as_column(sums), src, size);
  }

  std::vector<Rows> levels;
};

// The temporaries of a Mean that takes half but sums in float, one row at a time.
struct WideMeanTemporaries {
  static constexpr int64_t kBand = 16;  // The means of this many rows fill a block of half.

  WideMeanTemporaries(Workspace& workspace, int64_t columns)
      : row(workspace.take(DType::Float, {1, columns})),
        sums(workspace.take(DType::Float, {1, kBand})),
        tree(workspace, {1, columns}, DType::Float) {}

  Rows row;
  Rows sums;
  SumTree tree;
};

struct XorSumTemporaries {
  XorSumTemporaries(Workspace& workspace, TileSize piece)
      : differing(workspace.take(DType::Int16, piece)),
        floats(workspace.take(DType::Float, piece)),
        part(workspace.take(DType::Float, {1, 1})),
        total(workspace.take(DType::Float, {1, 1})),
        tree(workspace, piece, DType::Float) {}

  Rows differing;
  Rows floats;
  Rows part;
  Rows total;
  SumTree tree;
};

void divide_by_count(const HighLevelCall& call, const Rows& sums, int64_t count, int64_t terms) {
  call.step({LaneOp::Mul, sums, sums, immediate(sums.type, 1 / static_cast<double>(terms))}, count);
}

// Checks and declares the operands of Sum or Mean. It returns the row of results, and the source's rows.
std::pair<Rows, Rows> row_operands(HighLevelCall& call, const LocalView& dst, const LocalView& src,
                                   TileSize size, int64_t pitch) {
  call.require_whole_blocks("inner", pitch, src.type);
  require_range(call.api, "n", size.columns, 1, pitch);
  check_constraint(pitch == aligned_pitch(size.columns, src.type),
                   "pad each row to the next block and no further",
                   "inner of {} is {}, but must be n rounded up to whole blocks, which is {}", call.api,
                   pitch, aligned_pitch(size.columns, src.type));
  const Rows rows = call.input("srcTensor", src, {size.rows, pitch});
  return {call.output("dstTensor", dst, {1, size.rows}), rows};
}

void sum_in_pieces(HighLevelCall& call, const Rows& sums, const Rows& src, TileSize size) {
  const auto tree = call.fit<SumTree>(size, size.columns, src.type);
  for_each_piece(size, tree.piece, [&](int64_t row, int64_t, TileSize piece) {
    tree.sum_rows(call, from_cell(sums, 0, row), from_cell(src, row, 0), piece);
  });
}

// A reduction by pattern: its name in the tables of configs/apis, the operation that folds two halves, and
// the instruction, if there is one, that reduces a repeat.
struct Fold {
  ApiRow row;
  LaneOp op;
  std::optional<ReduceOp> within_repeat;
};

// These are in the order of the enum Reduction. Any and All take only zeros and ones, so Max and Min serve.
constexpr std::array<Fold, 7> kFolds{{{"ReduceSum.pattern", LaneOp::Add, ReduceOp::Sum},
                                      {"ReduceMean", LaneOp::Add, ReduceOp::Sum},
                                      {"ReduceProd", LaneOp::Mul, std::nullopt},
                                      {"ReduceMax.pattern", LaneOp::Max, ReduceOp::Max},
                                      {"ReduceMin.pattern", LaneOp::Min, ReduceOp::Min},
                                      {"ReduceAny", LaneOp::Max, ReduceOp::Max},
                                      {"ReduceAll", LaneOp::Min, ReduceOp::Min}}};

// Reduces each row (the pattern AR) or each column (RA). It folds in place if the kernel lets it overwrite
// the source (isReuseSource), and otherwise in a copy of the source's first half.
struct AxisReducer {
  AxisReducer(Workspace& workspace, DType element_type, const AxisReduction& reduction)
      : fold(kFolds.at(static_cast<size_t>(reduction.kind))),
        type(element_type),
        keeps_rows(reduction.pattern == ReducePattern::AR),
        size{reduction.shape[0], reduction.shape[1]} {
    if (!reduction.may_spoil_source && needs_folding(size)) first_half = workspace.take(type, folded(size));
    if (keeps_rows && !fold.within_repeat) column = workspace.take(type, {1, size.rows});
  }

  [[nodiscard]] bool needs_folding(TileSize now) const {
    if (!keeps_rows) return now.rows > 2;
    return now.columns > (fold.within_repeat ? lanes_per_repeat(type) : aligned_pitch(1, type));
  }
  [[nodiscard]] TileSize folded(TileSize now) const {
    if (!keeps_rows) return {divide_up(now.rows, 2), now.columns};
    return {now.rows, aligned_pitch(divide_up(now.columns, 2), type)};
  }

  void reduce(const HighLevelCall& call, const Rows& dst, Rows src) const {
    TileSize now = size;
    for (; needs_folding(now); now = folded(now)) {
      const TileSize kept = folded(now);
      const Rows rest = keeps_rows ? from_cell(src, 0, kept.columns) : from_cell(src, kept.rows, 0);
      if (first_half && src.address != first_half->address) {
        call.step({LaneOp::Move, *first_half, std::exchange(src, *first_half)}, kept);
      }
      call.step({fold.op, src, src, rest}, keeps_rows ? TileSize{now.rows, now.columns - kept.columns}
                                                      : TileSize{now.rows - kept.rows, now.columns});
    }
    if (keeps_rows) return reduce_short_rows(call, dst, src, now);
    call.step(
        now.rows == 1 ? TileOp{LaneOp::Move, dst, src} : TileOp{fold.op, dst, src, from_cell(src, 1, 0)},
        now.columns);
  }

  // No instruction multiplies the lanes of a repeat, so ReduceProd multiplies the columns one by one. It
  // copies each column out by taking the maximum of that one lane in every row.
  void reduce_short_rows(const HighLevelCall& call, const Rows& dst, const Rows& src, TileSize now) const {
    if (fold.within_repeat) return reduce_each_repeat(call, *fold.within_repeat, as_column(dst), src, now);
    reduce_each_repeat(call, ReduceOp::Max, as_column(dst), src, {now.rows, 1});
    for (int64_t index = 1; index < now.columns; ++index) {
      reduce_each_repeat(call, ReduceOp::Max, as_column(column), from_cell(src, 0, index), {now.rows, 1});
      call.step({fold.op, dst, dst, column}, now.rows);
    }
  }

  Fold fold;
  DType type;
  bool keeps_rows;
  TileSize size;
  std::optional<Rows> first_half;
  Rows column;
};

}  // namespace

SizeRange axis_sizes(const char* function, const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                     bool may_spoil_source, bool multiplies) {
  require_argument(pattern == ReducePattern::AR || pattern == ReducePattern::RA,
                   "the pattern of {} must be AR or RA", function);
  const std::vector<int64_t> axes = checked_axes(function, shape, 2, 2);
  const std::array sides{static_cast<uint32_t>(axes[0]), static_cast<uint32_t>(axes[1])};
  const AxisReduction reduction{multiplies ? Reduction::Prod : Reduction::Sum, pattern, sides.data(), true,
                                may_spoil_source};
  return one_size(
      bytes_for<AxisReducer>(type_of_size(function, element_bits_of(function, type) / 8), reduction));
}

void sum(const LocalView& dst, const LocalView& src, const LocalView* shared,
         const AscendC::SumParams& params) {
  HighLevelCall call("Sum", {src.type}, shared);
  if (!call.runs_here()) return;
  const TileSize size{params.outter, params.n};
  const auto [sums, rows] = row_operands(call, dst, src, size, params.inner);
  sum_in_pieces(call, sums, rows, size);
  call.finish();
}

void mean(const LocalView& dst, const LocalView& src, const LocalView* shared,
          const AscendC::MeanParams& params, DType accumulator) {
  HighLevelCall call("Mean", {src.type, accumulator}, shared);
  if (!call.runs_here()) return;
  const TileSize size{params.outter, params.n};
  const auto [means, rows] = row_operands(call, dst, src, size, params.inner);
  if (accumulator == src.type) {
    sum_in_pieces(call, means, rows, size);
    divide_by_count(call, means, size.rows, size.columns);
    return call.finish();
  }
  const auto room = call.lay_out<WideMeanTemporaries>(size.columns);
  for (int64_t top = 0; top < size.rows; top += WideMeanTemporaries::kBand) {
    const int64_t band = std::min(WideMeanTemporaries::kBand, size.rows - top);
    for (int64_t row = 0; row < band; ++row) {
      call.step({LaneOp::Convert, room.row, from_cell(rows, top + row, 0)}, size.columns);
      room.tree.sum_rows(call, from_cell(room.sums, 0, row), room.row, {1, size.columns});
    }
    divide_by_count(call, room.sums, band, size.columns);
    call.step({LaneOp::Convert, from_cell(means, 0, top), room.sums}, band);
  }
  call.finish();
}

void xor_sum(const LocalView& dst, const LocalView& src0, const LocalView& src1, const LocalView* shared,
             int64_t count) {
  HighLevelCall call("ReduceXorSum", {dst.type}, shared);
  if (!call.runs_here()) return;
  const Rows left = call.input("src0Tensor", src0, {1, count});
  const Rows right = call.input("src1Tensor", src1, {1, count});
  const Rows result = call.output("dstTensor", dst, {1, 1});
  const auto room = call.fit<XorSumTemporaries>({1, count}, kNarrowestPiece);
  // a XOR b is computed as (a OR b) - (a AND b).
  const Rows common = rows_at(room.floats.address, DType::Int16);
  call.step({LaneOp::Move, room.total, ImmediateSource{0}}, 1);
  for_each_piece({1, count}, room.piece, [&](int64_t, int64_t first, TileSize piece) {
    call.step({LaneOp::Or, room.differing, from_cell(left, 0, first), from_cell(right, 0, first)}, piece);
    call.step({LaneOp::And, common, from_cell(left, 0, first), from_cell(right, 0, first)}, piece);
    call.step({LaneOp::Sub, room.differing, room.differing, common}, piece);
    call.step({LaneOp::Convert, room.floats, room.differing}, piece);
    room.tree.sum_rows(call, room.part, room.floats, piece);
    call.step({LaneOp::Add, room.total, room.total, room.part}, 1);
  });
  call.step({LaneOp::Convert, result, room.total}, 1);
  call.finish();
}

void reduce_axis(const LocalView& dst, const LocalView& src, const LocalView* shared,
                 const AxisReduction& reduction) {
  HighLevelCall call(kFolds.at(static_cast<size_t>(reduction.kind)).row, {src.type}, shared);
  if (!call.runs_here()) return;
  const TileSize size{reduction.shape[0], reduction.shape[1]};
  require_range(call.api, "srcShape[0]", size.rows, 1, INT32_MAX);
  require_range(call.api, "srcShape[1]", size.columns, 1, INT32_MAX);
  if (!reduction.pads_rows && !core().product.features.reduces_unpadded_rows) {
    call.require_whole_blocks("without srcInnerPad, srcShape[1]", size.columns, src.type);
  }
  const bool has_unpadded_form = core().product.features.reduces_unpadded_rows &&
                                 (reduction.kind == Reduction::Sum || reduction.kind == Reduction::Max ||
                                  reduction.kind == Reduction::Min);
  check_constraint(reduction.pads_rows || has_unpadded_form, "pad each row to whole blocks, and pass true",
                   "srcInnerPad of {} is false, but {} takes only true", call.api, core().product.name);
  const int64_t pitch = reduction.pads_rows ? aligned_pitch(size.columns, src.type) : size.columns;
  const int64_t results = reduction.pattern == ReducePattern::AR ? size.rows : size.columns;
  const Rows rows = call.input("srcTensor", src, {size.rows, pitch});
  const Rows result = call.output("dstTensor", dst, {1, results});
  if (reduction.kind == Reduction::Any || reduction.kind == Reduction::All)
    expect_values({call.api, "srcTensor", {0, 1, 0, 1}, "use ReduceMax or ReduceMin for other values"}, src,
                  size, pitch);
  call.lay_out<AxisReducer>(src.type, reduction).reduce(call, result, rows);
  if (reduction.kind == Reduction::Mean) divide_by_count(call, result, results, size.elements() / results);
  call.finish();
  if (reduction.may_spoil_source) spoil_source(src, size.rows * pitch * src.element_bytes);
}

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

using namespace aicsim::api;
using namespace aicsim::api::tensor_ops;

void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, uint32_t& maxSize, uint32_t& minSize) {
  one_size(bytes_for<SumTree>(TileSize{1, n}, type_of_size(__func__, typeSize))).report(maxSize, minSize);
}

void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool, uint32_t& maxSize,
                          uint32_t& minSize) {
  const aicsim::Bytes tree = bytes_for<SumTree>(TileSize{1, n}, type_of_size(__func__, srcTypeSize));
  one_size(accTypeSize > srcTypeSize ? bytes_for<WideMeanTemporaries>(n) : tree).report(maxSize, minSize);
}

// A row of half needs 3 times its size as scratch: 2 for its copy in float, and under 1 for partial sums.
void GetMeanTmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer) {
  maxLiveNodeCount = type_of_size(__func__, typeSize) == aicsim::DType::Half ? 3 : 1;
  extraBuffer = bytes_for<WideMeanTemporaries>(1).count;
}

void GetReduceXorSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t, bool, uint32_t& maxValue,
                                  uint32_t& minValue) {
  const auto needed = [](int64_t count) { return bytes_for<XorSumTemporaries>(TileSize{1, count}); };
  size_range(needed(elements_of(__func__, srcShape)), needed(kNarrowestPiece)).report(maxValue, minValue);
}

}  // namespace AscendC
