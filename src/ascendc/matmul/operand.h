// Moves A or B to the cube. It goes in "chunks" from GM to slots in L1, where it lies as NZ, and from there
// to L0A or L0B in "base blocks", the parts that one Mmad reads. Both operands are treated as `outer` x `k`,
// where `outer` is M for A and N for B.
#pragma once

#include "ascendc/matmul/l1_cache.h"

namespace aicsim::api::mm {

// A rectangle of an operand.
struct Block {
  int64_t outer = 0;
  int64_t k = 0;
  int64_t outer_size = 0;
  int64_t k_size = 0;
  int64_t matrix = 0;  // Which matrix of a batch.

  bool operator==(const Block&) const = default;
};

class Operand {
 public:
  Operand() = default;
  Operand(const Gemm& gemm, InputName name);

  // Returns how many chunks the tiling keeps in L1, which is none for an input that the kernel put there.
  [[nodiscard]] int64_t slots() const { return slots_; }
  // Returns the slots to use if L1 has room. A batch or an IBSHARE input wants enough to hold all of it.
  [[nodiscard]] int64_t wanted_slots() const { return wanted_slots_; }
  [[nodiscard]] Bytes slot_size() const;
  // Returns whether each chunk is the same bytes of GM in both operands.
  [[nodiscard]] bool loads_same_as(const Operand& other) const;
  // Returns the matrix if the kernel put it in L1 (TSCM), and otherwise nothing.
  [[nodiscard]] std::optional<LocalView> resident(int64_t matrix = 0) const;
  [[nodiscard]] Chunk chunk_of(const Block& block) const;
  void load_chunk(const Gemm& gemm, const LocalView& slot, Chunk chunk) const;

  // Returns the length of a block along M or N in L0. A transposing load moves whole square groups of
  // fractals, so it may pad beyond a fractal.
  [[nodiscard]] int64_t padded(int64_t outer_size) const;
  [[nodiscard]] Bytes size_in_l0(const Block& block) const;
  void load_block(const LocalView& l0, const LocalView& slot, const Block& block) const;

  [[nodiscard]] DType type() const { return type_; }

 private:
  // A size or a position in terms of the rows and columns that lie in memory.
  struct Stored {
    int64_t rows = 0;
    int64_t columns = 0;

    bool operator==(const Stored&) const = default;
  };

  [[nodiscard]] Stored as_stored(int64_t outer, int64_t k) const {
    return k_runs_down_ ? Stored{k, outer} : Stored{outer, k};
  }
  [[nodiscard]] Stored in_l1(int64_t outer, int64_t k) const;
  [[nodiscard]] Block extent_of(Chunk chunk) const;
  [[nodiscard]] int64_t rows_in_l1(Chunk chunk) const;
  [[nodiscard]] Bytes start_of(int64_t matrix) const;
  void plan_loads(const Gemm& gemm, const Block& base);
  void load_elements(const LocalView& slot, Chunk chunk) const;
  void zero_end_of_k(const LocalView& slot, Chunk chunk) const;
  void load_indices(const LocalView& slot, Chunk chunk) const;
  void call_back(const Gemm& gemm, const LocalView& slot, Chunk chunk) const;
  void require_aligned(const char* name, const Block& base, bool is_cut_on_outer) const;

  bool is_a_ = false;
  Input input_;
  BatchStrides spacing_;
  Callbacks::Load callback_ = nullptr;
  DType type_ = DType::None;
  bool is_nz_ = false;
  // The index matrix of a sparse B. Its `k` counts only the elements that are stored.
  std::optional<GlobalView> indices_;
  int64_t k_unit_ = 1;        // An Mmad takes K in multiples of this.
  bool k_runs_down_ = false;  // K runs down the stored columns, so the load into L0 must transpose.
  Stored source_;             // The size of the matrix in GM.
  Block share_;               // The part that this core multiplies.
  Block chunk_;               // The size of one load into L1.
  int64_t slots_ = 0;
  int64_t wanted_slots_ = 0;
};

// Copies `columns` runs of `rows` blocks from an NZ matrix in GM to one in L1. The last two arguments are the
// heights of those matrices.
void copy_nz(const LocalView& l1, const GlobalView& source, int64_t rows, int64_t columns,
             int64_t source_rows, int64_t l1_rows);

// Copies one row, such as the bias, to L1. It reads no byte of GM beyond the row.
void load_row(const LocalView& l1, const GlobalView& row, Bytes length);

}  // namespace aicsim::api::mm
