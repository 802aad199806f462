#include "ascendc/matmul/operand.h"

#include <algorithm>
#include <utility>

#include "ascendc/core/checks.h"
#include "ascendc/cube/cube.h"
#include "ascendc/matmul/fractal_load.h"
#include "isa/cube_load.h"

namespace aicsim::api::mm {
namespace {

constexpr int64_t kMostRows = 16384;  // A copy from ND to NZ takes at most this many rows.

// Copies an ND matrix to L1 as NZ. Every chip can do that for 16-bit elements, so bytes are moved in pairs
// where possible.
void copy_nd(const LocalView& l1, const GlobalView& source, int64_t rows, Bytes length, Bytes stride,
             int64_t l1_rows) {
  const Features& features = core().product.features;
  const bool is_odd = length.count % 2 != 0 || stride.count % 2 != 0;
  const DType type = is_odd && features.copies_bytes_to_nz ? DType::UInt8 : DType::UInt16;
  const int64_t unit = bytes_of(type);
  const bool stride_fits =
      stride.count % unit == 0 && (stride.count / unit <= UINT16_MAX || features.wide_nz_strides);
  const int64_t together = stride_fits ? rows : 1;
  for (int64_t row = 0; row < rows; row += together) {
    copy_nd_to_l1(part_of(l1, blocks(row), type), part_of(source, stride * row, type),
                  AscendC::Nd2NzParams(1, together, divide_up(length.count, unit), 0,
                                       stride_fits ? stride.count / unit : 1, l1_rows, 1, 0));
  }
}

}  // namespace

void copy_nz(const LocalView& l1, const GlobalView& source, int64_t rows, int64_t columns,
             int64_t source_rows, int64_t l1_rows) {
  const bool gap_fits = source_rows - rows <= UINT16_MAX;
  const int64_t together = gap_fits ? columns : 1;
  for (int64_t column = 0; column < columns; column += together) {
    data_copy(part_of(l1, blocks(l1_rows * column), DType::UInt8),
              part_of(source, blocks(source_rows * column), DType::UInt8),
              AscendC::DataCopyParams(together, rows, gap_fits ? source_rows - rows : 0, l1_rows - rows));
  }
}

Operand::Operand(const Gemm& gemm, InputName name) : is_a_(name == InputName::A) {
  const TCubeTiling& tiling = gemm.tiling;
  const MatrixType& matrix = is_a_ ? gemm.spec->a : gemm.spec->b;
  input_ = (is_a_ ? gemm.a : gemm.b).value();
  spacing_ = is_a_ ? gemm.batch.of_a : gemm.batch.of_b;
  callback_ = is_a_ ? gemm.spec->callbacks.load_a : gemm.spec->callbacks.load_b;
  type_ = matrix.type;
  is_nz_ = matrix.format == CubeFormat::NZ;
  const bool is_flipped = input_.transposed != (matrix.format == CubeFormat::COLUMN_MAJOR);
  k_runs_down_ = is_a_ == is_flipped && !input_.scalar;
  if (matrix.is_sparse) indices_ = gemm.sparse_indices;
  if (is_a_ && gemm.spec->b.is_sparse) k_unit_ = kSparseStep;
  if (gemm.is_mx()) k_unit_ = kScaleFractalDepth;
  const int64_t thinning = matrix.is_sparse ? 2 : 1;
  share_ = {0, 0, is_a_ ? tiling.singleCoreM : tiling.singleCoreN, tiling.singleCoreK / thinning};
  source_ = input_.is_whole ? as_stored(is_a_ ? tiling.M : tiling.N, is_a_ ? tiling.Ka : tiling.Kb / thinning)
                            : as_stored(share_.outer_size, share_.k_size);
  if (!input_.is_whole) source_.columns = round_up(source_.columns, fractal_columns(bits_of(type_)));
  if (spacing_.row != 0) source_.columns = spacing_.row;

  const Block base{0, 0, is_a_ ? tiling.baseM : tiling.baseN, divide_up(tiling.baseK, thinning)};
  require_aligned(is_a_ ? "A" : "B", base, is_nz_);
  chunk_ = share_;
  if (resident())
    callback_ = nullptr;
  else
    plan_loads(gemm, base);
}

// The Norm template loads one base block (an Mmad's operand) at a time. MDL loads stepM x stepKa of them at
// once (stepN x stepKb for B), provided that each block then starts on a fractal.
void Operand::plan_loads(const Gemm& gemm, const Block& base) {
  const TCubeTiling& tiling = gemm.tiling;
  const bool loads_steps = gemm.loads_steps() && callback_ == nullptr;
  const bool loads_strips =
      gemm.spec->policy == Policy::NBuffer33 || padded(base.outer_size) != base.outer_size;
  const int64_t step = loads_steps && !loads_strips ? (is_a_ ? tiling.stepM : tiling.stepN) : 1;
  const int64_t k_step = loads_steps ? (is_a_ ? tiling.stepKa : tiling.stepKb) : 1;
  chunk_ = {0, 0, base.outer_size * step, base.k_size * k_step};
  require_range("Matmul", "the rows of one load into L1", in_l1(chunk_.outer_size, chunk_.k_size).rows, 1,
                kMostRows);
  wanted_slots_ = slots_ = (is_a_ ? tiling.depthA1 : tiling.depthB1) / (step * k_step);
  if (gemm.batch.products() == 1 && !(is_a_ ? gemm.spec->a : gemm.spec->b).is_shared) return;
  const int64_t chunks =
      divide_up(share_.outer_size, chunk_.outer_size) * divide_up(share_.k_size, chunk_.k_size);
  wanted_slots_ = std::min<int64_t>(chunks, INT16_MAX) * (is_a_ ? gemm.batch.a : gemm.batch.b);
}

void Operand::require_aligned(const char* name, const Block& base, bool is_cut_on_outer) const {
  const Stored unit = in_l1(1, 1);
  const auto require_multiple = [&](const char* field, int64_t size, int64_t total, int64_t step) {
    require_that(size >= total || size % step == 0,
                 "{} of Matmul's tiling is {}, but this {} of {} needs a multiple of {}", field, size, name,
                 name_of(type_), step);
  };
  require_multiple("baseK", base.k_size, share_.k_size, k_runs_down_ ? unit.rows : unit.columns);
  if (is_cut_on_outer) require_multiple("baseM or baseN", base.outer_size, share_.outer_size, padded(1));
  require_that(is_nz_ || source_.columns * bits_of(type_) % 8 == 0,
               "the rows of Matmul's {} have {} elements, but {} needs an even number", name, source_.columns,
               name_of(type_));
}

Operand::Stored Operand::in_l1(int64_t outer, int64_t k) const {
  const int64_t width = fractal_columns(bits_of(type_));
  const int64_t square = std::max(width, kFractalRows);
  k = round_up(k, k_unit_);
  if (k_runs_down_) return {round_up(k, square), round_up(outer, square)};
  return {round_up(outer, kFractalRows), round_up(k, width)};
}

int64_t Operand::padded(int64_t outer_size) const {
  const Stored size = in_l1(outer_size, 1);
  return k_runs_down_ ? size.columns : size.rows;
}

Bytes Operand::slot_size() const {
  const Bytes elements = size_in_l0(chunk_);
  return indices_ ? elements + index_bytes(elements) : elements;
}

Bytes Operand::size_in_l0(const Block& block) const {
  const Stored size = in_l1(block.outer_size, block.k_size);
  return bytes_in(size.rows * size.columns, type_);
}

bool Operand::loads_same_as(const Operand& other) const {
  const auto* mine = std::get_if<GlobalView>(&input_.tensor);
  const auto* theirs = std::get_if<GlobalView>(&other.input_.tensor);
  return mine != nullptr && theirs != nullptr && mine->pointer == theirs->pointer && !input_.scalar &&
         callback_ == nullptr && type_ == other.type_ && k_runs_down_ == other.k_runs_down_ &&
         source_ == other.source_ && share_ == other.share_ && chunk_ == other.chunk_;
}

Bytes Operand::start_of(int64_t matrix) const {
  const int64_t nz_columns = round_up(source_.columns, fractal_columns(bits_of(type_)));
  const int64_t size =
      is_nz_ ? round_up(source_.rows, kFractalRows) * nz_columns : source_.rows * source_.columns;
  return bytes_in(spacing_.offset_of(matrix, size), type_);
}

std::optional<LocalView> Operand::resident(int64_t matrix) const {
  const auto* local = std::get_if<LocalView>(&input_.tensor);
  return local != nullptr ? std::optional(part_of(*local, slot_size() * matrix, type_)) : std::nullopt;
}

Chunk Operand::chunk_of(const Block& block) const {
  return {block.outer - block.outer % chunk_.outer_size, block.k - block.k % chunk_.k_size, block.matrix};
}

Block Operand::extent_of(Chunk chunk) const {
  return {chunk.outer, chunk.k, std::min(chunk_.outer_size, share_.outer_size - chunk.outer),
          std::min(chunk_.k_size, share_.k_size - chunk.k)};
}

// A kernel's load callback knows only its block's own size, so it lays out a short last block without gaps.
int64_t Operand::rows_in_l1(Chunk chunk) const {
  const Block block = callback_ != nullptr ? extent_of(chunk) : chunk_;
  return in_l1(block.outer_size, block.k_size).rows;
}

void Operand::call_back(const Gemm& gemm, const LocalView& slot, Chunk chunk) const {
  const Block extent = extent_of(chunk);
  Stored index{chunk.outer / chunk_.outer_size, chunk.k / chunk_.k_size};
  Stored size{extent.outer_size, extent.k_size};
  if (!is_a_) {
    std::swap(index.rows, index.columns);
    std::swap(size.rows, size.columns);
  }
  LocalView l1 = slot;
  l1.bytes = slot_size().count;
  callback_(AscendC::LocalTensor<int8_t>(l1),
            part_of(std::get<GlobalView>(input_.tensor), start_of(chunk.matrix), type_).pointer,
            static_cast<int>(index.rows), static_cast<int>(index.columns), static_cast<int>(size.rows),
            static_cast<int>(size.columns), gemm.callback_info, gemm.callback_data);
}

// Loads the indices of a sparse B, which follow the chunk of B in its slot of L1. In GM they are NZ like B,
// with 2 bits for each element, so four rows fill a block.
void Operand::load_indices(const LocalView& slot, Chunk chunk) const {
  const Block extent = extent_of(chunk);
  const int64_t width = fractal_columns(bits_of(type_));
  const int64_t source_rows = round_up(source_.rows, kFractalRows);
  const Bytes start = index_bytes(blocks(chunk.k / width * source_rows + chunk.outer));
  copy_nz(part_of(slot, size_in_l0(chunk_), DType::UInt8), part_of(*indices_, start, DType::UInt8),
          divide_up(extent.outer_size, 4), divide_up(extent.k_size, width), source_rows / 4,
          rows_in_l1(chunk) / 4);
}

void Operand::load_chunk(const Gemm& gemm, const LocalView& slot, Chunk chunk) const {
  if (input_.scalar) {
    const auto length = static_cast<uint16_t>(slot_size().count / kBlockBytes);
    return fill_matrix(part_of(slot, {}, type_), {1, length, 0, *input_.scalar});
  }
  if (indices_) load_indices(slot, chunk);
  if (callback_ != nullptr) return call_back(gemm, slot, chunk);
  load_elements(slot, chunk);
  if (gemm.is_mx()) zero_end_of_k(slot, chunk);
}

// MmadMx reads past the end of K, up to a multiple of 64. A copy to NZ only completes its last block with
// zeros.
void Operand::zero_end_of_k(const LocalView& slot, Chunk chunk) const {
  const Block extent = extent_of(chunk);
  const int64_t width = fractal_columns(bits_of(type_));
  const int64_t l1_rows = rows_in_l1(chunk);
  const int64_t end = round_up(extent.k_size, k_unit_);
  const auto fill = [&](int64_t first, int64_t columns, int64_t rows) {
    if (columns == 0 || rows == 0) return;
    fill_matrix(part_of(slot, blocks(first), DType::UInt16),
                AscendC::InitConstValueParams<uint64_t>(columns, rows, l1_rows - rows, 0));
  };
  if (k_runs_down_) return fill(extent.k_size, divide_up(extent.outer_size, width), end - extent.k_size);
  const int64_t loaded = divide_up(extent.k_size, width);
  fill(loaded * l1_rows, end / width - loaded, extent.outer_size);
}

void Operand::load_elements(const LocalView& slot, Chunk chunk) const {
  const Block extent = extent_of(chunk);
  const Stored first = as_stored(chunk.outer, chunk.k);
  const Stored size = as_stored(extent.outer_size, extent.k_size);
  const int64_t l1_rows = rows_in_l1(chunk);
  const GlobalView source = part_of(std::get<GlobalView>(input_.tensor), start_of(chunk.matrix), type_);
  if (is_nz_) {
    const int64_t width = fractal_columns(bits_of(type_));
    const int64_t source_rows = round_up(source_.rows, kFractalRows);
    return copy_nz(slot, part_of(source, blocks(first.columns / width * source_rows + first.rows), type_),
                   size.rows, divide_up(size.columns, width), source_rows, l1_rows);
  }
  copy_nd(slot, part_of(source, bytes_in(first.rows * source_.columns + first.columns, type_), type_),
          size.rows, {divide_up(size.columns * bits_of(type_), 8)}, bytes_in(source_.columns, type_),
          l1_rows);
}

void Operand::load_block(const LocalView& l0, const LocalView& slot, const Block& block) const {
  const Chunk chunk = chunk_of(block);
  const Stored first = as_stored(block.outer - chunk.outer, block.k - chunk.k);
  const int64_t l1_rows = rows_in_l1(chunk);
  const int64_t width = fractal_columns(bits_of(type_));
  const Bytes start = blocks(first.columns / width * l1_rows + first.rows);
  std::optional<LocalView> indices;
  if (indices_) indices = part_of(slot, size_in_l0(chunk_) + index_bytes(start), DType::UInt8);
  load_fractals({.dst = part_of(l0, {}, type_),
                 .src = part_of(slot, start, type_),
                 .src_down = l1_rows / kFractalRows,
                 .outer = padded(block.outer_size) / kFractalRows,
                 .k = divide_up(round_up(block.k_size, k_unit_), width),
                 .transposes = k_runs_down_,
                 .indices = indices});
}

void load_row(const LocalView& l1, const GlobalView& row, Bytes length) {
  copy_nd(l1, row, 1, length, length, 1);
}

}  // namespace aicsim::api::mm
