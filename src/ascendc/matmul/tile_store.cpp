#include "ascendc/matmul/tile_store.h"

#include <algorithm>
#include <utility>

#include "ascendc/copy/copy_route.h"
#include "ascendc/core/checks.h"
#include "ascendc/core/registers.h"
#include "ascendc/cube/cube.h"
#include "ascendc/memory/local_memory.h"
#include "ascendc/sync/events.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

using AscendC::CO2Layout;

struct Conversion {
  DType from;
  DType to;
  std::optional<QuantMode_t> plain;
  // The mode for one scale. The next value of the enum is the mode for a scale in each column.
  std::optional<QuantMode_t> scaled;
};

constexpr std::array kConversions{
    Conversion{DType::Float, DType::Float, NoQuant, QF322F32_PRE},
    Conversion{DType::Float, DType::Half, F322F16, QF322F16_PRE},
    Conversion{DType::Float, DType::BFloat16, F322BF16, QF322BF16_PRE},
    Conversion{DType::Float, DType::Int8, {}, QF322B8_PRE},
    Conversion{DType::Float, DType::Float8E4M3, {}, QF322FP8_PRE},
    Conversion{DType::Float, DType::HiFloat8, {}, QF322HIF8_PRE},
    Conversion{DType::Int32, DType::Int32, NoQuant, {}},
    Conversion{DType::Int32, DType::Half, {}, DEQF16},
    Conversion{DType::Int32, DType::BFloat16, {}, QS322BF16_PRE},
    Conversion{DType::Int32, DType::Int8, {}, REQ8},
    Conversion{DType::Half, DType::Half, NoQuant, {}},
};

CO2Layout layout_of(CubeFormat format) {
  if (format == CubeFormat::NZ) return CO2Layout::NZ;
  return format == CubeFormat::COLUMN_MAJOR ? CO2Layout::COLUMN_MAJOR : CO2Layout::ROW_MAJOR;
}

// Without enAtomic, a store uses the atomic mode that the kernel has set for the core.
Atomic atomic_of(const Gemm& gemm, const Target& target) {
  return target.atomic == AtomicOp::None ? registers().dma.atomic : atomic_for(gemm, target.atomic);
}

void store_by_callback(const Gemm& gemm, const L0cTile& result, const Region& region,
                       const LocalView& scales) {
  const auto blocks_in = [&](int64_t rows) {
    return static_cast<uint16_t>(bytes_in(rows * kFractalRows, result.l0c.type).count / kBlockBytes);
  };
  const int64_t stride = gemm.spec->c.format == CubeFormat::NZ
                             ? (region.stride - region.length).count / kBlockBytes
                             : region.stride.count / bytes_of(gemm.spec->c.type);
  const AscendC::DataCopyOutParams params{
      .cBurstNum = static_cast<uint16_t>(divide_up(result.tile.columns, kFractalRows)),
      .burstLen = blocks_in(result.tile.rows),
      .srcStride = blocks_in(result.l0c_rows - result.tile.rows),
      .dstStride = static_cast<uint32_t>(stride),
      .oriNSize = static_cast<uint16_t>(result.tile.columns),
      .quantScalar = gemm.scale.value_or(0),
      .cbufWorkspaceAddr = static_cast<uint64_t>(scales.offset)};
  gemm.spec->callbacks.store(std::get<GlobalView>(region.start).pointer,
                             AscendC::LocalTensor<int8_t>(result.l0c), &params, gemm.callback_info,
                             gemm.callback_data);
}

LocalView scratch_of(const Gemm& gemm, Bytes least) {
  const LocalView scratch = gemm.scratch ? *gemm.scratch : free_ub();
  if (scratch.bytes >= least.count) return scratch;
  fail_with_fix(FindingKind::Capacity,
                fmt::format("Matmul needs {} bytes of UB to work in, but has {}", least.count, scratch.bytes),
                "pass a larger tensor to SetLocalWorkspace");
}

