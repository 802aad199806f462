// Describes the destination of C: which tensor its tiles go to, and where each lies in it.
#pragma once

#include "ascendc/matmul/gemm.h"
#include "isa/transfer.h"

namespace aicsim::api::mm {

enum class Placement : uint8_t {
  InWhole,  // A tile goes to its place in the whole C.
  InShare,  // A tile goes to its place in a matrix of singleCoreM x singleCoreN.
  InTurn,   // Each tile is a matrix of its own, right after the one before (enSequentialWrite).
};

// Says how each tile is split between the two vector cores of a block, if it is.
enum class Halving : uint8_t { None, Rows, Columns };

// The bytes of one tile in memory, as equal runs. A run is a row or, in NZ, a column of fractals.
struct Region {
  Tensor start;
  Bytes length;
  int64_t runs = 0;
  Bytes stride;

  [[nodiscard]] Bytes span() const { return stride * (runs - 1) + length; }
};

struct Target {
  Tensor tensor;
  Placement placement = Placement::InTurn;
  AtomicOp atomic = AtomicOp::None;
  int sub_block = 0;  // Which vector core's UB the tensor is in.
  Halving halving = Halving::None;
  Bytes taken;  // The bytes that the tiles so far have filled, under Placement::InTurn.

  // Returns the part of a tile that goes here. Of an odd length, vector core 0 gets the larger half.
  [[nodiscard]] Tile piece_of(Tile tile) const;

  // Returns where `tile` goes, and counts it as written.
  Region place(const Gemm& gemm, const Tile& tile);
  // Returns the bytes from the start of the tensor to the end of `tile`, if that were written next.
  [[nodiscard]] Bytes reach(const Gemm& gemm, const Tile& tile) const;
};

// Returns the number of columns in a fractal of C, in the NZ format.
int64_t nz_width(const Gemm& gemm);

inline Tile share_of(const Gemm& gemm) { return {0, 0, gemm.tiling.singleCoreM, gemm.tiling.singleCoreN}; }

Address address_of(const Tensor& tensor);
Atomic atomic_for(const Gemm& gemm, AtomicOp op);

}  // namespace aicsim::api::mm
