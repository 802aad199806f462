// Describes one matrix multiplication as plain values, so that a vector core can send it to its cube core.
//
// A kernel divides C among its cores. One core's part is its "share": singleCoreM x singleCoreN elements,
// summed over singleCoreK. The core computes its share in tiles of baseM x baseN, and each tile takes one
// Mmad for every baseK. The parts of A and B that one Mmad reads are "base blocks".
#pragma once

#include <algorithm>
#include <optional>
#include <variant>
#include <vector>

#include "aicsim/matmul/calls.h"
#include "isa/units.h"

namespace aicsim::api::mm {

using Tensor = std::variant<GlobalView, LocalView>;

constexpr Bytes bytes_in(int64_t elements, DType type) { return {elements * bits_of(type) / 8}; }

// These return the same memory from `offset` on, as elements of `type`.
GlobalView part_of(const GlobalView& view, Bytes offset, DType type);
LocalView part_of(const LocalView& view, Bytes offset, DType type);

// A sparse B stores two of every four elements, so a fractal's 32 elements along K stand for this many.
inline constexpr int64_t kSparseStep = 64;

// Says where the rows and matrices of a batch lie, in elements. A stride of zero means back to back.
struct BatchStrides {
  int64_t row = 0;
  int64_t matrix = 0;
  // In BSNGD, this many matrices lie side by side, and the next such group starts `run` elements later.
  int64_t per_run = INT32_MAX;
  int64_t run = 0;

  [[nodiscard]] int64_t offset_of(int64_t index, int64_t implied_matrix) const {
    return index / per_run * run + index % per_run * (matrix != 0 ? matrix : implied_matrix);
  }
};

// `a` and `b` count the matrices of A and B. If they differ, each matrix of the smaller set serves several
// products in a row.
struct Batch {
  int64_t a = 1;
  int64_t b = 1;
  int64_t summed = 1;  // The number of products that are added into one C.
  BatchStrides of_a;
  BatchStrides of_b;
  BatchStrides of_c;

  [[nodiscard]] int64_t products() const { return std::max(a, b); }
  [[nodiscard]] int64_t results() const { return products() / summed; }
};

struct Input {
  Tensor tensor;  // This is in GM or L1. An input in UB has been copied to GM.
  bool transposed = false;
  // Whether the tensor has the strides of the whole matrix, and not those of this core's share.
  bool is_whole = true;
  std::optional<uint64_t> scalar;      // If set, every element has these bits, and there is no tensor.
  int64_t local_elements = INT64_MAX;  // The size of the LocalTensor, if the kernel passed one.
};

struct Gemm {
  const Description* spec = nullptr;
  TCubeTiling tiling;     // The host's tiling, with any shapes that the kernel has set, as with SetTail.
  int64_t c_columns = 0;  // The length of a row of the whole C.
  std::optional<Input> a;
  std::optional<Input> b;
  std::optional<Input> bias;
  std::optional<Input> scales;  // These quantise C.
  std::optional<Input> a_mx_scales;
  std::optional<Input> b_mx_scales;
  std::optional<GlobalView> sparse_indices;
  std::optional<uint64_t> scale;
  std::optional<int32_t> hf32_rounding;
  std::optional<LocalView> scratch;
  Batch batch;
  uint64_t callback_info = 0;
  uint64_t callback_data = 0;
  Bytes tscm;  // The bytes at the end of L1 that the vector cores keep for their TSCM buffers.
  // A new version means that the inputs may have changed, so their copies in L1 must be loaded again.
  uint64_t version = 0;

  [[nodiscard]] const MatmulConfig& config() const { return spec->constants.cfg; }
  [[nodiscard]] bool is_mx() const { return spec->a.mx != nullptr; }
  [[nodiscard]] bool pairs_tiles() const { return config().scheduleType == ScheduleType::OUTER_PRODUCT; }
  [[nodiscard]] bool loads_steps() const { return config().doMultiDataLoad || config().doSpecialMDL; }
  [[nodiscard]] bool shares_both() const { return spec->a.is_shared && spec->b.is_shared; }
  [[nodiscard]] int64_t k_steps() const { return divide_up(tiling.singleCoreK, tiling.baseK); }
  // Returns the type of the sums in L0C on this product.
  [[nodiscard]] DType sum_type() const;
};

// A rectangle within this core's share of C.
struct Tile {
  int64_t row = 0;
  int64_t column = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t matrix = 0;  // Which C of a batch the tile belongs to.
  int64_t k_step = 0;  // Under isPartialOutput, the tile sums only this step along K.
};

// The order in which a core computes its tiles. The share is cut into bands, and each band is finished before
// the next. With M first and bands of two, three rows of four tiles go in this order:
//
//   0  1  6  7
//   2  3  8  9
//   4  5 10 11
//
// A batch repeats the order for each C.
class TileOrder {
 public:
  // Returns the order that Iterate shows to the kernel: bands of one tile, or of two under OUTER_PRODUCT.
  static TileOrder for_iterate(const Gemm& gemm);
  // Returns the order that reloads least: bands as wide as one load into L1, which is stepM or stepN tiles.
  static TileOrder for_reuse(const Gemm& gemm);

  [[nodiscard]] int64_t size() const { return matrices_ * places() * k_parts_; }
  [[nodiscard]] Tile operator[](int64_t index) const;
  // Returns the width, in tiles, of the band that holds tile `index`. The last band may be narrower.
  [[nodiscard]] int64_t band_at(int64_t index) const;

 private:
  TileOrder(const Gemm& gemm, int64_t band_on_m, int64_t band_on_n);

  [[nodiscard]] int64_t places() const {
    return triangle_.empty() ? along_ * across_ : std::ssize(triangle_);
  }
  [[nodiscard]] Tile tile_at(int64_t place) const;

  Tile share_;
  Tile base_;
  bool m_first_;
  int64_t along_;   // The tiles along a band.
  int64_t across_;  // The tiles across all the bands.
  int64_t band_;
  int64_t matrices_;
  int64_t k_parts_;
  std::vector<int64_t> triangle_;  // The positions in the full order that a triangular policy keeps.
};

}  // namespace aicsim::api::mm