// Copies a tile's part of the bias or the scales to the start of the UB that Matmul may work in.
LocalView fetch_row(const Gemm& gemm, const Input& row, DType type, const Tile& tile) {
  const int64_t first = tile.matrix * (row.is_whole ? gemm.tiling.N : gemm.tiling.singleCoreN) + tile.column;
  const Bytes length = bytes_in(tile.columns, type);
  const Bytes padded = bytes_in(round_up(tile.columns, 2 * kFractalRows), type);
  LocalView copy = part_of(scratch_of(gemm, padded), {}, type);
  copy.bytes = padded.count;
  order_pipes(Pipe::Vector, Pipe::Mte2);
  issue_copy({.dst = address_of(copy),
              .src = address_of(row.tensor) + bytes_in(first, type),
              .burst = length,
              .padding = {.right = padded - length}});
  order_pipes(Pipe::Mte2, Pipe::Vector);
  return copy;
}

// Converts a tile from L0C into UB, where it lies as NZ. A "column" here is a column of fractals.
class VectorStore {
 public:
  VectorStore(const Gemm& gemm, const L0cTile& result)
      : gemm_(gemm),
        result_(result),
        width_(nz_width(gemm)),
        rows_(round_up(result.tile.rows, kFractalRows)) {
    if (gemm.scales) scales_ = fetch_row(gemm, *gemm.scales, DType::UInt64, result.tile);
    barrier(Pipe::Vector);
  }

  [[nodiscard]] int64_t columns() const { return divide_up(result_.tile.columns, width_); }
  [[nodiscard]] Bytes column_size() const { return bytes_in(rows_ * width_, gemm_.spec->c.type); }
  [[nodiscard]] Bytes scratch_taken() const { return {scales_.bytes}; }

  void convert(const LocalView& dst, Bytes stride, int64_t first, int64_t count) const {
    if (width_ == kFractalRows) return copy(dst, stride, first, count, 0);
    // A fractal of bytes is 32 wide, so two columns of L0C each fill half of it.
    for (int64_t half = 0; half < 2 * count; ++half) {
      copy(part_of(dst, stride * (half / 2), dst.type), stride, 2 * first + half, 1, half % 2);
    }
  }

 private:
  void copy(const LocalView& dst, Bytes stride, int64_t first, int64_t count, uint8_t half) const {
    using AscendC::DeqScale;
    AscendC::DataCopyEnhancedParams enhanced;
    enhanced.blockMode = AscendC::BlockMode::BLOCK_MODE_MATRIX;
    enhanced.sidStoreMode = half;
    const bool to_bytes = width_ > kFractalRows;
    if (gemm_.scales) enhanced.deqScale = to_bytes ? DeqScale::VDEQ8 : DeqScale::VDEQ16;
    if (gemm_.scale) enhanced.deqScale = to_bytes ? DeqScale::DEQ8 : DeqScale::DEQ16;
    enhanced.deqValue = gemm_.scale.value_or(0);
    enhanced.deqTensorAddr = scales_.offset + bytes_in(first * kFractalRows, DType::UInt64).count;
    const LocalView& l0c = result_.l0c;
    copy_enhanced(
        dst, part_of(l0c, bytes_in(first * kFractalRows * result_.l0c_rows, l0c.type), l0c.type),
        AscendC::DataCopyParams(count, rows_ / kFractalRows, (result_.l0c_rows - rows_) / kFractalRows,
                                (stride - column_size()).count / kBlockBytes),
        enhanced);
  }

  const Gemm& gemm_;
  const L0cTile& result_;
  int64_t width_;
  int64_t rows_;
  LocalView scales_;
};

// Writes one column of fractals of a tile from UB to GM.
void write_column(const Gemm& gemm, const Region& region, const Tile& tile, int64_t column, Transfer copy) {
  copy.dst = address_of(region.start);
  if (gemm.spec->c.format == CubeFormat::NZ) {
    copy.dst = copy.dst + region.stride * column;
    copy.burst = region.length;
  } else {
    copy.src_stride = bytes_in(nz_width(gemm), gemm.spec->c.type);
    copy.dst = copy.dst + copy.src_stride * column;
    copy.burst = std::min(copy.src_stride,
                          Bytes{round_up(region.length.count, kBlockBytes)} - copy.src_stride * column);
    copy.bursts = tile.rows;
    copy.dst_stride = region.stride;
  }
  issue_copy(copy);
}

}  // namespace

Pipe store_pipe() { return core().product.cores.has_fixpipe ? Pipe::Fixpipe : Pipe::Vector; }

