// Moves the scales of an MX matrix to the cube, beside the Operand that moves its elements. Chunks of them go
// from GM to slots in L1, and each base block's go on to L0A_MX or L0B_MX. Positions and sizes count the
// matrix's elements, not its scales.
#pragma once

#include "ascendc/matmul/operand.h"

namespace aicsim::api::mm {

// One load of scales into L1 covers this many loads of their matrix, along K and along M or N.
struct ScaleFactors {
  int64_t k = 1;
  int64_t outer = 1;
};

// Decodes mxTypePara, which only the MDL template obeys. `name` is A or B.
ScaleFactors scale_factors(const Gemm& gemm, InputName name);

class MxScales {
 public:
  // `name` is A or B.
  MxScales(const Gemm& gemm, InputName name);

  [[nodiscard]] int64_t slots() const { return slots_; }
  [[nodiscard]] Bytes slot_size() const;
  // Returns the scales if the kernel put them in L1 (TSCM), and otherwise null.
  [[nodiscard]] const LocalView* resident() const { return std::get_if<LocalView>(&tensor_); }
  [[nodiscard]] Chunk chunk_of(const Block& block) const;
  void load_chunk(const LocalView& slot, Chunk chunk) const;
  // `operand` is where the block's elements lie in L0A or L0B.
  void load_block(const LocalView& operand, const LocalView& slot, const Block& block) const;

 private:
  // How the pairs of scales lie in GM. A line is a row of A or a column of B.
  enum class Layout : uint8_t {
    LineByLine,    // [lines, K / 64, 2]
    DepthByDepth,  // [K / 64, lines, 2]
    Fractals,      // [lines / 16, K / 64, 16, 2], which is how they lie in L1.
  };

  Tensor tensor_;
  Layout layout_;
  int64_t pitch_;  // The step along the outermost axis in GM: in pairs, or for Fractals in fractals.
  Block share_;    // The part that this core multiplies.
  Block chunk_;    // The size of one load into L1.
  int64_t slots_ = 0;
};

}  // namespace aicsim::api::mm
