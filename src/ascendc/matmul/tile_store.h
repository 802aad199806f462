// Stores a finished tile of C from L0C. Fixpipe does that where the product has one, and otherwise the vector
// unit does, by way of UB.
#pragma once

#include "aicsim/cube/fixpipe.h"
#include "ascendc/matmul/target.h"

namespace aicsim::api::mm {

struct L0cTile {
  Tile tile;
  LocalView l0c;
  int64_t l0c_rows = 0;  // The tile's rows in L0C, including their padding.
  bool has_unit_flags = false;
};

// Returns the pipe that reads L0C on this product.
Pipe store_pipe();

// Returns the mode that converts the sums to C's type. It ends the run if the conversion needs quantisation
// parameters and has none, or is given some that it cannot take.
QuantMode_t quant_mode(const Gemm& gemm);

// `scales` is the tile's part of SetQuantVector's tensor, in L1.
void store_by_fixpipe(const Gemm& gemm, const L0cTile& result, Target& target, const LocalView& scales);

void store_by_vector(const Gemm& gemm, const L0cTile& result, Target& target);
// Fills the tile in L0C with the bias, on products that have no bias table.
void seed_by_vector(const Gemm& gemm, const L0cTile& result);

}  // namespace aicsim::api::mm