QuantMode_t quant_mode(const Gemm& gemm) {
  const DType from = gemm.sum_type();
  const DType to = gemm.spec->c.type;
  const bool is_scaled = gemm.scale || gemm.scales;
  for (const Conversion& each : kConversions) {
    const std::optional<QuantMode_t> mode = is_scaled ? each.scaled : each.plain;
    if (each.from == from && each.to == to && mode)
      return static_cast<QuantMode_t>(*mode + (gemm.scales ? 1 : 0));
  }
  fail_with_fix(FindingKind::InvalidArgument,
                fmt::format("Matmul cannot turn its sums of {} into {} {} a quantisation parameter",
                            name_of(from), name_of(to), is_scaled ? "with" : "without"),
                fmt::format("{} SetQuantScalar or SetQuantVector", is_scaled ? "do not call" : "first call"));
}

void store_by_fixpipe(const Gemm& gemm, const L0cTile& result, Target& target, const LocalView& scales) {
  const Region region = target.place(gemm, result.tile);
  if (gemm.spec->callbacks.store != nullptr) return store_by_callback(gemm, result, region, scales);
  const Tile piece = target.piece_of(result.tile);
  if (piece.rows == 0) return;
  const int64_t skipped_columns = piece.column - result.tile.column;
  const int64_t skipped = skipped_columns * result.l0c_rows + (piece.row - result.tile.row) * kFractalRows;
  const LocalView sums = part_of(result.l0c, bytes_in(skipped, result.l0c.type), result.l0c.type);
  const LocalView its_scales = part_of(scales, bytes_in(skipped_columns, DType::UInt64), DType::UInt64);
  FixpipeRequest request;
  request.layout = layout_of(gemm.spec->c.format);
  request.mSize = piece.rows;
  request.nSize = round_up(piece.columns, request.layout == CO2Layout::NZ ? nz_width(gemm) : 1);
  request.srcStride = result.l0c_rows;
  request.dstStride = region.stride.count / bytes_of(gemm.spec->c.type);
  request.reluEn = gemm.config().enableRelu;
  request.quantPre = quant_mode(gemm);
  request.deqScalar = gemm.scale.value_or(0);
  request.unitFlag = result.has_unit_flags ? 3 : 0;
  request.isChannelSplit = gemm.config().isEnableChannelSplit;
  request.sub_block = target.sub_block;
  const Atomic kernels_mode = std::exchange(registers().dma.atomic, atomic_of(gemm, target));
  std::visit([&](const auto& dst) { fixpipe(dst, sums, &its_scales, request); }, region.start);
  registers().dma.atomic = kernels_mode;
}

void store_by_vector(const Gemm& gemm, const L0cTile& result, Target& target) {
  const Region region = target.place(gemm, result.tile);
  const VectorStore store(gemm, result);
  if (const auto* ub = std::get_if<LocalView>(&region.start)) {
    return store.convert(*ub, region.stride, 0, store.columns());
  }
  const LocalView scratch = part_of(scratch_of(gemm, store.scratch_taken() + store.column_size()),
                                    store.scratch_taken(), gemm.spec->c.type);
  const int64_t room = scratch.bytes / store.column_size().count;
  for (int64_t first = 0; first < store.columns(); first += room) {
    const int64_t count = std::min(room, store.columns() - first);
    store.convert(scratch, store.column_size(), first, count);
    order_pipes(Pipe::Vector, Pipe::Mte3);
    for (int64_t i = 0; i < count; ++i) {
      write_column(gemm, region, result.tile, first + i,
                   {.src = address_of(scratch) + store.column_size() * i, .atomic = atomic_of(gemm, target)});
    }
    order_pipes(Pipe::Mte3, Pipe::Vector);
  }
}

void seed_by_vector(const Gemm& gemm, const L0cTile& result) {
  const LocalView bias = fetch_row(gemm, gemm.bias.value(), result.l0c.type, result.tile);
  order_pipes(Pipe::Cube, Pipe::Vector);
  barrier(Pipe::Vector);
  const int64_t down = result.l0c_rows / kFractalRows;
  for (int64_t row = 0; row < down; ++row) {
    broadcast_to_l0c(part_of(result.l0c, bytes_in(row * kFractalRows * kFractalRows, bias.type), bias.type),
                     bias, static_cast<int32_t>(divide_up(result.tile.columns, kFractalRows)), 1, 0,
                     down - 1);
  }
  order_pipes(Pipe::Vector, Pipe::Cube);
}

}  // namespace aicsim::api::mm
