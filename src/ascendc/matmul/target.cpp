#include "ascendc/matmul/target.h"

#include "ascendc/core/checks.h"
#include "ascendc/core/registers.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

// The place of a tile in its destination, in elements: `runs` runs of `length`, which start at `offset` and
// lie `stride` apart.
struct Footprint {
  int64_t offset = 0;
  int64_t length = 0;
  int64_t runs = 0;
  int64_t stride = 0;
};

// Returns the place of a tile in a matrix of `rows` x `columns` that has C's format.
Footprint footprint_in(const Gemm& gemm, int64_t rows, int64_t columns, const Tile& tile) {
  switch (gemm.spec->c.format) {
    case CubeFormat::NZ: {
      const int64_t width = nz_width(gemm);
      const int64_t stride = round_up(rows, kFractalRows) * width;
      return {tile.column / width * stride + tile.row * width, tile.rows * width,
              divide_up(tile.columns, width), stride};
    }
    case CubeFormat::COLUMN_MAJOR: return {tile.column * rows + tile.row, tile.rows, tile.columns, rows};
    case CubeFormat::ND_ALIGN:
      columns = round_up(columns, fractal_columns(bits_of(gemm.spec->c.type)));
      break;
    default: break;
  }
  return {tile.row * columns + tile.column, tile.columns, tile.rows, columns};
}

Footprint footprint_of(const Gemm& gemm, const Target& target, const Tile& tile) {
  const Tile piece = target.piece_of(tile);
  if (target.placement == Placement::InTurn)
    return footprint_in(gemm, piece.rows, piece.columns, {0, 0, piece.rows, piece.columns});
  const BatchStrides& spacing = gemm.batch.of_c;
  Tile frame = target.placement == Placement::InWhole ? Tile{0, 0, gemm.tiling.M, gemm.c_columns}
                                                      : target.piece_of(share_of(gemm));
  if (spacing.row != 0) frame.columns = spacing.row;
  frame.row = frame.column = 0;
  const Footprint whole = footprint_in(gemm, frame.rows, frame.columns, frame);
  Footprint footprint =
      footprint_in(gemm, frame.rows, frame.columns,
                   {tile.row / (target.halving == Halving::Rows ? 2 : 1),
                    tile.column / (target.halving == Halving::Columns ? 2 : 1), piece.rows, piece.columns});
  footprint.offset += spacing.offset_of(tile.matrix, whole.stride * whole.runs);
  return footprint;
}

}  // namespace

Tile Target::piece_of(Tile tile) const {
  if (halving == Halving::None) return tile;
  int64_t& start = halving == Halving::Rows ? tile.row : tile.column;
  int64_t& length = halving == Halving::Rows ? tile.rows : tile.columns;
  const int64_t first_half = divide_up(length, 2);
  start += sub_block * first_half;
  length = sub_block == 0 ? first_half : length - first_half;
  return tile;
}

Region Target::place(const Gemm& gemm, const Tile& tile) {
  const DType type = gemm.spec->c.type;
  const Footprint footprint = footprint_of(gemm, *this, tile);
  const Bytes offset = taken + bytes_in(footprint.offset, type);
  if (placement == Placement::InTurn) taken += bytes_in(footprint.stride * footprint.runs, type);
  return {std::visit([&](const auto& view) { return Tensor(part_of(view, offset, type)); }, tensor),
          bytes_in(footprint.length, type), footprint.runs, bytes_in(footprint.stride, type)};
}

Bytes Target::reach(const Gemm& gemm, const Tile& tile) const {
  const auto [offset, length, runs, stride] = footprint_of(gemm, *this, tile);
  return taken + bytes_in(offset + stride * (runs - 1) + length, gemm.spec->c.type);
}

int64_t nz_width(const Gemm& gemm) {
  const bool is_block_wide = gemm.config().isEnableChannelSplit || bits_of(gemm.spec->c.type) == 8;
  return is_block_wide ? fractal_columns(bits_of(gemm.spec->c.type)) : kFractalRows;
}

Address address_of(const Tensor& tensor) {
  if (const auto* local = std::get_if<LocalView>(&tensor)) return ub_address("Matmul", "a tile", *local);
  return gm_address("Matmul", "a matrix", std::get<GlobalView>(tensor));
}

Atomic atomic_for(const Gemm& gemm, AtomicOp op) {
  if (op == AtomicOp::None) return {};
  const DType type = gemm.spec->c.type;
  return {op, type, bits_of(type) == 16 && saturates_floats()};
}

}  // namespace aicsim::api::mm
