// Pad and UnPad. The vendor's manual gives their results but not their instructions, so those are our own.
#include "aicsim/highlevel/pad.h"

#include <bit>

#include "aicsim/vector/gather.h"
#include "ascendc/highlevel/size_functions.h"
#include "ascendc/highlevel/tensors/reshape.h"
#include "numeric/element.h"
#include "tiling/tiling_api.h"

namespace aicsim::api {
namespace {

void require_pad_tiling(std::string_view api, TileSize size, const LocalView& src) {
  const int64_t most = core().product.memory.size[Space::Ub].count / src.element_bytes;
  require_that(size.rows > 0 && size.columns > 0 && size.rows <= most / size.columns,
               "tiling of {} describes {} x {} elements, which is no tile in UB; fill it with {}TilingFunc",
               api, size.rows, size.columns, api);
}

// Holds a Gather offset for each element of some padded rows. Rows that are already whole blocks need none.
struct PadOffsets {
  PadOffsets(Workspace& workspace, TileSize dense, int64_t size)
      : pitch(round_up(dense.columns, kBlockBytes / size)) {
    if (pitch != dense.columns) start = workspace.take(Bytes{sizeof(int32_t)} * dense.rows * pitch);
  }

  // Points each element of `rows` padded rows at its place in the dense source, and each padding column at
  // the nearest element of its row. Each Add doubles the number of rows that have offsets.
  void write(const HighLevelCall& call, int64_t rows, int64_t left_pad, int64_t columns, int64_t size) const {
    const VectorOperand first{start, DType::Int32};
    const auto adjust = [&](LaneOp op, uint64_t scalar) {
      call.step(TileOp{op, first, first, ImmediateSource{scalar}}.on_first(pitch));
    };
    call.step(
        TileOp{LaneOp::Index, first, ImmediateSource{from_integer(DType::Int32, -left_pad)}}.on_first(pitch));
    if (left_pad > 0) adjust(LaneOp::Max, 0);
    adjust(LaneOp::Min, columns - 1);
    adjust(LaneOp::Mul, size);
    for (int64_t done = 1; done < rows; done *= 2) {
      const ImmediateSource skipped{static_cast<uint64_t>(done * columns * size)};
      call.step(TileOp{LaneOp::Add, from_cell(first, 0, pitch * done), first, skipped}.on_first(
          std::min(done, rows - done) * pitch));
    }
  }

  int64_t pitch;
  Address start;
};

// Moves dense rows apart so that each starts on a block, as many at a time as the scratch has offsets for.
void spread_rows(HighLevelCall& call, const LocalView& dst, LocalView src, int64_t left_pad,
                 const PadTiling& tiling) {
  const int64_t size = src.element_bytes;
  const int64_t rows = tiling.srcHeight;
  const int64_t columns = tiling.srcWidth;
  const Bytes per_row = bytes_for<PadOffsets>(TileSize{1, columns}, size);
  const int64_t room =
      std::min(call.open_workspace(per_row).capacity.count, 2 * size * tiling.tmpBuffer2Offset);
  const int64_t at_once = std::clamp<int64_t>(room / per_row.count, 1, rows);
  const auto offsets = call.lay_out<PadOffsets>(TileSize{at_once, columns}, size);
  offsets.write(call, at_once, left_pad, columns, size);
  call.barrier();
  src.bytes = rows * columns * size;
  for (int64_t row = 0; row < rows; row += at_once) {
    gather(as_words(dst, size, row * offsets.pitch * size), as_words(src, size),
           words_at(offsets.start, sizeof(uint32_t)), row * columns * size,
           LaneRequest::counted(std::min(at_once, rows - row) * offsets.pitch));
  }
}

void require_stack_buffer(std::string_view function, uint32_t offered, Bytes least) {
  require_argument(offered >= least.count,
                   "stackBufferSize of {} is {}, but this shape needs at least {} bytes", function, offered,
                   least.count);
}

}  // namespace

void pad(const LocalView& dst, const LocalView& src, const AscendC::PadParams& params,
         const LocalView* shared, const PadTiling& tiling) {
  HighLevelCall call("Pad", {src.type}, shared, Charging::ByBody);
  const int64_t rows = tiling.srcHeight;
  require_pad_tiling(call.api, {rows, tiling.srcWidth}, src);
  require_range(call.api, "the tiling's original width", tiling.srcOriWidth, 1, tiling.srcWidth);
  const int64_t pitch = aligned_pitch(tiling.srcWidth, src.type);
  const int64_t data_end = int64_t{params.leftPad} + tiling.srcOriWidth;
  demand_that(data_end + params.rightPad <= pitch,
              "Pad is asked for {} + {} + {} columns, but an aligned row has only {}", params.leftPad,
              tiling.srcOriWidth, params.rightPad, pitch);
  require_range(call.api, "leftPad", params.leftPad, 0, pitch - tiling.srcOriWidth);
  const Rows padded = rows_at(ub_address(call.api, "dstTensor", dst), dst.type, pitch);
  call.declare(result_span("dstTensor", dst, padded.repeat_stride.count * rows));
  const Rows dense = call.input("srcTensor", src, {rows, tiling.srcWidth});
  const int64_t source_bytes = dense.repeat_stride.count * rows;
  check_constraint(source_bytes % kBlockBytes == 0, "add rows",
                   "the source of Pad has {} bytes, which is no multiple of {}", source_bytes, kBlockBytes);
  check_constraint(tiling.srcOriWidth < pitch, "skip the call",
                   "Pad does not take rows that are aligned and hold only data");
  if (pitch != tiling.srcWidth) {
    spread_rows(call, dst, src, params.leftPad, tiling);
  } else if (params.leftPad != 0) {
    fail(FindingKind::InvalidArgument, "Pad cannot pad on the left of rows that are already aligned");
  } else if (dense.address != padded.address) {
    call.issue(TileOp{LaneOp::Move, {padded.address, dst.type}, Rows{dense.address, src.type}}.on_first(
        rows * pitch));
  }
  call.barrier();
  const uint64_t value = from_integer(dst.type, params.padValue);
  call.fill_columns(padded, rows, 0, params.leftPad, value);
  call.fill_columns(padded, rows, data_end, pitch, value);
  call.finish();
}

void unpad(const LocalView& dst, const LocalView& src, const AscendC::UnPadParams& params,
           const LocalView* shared, const UnPadTiling& tiling) {
  HighLevelCall call("UnPad", {src.type}, shared, Charging::ByBody);
  const TileSize padded{tiling.srcHeight, tiling.srcWidth};
  const int64_t size = src.element_bytes;
  require_pad_tiling(call.api, padded, src);
  call.require_tile(padded, src);
  require_range(call.api, "rightPad", params.rightPad, 1, kBlockBytes / size - 1);
  const int64_t kept = padded.columns - params.rightPad;
  call.loose_output("dstTensor", dst, {padded.rows, kept});
  call.input("srcTensor", src, padded);
  check_constraint(params.leftPad * size < kBlockBytes, "pass 0, as it has no effect",
                   "leftPad of UnPad is {}, but must be less than a block", params.leftPad);
  call.lay_out<RowPacker>(padded, size).pack(call, dst, src, kept);
  call.finish();
}

}  // namespace aicsim::api

