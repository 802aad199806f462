// The high-level Broadcast, which repeats one row, one column, or any axes of a tensor.
#include "aicsim/highlevel/pad.h"
#include "aicsim/vector/gather.h"
#include "ascendc/highlevel/tensors/reshape.h"
#include "tiling/tiling_api.h"

namespace aicsim::api {
namespace {

constexpr int64_t kHighestRank = 9;

// A column is broadcast this many rows at a time, or a multiple, so that every batch starts on a block.
constexpr int64_t rows_per_piece(int64_t size) { return size < 4 ? kBlockBytes / size : kBlocksPerRepeat; }

// Broadcasts a column to a matrix. Brcb fills a block with each element, and a copy repeats it along its row.
class ColumnBroadcaster {
 public:
  // The matrix has this `shape`, and elements of `size` bytes.
  ColumnBroadcaster(Workspace& workspace, TileSize shape, int64_t size) : shape_(shape) {
    if (size == 1 && !current_product().features.brcb_takes_bytes) {
      size = bytes_of(DType::Half);
      half_column_ = workspace.take(whole_blocks(shape.rows * size));
      half_matrix_ = workspace.take(whole_blocks(shape.elements() * size));
    }
    blocks_ = workspace.take(blocks(round_up(shape.rows, kBlocksPerRepeat)));
    pitch_ = round_up(shape.columns, kBlockBytes / size);
    if (needs_no_packing() || packs_rows_directly(current_product())) return;
    padded_ = workspace.take(Bytes{shape.rows * pitch_ * size});
    packer_.emplace(workspace, TileSize{shape.rows, pitch_}, size);
  }

  // If the product's Brcb takes no 1-byte elements, they are converted to half and back, which is exact.
  void run(const HighLevelCall& call, const LocalView& dst, const LocalView& src) const {
    call.barrier();
    if (!half_column_) return spread_words(call, dst, src);
    const auto bytes = [&](const LocalView& view) {
      return Rows{address_of(call, view), view.type, blocks(1), blocks(4)};
    };
    call.issue(TileOp{LaneOp::Convert, {*half_column_, DType::Half}, bytes(src)}.on_first(shape_.rows));
    call.barrier();
    spread_words(call, words_at(half_matrix_, 2), words_at(*half_column_, 2));
    call.step(
        TileOp{LaneOp::Convert, bytes(dst), Rows{half_matrix_, DType::Half}}.on_first(shape_.elements()));
  }

 private:
  static Address address_of(const HighLevelCall& call, const LocalView& view) {
    return ub_address(call.api, "sharedTmpBuffer", view);
  }
  [[nodiscard]] bool needs_no_packing() const { return shape_.rows == 1 || pitch_ == shape_.columns; }

  void spread_words(const HighLevelCall& call, const LocalView& dst, LocalView src) const {
    const int64_t size = src.element_bytes;
    // Brcb reads eight elements at a time and may pass the end of the source, so its buffer is not checked.
    if (size * kBlocksPerRepeat > kBlockBytes) src.buffer = 0;
    spread_to_blocks(words_at(blocks_, size), src, divide_up(shape_.rows, kBlocksPerRepeat));
    call.barrier();
    const Rows repeated{blocks_, src.type, {}, blocks(1)};
    if (needs_no_packing())
      return call.issue({LaneOp::Move, rows_at(address_of(call, dst), dst.type, pitch_), repeated}, shape_);
    if (packer_) {
      call.issue({LaneOp::Move, rows_at(padded_, src.type, pitch_), repeated}, {shape_.rows, pitch_});
      return packer_->pack(call, dst, words_at(padded_, size), shape_.columns);
    }
    const int64_t word = std::min<int64_t>(size, sizeof(uint32_t));
    gather_mask(as_words(dst, word), words_at(blocks_, word), kKeepEveryElement, true,
                shape_.columns * size / word, {0, static_cast<uint16_t>(shape_.rows), 1, 0});
  }

  TileSize shape_;
  int64_t pitch_ = 0;  // The columns, rounded up to whole blocks.
  std::optional<Address> half_column_;
  Address half_matrix_;
  Address blocks_;
  Address padded_;
  std::optional<RowPacker> packer_;
};

Bytes column_scratch(TileSize whole, int64_t rows, int64_t size) {
  return bytes_for<ColumnBroadcaster>(TileSize{std::min(rows, whole.rows), whole.columns}, size);
}

// Broadcasts the column `src` to the matrix `dst`, as many rows at a time as the scratch allows.
void broadcast_column(HighLevelCall& call, const LocalView& dst, const LocalView& src, TileSize shape) {
  const int64_t size = src.element_bytes;
  const int64_t unit = rows_per_piece(size);
  const auto needs = [&](TileSize column) { return column_scratch(shape, column.elements(), size); };
  const int64_t at_once = call.largest_piece({1, round_up(shape.rows, unit)}, unit, needs).elements();
  for_each_piece(shape, {at_once, shape.columns}, [&](int64_t row, int64_t, TileSize piece) {
    call.lay_out<ColumnBroadcaster>(piece, size)
        .run(call, as_words(dst, size, row * shape.columns * size), as_words(src, size, row * size));
  });
}

void require_repeatable(std::string_view what, int64_t bytes) {
  require_that(bytes % kBlockBytes == 0,
               "on {}, the {} that Broadcast repeats must be whole {}-byte blocks, but it has {} bytes",
               core().product.name, what, kBlockBytes, bytes);
}

}  // namespace

void broadcast(const LocalView& dst, const LocalView& src, int dims, int axis, const uint32_t* dst_shape,
               const uint32_t* src_shape, const LocalView* shared) {
  HighLevelCall call("Broadcast", {src.type}, shared, Charging::ByBody);
  if (bits_of(src.type) < 8)
    fail(FindingKind::Unsupported, "Broadcast of {} is not modelled", name_of(src.type));
  require_range(call.api, "dim", dims, 1, 2);
  require_range(call.api, "axis", axis, 0, dims - 1);
  const TileSize stated{dims == 1 ? 1 : src_shape[0], src_shape[dims - 1]};
  const TileSize to{dims == 1 ? 1 : dst_shape[0], dst_shape[dims - 1]};
  const int64_t size = src.element_bytes;
  const bool repeats_column = axis == dims - 1;
  const TileSize repeated = repeats_column ? TileSize{to.rows, 1} : TileSize{1, to.columns};
  const TileSize from = stated == to ? to : repeated;
  demand_that(stated == from, "Broadcast cannot make {} x {} of {} x {} along axis {}", to.rows, to.columns,
              stated.rows, stated.columns, axis);
  call.charge();
  if (to.rows == 0 || to.columns == 0) return;
  if (to.rows > core().product.memory.size[Space::Ub].count / size / to.columns) {
    fail(FindingKind::OutOfBounds, "dstShape of Broadcast is {} x {}, which is more than UB holds", to.rows,
         to.columns);
  }
  const Rows target = call.loose_output("dstLocal", as_words(dst, size), to);
  const Rows source = call.input("srcLocal", as_words(src, size), from);
  if (from == to) {
    call.issue(
        TileOp{LaneOp::Move, {target.address, target.type}, Rows{source.address, source.type}}.on_first(
            to.elements()));
  } else if (repeats_column) {
    if (to.rows > 1 && !core().product.features.broadcast_any_row_count)
      require_repeatable("column", to.rows * size);
    broadcast_column(call, dst, src, to);
  } else {
    require_repeatable("row", to.columns * size);
    // In place, the first row is already there, and a copy onto it would write what later repeats read.
    const int64_t kept = target.address.offset == source.address.offset ? 1 : 0;
    call.issue({LaneOp::Move, from_cell(target, kept, 0), rows_at(source.address, source.type)},
               {to.rows - kept, to.columns});
  }
  call.finish();
}

void check_constant_rank(int64_t constant, int64_t rank) {
  check_constraint(constant == rank, "make them equal, or leave constRank at -1",
                   "constRank of Broadcast is {}, but the tiling's rank is {}", constant, rank);
}

AscendC::BroadcastTiling broadcast_tiling(int64_t rank, bool pads_rows) {
  constexpr std::string_view kApi = "GetBroadcastTilingInfo";
  require_api(kApi);
  require_range(kApi, "rank", rank, 1, kHighestRank);
  require_that(!pads_rows, "srcInnerPad of {} must be false", kApi);
  return {static_cast<uint32_t>(rank)};
}

void broadcast_axes(const LocalView& dst, const LocalView& src, int64_t rank, const uint32_t* dst_shape,
                    const uint32_t* src_shape) {
  HighLevelCall call("Broadcast.any_rank", {src.type});
  if (!call.runs_here()) return;
  require_range(call.api, "the tiling's rank", rank, 1, kHighestRank);
  std::vector<SourceAxis> axes(rank);
  int64_t read = 1;
  int64_t written = 1;
  for (int64_t axis = rank; axis-- > 0;) {
    require_that(src_shape[axis] == 1 || src_shape[axis] == dst_shape[axis],
                 "Broadcast cannot make {} of {} along axis {}", dst_shape[axis], src_shape[axis], axis);
    axes[axis] = {dst_shape[axis], src_shape[axis] == 1 ? 0 : read};
    read *= src_shape[axis];
    written *= dst_shape[axis];
    require_range(call.api, "the size of dstShape", written, 1, INT32_MAX);
  }
  const Rows source = call.input("src", as_words(src, src.element_bytes), {1, read});
  copy_strided(call, call.output("dst", as_words(dst, dst.element_bytes), {1, written}), source, axes);
  call.finish();
}

}  // namespace aicsim::api

void AscendC::GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/,
                                        const TensorShape& srcShape, const TensorShape& dstShape,
                                        uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,
                                        uint32_t& minValue) {
  using namespace aicsim::api;
  const TileSize src = matrix_of(__func__, "srcShape", srcShape, typeSize, 1);
  const TileSize dst = matrix_of(__func__, "dstShape", dstShape, typeSize, 1);
  const auto needed = [&](int64_t rows) {
    return src.columns == dst.columns
               ? 0
               : std::min<int64_t>(column_scratch(dst, rows, typeSize).count, UINT32_MAX);
  };
  maxValue = needed(dst.rows);
  minValue = needed(rows_per_piece(typeSize));
}