namespace AscendC {

using namespace aicsim::api;

void GetPadMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                         uint32_t& minValue) {
  const TileSize src = matrix_of(__func__, "srcShape", srcShape, typeSize);
  size_range(bytes_for<PadOffsets>(src, typeSize), bytes_for<PadOffsets>(TileSize{1, src.columns}, typeSize))
      .report(maxValue, minValue);
}

void PadTilingFunc(const TensorShape& srcShape, const TensorShape& oriSrcShape, uint32_t stackBufferSize,
                   uint32_t typeSize, tiling::PadTiling& tiling) {
  const TileSize src = matrix_of(__func__, "srcShape", srcShape, typeSize);
  const TileSize data = matrix_of(__func__, "oriSrcShape", oriSrcShape, typeSize);
  require_argument(data.columns <= src.columns, "oriSrcShape of {} has {} columns, but srcShape only {}",
                   __func__, data.columns, src.columns);
  require_stack_buffer(__func__, stackBufferSize, bytes_for<PadOffsets>(TileSize{1, src.columns}, typeSize));
  tiling = {.srcHeight = static_cast<uint32_t>(src.rows),
            .srcWidth = static_cast<uint32_t>(src.columns),
            .srcOriWidth = static_cast<uint32_t>(data.columns),
            .tmpBuffer2Offset = stackBufferSize / typeSize / 2};
}

void PadTilingFunc(const TensorShape& srcShape, const TensorShape& oriSrcShape, uint32_t stackBufferSize,
                   uint32_t typeSize, optiling::PadTiling& tiling) {
  tiling::PadTiling plain;
  PadTilingFunc(srcShape, oriSrcShape, stackBufferSize, typeSize, plain);
  tiling = std::bit_cast<optiling::PadTiling>(plain);
}

void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/,
                           const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                           uint32_t& minValue) {
  const aicsim::Bytes needed =
      bytes_for<RowPacker>(matrix_of(__func__, "srcShape", srcShape, typeSize), typeSize);
  maxValue = minValue = std::min<int64_t>(needed.count, UINT32_MAX);
}

void UnPadTilingFunc(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                     tiling::UnPadTiling& tiling) {
  const TileSize src = matrix_of(__func__, "srcShape", srcShape, typeSize);
  require_stack_buffer(__func__, stackBufferSize, bytes_for<RowPacker>(src, typeSize));
  tiling = {static_cast<uint32_t>(src.rows), static_cast<uint32_t>(src.columns)};
}

void UnPadTilingFunc(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                     optiling::UnPadTiling& tiling) {
  tiling::UnPadTiling plain;
  UnPadTilingFunc(srcShape, stackBufferSize, typeSize, plain);
  tiling = std::bit_cast<optiling::UnPadTiling>(plain);
}

}  // namespace AscendC
